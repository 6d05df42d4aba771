"""A related article says what it adds, in its own words."""

import pytest

from newsfold.library import dedupe
from newsfold.settings import Settings
from tests.engine.feed import Feed
from tests.scorers.learned.reports import CHINESE, ENGLISH, KOREAN, REPORTS


@pytest.mark.parametrize(
    ("report", "added"),
    [
        (KOREAN, "기관장은 병원에서 끝내 숨졌다."),
        (CHINESE, "一名值班员经抢救无效死亡，家属已赶到医院。"),
        (ENGLISH, "Mr. Reyes, a U.S. citizen, later died in hospital."),
    ],
)
def test_it_is_the_one_sentence_that_was_added(report, added):
    for body in (f"{added} {report.body}", f"{report.body} {added}"):
        assert dedupe([report.whole(), report.whole() | {"body": body}])[-1].adds == [added]


def test_it_is_the_sentence_whose_figure_changed():
    [sentence] = dedupe([KOREAN.whole(), KOREAN.edited([("14m", "21m")])])[-1].adds
    assert sentence.startswith("사고 당시") and "21m" in sentence


@pytest.mark.parametrize("scorer", ["learned", "cosine", "tfidf"])
@pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)
def test_every_scorer_quotes_a_follow_up(report, scorer):
    settings = Settings(scorer=scorer, threshold=0.9, related_threshold=0.1)
    event = dedupe([report.whole(), report.development], settings)[-1]
    assert 1 <= len(event.adds) <= 3
    assert all(sentence in f"{event.title}\n{event.body}" for sentence in event.adds)


def test_a_sentence_without_end_is_cut_short():
    body = f"{ENGLISH.body} Then {'another wave broke and ' * 200}it sank."
    assert [len(each) for each in dedupe([ENGLISH.whole(), ENGLISH.whole() | {"body": body}])[-1].adds] == [300]


def test_a_replay_has_the_same_sentences_though_the_index_holds_none():
    feed = Feed()
    arrivals = [feed.arrive(each) for each in (KOREAN.whole(), KOREAN.development)]
    first, again = (feed.judge(arrivals)[-1].adds for _ in range(2))
    stored = b"".join(value for table in feed.store.tables() for _, value in feed.store.scan(table))
    assert first == again
    assert first[-1] in KOREAN.development["body"] and first[-1].encode() not in stored
