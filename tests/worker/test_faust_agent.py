import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from confluent_kafka import Producer

from dev.articles import copy_of, make_articles
from dev.pipeline import encode
from dev.waiting import wait_until
from newsfold.kafka.lag import read_members
from newsfold.kafka.viewer import Viewer
from newsfold.worker.faust_agent import _Relay
from newsfold.worker.processor import Processor
from tests.faults.promise import wait_for_log
from tests.worker.topics import create_topic, delete_topic

APP = [sys.executable, "-m", "tests.worker.faust_app", "-l", "warn", "worker", "--without-web"]


def start_app(pipeline, **env):
    return pipeline.start(APP, env={"NEWSFOLD_BATCH_SIZE": "20", **env})


def wait_for_articles(pipeline, count):
    """Each event once, by its article's id. A repeat must be the same event again."""
    wait_until(lambda: len({event["id"] for event in pipeline.events()}) == count, f"{count} articles", timeout=120)
    events = {}
    for event in pipeline.events():
        assert events.setdefault(event["id"], event) == event
    return events


@pytest.mark.parametrize("fault", ["kill", "raise"])
def test_a_crash_in_mid_batch_loses_nothing(pipeline, fault):
    originals = list(make_articles(50))
    pipeline.produce(originals + [copy_of(article) for article in originals])

    start_app(pipeline, FAULT=fault).wait(timeout=120)
    assert len(wait_until(pipeline.events, "the first batch's commit markers")) <= 20
    start_app(pipeline)

    events = wait_for_articles(pipeline, 100)
    for article in originals:
        kept, dropped = sorted(
            (events[article["id"]], events[copy_of(article)["id"]]), key=lambda event: event["verdict"], reverse=True
        )
        assert (kept["verdict"], dropped["verdict"]) == ("unique", "duplicate")
        assert dropped["duplicate_of"] == kept["id"]


def test_bad_input_is_dead_lettered_and_a_lost_redis_is_rebuilt(make_pipeline, start_redis):
    redis = start_redis(config={"appendonly": "no"})
    pipeline = make_pipeline(redis=redis, partitions=1)
    [article] = make_articles(1)
    pipeline.produce([b"\xff", None, article])
    app = start_app(pipeline)
    wait_for_articles(pipeline, 1)

    redis.kill()
    pipeline.produce([copy_of(article)])
    app.wait_for_output("waiting: ")
    redis.start()

    assert wait_for_articles(pipeline, 2)[copy_of(article)["id"]]["duplicate_of"] == article["id"]
    messages = pipeline.read(pipeline.topics.dead_letter)
    assert [(letter.value, letter.headers["cause"]) for letter in messages] == [
        (b"\xff", "not_utf8"),
        (None, "tombstone"),
    ]
    assert "is released" in pipeline.run("release", copy_of(article)["id"]).stdout
    assert app.stop() == 0


def test_an_index_lost_in_mid_batch_is_rebuilt_before_anything_is_published(pipeline, monkeypatch):
    [article] = make_articles(1)
    first, second = (
        SimpleNamespace(
            topic=pipeline.topics.raw,
            partition=0,
            offset=offset,
            timestamp=0,
            key=None,
            headers=None,
            value=encode(one),
        )
        for offset, one in enumerate([article, copy_of(article)])
    )
    relay, judge = _Relay(pipeline.settings), Processor.judge
    assert relay.deliver([first])

    with monkeypatch.context() as patch:
        patch.setattr(Processor, "judge", lambda *arguments: pipeline.delete_keys() or judge(*arguments))
        assert not relay.deliver([second])
    assert relay.deliver([second])
    assert wait_for_articles(pipeline, 2)[copy_of(article)["id"]]["duplicate_of"] == article["id"]


def test_the_agent_and_workers_refuse_to_share_a_name(pipeline):
    worker = pipeline.start_worker()
    wait_for_log(worker, "reading")
    refused = start_app(pipeline)
    assert refused.wait(timeout=60) != 0
    assert f"a worker is running under the name {pipeline.name}" in refused.output
    assert worker.stop() == 0

    agents = [_Relay(pipeline.settings)]
    with ThreadPoolExecutor(1) as thread:  # several agents may, and the first must answer the group meanwhile
        second = thread.submit(_Relay, pipeline.settings)
        wait_until(lambda: agents[0].presence.renew() or second.done(), "a second agent to join")
    agents.append(second.result())
    done = pipeline.run("worker", timeout=60)
    assert done.returncode == 1
    assert f"the Faust agent is running under the name {pipeline.name}" in done.stderr
    with closing(Viewer(pipeline.settings)) as viewer:
        assert (len(viewer.members()), read_members(viewer)) == (2, [])
    for agent in agents:
        agent.presence.close()


def test_it_reads_every_codec_and_every_topic_that_a_pattern_matches(pipeline):
    codecs = ["none", "gzip", "snappy", "lz4", "zstd"]
    *articles, last = make_articles(len(codecs) + 1)
    wire = create_topic(pipeline, f"{pipeline.name}.wire")
    for codec, article in zip(codecs, articles, strict=True):
        producer = Producer(pipeline.client_config | {"compression.type": codec})
        producer.produce(wire, encode(article | {"padding": "x" * 2000}))  # what does not shrink is sent as it is
        producer.flush()
    start_app(pipeline, NEWSFOLD_RAW_TOPIC=rf"^{pipeline.name}\.")
    wait_for_articles(pipeline, len(codecs))

    later = create_topic(pipeline, f"{pipeline.name}.later")
    pipeline.produce([last], topic=later)
    assert wait_for_articles(pipeline, len(codecs) + 1)[last["id"]]["origin"]["topic"] == later
    for topic in (wire, later):
        delete_topic(pipeline, topic)
