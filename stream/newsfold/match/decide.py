"""Turns an article's scored candidates into its verdict."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from newsfold.events import Reason, Verdict
from newsfold.match.clusters import Cluster
from newsfold.match.scorer import Policy, Score
from newsfold.settings.judging import Drop


class Candidate(NamedTuple):
    """An earlier article that reached one of the policy's thresholds."""

    ref: int
    score: Score
    cluster: Cluster


class Decision(NamedTuple):
    verdict: Verdict
    reason: Reason
    candidate: Candidate | None


def decide(
    candidates: Sequence[Candidate], score_with_kept: Callable[[Cluster], Score], policy: Policy, drop: Drop
) -> Decision:
    """`score_with_kept` is ready for the clusters of candidates at the duplicate threshold, and slow for others."""
    repeats = [
        candidate
        for candidate in candidates
        if candidate.score.match >= policy.duplicate
        and score_with_kept(candidate.cluster).body >= _floor(candidate, policy)
    ]
    if copies := [candidate for candidate in repeats if candidate.score.copy >= policy.copy]:
        return Decision("duplicate", "copy", max(copies, key=lambda candidate: candidate.score.match))
    if repeats:
        best = max(repeats, key=lambda candidate: candidate.score.match)
        return Decision("related" if drop == "copies" else "duplicate", "same_report", best)
    if on_story := [candidate for candidate in candidates if candidate.score.story >= policy.related]:
        best = max(on_story, key=lambda candidate: candidate.score.story)
        return Decision("duplicate" if drop == "stories" else "related", "follow_up", best)
    return Decision("unique", "new", None)


def _floor(candidate: Candidate, policy: Policy) -> float:
    """No chains: a match with a dropped article counts only if readers got something close to it."""
    return 0.0 if candidate.ref == candidate.cluster.kept.ref else policy.chain_floor
