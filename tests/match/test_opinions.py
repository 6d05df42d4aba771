"""What a language model may overrule."""

import pytest

from newsfold.match.decide import Candidate, decide
from newsfold.match.opinions import reconsider, to_show
from newsfold.match.scorer import Policy, Score

POLICY = Policy(duplicate=0.75, related=0.5, copy=0.7, chain_floor=0.2)


def candidate(ref, *, match=0.3, story=0.9, copy=0.1, title=0.3, rule=None):
    return Candidate(
        ref, Score(match=match, story=story, copy=copy, title=title, body=0.3, rule=rule), ref, bytes([ref])
    )


def decided(candidates, answers, *, was_read_whole=True):
    def among(some):
        return decide(some, lambda each: each.score, lambda each: each.score.story, POLICY, "reports")

    return reconsider(among(candidates), candidates, answers, among, POLICY, was_read_whole=was_read_whole)


@pytest.mark.parametrize(
    ("alike", "was_read_whole", "verdict"),
    [
        ({}, True, "duplicate"),
        ({}, False, "related"),
        ({"title": 0.8}, True, "related"),
        ({"copy": 0.8}, True, "related"),
    ],
)
def test_it_overrules_a_rule_only_on_a_rewrite_that_it_has_read_whole(alike, was_read_whole, verdict):
    changed = candidate(1, match=0, rule="changed_figure", **alike)
    decision = decided([changed], {1: "same"}, was_read_whole=was_read_whole)
    assert (decision.verdict, decision.rule) == (verdict, "llm" if verdict == "duplicate" else "changed_figure")


@pytest.mark.parametrize("match", [0, 1])
def test_it_is_not_asked_about_an_article_that_an_editor_has_judged(match):
    assert to_show([candidate(1), candidate(2, match=match, rule="your_label")], POLICY) == []


def test_a_distant_candidate_is_shown_only_beside_a_close_one():
    distant = candidate(1, match=0.01, story=0.2)
    assert to_show([distant], POLICY) == []
    assert to_show([distant, candidate(2)], POLICY) == [2, 1]


def test_the_story_that_it_names_outranks_the_scorers():
    decision = decided([candidate(1, story=1), candidate(2, story=0.2)], {1: "unsure", 2: "follow_up"})
    assert (decision.verdict, decision.candidate.ref, decision.rule) == ("related", 2, "llm")


@pytest.mark.parametrize("word", ["follow_up", "different", "unsure"])
def test_an_article_that_it_keeps_is_not_dropped_as_a_rewrite_of_one_that_it_was_not_shown(word):
    decision = decided([candidate(1), candidate(2, match=0.9)], {1: word})
    assert (decision.verdict, decision.rule) == ("related", "llm")


def test_a_copy_of_an_article_that_it_was_not_shown_is_still_dropped():
    decision = decided([candidate(1), candidate(2, match=0.9, copy=0.8)], {1: "follow_up"})
    assert (decision.verdict, decision.candidate.ref, decision.rule) == ("duplicate", 2, None)
