from random import Random

import numpy as np
import pytest

import newsfold
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.words.base import unpack
from newsfold.scorers.words.vectors import Vector, hashes_of
from newsfold.settings import Settings
from tests.scorers.reports import CRASH, fingerprints, score

TFIDF = Settings(scorer="tfidf")
_random = Random(1)
WORDS = ["".join(_random.choices("bcfhklmprtvz", k=7)) for _ in range(200)]


def story(id, first, last):
    """An article of rare words, so that a cosine is the overlap of two ranges."""
    return {"id": id, "body": " ".join(WORDS[first:last])}


def boosts(record, words, **settings):
    """Each word's weight over its weight with no boosts, relative to that of the first word."""

    def weights(**chosen):
        [made] = fingerprints(make_scorer(Settings(scorer="tfidf", **chosen)), record)
        by_hash = dict(zip(*Vector.unpack(unpack(made.packed).words), strict=True))
        return np.array([by_hash[each] for each in hashes_of(words)])

    ratios = weights(**settings) / weights(name_weight=1, event_weight=1)
    return pytest.approx(ratios[1:] / ratios[0], abs=0.01)


@pytest.mark.parametrize(
    ("record", "plain_name_event"),
    [
        (CRASH, ["병원", "강릉", "추돌"]),
        ({"title": "杭州一家仓库发生火灾"}, ["仓库", "杭州", "火灾"]),
        ({"title": "A collision near Leeds shuts the bridge"}, ["bridge", "leeds", "collision"]),
    ],
)
def test_names_and_event_words_weigh_more(record, plain_name_event):
    assert boosts(record, plain_name_event) == [1.5, 1.2]


def test_a_list_replaces_the_event_words_even_where_the_analyzer_splits_one(tmp_path):
    path = tmp_path / "events.txt"
    path.write_text("잔해\n영상분석\n", encoding="utf-8")
    assert boosts(CRASH, ["병원", "추돌", "잔해", "영상", "분석"], event_words=path) == [1, 1.2, 1.2, 1.2]
    assert make_scorer(Settings(scorer="tfidf", event_words=path)).shape != make_scorer(TFIDF).shape


def test_the_score_is_a_cosine():
    assert score(story("a", 0, 40), story("b", 20, 60), scorer="tfidf").match == pytest.approx(0.5, abs=0.06)


def test_only_kept_articles_are_compared_with():
    _, second, third = newsfold.dedupe([story("a", 0, 40), story("b", 12, 52), story("c", 24, 64)], TFIDF)
    assert (second.verdict, third.verdict) == ("duplicate", "related")


def test_an_article_close_to_two_kept_ones_joins_only_the_closer():
    events = newsfold.dedupe([story("a", 0, 40), story("b", 28, 68), story("c", 17, 57)], TFIDF)
    assert [event.duplicate_of for event in events] == [None, None, "b"]
    assert events[0].cluster_id != events[1].cluster_id == events[2].cluster_id


def test_past_two_members_the_center_has_the_highest_summed_cosine():
    events = newsfold.dedupe([story("a", 0, 40), story("b", 7, 47), story("c", 14, 54)], TFIDF)
    assert [event.center_id for event in events] == ["a", "a", "b"]
    assert events[2].duplicate_of == "a"


def test_a_sketch_keeps_the_cosine():
    made = fingerprints(make_scorer(TFIDF), *(story("", start, start + 100) for start in range(0, 100, 10)))
    vectors = [Vector.unpack(unpack(each.packed).words) for each in made]
    sketches = make_scorer(TFIDF).sketches([each.packed for each in made])
    sketches = np.array([np.frombuffer(each, np.int8) for each in sketches], float)
    sketches /= np.linalg.norm(sketches, axis=1, keepdims=True)
    assert sketches @ sketches[0] == pytest.approx([vectors[0].cosine(vector) for vector in vectors], abs=0.06)
