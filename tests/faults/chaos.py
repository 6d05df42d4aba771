"""`make chaos`: three workers, a steady load with corrections, and a seeded mix of faults that overlap."""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from typing import get_args

from dev import entry
from dev.articles import rewritten
from dev.chat_server import Fault, StandInModel
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD, Pipeline
from dev.redis_cluster import RedisCluster
from dev.redis_server import Redis
from dev.waiting import wait_until
from newsfold.corrections import Action, Correction
from newsfold.errors import NewsfoldError
from newsfold.llm.question import Answer
from newsfold.store.redis import RedisStore
from newsfold.worker.editor import correct_all
from tests.faults.promise import Audit, audit, changing_news, family, restart_broker, wait_for_members

CHUNK = 1_000
REWRITER = "rewriter"


def messages(count, random):
    """A few are not articles at all. Some are followed by a rewrite, which the language model is asked about."""
    stream = []
    for number, message in enumerate(changing_news(count, random)):
        stream.append(b"not json" if random.random() < 0.005 else message)
        if message.get("edition") == 1 and random.random() < 0.05:
            # The audit counts only first editions as copies, so a rewrite may be kept or dropped.
            stream.append(rewritten(message, count + number) | {"edition": 0, "source": REWRITER})
    return stream[:count]


def opinion(new, earlier):
    """On a rewrite it changes from one time to the next, so a replay that asked again would be found out."""
    if family(new["id"]) != family(earlier["id"]):
        return "different"
    return Random().choice(get_args(Answer)) if new["source"] == REWRITER else "same"


