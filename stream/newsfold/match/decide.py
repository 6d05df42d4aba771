"""Turns an article's scored candidates into its verdict."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from newsfold.events import Reason, Verdict
from newsfold.match.refs import Ref
from newsfold.match.scorer import Policy, Score
from newsfold.settings.judging import Drop

_LIKE_TITLE = 0.6
"""The least `title` score of a copy that tells no more in its headline."""

YOUR_LABEL = "your_label"
"""The rule of a pair that `train` has remembered. It needs no further check."""


class Candidate(Struct, gc=False):
    """An earlier article that reached one of the policy's thresholds."""

    ref: Ref
    score: Score
    kept_ref: Ref
    """That of its cluster's kept article."""
    story_id: bytes
    is_vouched_for: bool = False
    """A language model has found the new article on this cluster's story, so no count of words need bear that out."""


class Decision(Struct, gc=False):
    verdict: Verdict
    reason: Reason
    candidate: Candidate | None
    rule: str | None = None


def decide(
    candidates: Sequence[Candidate],
    score_with_kept: Callable[[Candidate], Score],
    fit: Callable[[Candidate], float],
    policy: Policy,
    drop: Drop,
) -> Decision:
    """`score_with_kept` is ready for the clusters of candidates at the duplicate threshold, and slow for others.

    `fit` tells how well the article fits a candidate's story as a whole.
    """
    on_story = [candidate for candidate in candidates if candidate.score.story >= policy.related]
    # A correction of one report is not hidden by another, less alike, in which the change does not show.
    corrected = max((each for each in on_story if _is_corrected(each, policy)), key=_copy, default=None)

    def counts(match: Candidate) -> bool:
        if match.score.rule == YOUR_LABEL:
            return True
        if corrected is not None and _copy(match) < _copy(corrected):
            return False
        return _is_kept(match) or match.is_vouched_for or _is_told(match, score_with_kept, policy)

    matches = [candidate for candidate in candidates if candidate.score.match >= policy.duplicate]
    repeats = list(filter(counts, matches))
    if copies := [candidate for candidate in repeats if _copy(candidate) >= policy.copy]:
        return _decision("duplicate", "copy", max(copies, key=_match))
    if repeats and drop == "copies":
        return Decision("related", "same_report", max(repeats, key=_match), "drop_copies")
    if repeats:
        return _decision("duplicate", "same_report", max(repeats, key=_match))
    decision = _linked(corrected or _best_link(on_story, fit, policy), score_with_kept, policy, drop)
    is_explained = decision.rule and decision.candidate not in matches
    if matches and decision.verdict != "duplicate" and not is_explained:
        decision.rule = "not_in_delivered"
    return decision


def _linked(
    link: Candidate | None, score_with_kept: Callable[[Candidate], Score], policy: Policy, drop: Drop
) -> Decision:
    if link is None:
        return Decision("unique", "new", None)
    is_hidden = drop == "stories" and _is_same_story(link.score if _is_kept(link) else score_with_kept(link), policy)
    return _decision("duplicate" if is_hidden else "related", "follow_up", link)


def _decision(verdict: Verdict, reason: Reason, candidate: Candidate) -> Decision:
    return Decision(verdict, reason, candidate, candidate.score.rule)


def _best_link(on_story: Sequence[Candidate], fit: Callable[[Candidate], float], policy: Policy) -> Candidate | None:
    """The closest candidate in the story that the article fits best, if it fits any."""
    closest: dict[bytes, Candidate] = {}
    for candidate in sorted(on_story, key=lambda each: each.score.story, reverse=True):
        closest.setdefault(candidate.story_id, candidate)
    fits = {story_id: fit(candidate) for story_id, candidate in closest.items()}
    best = max(fits, key=fits.__getitem__, default=None)
    return closest[best] if best is not None and fits[best] >= policy.fit else None


def _is_same_story(with_kept: Score, policy: Policy) -> bool:
    """To be hidden, a follow-up must be close to the kept article itself. A chain or a shared name is not enough."""
    return with_kept.story >= policy.related and with_kept.body >= policy.chain_floor


def _is_corrected(candidate: Candidate, policy: Policy) -> bool:
    return candidate.score.match == 0 and _copy(candidate) >= policy.copy


def _is_kept(candidate: Candidate) -> bool:
    """No chains: a match with any other member counts only if readers got something close to the new article."""
    return candidate.ref == candidate.kept_ref


def _is_told(member: Candidate, score_with_kept: Callable[[Candidate], Score], policy: Policy) -> bool:
    """A drop is a claim about the article that readers got, so that one must be close and bear out the headline.

    A reprint, with the member's text and much its headline, adds no claim of its own. So it may stand further
    from the kept one, which need only have its names.
    """
    with_kept = score_with_kept(member)
    if _copy(member) >= policy.copy and member.score.title >= _LIKE_TITLE:
        return with_kept.body >= policy.chain_floor / 2 and with_kept.has_names
    return with_kept.body >= policy.chain_floor and with_kept.tells_headline


def _copy(candidate: Candidate) -> float:
    return candidate.score.copy


def _match(candidate: Candidate) -> float:
    return candidate.score.match
