"""Which articles are close calls, and what a language model's answers do to their candidates. Pure."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from newsfold.llm.question import MOST_EARLIER, Answer
from newsfold.match.decide import Candidate, Decision
from newsfold.match.refs import Ref
from newsfold.match.scorer import Policy, Score

RULE = "llm"
"""The `rule` of an event that the model decided."""

_SHARE_OF_RELATED = 0.3
"""A rewrite in quite other words may not even look related. So the model is shown candidates from this much lower."""
_NOT_A_MATCH = 0.0001
"""It is not 0, which would say that a rule found a change."""


def widened(policy: Policy) -> Policy:
    """The policy under which a candidate is close enough to be shown."""
    return policy._replace(related=policy.related * _SHARE_OF_RELATED)


def to_show(candidates: Sequence[Candidate], policy: Policy) -> list[Ref]:
    """The kept articles to set a new one against, closest first. There are none if it is a changed near copy."""
    if any(_is_known_to_add_news(each.score) and each.score.copy >= policy.copy for each in candidates):
        return []
    closest_first = sorted(candidates, key=lambda each: each.score.match + each.score.story, reverse=True)
    return list(dict.fromkeys(each.kept_ref for each in closest_first))[:MOST_EARLIER]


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
) -> Decision:
    """Decide again, with the scores that the answers give. `own` is the scorer's decision.

    An answer holds for a whole cluster. It is that on the kept article or, where an article that was shown has since
    been dropped, that on this article.
    """

    def answer_on(candidate: Candidate) -> Answer | None:
        return answers.get(candidate.kept_ref) or answers.get(candidate.ref)

    def is_confirmed(candidate: Candidate) -> bool:
        return answer_on(candidate) in ("same", "follow_up")

    has_link = any(map(is_confirmed, candidates))
    rescored = [
        replace(each, score=_rescored(each.score, answer_on(each), has_link), is_vouched_for=each.kept_ref in answers)
        for each in candidates
        if answer_on(each) != "different"
    ]
    decision = decide_among(rescored)
    is_changed = _outcome(decision) != _outcome(own)
    is_models = is_confirmed(decision.candidate) if decision.candidate else "unsure" not in answers.values()
    if (is_changed or is_models) and decision.rule != "avoided_source":
        return replace(decision, rule=RULE)
    return decision


def _rescored(score: Score, answer: Answer | None, has_link: bool) -> Score:
    """Where the model has named a story, the scorer's own links no longer count."""
    if _is_known_to_add_news(score) and answer in (None, "unsure"):
        return score
    if answer == "same" and not _is_known_to_add_news(score):
        return replace(score, match=1, story=1)
    match = min(score.match, _NOT_A_MATCH) if answer else score.match
    return replace(score, match=match, story=1 if answer in ("same", "follow_up") else 0 if has_link else score.story)


def _is_known_to_add_news(score: Score) -> bool:
    return score.match == 0 and bool(score.rule)


def _outcome(decision: Decision) -> tuple[str, Ref | None]:
    return decision.verdict, decision.candidate.kept_ref if decision.candidate else None
