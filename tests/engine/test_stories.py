"""A story's best and latest article, its counts, and preferred and avoided sources."""

import pytest

from dev.articles import abridged, copy_of, make_article, make_articles
from tests.engine.feed import Feed, on_day
from tests.engine.test_pages import edited

A = make_article(1) | {"source": "Wire"}
FLASH = A | {"id": "flash", "url": "https://flash.example/1", "source": None, "body": A["body"].split("\n")[0]}


def story_of(*records, batch=500, **settings):
    feed = Feed(**settings)
    [story_id] = {event.story_id for event in feed.add(records, batch) if event.verdict != "withdrawn"}
    return feed.stories[story_id]


@pytest.mark.parametrize("batch", [1, 500])
def test_a_whole_text_heads_a_story_however_many_carried_its_flash(batch):
    story = story_of(FLASH, *(copy_of(FLASH, n) for n in range(5)), on_day(A, 0.1), batch=batch)
    assert (story.best.id, story.latest.id) == (A["id"], A["id"])
    assert (story.article_count, story.cluster_count, story.source_count) == (7, 2, 7)
    assert (story.last_seen - story.first_seen).total_seconds() == 8640


def test_the_center_of_the_cluster_is_best_unless_a_source_is_preferred():
    records = [A, *(copy_of(abridged(A), n) for n in range(1, 5))]
    assert story_of(*records).best.source == "outlet 1"
    assert story_of(*records, prefer_sources=("nobody", "OUTLET 3", "Wire")).best.source == "outlet 3"
    assert story_of(*records, prefer_sources=("news.example",)).best.source == "Wire"


def test_a_preferred_source_is_found_past_the_members_that_a_cluster_retains():
    assert story_of(A, *(copy_of(A, n) for n in range(50)), prefer_sources=("outlet 44",)).best.source == "outlet 44"


def test_the_newest_revision_is_shown_and_a_page_counts_once():
    feed = Feed()
    first, _, _, newest, _ = feed.add([A, copy_of(A), edited(A), edited(A, "불은 꺼졌다."), copy_of(A, 2)], 1)
    story = feed.stories[first.story_id]
    assert (story.best.event_id, story.latest.event_id) == (newest.event_id, newest.event_id)
    assert (story.article_count, story.source_count) == (3, 3)


def test_a_story_of_many_clusters_keeps_its_best_and_latest():
    feed = Feed(drop="copies", scorer="cosine", threshold=0.99, prefer_sources=("outlet 3",))
    events = feed.add([on_day(abridged(A, n, share=0.5), n / 100) for n in range(40)], 7)
    story, kept = feed.stories[events[0].story_id], [event for event in events if event.verdict != "duplicate"]
    assert (story.best.source, story.latest.id) == ("outlet 3", kept[-1].id)
    assert (story.article_count, story.cluster_count) == (40, len(kept))
    assert len(kept) > 20


@pytest.mark.parametrize("batch", [1, 500])
@pytest.mark.parametrize("drop", ["reports", "stories"])
@pytest.mark.parametrize("scraped", [copy_of(A, 7), abridged(A, 7, share=1)], ids=["exact", "near"])
@pytest.mark.parametrize("name", ["Outlet 7", "copies.example"])
def test_an_avoided_source_hides_only_its_own(name, scraped, drop, batch):
    feed = Feed(avoid_sources=(name,), drop=drop)
    own, other = (
        scraped | {"url": "https://copies.example/2"},
        A | {"url": "https://third.example/1", "source": "Third"},
    )
    first, second, original, later = feed.add([scraped, own, A, other], batch)
    assert (second.verdict, original.verdict, original.rule) == ("duplicate", "related", "avoided_source")
    assert later.duplicate_of == A["id"]
    assert feed.stories[first.story_id].best.source == "Wire"


def test_an_avoided_source_is_best_when_alone():
    assert story_of(A, avoid_sources=("wire",)).best.id == A["id"]


