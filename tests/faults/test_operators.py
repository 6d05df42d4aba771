"""What operators do to a running pipeline, rightly or not."""

import signal
from collections import Counter

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from confluent_kafka.admin import NewTopic

from dev.articles import abridged, copy_of, make_articles
from dev.pipeline import encode
from dev.topics import partitions_of
from dev.waiting import wait_until
from tests.faults import faulty_worker
from tests.faults.promise import SOON_EXPELLED, by_id, triggering, with_copies


def set_offsets(pipeline, offsets):
    wait_until(lambda: not pipeline.members(), "the group to be empty")
    positions = [TopicPartition(pipeline.topics.raw, number, offset) for number, offset in enumerate(offsets)]
    request = ConsumerGroupTopicPartitions(pipeline.settings.group, positions)
    pipeline.admin.alter_consumer_group_offsets([request])[pipeline.settings.group].result()


def recreate_input(pipeline):
    raw = pipeline.topics.raw
    pipeline.admin.delete_topics([raw])[raw].result()
    wait_until(lambda: not partitions_of(pipeline.admin, [raw]), "the topic to go")
    pipeline.admin.create_topics([NewTopic(raw, 3)])[raw].result()
    wait_until(lambda: len(partitions_of(pipeline.admin, [raw])) == 3, "the new topic")


def test_a_rewind_republishes_the_same_events(pipeline):
    worker = pipeline.start_worker()
    pipeline.produce(with_copies(20))
    pipeline.wait_until_done()
    worker.stop()
    set_offsets(pipeline, [0, 0, 0])
    pipeline.start_worker("--batch-size", "7")
    pipeline.wait_until_done()
    values = Counter(record.value for record in pipeline.read(pipeline.topics.unique, pipeline.topics.duplicate))
    assert list(values.values()) == [2] * 60


def test_a_recreated_input_topic_is_judged_afresh_by_a_running_worker(pipeline):
    old, new = list(make_articles(9)), list(make_articles(21, seed=1))
    pipeline.start_worker()
    pipeline.produce(old)
    pipeline.wait_until_done()

    recreate_input(pipeline)
    pipeline.produce([old[0], *new])  # the first is the very bytes that were at its offset before
    wait_until(lambda: len(pipeline.events()) == 31, "every verdict")
    assert len({event["event_id"] for event in pipeline.events()}) == 31
    assert [event["reason"] for event in pipeline.events(pipeline.topics.duplicate)] == ["recrawl"]


@pytest.mark.parametrize("how", ["offsets moved", "topic recreated", "records deleted"])
def test_an_admitted_article_that_can_never_be_replayed_stops_hiding_its_copies(pipeline, how):
    [article] = make_articles(1)
    pipeline.produce([triggering(article)], partition=0)
    doomed = faulty_worker.start(pipeline, "after_redis_write:kill", *SOON_EXPELLED)
    assert doomed.wait() == -signal.SIGKILL
    if how == "offsets moved":
        set_offsets(pipeline, [1, 0, 0])
    elif how == "topic recreated":
        recreate_input(pipeline)
    else:
        for deleted in pipeline.admin.delete_records([TopicPartition(pipeline.topics.raw, 0, 1)]).values():
            deleted.result()

    pipeline.produce([copy_of(article)], partition=1)
    pipeline.start_worker()
    [event] = wait_until(pipeline.events, "a verdict")
    assert event["verdict"] == "unique"


def test_release_publishes_a_dropped_article_as_kept_once(pipeline):
    [article] = make_articles(1)
    dropped = abridged(article)
    pipeline.start_worker()
    pipeline.produce([article, dropped], partition=0)
    before = by_id(pipeline)

    refusal = pipeline.run("release", dropped["id"], "no-such-id")
    assert refusal.returncode == 1
    assert "no-such-id" in refusal.stderr
    assert len(pipeline.events(pipeline.topics.unique)) == 1

    assert "is released" in pipeline.run("release", dropped["id"]).stdout
    again = pipeline.run("release", before[dropped["id"]]["event_id"], article["id"])
    assert again.stdout.count("already delivered") == 2
    _, released = pipeline.events(pipeline.topics.unique)
    assert (released["id"], released["body"], released["reason"]) == (dropped["id"], dropped["body"], "released")
    assert released["story_id"] == before[article["id"]]["story_id"]
    states = sorted(pipeline.events(pipeline.topics.clusters), key=lambda state: state["version"])
    assert list({state["cluster_id"]: state["size"] for state in states}.values()) == [1, 1]

    assert pipeline.run("rebuild").returncode == 0
    pipeline.produce([later := copy_of(dropped, 5)])
    assert by_id(pipeline)[later["id"]]["match"]["event_id"] == released["event_id"]


def test_dedupe_refuses_a_workers_index(pipeline):
    first, from_file = make_articles(2)
    pipeline.start_worker()
    pipeline.produce([first])
    pipeline.wait_until_done()
    (pipeline.directory / "a.jsonl").write_bytes(encode(from_file))
    done = pipeline.run("dedupe", "a.jsonl", "--redis", pipeline.redis.url, "--name", pipeline.name)
    assert (done.returncode, done.stdout) == (1, "")
    assert "belongs to a worker" in done.stderr
    pipeline.produce([from_file])
    assert by_id(pipeline)[from_file["id"]]["verdict"] == "unique"


def test_an_evicting_redis_is_refused(make_pipeline, start_redis):
    pipeline = make_pipeline(redis=start_redis(config={"maxmemory-policy": "allkeys-lru"}))
    done = pipeline.run("worker")
    assert done.returncode == 1
    assert "maxmemory-policy noeviction" in done.stderr


def test_other_settings_are_refused_until_the_index_is_rebuilt_for_them(pipeline):
    articles = [article | {"region": "north"} for article in make_articles(10)]
    worker = pipeline.start_worker()
    pipeline.produce(articles)
    before = by_id(pipeline)
    worker.stop()

    flags = ("--window", "7d", "--key", "region")
    refusal = pipeline.run("worker", *flags)
    assert refusal.returncode == 1
    assert all(word in refusal.stderr for word in ("window is 72h there, 168h here", "newsfold rebuild"))

    assert "10 events" in pipeline.run("rebuild", *flags).stdout
    pipeline.start_worker(*flags)
    pipeline.produce([same := abridged(articles[0], 1), elsewhere := abridged(articles[1], 2) | {"region": "south"}])
    after = by_id(pipeline)
    assert after[same["id"]]["cluster_id"] == before[articles[0]["id"]]["cluster_id"]
    assert after[elsewhere["id"]]["verdict"] == "unique"
