from typing import get_args

import pytest

import newsfold
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.settings.methods import Measure
from tests.scorers.reports import BAKERY, CRASH, score


@pytest.mark.parametrize(
    ("measure", "earlier", "new", "expected"),
    [
        ("jaro-winkler", "MARTHA", "marhta", 0.961),
        ("levenshtein", "kitten", "sitting", 1 - 3 / 7),
        ("hamming", "karolin", "kathrins", 1 - 4 / 8),
        ("jaccard", "storm shuts harbour", "storm shuts coastal airport", 2 / 5),
        ("cosine", "storm shuts harbour", "storm shuts coastal airport", 2 / 12**0.5),
        ("ngram", "가나 다라", "가나다마", 2 / 4),
        ("ngram", "abcde", "abcdx", 2 / 4),
    ],
)
def test_a_measure_gives_its_textbook_value(measure, earlier, new, expected):
    found = score({"title": earlier}, {"title": new}, scorer="title", measure=measure)
    assert found.match == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("measure", get_args(Measure))
def test_a_retagged_title_is_dropped_whatever_its_body_and_a_look_alike_is_not(measure):
    retagged = {"title": f"[속보] {CRASH['title'].replace(',', '…')}", "body": BAKERY["body"]}
    look_alike = {"title": "영동고속도로 원주 부근 관광버스 전복, 승객 9명 부상", "body": CRASH["body"]}
    events = newsfold.dedupe([CRASH, retagged, look_alike], Settings(scorer="title", measure=measure))
    assert [event.duplicate_of for event in events] == [None, "crash", None]


def test_a_decimal_point_is_not_punctuation():
    assert score({"title": "금리 2.5%"}, {"title": "금리 25%"}, scorer="title", measure="levenshtein").match < 1


def test_one_index_serves_every_measure():
    shapes = [make_scorer(Settings(scorer="title", measure=measure)).shape for measure in ("ngram", "hamming")]
    assert shapes[0] == shapes[1]