def test_a_dropped_page_that_has_changed_is_not_shown_in_its_old_words():
    old = abridged(A)
    new = abridged(A, 2) | {name: old[name] for name in ("id", "url", "source")}
    assert story_of(A, old, new, prefer_sources=(old["source"],)).best.title == new["title"] != old["title"]


def test_many_revisions_push_no_other_outlet_out_of_the_story():
    versions = [edited(A, f"{number}명이 다쳤다.") for number in range(30)]
    assert story_of(A, abridged(A), *versions, {"deleted": True, "url": A["url"]}).best.id == abridged(A)["id"]


def test_a_story_keeps_its_counts_through_a_revision_after_the_window():
    feed = Feed()
    first, *_ = feed.add([A, *(copy_of(A, number) for number in range(5))])
    feed.add(on_day(article, 12) for article in make_articles(70, seed=5, sentences=2))
    [revision] = feed.add([edited(A)])
    story = feed.stories[first.story_id]
    assert (story.best.event_id, story.source_count) == (revision.event_id, 6)


def test_best_comes_from_a_later_development_once_that_is_widely_carried():
    update = on_day(edited(copy_of(A, 50)), 0.1)
    earlier = [A, *(copy_of(A, n) for n in range(4))]
    assert story_of(*earlier, update, copy_of(update, 51)).best.id == A["id"]
    story = story_of(*earlier, update, copy_of(update, 51), copy_of(update, 52))
    assert (story.best.id, story.first.id) == (update["id"], A["id"])
    assert story.best.published_at > story.first.published_at


def test_the_first_article_and_the_outlets_go_by_date_and_not_by_arrival():
    records = [on_day(copy_of(A, n), 1 - n / 100) for n in range(70)]
    story = story_of(*records, {"deleted": True, "url": records[-1]["url"]})
    assert story.first.source == "outlet 68"
    assert (story.sources, story.source_count) == ([f"outlet {n}" for n in range(68, 4, -1)], 69)


def test_a_late_copy_does_not_inherit_the_time_of_a_withdrawn_first_article():
    early, late = on_day(copy_of(A, 1), 0.1), on_day(copy_of(A, 2), 0.2)
    story = story_of(A, early, late, {"deleted": True, "url": A["url"]}, prefer_sources=("outlet 2",))
    assert (story.best.id, story.first.id, story.sources) == (late["id"], early["id"], ["outlet 1", "outlet 2"])


def test_each_withdrawn_article_is_replaced_until_none_of_its_cluster_is_left():
    feed = Feed()
    shown, *_ = feed.add([A, *(copy_of(A, n) for n in range(80))])
    for left in range(80, 0, -1):
        shown = feed.add([{"deleted": True, "url": shown.url}])[0].replacement
        [story] = feed.stories.values()
        assert (story.best.id, story.article_count) == (shown.id, left)


def test_in_a_story_of_many_clusters_each_is_replaced_and_one_is_shown_to_the_last():
    feed = Feed(drop="copies", scorer="cosine", threshold=0.99)
    versions = [abridged(A, n, share=0.5) for n in range(40)]
    kept = [event for event in feed.add(versions) if event.verdict != "duplicate"]
    copies = feed.add(copy_of({"id": each.id, "title": each.title, "body": each.body}, 99) for each in kept)
    assert len(kept) > 20
    for event in kept:
        assert feed.add([{"deleted": True, "url": event.url}])[0].replacement
    for event in copies:
        assert feed.stories[event.story_id].best
        feed.add([{"deleted": True, "url": event.url}])


def test_an_exact_copy_that_came_after_the_window_replaces_its_withdrawn_original():
    feed = Feed()
    first, _ = feed.add([A, copy_of(A)])
    feed.add(on_day(article, 12) for article in make_articles(70, seed=5, sentences=2))
    late, withdrawal = feed.add([on_day(copy_of(A, 2), 12), {"deleted": True, "url": A["url"]}])
    assert withdrawal.replacement.id == feed.stories[first.story_id].best.id == late.id
