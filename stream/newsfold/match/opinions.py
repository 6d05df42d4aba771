"""Which articles are close calls, and what a language model's answers do to their candidates. Pure."""

from collections.abc import Callable, Container, Mapping, Sequence

from msgspec.structs import replace

from newsfold.llm.question import MOST_EARLIER, Answer
from newsfold.match.decide import YOUR_LABEL, Candidate, Decision
from newsfold.match.refs import Ref
from newsfold.match.scorer import Policy, Score

RULE = "llm"
"""The `rule` of an event that the model decided."""

_WORTH_ASKING, _WORTH_SHOWING = 0.75, 0.3
"""A rewrite in quite other words may not even look related, so these are shares of the threshold for that. One
candidate must reach the first for a question to be asked. It then costs little to show others from the second on."""
_NEARLY_THE_SAME_WORDS = 0.65
"""The cosine of two titles, or of two bodies, from which one is an edit of the other."""
_NOT_A_MATCH = 0.0001
"""It is not 0, which would say that a rule found a change."""


def widened(policy: Policy) -> Policy:
    """The policy under which a candidate is close enough to be shown."""
    return policy._replace(related=policy.related * _WORTH_SHOWING)


def to_show(candidates: Sequence[Candidate], policy: Policy, undecided: Container[Ref] = ()) -> list[Ref]:
    """The kept articles to set a new one against, closest first. There are none if it is no close call.

    Places that are left go to the `undecided`: those that the scorer would drop, and the model may yet keep.
    """
    scores = [each.score for each in candidates]
    is_close = any(each.story >= policy.related * _WORTH_ASKING or each.match >= policy.duplicate for each in scores)
    if not is_close or any(_is_settled(each, policy) for each in scores):
        return []
    closest_first = sorted(candidates, key=lambda each: each.score.match + each.score.story, reverse=True)
    kept = [each.kept_ref for each in closest_first]
    may_be_kept = [each.ref for each in closest_first if each.ref in undecided]
    return list(dict.fromkeys(kept + may_be_kept))[:MOST_EARLIER]


def certainty(candidates: Sequence[Candidate], policy: Policy) -> float:
    """From 0 where the best match is at the duplicate threshold, to 1 where it is as far from it as it can be."""
    best = max(each.score.match for each in candidates)
    room = 1 - policy.duplicate if best > policy.duplicate else policy.duplicate
    return abs(best - policy.duplicate) / room if room else 0


def reconsider(
    own: Decision,
    candidates: Sequence[Candidate],
    answers: Mapping[Ref, Answer],
    decide_among: Callable[[list[Candidate]], Decision],
    policy: Policy,
    *,
    was_read_whole: bool,
) -> Decision:
    """Decide again, with the scores that the answers give. `own` is the scorer's decision.

    An answer holds for a whole cluster. It is that on the kept article or, where an article that was shown has since
    been dropped, that on this article.
    """

    def answer_on(candidate: Candidate) -> Answer | None:
        return answers.get(candidate.kept_ref) or answers.get(candidate.ref)

    def is_confirmed(candidate: Candidate) -> bool:
        return answer_on(candidate) in ("same", "follow_up")

    def may_overrule(score: Score) -> bool:
        """A change that a rule found may lie past the opening. And between such like texts, it was meant."""
        return not _has_change(score) or (was_read_whole and max(score.title, score.body) < _NEARLY_THE_SAME_WORDS)

    def rescore(score: Score, answer: Answer | None) -> Score:
        if _is_settled(score, policy):
            return score
        if answer == "same" and may_overrule(score):
            return replace(score, match=1, story=1)
        is_unshown_copy = answer is None and score.copy >= policy.copy  # a rewrite is dropped only on the model's word
        match = score.match if is_unshown_copy else min(score.match, _NOT_A_MATCH)
        if answer in ("same", "follow_up"):
            return replace(score, match=match, story=1)
        return replace(score, match=match, story=0 if has_link else score.story)

    has_link = any(map(is_confirmed, candidates))  # the model has named a story, so the scorer's links do not count
    rescored = [
        replace(each, score=rescore(each.score, answer_on(each)), is_vouched_for=is_confirmed(each))
        for each in candidates
        if answer_on(each) != "different"
    ]
    decision = decide_among(rescored)
    is_changed = _outcome(decision) != _outcome(own)
    is_models = is_confirmed(decision.candidate) if decision.candidate else "unsure" not in answers.values()
    if not (is_changed or is_models):
        return own
    is_outranked = decision.verdict == "related" and decision.candidate and answer_on(decision.candidate) == "same"
    return decision if is_outranked and decision.rule else replace(decision, rule=RULE)


def _has_change(score: Score) -> bool:
    """A rule has found that the new article tells something else."""
    return score.match == 0 and bool(score.rule)


def _is_settled(score: Score, policy: Policy) -> bool:
    """The model cannot overrule an editor, or the rules on a near copy: there each change was meant."""
    return score.rule == YOUR_LABEL or (_has_change(score) and score.copy >= policy.copy)


def _outcome(decision: Decision) -> tuple[str, Ref | None]:
    return decision.verdict, decision.candidate.kept_ref if decision.candidate else None
