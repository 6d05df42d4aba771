"""A page that comes again: re-crawls and revisions."""

from datetime import timedelta

import pytest

from dev.articles import START, abridged, copy_of, make_article, make_articles
from newsfold.index.inspect import summarize
from tests.engine.feed import NOW, Feed, on_day

A, B = make_article(1), make_article(2)
BATCHES = pytest.mark.parametrize("batch", [1, 500])


def edited(article, words="그 뒤 두 사람이 더 다쳤다."):
    return article | {"body": f"{article['body']}\n{words}"}


def reasons(*records, batch=500, **settings):
    return [event.reason for event in Feed(**settings).add(records, batch)]


@BATCHES
def test_a_recrawl_changes_no_cluster_and_no_story(batch):
    feed = Feed()
    kept, dropped, *again = feed.add([A, abridged(A), *[A, abridged(A)] * 9], batch)
    assert {(event.reason, event.duplicate_of, event.cluster_id) for event in again} == {
        ("recrawl", A["id"], kept.event_id)
    }
    assert [event.compared.event_id for event in again[:2]] == [kept.event_id, dropped.event_id]
    assert (feed.clusters[kept.event_id].size, feed.stories[kept.event_id].article_count) == (2, 2)
    assert summarize(feed.store).articles == 2


@BATCHES
@pytest.mark.parametrize("scorer", ["learned", "tfidf"])
def test_the_smallest_change_is_a_revision_of_the_version_before(batch, scorer):
    typo = A | {"body": A["body"].replace(" ", " 또 ", 1)}
    first, second, third, again = Feed(scorer=scorer).add([A, typo, edited(typo), edited(typo)], batch)
    assert [(event.verdict, event.revision_of) for event in (second, third)] == [
        ("related", first.event_id),
        ("related", second.event_id),
    ]
    assert (third.story_id, again.reason, again.cluster_id) == (first.story_id, "recrawl", third.event_id)


@BATCHES
def test_a_change_back_is_delivered_and_alternating_versions_twice_each(batch):
    assert reasons(*[A, edited(A)] * 4, batch=batch) == ["new", *["revision"] * 3, *["recrawl"] * 4]


def test_a_version_that_alternated_is_delivered_again_after_a_third():
    assert reasons(A, edited(A), A, edited(A, "불은 꺼졌다."), A)[-1] == "revision"


