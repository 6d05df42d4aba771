"""The engine and real workers, on a cluster and behind Sentinel."""

import json
import signal
import sys

import pytest

from dev.articles import copy_of
from dev.redis_sentinel import SERVICE
from dev.stage import SAMPLE
from dev.waiting import wait_until
from tests.engine.feed import Feed
from tests.faults.promise import SOON_EXPELLED, assert_promise, triggering, wait_for_members, with_copies


def test_a_cluster_gives_the_verdicts_of_one_redis(cluster, redis, open_store):
    articles = [*map(json.loads, SAMPLE.read_text(encoding="utf-8").splitlines()), *with_copies(40)]
    on_cluster, on_one = (Feed(open_store(servers.url)).add(articles, batch=20) for servers in (cluster, redis))
    assert on_cluster == on_one
    assert {event.verdict for event in on_one} == {"unique", "related", "duplicate"}


def test_simultaneous_copies_a_killed_writer_and_a_wiped_node_break_no_promise(make_pipeline, cluster):
    pipeline, articles = make_pipeline(redis=cluster), with_copies(90)
    dying = pipeline.start_worker(*SOON_EXPELLED, command=(sys.executable, "-m", "tests.store.dying_worker", "worker"))
    places = pipeline.produce([triggering(articles[0]), *articles[1:30]])
    assert dying.wait() == -signal.SIGKILL
    assert cluster.nodes[0].ask("KEYS", "*#journal")

    workers = [pipeline.start_worker("--batch-size", "10") for _ in range(2)]
    wait_for_members(pipeline, 2)
    places += pipeline.produce(articles[30:200])
    assert_promise(pipeline, places)
    assert not any("rebuilt" in worker.output for worker in workers)

    cluster.nodes[2].ask("FLUSHALL")
    late_copies = [copy_of(article, 3) for article in articles[3:30:3]]
    assert_promise(pipeline, places + pipeline.produce([*articles[200:], *late_copies]))
    assert any("rebuilt" in worker.output for worker in workers)


@pytest.mark.slow
def test_workers_keep_the_promise_when_sentinel_promotes_a_replica_that_is_behind(
    make_pipeline, start_redis, start_sentinel
):
    primary, replica = start_redis(password="s3cret"), start_redis(password="s3cret")
    replica.ask("REPLICAOF", "127.0.0.1", primary.port)
    wait_until(lambda: replica.has_all_of(primary))
    sentinel, pipeline, articles = start_sentinel(primary), make_pipeline(redis=primary), with_copies(60)
    worker = pipeline.start_worker("--redis", f"redis+sentinel://:s3cret@{sentinel.address}/{SERVICE}")
    places = pipeline.produce(articles[:61])
    pipeline.wait_until_done()
    wait_until(sentinel.knows_a_replica)

    replica.ask("CONFIG", "SET", "masterauth", "wrong")
    primary.ask("CLIENT", "KILL", "TYPE", "replica")
    places += pipeline.produce(articles[61:121])
    pipeline.wait_until_done()
    primary.kill()
    assert_promise(pipeline, places + pipeline.produce(articles[121:]))
    assert "rebuilt" in worker.output
    assert "s3cret" not in worker.output
