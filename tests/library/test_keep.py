"""Which article of a cluster is kept, and what the events then say."""

import random

import pytest

from dev.articles import abridged, copy_of, make_article, make_articles
from newsfold import Settings, dedupe
from newsfold.intake.reader import ArticleReader
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.one_pair import score_pair


def at(hour, article):
    return article | {"published_at": f"2025-03-12T{hour:02}:00:00Z"}


PAGE = at(5, make_article(1, sentences=30) | {"url": "https://news.example/1"})
REVISED = PAGE | {"body": f"이후 소방당국은 주민 1,200명이 대피했다고 밝혔다.\n{PAGE['body']}"}
OLDEST = at(1, make_article(2))
WITHDRAWAL = {"deleted": True, "url": f"{PAGE['url']}?utm_source=feed"}


def current(rows):
    return [event.body for event in dedupe(rows, keep="earliest", only="current")]


def own_scores(earlier, new):
    score = score_pair(make_scorer(Settings()), *map(ArticleReader(Settings()).read, (earlier, new)))
    return pytest.approx((score.match, score.title, score.body), abs=0.001)


def scores_of(event):
    return event.scores.match, event.scores.title, event.scores.body


def test_the_earliest_is_kept_in_any_order_and_results_stay_in_the_inputs():
    originals = [at(hour, article) for hour, article in enumerate(make_articles(8))]
    rows = originals + [at(hour + 10, copy_of(article)) for hour, article in enumerate(originals)]
    random.Random(1).shuffle(rows)
    events = dedupe(rows, Settings(batch_size=5), keep="earliest")
    assert [(event.id, event.origin.row) for event in events] == [(row["id"], n) for n, row in enumerate(rows, 1)]
    assert {event.id for event in events if event.verdict != "duplicate"} == {each["id"] for each in originals}


@pytest.mark.parametrize(
    "versions",
    [
        [at(7, REVISED), PAGE],
        [PAGE, REVISED],
        [PAGE, OLDEST, REVISED | {"published_at": None}],
        [REVISED | {"updated_at": "2025-03-12T08:00:00Z"}, PAGE | {"updated_at": "2025-03-12T06:00:00Z"}],
    ],
    ids=["newest first", "one date", "undated", "by the time of the edit"],
)
def test_the_newest_version_of_a_page_stays(versions):
    assert [body for body in current(versions) if body != OLDEST["body"]] == [REVISED["body"]]


@pytest.mark.parametrize(
    "withdrawal", [WITHDRAWAL, at(0, WITHDRAWAL), {"deleted": True, "id": PAGE["id"], "source": PAGE["source"]}]
)
def test_a_withdrawal_takes_the_versions_above_it(withdrawal):
    assert current([at(7, REVISED), PAGE, OLDEST, withdrawal]) == [OLDEST["body"]]


def test_a_version_below_a_withdrawal_is_judged_after_it():
    assert current([PAGE, WITHDRAWAL, at(2, REVISED)]) == [REVISED["body"]]


def test_the_first_article_is_dropped_with_its_own_scores_against_the_survivor():
    middle = at(6, abridged(PAGE))
    last = at(7, copy_of(middle, 2))
    assert dedupe([PAGE, middle, last])[2].compared.id == middle["id"]
    first, _, survivor = dedupe([PAGE, middle, last], keep="latest")
    assert (first.duplicate_of, first.compared.id, first.rule) == (last["id"], last["id"], "keep_latest")
    assert first.reason == "copy"
    assert scores_of(first) == own_scores(PAGE, last)
    assert (survivor.verdict, survivor.scores, survivor.compared, survivor.rule) == ("unique", None, None, None)


@pytest.mark.parametrize("is_history", [False, True])
def test_a_surviving_follow_up_has_its_own_scores(is_history):
    follow_up = at(6, copy_of(REVISED))
    opening = ".".join(REVISED["body"].split(".")[:20]) + "."
    shorter = at(7, copy_of(REVISED, 2) | {"body": opening})
    history, rows = ([PAGE], []) if is_history else ([], [PAGE])
    *_, dropped, survivor = dedupe([*rows, follow_up, shorter], history=history, keep="latest")
    assert (dropped.duplicate_of, survivor.related_to) == (shorter["id"], PAGE["id"])
    assert scores_of(survivor) == own_scores(PAGE, shorter)


def test_a_follow_up_names_the_survivor_of_the_cluster_that_it_follows():
    late = at(6, copy_of(PAGE))
    *_, survivor, follow_up = dedupe([PAGE, late, at(7, copy_of(REVISED, 2))], keep="latest")
    assert (follow_up.related_to, follow_up.match.event_id) == (late["id"], survivor.event_id)
