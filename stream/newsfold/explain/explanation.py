"""Why an article got its verdict, read from the index."""

from collections.abc import Callable, Sequence
from typing import Self

from msgspec import Struct

from newsfold.errors import NewsfoldError
from newsfold.events import ClusterState, Mention, Reason, Scores, Verdict
from newsfold.index.head import Head
from newsfold.index.inspect import Finding, look_up, read_head
from newsfold.match.clusters import Member
from newsfold.match.scorer import Facts
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.words.base import unpack
from newsfold.settings import Settings
from newsfold.settings.methods import METHODS
from newsfold.store.protocol import Store

_NO_FACTS = Facts([], [])


class Contrast(Struct):
    """The names, or the numbers, of two articles."""

    shared: list[str]
    only_new: list[str]
    only_earlier: list[str]

    @classmethod
    def of(cls, new: Sequence[str], earlier: Sequence[str]) -> Self:
        ours, theirs = ({word.casefold(): word for word in words} for words in (new, earlier))
        return cls(
            [word for folded, word in ours.items() if folded in theirs],
            [word for folded, word in ours.items() if folded not in theirs],
            [word for folded, word in theirs.items() if folded not in ours],
        )


class Explanation(Struct, kw_only=True):
    """What has left the index since the verdict is None."""

    event_id: str
    id: str
    title: str
    key: str
    verdict: Verdict
    reason: Reason
    match: Mention | None
    """The kept article that it repeats or follows."""
    compared: Mention | None
    """The member of that article's cluster which the scores, names and numbers are about."""
    scores: Scores | None
    names: Contrast | None
    numbers: Contrast | None
    story_id: str
    cluster: ClusterState | None
    members: list[Mention]
    """The cluster's earliest members."""


def explain(store: Store, id: str) -> list[Explanation]:
    """One for each arrival that has this id or event id, oldest first."""
    head = read_head(store)
    if head is None:
        raise NewsfoldError("there is no index under this --name in this Redis")
    findings = look_up(store, id)
    if not findings:
        raise NewsfoldError(f"no article {id!r} is in the index, which holds the last {head.shape['window']} or more")
    facts_of = _facts_reader(head)
    return [_explain(store, finding, facts_of) for finding in findings]


def _facts_reader(head: Head) -> Callable[[bytes], Facts]:
    """The index says which scorer made it. Reading its facts takes no model, analyzer or word list."""
    if head.shape.get("scorer") in METHODS:
        return lambda packed: unpack(packed).facts
    scorer = make_scorer(Settings())
    if scorer.shape["fingerprint"] != head.shape["fingerprint"]:
        raise NewsfoldError("the index was made by another version of newsfold: run explain with the workers' version")
    return scorer.facts


def _explain(store: Store, finding: Finding, facts_of: Callable[[bytes], Facts]) -> Explanation:
    stored, cluster = finding.stored, finding.cluster
    match, members = None, []
    if kept := stored.match:
        match = Mention(kept.event_id, stored.kept_id or "", kept.title or "", kept.url)
        members = _members_with(store, kept.event_id)
    own, other, compared = finding.fingerprint, finding.compared_fingerprint, stored.compared
    if own is None and (twin := _twin_of(store, finding)):
        own, other, compared = twin.fingerprint, twin.fingerprint, twin.stored.ref
    names = numbers = None
    if own and (other or not match):
        ours, theirs = facts_of(own), facts_of(other) if other else _NO_FACTS
        names, numbers = Contrast.of(ours.names, theirs.names), Contrast.of(ours.numbers, theirs.numbers)
    return Explanation(
        event_id=finding.event_id,
        id=stored.id,
        title=stored.title,
        key=stored.key,
        verdict=stored.verdict,
        reason=stored.reason,
        match=match,
        compared=next((member.mention() for member in members if member.ref == compared), None),
        scores=stored.scores,
        names=names,
        numbers=numbers,
        story_id=stored.story_id,
        cluster=cluster.state() if cluster else None,
        members=[member.mention() for member in cluster.members] if cluster else [],
    )


def _members_with(store: Store, event_id: str) -> list[Member]:
    return next((finding.cluster.members for finding in look_up(store, event_id) if finding.cluster), [])


def _twin_of(store: Store, copy: Finding) -> Finding | None:
    """An exact copy has no fingerprint, and borrows that of the first member with its text."""
    members = copy.cluster.members if copy.cluster else []
    ref = next((member.ref for member in members if member.event_id == copy.event_id), None)
    return next((found for member in members if member.ref == ref for found in look_up(store, member.event_id)), None)
