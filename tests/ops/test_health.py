"""Health is green only while articles get their verdicts."""

import json

import pytest
from confluent_kafka import Producer

from dev.articles import make_articles
from dev.waiting import wait_until
from newsfold.kafka.lag import GroupMember, PartitionLag
from newsfold.kafka.notes import BrokenKey, Note, Tally
from newsfold.ops.readings import GroupState, IndexState
from newsfold.ops.status import make_status
from newsfold.settings import Settings

NOW = 1_000_000
INDEX = IndexState(10, 2, None, False, 100, 0)


def status(*, waited=0, index=INDEX, held="news.raw", **note):
    lag = PartitionLag(topic="news.raw", partition=0, messages=40 if waited else 0, seconds=waited, end=100)
    notes = {("news.raw", 0): Note(**{"read_at": NOW} | note)}
    return make_status(
        Settings(), GroupState(NOW, [lag], [GroupMember("w", "h", [0], {held: [0]})], notes), None, index, NOW
    )


@pytest.mark.parametrize(
    ("state", "level", "summary"),
    [
        ({}, "ok", "Running"),
        ({"read_at": NOW - 9000}, "ok", "Running"),
        ({"read_at": NOW - 9000, "waited": 2}, "ok", "Running"),
        ({"read_at": NOW - 90, "waited": 90}, "failing", "Nothing is being processed"),
        ({"waited": 90, "held": "other"}, "failing", "No worker reads news.raw"),
        ({"waited": 600}, "warning", "Articles are 10 min late"),
        ({"waited": 3 * 3600}, "failing", "Articles are 3.0 h late"),
        ({"refused": 2, "cause": "no_text"}, "ok", "Running"),
        ({"refused": 30, "cause": "no_text"}, "failing", "Every message is dead-lettered"),
        ({"recent": Tally(100, 80, NOW)}, "failing", "80% of recent messages are dead-lettered"),
        ({"recent": Tally(100, 10, NOW)}, "warning", "10% of recent messages are dead-lettered"),
        ({"recent": Tally(1000, 10, NOW)}, "ok", "Running"),
        ({"recent": Tally(4, 2, NOW)}, "ok", "Running"),
        ({"recent": Tally(100, 80, NOW - 3600).plus(100, 0, NOW)}, "ok", "Running"),
        ({"broken_key": BrokenKey("night", NOW)}, "warning", "One sender's messages are all dead-lettered"),
        ({"broken_key": BrokenKey("night", NOW - 2 * 86_400)}, "ok", "Running"),
        ({"deleted": 7, "deleted_at": NOW - 60}, "failing", "Input was deleted unread"),
        ({"deleted": 7, "deleted_at": NOW - 2 * 86_400}, "ok", "Running"),
        ({"index": IndexState(1, 1, None, False, 85, 100)}, "warning", "Redis is 85% full"),
    ],
)
def test_health_is_the_worst_problem(state, level, summary):
    health = status(**state).health
    assert (health.level, health.summary) == (level, summary)
    assert bool(health.detail) == (level != "ok")


def test_a_cause_comes_before_its_effect():
    found = status(waited=7200, read_at=0, index=IndexState(1, 1, None, False, 1, 0, "it is a replica"))
    assert [problem.summary for problem in found.problems] == ["Redis refuses writes", "Articles are 2.0 h late"]


def test_status_tells_of_dead_letters_and_of_a_redis_that_refuses_writes(make_pipeline, start_redis):
    pipeline = make_pipeline(redis=start_redis())
    pipeline.start_worker()
    pipeline.produce([b"<html>"] * 9)
    pipeline.wait_until_done()
    with pipeline.redis.client() as client:
        client.config_set("min-replicas-to-write", 1)
        refusal, letters = json.loads(pipeline.run("status", "--json").stdout)["problems"]
        client.config_set("min-replicas-to-write", 0)
    assert refusal["summary"] == "Redis refuses writes"
    assert "last 9 messages" in letters["detail"]
    assert "not_json" in letters["detail"]

    pipeline.produce(make_articles(1))
    wait_until(pipeline.events, "a verdict")
    assert summaries(pipeline) == ["90% of recent messages are dead-lettered"]
    pipeline.produce(make_articles(200, seed=1))
    pipeline.wait_until_done()
    assert pipeline.run("status").stdout.splitlines()[0].endswith(": ok")


def test_one_broken_crawler_among_several_is_named_until_it_is_fixed(pipeline):
    pipeline.start_worker()
    with_key(pipeline, "night", [b"<html>%d" % number for number in range(5)])
    with_key(pipeline, "https://news.example/empty", [b"{}"] * 5)
    with_key(pipeline, "day", [json.dumps(article) for article in make_articles(300)])
    [problem] = problems(pipeline)
    assert (problem["kind"], problem["level"]) == ("some_dead_letters", "warning")
    assert "key “night”." in problem["detail"]
    with_key(pipeline, "night", [json.dumps({"title": "Fixed at last"})])
    assert problems(pipeline) == []


def test_status_says_so_when_redis_has_room_for_a_small_write_but_not_for_a_batch(make_pipeline, start_redis):
    pipeline = make_pipeline(redis=start_redis())
    with pipeline.redis.client() as client:
        client.config_set("maxmemory", client.info("memory")["used_memory"] + 350_000)
        pipeline.produce(make_articles(600), partition=0)
        pipeline.start_worker()
        wait_until(lambda: "Redis refuses writes" in summaries(pipeline), "the refusal")
        assert "no room for the next batch" in problems(pipeline)[0]["detail"]


def problems(pipeline):
    return json.loads(pipeline.run("status", "--json").stdout)["problems"]


def summaries(pipeline):
    return [problem["summary"] for problem in problems(pipeline)]


def with_key(pipeline, key, values):
    producer = Producer(pipeline.client_config)
    for value in values:
        producer.produce(pipeline.topics.raw, value, key=key, partition=0)
    producer.flush()
    pipeline.wait_until_done()