def correct_some(pipeline, sent, random):
    """Sends one correction of each kind, some of them twice. The next fault strikes while they are on their way."""
    published = sent[-2 * CHUNK : -CHUNK // 2]
    ids = [each["id"] for each in published if isinstance(each, dict) and "id" in each]
    few = random.choices(ids, k=6)  # so that corrections meet
    for action in random.sample(get_args(Action), len(get_args(Action))):
        one, other = random.sample(few, 2)
        forms = {
            "merge": [Correction(action, story_id=one, into=other)],
            "move": [Correction(action, one), Correction(action, one, into=other)],
            "fold": [Correction(action, one, into=other)],
            "pin": [Correction(action, one), Correction(action, one), Correction(action, story_id=one)],
        }
        corrections = [random.choice(forms.get(action, [Correction(action, one)]))] * random.choice([1, 1, 2])
        with suppress(NewsfoldError), closing(RedisStore(pipeline.redis.url, pipeline.name)) as store:
            correct_all(pipeline.settings, store, corrections, wait=0, search=1)


class Faults:
    """Each begins a fault, calls `load` while it lasts, and ends it."""

    def __init__(self, pipeline, model, random):
        self.pipeline, self.model, self.random = pipeline, model, random
        # With the check, a worker that starts while the model babbles would rightly refuse to.
        pipeline.env |= model.env | {"NEWSFOLD_LLM_WAIT": "1s", "NEWSFOLD_LLM_CHECK": "false"}
        self.workers = [self._start() for _ in range(3)]

    def _redis(self):
        return self.pipeline.redis

    def _start(self):
        return self.pipeline.start_worker("--batch-size", str(self.random.choice([50, 200, 500])))

    def _replace(self, end):
        worker = self.workers.pop(self.random.randrange(3))
        end(worker)
        self.workers.append(self._start())

    def kill_worker(self, load):
        load()
        self._replace(lambda worker: worker.kill())

    def stop_worker(self, load):
        load()
        self._replace(lambda worker: worker.stop())

    def freeze_worker(self, load):
        worker = self.random.choice(self.workers)
        load()
        worker.signal(signal.SIGSTOP)
        time.sleep(14)
        worker.signal(signal.SIGCONT)

    def kill_redis(self, load):
        redis = self._redis()
        load()
        redis.kill()
        time.sleep(1)
        redis.start()

    def fill_redis(self, load):
        with self._redis().client() as client:
            client.config_set("maxmemory", 1024)
            load()
            time.sleep(2)
            client.config_set("maxmemory", 0)

    def empty_redis(self, load):
        load()
        with self._redis().client() as client:
            client.flushall()

    def kill_worker_and_empty_redis(self, load):
        self.kill_worker(load)
        self.empty_redis(lambda: time.sleep(1))

    def set_redis_back(self, load):
        redis = self._redis()
        data, backup = redis.directory / "appendonlydir", redis.directory / "backup"
        redis.stop()
        shutil.copytree(data, backup)
        redis.start()
        load()
        time.sleep(3)
        redis.kill()
        shutil.rmtree(data)
        backup.rename(data)
        redis.start()

    def rebuild_by_command(self, load):
        rebuilding = self.pipeline.start([NEWSFOLD, "rebuild"])
        load()
        rebuilding.wait(timeout=600)

    def kill_broker(self, load):
        load()
        restart_broker(self.pipeline)

    def slow_model_and_kill_worker(self, load):
        self.model.seconds = 0.8
        self.kill_worker(load)
        load()
        self.model.seconds = 0

    def break_model(self, load):
        """The stream must go on meanwhile."""
        self.model.fault = self.random.choice(get_args(Fault))
        load()
        self.pipeline.wait_until_done(timeout=600)
        self.model.fault = None


class ClusterFaults(Faults):
    """Those of Redis strike one primary."""

    def _redis(self):
        self.pipeline.redis.wait_until_whole()
        return self.random.choice(self.pipeline.redis.primaries())

    def fail_over(self, load):
        cluster, primary = self.pipeline.redis, self._redis()
        replica = cluster.replica_of(primary)
        load()
        primary.kill()
        load()
        wait_until(lambda: replica in cluster.primaries(), "the failover")
        primary.start()
        cluster.replica_of(replica)

    def move_slots(self, load):
        cluster = self.pipeline.redis
        cluster.wait_until_whole()
        slots = cluster.used_slots()
        load()
        for slot in self.random.sample(slots, min(len(slots), 6)):
            cluster.move_slot(slot, self._redis())


def run(pipeline, model, count, random):
    pipeline.create_topics(6)
    faults = (ClusterFaults if isinstance(pipeline.redis, RedisCluster) else Faults)(pipeline, model, random)
    wait_for_members(pipeline, 3)
    stream, positions = messages(count, random), []

    def load():
        positions.extend(pipeline.produce(stream[len(positions) : len(positions) + CHUNK]))
        correct_some(pipeline, stream[: len(positions)], random)
        time.sleep(random.uniform(0, 0.3))

    kinds = [name for name in dir(type(faults)) if not name.startswith("_")]
    plan = []
    while len(positions) < count:
        plan = plan or random.sample(kinds, len(kinds))
        print(f"{len(positions):>7,} sent: {plan[-1].replace('_', ' ')}", flush=True)
        getattr(faults, plan.pop())(load)
        load()
        if random.random() < 0.7:  # otherwise the next fault strikes during the recovery
            pipeline.wait_until_done(timeout=600)
    pipeline.wait_until_done(timeout=600)
    for worker in faults.workers:
        assert worker.running, f"a worker gave up:\n{worker.tail()}"
    assert model.questions, "the language model was never asked"
    causes = {letter.headers["cause"] for letter in pipeline.read(pipeline.topics.dead_letter)}
    assert causes <= {"not_json"}, f"usable messages were dead-lettered: {causes}"
    answers = pipeline.events(pipeline.settings.corrected)
    done = Counter(each["action"] for each in answers if each["outcome"] == "done")
    print(f"{len(answers)} corrections, of which these changed something: {dict(done)}")
    assert done, "no correction was carried out"
    return audit(pipeline, positions)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cluster", action="store_true", help="use a Redis Cluster: three primaries, with replicas")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="newsfold-chaos-"))
    redis = RedisCluster(folder / "redis", replicas=True) if options.cluster else Redis(folder / "redis")
    with (
        Kafka(folder / "kafka") as kafka,
        redis,
        Pipeline(kafka, redis, folder) as pipeline,
        StandInModel(opinion) as model,
    ):
        found = run(pipeline, model, options.articles, Random(options.seed))
    print(
        f"{options.articles:,} messages:",
        ", ".join(f"{n} {name.replace('_', ' ')}" for name, n in found._asdict().items()),
    )
    if found != Audit():
        sys.exit(f"The promise was broken. The logs and data are in {folder}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    entry.run(main)