@BATCHES
@pytest.mark.parametrize("cut", [lambda body: body[:200] + "...", lambda body: body[: len(body) // 2], lambda _: ""])
def test_a_cut_off_form_never_replaces_the_whole_text(cut, batch):
    teaser = A | {"body": cut(A["body"])}
    assert reasons(A, teaser, batch=batch) == ["new", "recrawl"]
    assert reasons(teaser, A, teaser, A, batch=batch) == ["new", "revision", "recrawl", "recrawl"]


def test_a_removed_last_sentence_and_a_changed_teaser_are_not_cut_off_forms():
    assert reasons(A, A | {"body": A["body"].rpartition("\n")[0]}) == ["new", "revision"]
    assert reasons(A, A | {"title": A["title"] + " 철회", "body": A["body"][:300] + "..."}) == ["new", "revision"]


def test_a_summary_of_the_page_does_not_take_its_place():
    summary = A | {"body": A["body"].split("\n")[3]}
    assert Feed().add([A, summary])[1].revision_of is None


@BATCHES
def test_another_text_altogether_is_judged_as_any_article(batch):
    other = B | {"id": A["id"], "url": A["url"]}
    assert reasons(A, other, A, other, edited(A), batch=batch) == ["new", "new", "recrawl", "recrawl", "revision"]


def test_a_dropped_page_with_a_change_is_judged_as_any_article():
    assert reasons(A, abridged(A), abridged(A, 2) | {"url": abridged(A)["url"]}) == ["new", "copy", "copy"]


@pytest.mark.parametrize(
    ("first", "second", "is_one_page"),
    [
        ({"url": "https://a.example/1?utm_medium=rss"}, {"url": "http://a.example/1", "id": "other"}, True),
        ({"url": "https://a.example/1"}, {"url": "https://a.example/2"}, False),
        ({"url": None, "source": "갑"}, {"url": None, "source": "갑"}, True),
        ({"url": None, "source": "갑"}, {"url": None, "source": "을"}, False),
        ({"url": None, "source": None}, {"url": None, "source": None}, True),
        ({"url": None, "source": None}, {"url": None, "source": "갑"}, False),
        ({"url": None, "id": None}, {"url": None, "id": None}, False),
    ],
)
def test_a_page_is_a_url_or_a_source_and_an_id(first, second, is_one_page):
    assert reasons(A | first, A | second)[1] == ("recrawl" if is_one_page else "exact_copy")


def test_each_key_has_its_own_versions_of_a_page():
    east, west = A | {"region": "east"}, A | {"region": "west"}
    assert reasons(east, west, edited(west), east, key="region") == ["new", "new", "revision", "recrawl"]


def test_a_revision_is_delivered_even_where_follow_ups_are_dropped():
    assert Feed(drop="stories").verdicts(A, edited(A)) == ["unique", "related"]


def test_a_page_is_still_revised_after_it_has_left_the_window():
    feed = Feed()
    [first] = feed.add([A])
    feed.add(make_articles(70, seed=5, start=START + timedelta(days=12), sentences=2))
    assert summarize(feed.store).articles == 70
    again, revision = feed.add([A, edited(A)])
    assert (again.reason, revision.revision_of, revision.story_id) == ("recrawl", first.event_id, first.story_id)


def test_an_older_version_that_comes_late_replaces_nothing():
    feed = Feed()
    [newer] = feed.add([edited(A)], partition=1, received=NOW - 5)
    [older] = feed.add([A], partition=0, received=NOW - 6)
    assert (older.verdict, older.rule, older.cluster_id) == ("duplicate", "older_version", newer.event_id)

    times = [{"updated_at": f"2025-03-12T0{hour}:00:00Z"} for hour in (2, 1, 3)]
    assert reasons(edited(A) | times[0], A | times[1], A | times[2]) == ["new", "recrawl", "revision"]


def test_a_replayed_recrawl_is_no_change_back():
    feed = Feed()
    arrivals = [feed.arrive(each) for each in (A, A, edited(A))]
    assert feed.judge(arrivals, 1) == feed.judge(arrivals)


@pytest.mark.parametrize(("day", "sentences", "verdict"), [(2, 1, "duplicate"), (9, 1, "unique"), (9, 12, "duplicate")])
def test_a_short_notice_issued_again_after_the_window_is_news(day, sentences, verdict):
    notice = make_article(3, sentences=sentences)
    assert Feed().verdicts(notice, on_day(copy_of(notice), day))[1] == verdict
    assert Feed().verdicts(notice, copy_of(notice) | {"published_at": None})[1] == "duplicate"


@BATCHES
def test_the_teaser_of_a_replaced_text_undoes_no_correction(batch):
    corrected = A | {"title": A["title"] + " 정정", "body": "경찰은 " + A["body"]}
    teaser, headline = A | {"body": A["body"][:200] + "..."}, A | {"body": ""}
    assert reasons(A, corrected, teaser, headline, corrected, batch=batch)[2:] == ["recrawl"] * 3


def test_a_feed_with_a_headline_of_its_own_leaves_readers_with_the_whole_text():
    teaser = A | {"title": A["title"] + " 단독", "body": A["body"][:200] + "..."}
    assert reasons(*[A, teaser] * 3) == ["new", "revision", "revision", *["recrawl"] * 3]


def test_a_shortened_text_whose_last_word_changed_is_not_taken_for_a_teaser():
    opening = "\n".join(A["body"].split("\n")[:5])
    assert reasons(A, A | {"body": opening})[1] == "recrawl"
    assert reasons(A, A | {"body": opening[:-4] + " 없었다."})[1] != "recrawl"


def test_one_notice_after_another_at_one_url_replaces_none():
    second = on_day(abridged(A, share=0.1), 0.5) | {"url": A["url"], "title": B["title"]}
    assert Feed().add([A, second])[1].revision_of is None


def test_a_recrawl_moves_the_edit_time_and_offsets_outrank_clocks():
    times = [{"updated_at": f"2025-03-12T0{hour}:00:00Z"} for hour in (1, 3, 2)]
    assert reasons(A | times[0], A | times[1], edited(A) | times[2]) == ["new", "recrawl", "recrawl"]
    feed = Feed()
    feed.add([A], received=NOW - 5)
    assert feed.add([edited(A)], received=NOW - 6)[0].reason == "revision"
