"""A withdrawn page is gone from the index, and hides nothing."""

from datetime import timedelta

import pytest

from dev.articles import START, abridged, copy_of, make_article, make_articles
from newsfold.engine.restore import restore
from newsfold.index.head import Progress, Span
from newsfold.store.memory import MemoryStore
from tests.engine.feed import NOW, Feed
from tests.engine.test_pages import edited

A = make_article(1)
GONE = {"deleted": True, "url": A["url"]}
BATCHES = pytest.mark.parametrize("batch", [1, 500])


def stored_bytes(store):
    return b"".join(value for name in store.tables() for _, value in store.scan(name))


@BATCHES
def test_every_version_is_named_with_the_best_article_that_is_left(batch):
    feed = Feed()
    first, copy, second, gone = feed.add([A, abridged(A), edited(A), GONE], batch)
    assert (gone.event_ids, gone.id) == ([first.event_id, second.event_id], A["id"])
    assert (gone.replacement.event_id, gone.replacement.title) == (copy.event_id, copy.title)
    story, cluster = feed.stories[first.story_id], feed.clusters[first.event_id]
    assert (story.best, story.latest) == (gone.replacement, None)
    assert (story.article_count, story.cluster_count, story.source_count) == (1, 1, 1)
    assert (cluster.withdrawn, cluster.size, cluster.kept.title, cluster.center.id) == (True, 1, "", copy.id)
    assert cluster.sources == [copy.source]


def test_none_of_its_text_stays_in_the_index():
    feed = Feed()
    secret = A | {"title": A["title"] + " 홍길순", "url": "https://news.example/hong-gil-sun"}
    records = [secret, abridged(A), edited(secret, "홍길순 씨가 77건의 혐의로 구속됐다.")]
    feed.engine.judge([], now=NOW)
    feed.engine.judge(list(map(feed.arrive, records)), now=NOW, progress=Progress({"0": Span(None, 3)}))
    assert "홍길순".encode() in stored_bytes(feed.store)
    feed.add([GONE | {"url": secret["url"]}], partition=1)
    assert not any(word.encode() in stored_bytes(feed.store) for word in ("홍길순", "hong-gil-sun"))


@BATCHES
@pytest.mark.parametrize("other", [copy_of(A, 5), abridged(A, 5), abridged(A)], ids=["exact", "near", "dropped before"])
def test_it_hides_no_other_page(other, batch):
    *_, delivered, again = Feed().add([A, abridged(A), GONE, other, copy_of(other, 9)], batch)
    assert (delivered.verdict, again.duplicate_of) == ("unique", other["id"])


@BATCHES
def test_the_same_text_stays_withdrawn_and_a_new_text_is_news(batch):
    *_, old, latest, new = Feed().add([A, edited(A), GONE, A, edited(A), edited(A, "기사를 바로잡습니다.")], batch)
    assert [(event.rule, event.match.title) for event in (old, latest)] == [("withdrawn_text", None)] * 2
    assert (new.verdict, new.revision_of) == ("unique", None)


def test_a_withdrawn_duplicate_leaves_its_cluster_which_goes_on():
    feed = Feed()
    kept, dropped, gone, later = feed.add([A, abridged(A), GONE | {"url": abridged(A)["url"]}, abridged(A, 2)], 1)
    assert (gone.event_ids, gone.replacement.id, later.duplicate_of) == ([dropped.event_id], A["id"], A["id"])
    assert (feed.clusters[kept.event_id].size, feed.stories[kept.event_id].article_count) == (2, 2)


@BATCHES
@pytest.mark.parametrize(
    ("article", "names", "found"),
    [
        ({}, {"id": A["id"], "source": A["source"]}, True),
        ({"url": None}, {"id": A["id"], "source": A["source"]}, True),
        ({"source": None}, {"id": A["id"]}, True),
        ({}, {"id": A["id"], "source": "another"}, False),
        ({}, {"id": A["id"]}, False),
    ],
)
def test_an_id_names_a_page_only_within_its_source(article, names, found, batch):
    event, gone = Feed().add([A | article, {"deleted": True, **names}], batch)
    assert gone.event_ids == [event.event_id] * found


def test_an_article_with_no_id_or_url_is_withdrawn_by_its_event_id():
    feed = Feed()
    [event] = feed.add([A | {"id": None, "url": None}])
    assert feed.add([{"deleted": True, "id": event.event_id}])[0].event_ids == [event.event_id]


def test_a_withdrawal_that_overtakes_its_article_still_wins():
    feed = Feed()
    [gone] = feed.add([GONE], partition=1, received=NOW - 5)
    [late] = feed.add([A], received=NOW - 6)
    again, copy = feed.add([A, copy_of(A)])
    assert gone.event_ids == []
    assert [(event.verdict, event.rule) for event in (late, again)] == [("duplicate", "withdrawn_page")] * 2
    assert copy.verdict == "unique"


def test_a_page_that_has_left_the_window_is_blanked_in_the_states_and_hides_nothing():
    feed = Feed()
    [event] = feed.add([A])
    feed.add(make_articles(70, seed=5, start=START + timedelta(days=12), sentences=2))
    gone, copy = feed.add([GONE, copy_of(A)])
    assert (gone.event_ids, copy.verdict) == ([event.event_id], "unique")
    assert (feed.clusters[event.event_id].kept.title, feed.stories[event.event_id].best) == ("", None)


def test_another_engine_does_not_go_on_showing_what_it_had_cached():
    store = MemoryStore()
    first, second = Feed(store), Feed(store)
    first.add([A, abridged(A)], 1)
    second.add([GONE], partition=1)
    assert first.verdicts(abridged(A, 2)) == ["unique"]


def test_a_rebuild_does_not_bring_it_back():
    original, rebuilt = Feed(), Feed()
    published = original.add([A, abridged(A), edited(A), GONE], 1)
    _, [story] = restore(rebuilt.engine, published, epoch=rebuilt.engine.judge([], now=NOW).epoch)
    rebuilt.offset = original.offset
    assert story == original.stories[story.story_id]
    assert A["title"].encode() not in stored_bytes(rebuilt.store)
    assert [event.reason for event in rebuilt.add([edited(A), copy_of(A, 3)])] == ["recrawl", "new"]


@pytest.mark.parametrize(
    "form",
    [{"body": A["body"][:200] + "..."}, {"body": A["body"].split("\n")[4]}, {"region": "west"}],
    ids=["teaser of a replaced version", "summary", "another key"],
)
def test_no_other_form_of_its_text_comes_back(form):
    corrected = A | {"title": A["title"] + " 정정", "body": "경찰은 " + A["body"]}
    assert Feed(key="region").add([A, corrected, GONE, A | form])[-1].reason == "recrawl"


def test_a_text_that_came_too_late_to_be_delivered_is_withdrawn_too():
    older, newer = A | {"updated_at": "2025-03-12T01:00Z"}, edited(A) | {"updated_at": "2025-03-12T02:00Z"}
    assert Feed().add([newer, older, GONE, older])[-1].reason == "recrawl"


def test_a_late_withdrawal_spares_what_was_published_after_it():
    feed = Feed()
    [first] = feed.add([A], received=NOW - 9)
    feed.add([A, edited(A)], received=NOW - 5)
    [gone] = feed.add([GONE], partition=1, received=NOW - 7)
    assert gone.event_ids == [first.event_id]
    assert feed.stories[first.story_id].best.id == A["id"]
