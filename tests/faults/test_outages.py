"""Redis and Kafka going away, and Redis coming back with less than it had."""

import re
import shutil
import signal
import time
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from dev.articles import abridged, copy_of, make_articles
from dev.waiting import wait_until
from tests.faults import faulty_worker
from tests.faults.promise import (
    SOON_EXPELLED,
    assert_promise,
    by_id,
    restart_broker,
    triggering,
    wait_for_log,
    wait_for_members,
    with_copies,
)

REBUILDING = "rebuilding the index from Kafka"


@pytest.fixture
def fragile(make_pipeline, start_redis):
    return make_pipeline(redis=start_redis())


def is_ready(worker):
    address = wait_until(lambda: re.search(r"(http://\S+)/metrics", worker.output))[1]
    try:
        with urlopen(f"{address}/readyz"):
            return True
    except HTTPError as refusal:
        refusal.close()
        return False


def test_workers_wait_while_redis_is_down_or_full_and_resume_by_themselves(fragile):
    articles = with_copies(90)
    worker = fragile.start_worker("--metrics-port", "0")
    positions = fragile.produce(articles[:100])
    fragile.wait_until_done()

    fragile.redis.stop()
    positions += fragile.produce(articles[100:200])
    wait_for_log(worker, "waiting: cannot use Redis")
    assert not is_ready(worker)
    assert fragile.lag() == 100
    fragile.redis.start()
    fragile.wait_until_done()
    wait_until(lambda: is_ready(worker), "readiness")

    with fragile.redis.client() as client:
        client.config_set("maxmemory", 1024)
        positions += fragile.produce(articles[200:])
        wait_for_log(worker, "is out of memory")
        assert not is_ready(worker)
        assert fragile.lag() == 70
        client.config_set("maxmemory", 0)
    assert_promise(fragile, positions)
    assert fragile.read(fragile.topics.dead_letter) == []
    assert REBUILDING not in worker.output


def test_an_emptied_redis_is_rebuilt_once_with_the_same_ids(fragile):
    workers = [fragile.start_worker(), fragile.start_worker()]
    wait_for_members(fragile, 2)
    positions = fragile.produce(with_copies(50))
    before = by_id(fragile)

    with fragile.redis.client() as client:
        client.flushall()
    originals = list(make_articles(50))
    later = [make(article, 3 + n) for article in originals for n, make in enumerate((copy_of, abridged))]
    assert_promise(fragile, positions + fragile.produce(later))

    after = by_id(fragile)
    for article in later:
        earlier = before[article["id"].partition("-copy")[0]]
        assert after[article["id"]]["cluster_id"] == earlier["cluster_id"]
        assert after[article["id"]]["story_id"] == earlier["story_id"]
    assert sum(worker.output.count(REBUILDING) for worker in workers) == 1


@pytest.mark.parametrize("worker_restarts", [False, True])
def test_a_redis_that_comes_back_behind_is_noticed(fragile, tmp_path, worker_restarts):
    worker = fragile.start_worker()
    positions = fragile.produce(with_copies(10))
    fragile.wait_until_done()
    fragile.redis.stop()
    shutil.copytree(fragile.redis.directory / "appendonlydir", tmp_path / "backup")
    fragile.redis.start()

    forgotten = list(make_articles(10, seed=1))
    positions += fragile.produce(forgotten, partition=0)
    fragile.wait_until_done()
    if worker_restarts:
        worker.stop()
    fragile.redis.stop()
    shutil.copytree(tmp_path / "backup", fragile.redis.directory / "appendonlydir", dirs_exist_ok=True)
    fragile.redis.start()
    if worker_restarts:
        worker = fragile.start_worker()

    # On another partition, whose own mark shows no gap.
    assert_promise(fragile, positions + fragile.produce(map(abridged, forgotten), partition=1))
    assert worker.output.count(REBUILDING) == 1


