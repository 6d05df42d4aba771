"""A look-up finds the live articles that carry a text, and changes nothing."""

import json

import pytest

from dev.articles import abridged, copy_of, make_article, make_articles
from newsfold.engine.lookup import look_up
from newsfold.errors import NewsfoldError
from newsfold.match import stories
from newsfold.store.memory import MemoryStore
from newsfold.store.redis import RedisStore
from tests.engine.feed import Feed, on_day
from tests.engine.test_pages import edited

RELEASE = make_article(1)
TEXT = {"title": RELEASE["title"], "body": RELEASE["body"]}


def found(feed, record=TEXT):
    return look_up(feed.engine, feed.reader.read(record))


def contents(store):
    return {table: dict(store.scan(table)) for table in store.tables()}


def test_it_lists_the_carriers_oldest_first_with_what_each_took():
    own_words = "\n".join(make_article(9)["body"].split("\n")[:10])
    longer = copy_of(RELEASE, 2) | {"body": f"{RELEASE['body']}\n{own_words}"}
    feed = Feed(MemoryStore())
    feed.add([*make_articles(30, seed=3), on_day(longer, 0.2), on_day(copy_of(RELEASE), 0.1), on_day(RELEASE, 9)])
    before = contents(feed.store)
    whole, extended, late = found(feed).matches
    assert (whole.source, whole.share, late.id, late.share) == ("outlet 1", 1, RELEASE["id"], 1)
    assert 0.4 < extended.share < 0.7
    assert not found(feed, make_article(77)).matches
    assert contents(feed.store) == before


def test_the_share_taken_does_not_depend_on_the_order_of_the_paragraphs():
    feed = Feed(MemoryStore())
    feed.add([copy_of(RELEASE) | {"body": "\n".join(reversed(RELEASE["body"].split("\n")))}])
    assert found(feed).matches[0].share > 0.95


def test_it_finds_more_than_the_buckets_and_a_clusters_members_hold():
    feed = Feed(MemoryStore())
    events = feed.add((copy_of(RELEASE, n) if n % 2 else abridged(RELEASE, n) for n in range(120)), 50)
    assert [match.event_id for match in found(feed).matches] == [event.event_id for event in events]


def test_it_says_how_many_it_cannot_list():
    feed = Feed(MemoryStore())
    feed.add(copy_of(RELEASE, n) for n in range(stories.MOST_ENROLLED + 5))
    lookup = found(feed)
    assert (len(lookup.matches), lookup.unlisted) == (stories.MOST_ENROLLED, 5)


def test_it_leaves_out_what_is_withdrawn_or_revised_but_not_their_copies():
    wire, other = abridged(RELEASE), abridged(RELEASE, 2, share=0.5)
    feed = Feed(MemoryStore())
    _, copy, _, _, revision = feed.add(
        [wire, copy_of(wire, 5), {"deleted": True, "url": wire["url"]}, other, edited(other)]
    )
    matches = found(feed).matches
    assert [match.event_id for match in matches] == [copy.event_id, revision.event_id]
    assert matches[0].share > 0.9


def test_an_empty_store_is_an_error():
    with pytest.raises(NewsfoldError, match="no index"):
        found(Feed())


def test_the_command_reads_a_text_file(pipeline, redis, tmp_path):
    Feed(RedisStore(redis.url, pipeline.name)).add([RELEASE | {"source": "Wire\x1b[2J"}, abridged(RELEASE)])
    (path := tmp_path / "release.txt").write_text(f"{RELEASE['title']}\n{RELEASE['body']}", encoding="utf-8")
    lines = pipeline.run("lookup", str(path)).stdout.splitlines()
    assert lines[1].startswith("2025-03-12 00:00   100%  Wire\\x1b[2J") and "outlet 1" in lines[2]
    matches = json.loads(pipeline.run("lookup", str(path), "--json").stdout)["matches"]
    assert [match["verdict"] for match in matches] == ["unique", "duplicate"]
