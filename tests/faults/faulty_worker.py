"""The real worker, with one fault built in: `python -m tests.faults.faulty_worker worker [FLAGS]`.

FAULT names the step and what happens there, as in `after_redis_write:kill`. It strikes once, in the first batch
that has a correction, or an article with "trigger" in its id.
`engine:raise` strikes for every article with "poison" in its id.
`rebuild:stall` makes each step of a rebuild outlast the other workers' patience, and `rebuild:hold` lets none end.
"""

import os
import signal
import sys
import time

from confluent_kafka import KafkaError, KafkaException

from dev.waiting import wait_until
from newsfold.cli import main
from newsfold.engine.batch import Engine
from newsfold.engine.corrections import apply_correction
from newsfold.kafka.transactions import Publisher
from newsfold.store.redis import RedisStore, RedisUnreachable
from newsfold.worker import processor, rebuild

COMMAND = (sys.executable, "-m", "tests.faults.faulty_worker", "worker")
STRUCK = "the fault strikes"


def install(step, action):
    state = {"judging": False, "admitted": False, "struck": False}

    def strike(at, armed):
        if at != step or not state[armed] or state["struck"]:
            return
        state["struck"] = True
        print(STRUCK, time.time(), flush=True)
        if action == "lose_reply":
            raise RedisUnreachable("the reply was lost")
        if action == "fail_late":
            time.sleep(1)
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT))
        os.kill(os.getpid(), signal.SIGKILL if action == "kill" else signal.SIGSTOP)

    judge, commit, flush, restore = Engine.judge, RedisStore.commit, Publisher.flush, rebuild.rebuild_batch

    def faulty_judge(self, arrivals, **options):
        if step == "engine" and any("poison" in arrival.article.id for arrival in arrivals):
            raise ZeroDivisionError("a bug")
        state["judging"] = any("trigger" in arrival.article.id for arrival in arrivals)
        return judge(self, arrivals, **options)

    def faulty_correction(*arguments, **options):
        state["judging"] = True
        return apply_correction(*arguments, **options)

    def faulty_commit(self, change):
        strike("before_redis_write", "judging")
        committed = commit(self, change)
        if committed:
            state["admitted"] |= state["judging"]
            strike("after_redis_write", "admitted")
        return committed

    def faulty_flush(self):
        flush(self)
        strike("inside_transaction", "admitted")

    def slow_restore(*arguments, **options):
        time.sleep(18)
        return restore(*arguments, **options)

    def read_for_ever(settings, topics, beat, starts):
        print(STRUCK, flush=True)
        while True:
            beat()
            time.sleep(0.05)

    Engine.judge, RedisStore.commit, Publisher.flush = faulty_judge, faulty_commit, faulty_flush
    processor.apply_correction = faulty_correction
    if (step, action) == ("rebuild", "stall"):
        rebuild.rebuild_batch = slow_restore
    if (step, action) == ("rebuild", "hold"):
        rebuild.read_topics = read_for_ever


def start(pipeline, fault, *flags):
    return pipeline.start_worker(*flags, env={"FAULT": fault}, command=COMMAND)


def wait_until_struck(workers):
    """Gives the worker that met its fault."""
    return wait_until(lambda: next((each for each in workers if STRUCK in each.output), None), "the fault", timeout=120)


if __name__ == "__main__":
    install(*os.environ["FAULT"].split(":"))
    main()