def test_redis_is_lost_while_a_killed_workers_batch_is_unpublished(fragile):
    """Another worker has already published a duplicate of an article in that batch."""
    workers = [faulty_worker.start(fragile, "after_redis_write:kill") for _ in range(2)]
    wait_for_members(fragile, 2)
    [article] = make_articles(1)
    positions = fragile.produce([triggering(article)], partition=0)
    wait_until(lambda: not all(worker.running for worker in workers), "a worker to die")
    positions += fragile.produce([abridged(article, 1)], partition=2)
    [orphan] = wait_until(lambda: fragile.events(fragile.topics.duplicate), "the duplicate")

    [survivor] = [worker for worker in workers if worker.running]
    survivor.signal(signal.SIGSTOP)  # it must not take the partition over first
    with fragile.redis.client() as client:
        client.flushall()
    survivor.kill()
    before_the_replay = time.time() - 3600
    positions += fragile.produce([copy_of(article, 2)], partition=2, timestamp=before_the_replay)
    fragile.start_worker()

    assert_promise(fragile, positions)
    [kept] = fragile.events(fragile.topics.unique)
    assert kept["event_id"] == orphan["match"]["event_id"]


def test_a_batch_admitted_before_a_rebuild_is_not_published_after_it(fragile):
    fragile.produce(make_articles(3, seed=1))
    workers = [faulty_worker.start(fragile, "after_redis_write:freeze", "-X", "session.timeout.ms=60000") for _ in "ab"]
    wait_for_members(fragile, 2)
    fragile.wait_until_done()
    [article] = make_articles(1)
    positions = fragile.produce([triggering(article)], partition=0)
    frozen = faulty_worker.wait_until_struck(workers)

    with fragile.redis.client() as client:
        client.flushall()
    positions += fragile.produce([copy_of(article)], partition=2)
    wait_until(lambda: len(fragile.events(fragile.topics.unique)) == 4, "the copy to be kept")
    frozen.signal(signal.SIGCONT)
    assert_promise(fragile, positions)


def test_a_rebuild_whose_worker_dies_is_taken_over(fragile):
    first = faulty_worker.start(fragile, "rebuild:stall", *SOON_EXPELLED)
    positions = fragile.produce(make_articles(20))
    fragile.wait_until_done()
    with fragile.redis.client() as client:
        client.flushall()
    wait_for_log(first, REBUILDING)
    first.kill()

    second = fragile.start_worker()
    assert_promise(fragile, positions + fragile.produce(map(abridged, make_articles(20))))
    assert "abandoned" in second.output


def test_a_slow_rebuild_is_left_to_finish(fragile):
    workers = [faulty_worker.start(fragile, "rebuild:stall") for _ in range(2)]
    wait_for_members(fragile, 2)
    positions = fragile.produce(make_articles(20))
    fragile.wait_until_done()
    with fragile.redis.client() as client:
        client.flushall()
    assert_promise(fragile, positions + fragile.produce(map(abridged, make_articles(20))))
    assert sum(worker.output.count(REBUILDING) for worker in workers) == 1


def test_workers_resume_after_the_broker_restarts(make_pipeline, start_kafka):
    pipeline = make_pipeline(kafka=start_kafka())
    flags = ("--batch-size", "10", "-X", "session.timeout.ms=30000")
    workers = [faulty_worker.start(pipeline, "inside_transaction:freeze", *flags) for _ in range(2)]
    wait_for_members(pipeline, 2)
    articles = with_copies(200)
    positions = pipeline.produce(articles[:100])
    pipeline.wait_until_done()
    restart_broker(pipeline)  # idle workers notice nothing, and go on with the clients that they have

    # One worker stands still inside a transaction, so the broker is sure to die with work in hand.
    articles[200] = triggering(articles[200])
    positions += pipeline.produce(articles[100:500])
    frozen = faulty_worker.wait_until_struck(workers)
    pipeline.kafka.kill()
    frozen.signal(signal.SIGCONT)
    restart_broker(pipeline)
    assert_promise(pipeline, positions + pipeline.produce(articles[500:]))
    assert all(worker.running and len(worker.output.splitlines()) < 100 for worker in workers)
