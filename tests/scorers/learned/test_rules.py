"""For each rule, a pair that it alone decides: without it, the verdict is the other one."""

from pathlib import Path

import numpy as np
import pytest

from newsfold.article import Article
from newsfold.library import dedupe
from newsfold.match.scorer import Pairs
from newsfold.pair import wording
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.learned import rules
from newsfold.settings import Settings
from newsfold.text.clean import clean
from newsfold.text.counts import TermCounts
from tests.scorers.learned.reports import CHINESE, ENGLISH, KOREAN


def titled(*titles):
    return [{"title": title} for title in titles]


PAIRS = {
    "unreadable": [
        {field: text.encode().decode("latin-1") for field, text in CHINESE.whole().items()},
        CHINESE.whole(),
    ],
    "stray_body": [ENGLISH.whole() | {"title": "Home"}, ENGLISH.whole()],
    "correction": [ENGLISH.whole(), ENGLISH.whole() | {"title": f"CORRECTED-{ENGLISH.title}"}],
    "changed_figure": [ENGLISH.whole(), {field: text.replace("46", "64") for field, text in ENGLISH.rewrite.items()}],
    "negation": [ENGLISH.whole(), ENGLISH.edited([("would stay", "would not stay")])],
    "fuller_text": [
        ENGLISH.whole() | {"body": f"{ENGLISH.body[:200]}..."},
        ENGLISH.rewrite | {"title": ENGLISH.title},
    ],
    "changed_headline": titled(
        "Orwin Glass sues Talbot over furnace patents", "Talbot sues Orwin Glass over furnace patents"
    ),
    "shortened_headline": titled("Marlow ferry almost capsizes in gale", "Marlow ferry capsizes in gale"),
    "other_subject": titled("【大风预警】青禾县气象台提醒渔船回港避险", "【海啸预警】青禾县气象台提醒渔船回港避险"),
    "changed_label": [ENGLISH.whole() | {"title": ENGLISH.title + end, "source": "Lantern"} for end in ("", " - Hoax")],
    "changed_word": [ENGLISH.whole(), ENGLISH.edited([("stay shut", "stay open")])],
    "new_sentence": [ENGLISH.whole(), ENGLISH.whole() | {"body": f"{ENGLISH.body} The ferry later sank."}],
    "outcome": [
        {
            "title": "Teams hunt for Tenby walker on Dale Fell",
            "body": "Teams hunt for a Tenby walker lost on Dale Fell.",
        },
        {"title": "Dale Fell: lost Tenby walker safe", "body": "A Tenby walker lost on Dale Fell is safe, teams said."},
    ],
    "plain_copy": [
        ENGLISH.whole() | {"source": "Lantern", "published_at": "2026-04-08"},
        {"title": ENGLISH.new_title, "body": ENGLISH.body, "source": "Lantern", "published_at": "2026-04-10"},
    ],
    "later_day": [CHINESE.whole(), CHINESE.development],
}


@pytest.mark.parametrize("name", rules.RULES)
def test_a_rule_alone_decides(name, monkeypatch):
    settings = Settings(threshold={"plain_copy": 0.95, "outcome": 0.1, "changed_figure": 0.5}.get(name))
    event = dedupe(PAIRS[name], settings)[-1]
    assert (event.verdict == "duplicate") == (name == "plain_copy")
    assert event.rule == (None if event.verdict == "unique" else name)

    def never(pairs):
        return np.zeros(len(pairs.same_title), np.bool_)

    for kind in "UNLINKING", "KEEPING", "DROPPING":
        monkeypatch.setattr(rules, kind, [never if rule.__name__ == name else rule for rule in getattr(rules, kind)])
    assert (dedupe(PAIRS[name], settings)[-1].verdict == "duplicate") != (name == "plain_copy")


@pytest.mark.parametrize("name", rules.RULES)
def test_a_rule_is_explained_to_editors_and_in_the_docs(name):
    assert name in wording.RULES
    assert f"| `{name}` |" in (Path(__file__).parents[3] / "docs" / "accuracy.md").read_text("utf-8")


def test_no_rule_is_named_where_the_model_decides():
    assert [dedupe([KOREAN.whole(), later])[-1].rule for later in (KOREAN.rewrite, KOREAN.other)] == [None, None]


@pytest.mark.parametrize(("source", "is_known"), [("Lantern", True), ("Bugle", False)])
def test_only_a_change_to_one_text_is_known_to_be_meant(source, is_known):
    """A match of 0 would also keep other candidates from hiding the article."""
    articles = [Article(id="", **each) for each in PAIRS["changed_figure"]]
    articles[0].source, articles[1].source = "Lantern", source
    scorer = make_scorer(Settings())
    packed = [each.packed for each in scorer.fingerprint(list(map(clean, articles)), TermCounts())]
    [score] = scorer.score(Pairs(packed, np.zeros(2, np.int64), np.array([1]), np.array([0])))
    assert score.rule == "changed_figure"
    assert score.match < 0.001 and (score.match == 0) == is_known
