"""Revisions and withdrawals through several workers, and as the documented consumer sees them."""

import sqlite3
import sys
from contextlib import closing
from random import Random

from msgspec import json

from dev.articles import copy_of, make_articles
from dev.waiting import wait_until
from tests.engine.consumer import CONSUMER, consume
from tests.engine.feed import Feed
from tests.faults.promise import assert_promise, changing_news, edition, newest, wait_for_members, withdrawal
from tests.faults.test_operators import set_offsets


def test_the_documented_consumer_is_right_in_any_order():
    first, second, third = make_articles(3, seed=1001)
    chained = [first, copy_of(first), copy_of(first, 2), withdrawal(first), withdrawal(copy_of(first))]
    sent_again = [second, copy_of(second), withdrawal(second), copy_of(second)]
    only_a_copy = [third, copy_of(third), copy_of(third, 2), withdrawal(copy_of(third))]
    feed, random, events = Feed(), Random(1), []
    for record in [*chained, *sent_again, *only_a_copy, *changing_news(400, random)]:
        judged = feed.engine.judge([feed.arrive(record)], now=2e9)
        events += json.decode(json.encode([*judged.results, *judged.stories]))
    events = [event for event in events if event.get("verdict") != "duplicate"]
    articles, stories = consume(events)

    ended = {id for event in events for id in event.get("event_ids", [event.get("revision_of")])}
    current = {event["event_id"] for event in events if "body" in event} - ended
    assert {id for id, *_, body in articles if body} == current
    assert ended.isdisjoint(id for id, *_ in articles)
    own = {url: bool(body) for _, url, _, body in articles if "-1001-" in url}
    assert own == {copy_of(first, 2)["url"]: False, copy_of(second)["url"]: True, third["url"]: True}
    latest = newest([event for event in events if "best" in event], "story_id")
    assert {id: title for id, _, _, title, _ in stories} == {
        id: (s["best"] or {}).get("title") for id, s in latest.items()
    }
    for _ in range(5):
        shuffled = random.sample(events * 2, 2 * len(events))
        assert consume(shuffled) == [articles, stories]


def test_versions_of_a_page_reach_two_workers_at_once_and_a_rewind_changes_nothing(make_pipeline):
    pipeline = make_pipeline(partitions=2)
    workers = [pipeline.start_worker("--batch-size", "5") for _ in range(2)]
    (pipeline.directory / "consumer.py").write_text(CONSUMER)
    pipeline.start([sys.executable, "consumer.py", pipeline.kafka.address, pipeline.name])
    wait_for_members(pipeline, 2)
    pages = list(make_articles(60))
    sent = [edition(page, number) for page in pages for number in (1, 2, 3)]
    sent += [each for page in pages[:20] for each in (edition(page, 4), withdrawal(page))]
    positions = pipeline.produce(sent[:180]) + pipeline.produce(sent[180::2]) + pipeline.produce(sent[181::2])
    assert_promise(pipeline, positions)

    def titles():
        with closing(sqlite3.connect(pipeline.directory / "news.db")) as db:
            return sorted(title for (title,) in db.execute("SELECT title FROM articles"))

    wait_until(lambda: titles() == sorted(edition(page, 3)["title"] for page in pages[20:]), "the consumer's table")

    def verdicts():
        events = pipeline.events(pipeline.topics.unique, pipeline.topics.duplicate, pipeline.topics.withdrawn)
        return [str([each.get(name) for name in ("event_id", "reason", "revision_of", "event_ids")]) for each in events]

    before = verdicts()
    for worker in workers:
        worker.stop()
    assert pipeline.run("rebuild").returncode == 0
    set_offsets(pipeline, [0, 0])
    pipeline.start_worker()
    pipeline.wait_until_done()
    assert sorted(verdicts()) == sorted(before * 2)
