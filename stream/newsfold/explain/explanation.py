"""Why an article got its verdict, read from the index."""

from collections.abc import Callable

from msgspec import Struct

from newsfold.errors import NewsfoldError
from newsfold.events import ClusterState, Flaw, Mention, Reason, Scores, Verdict
from newsfold.index.head import Head
from newsfold.index.inspect import Finding, look_up, read_head
from newsfold.match.scorer import Facts
from newsfold.pair.contrast import Contrast
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.words.base import unpack
from newsfold.settings import Settings
from newsfold.settings.methods import METHODS
from newsfold.store.protocol import Store

_FROM_EVENT = ("event_id", "id", "title", "key", "verdict", "reason", "rule", "adds", "flaw", "scores", "story_id")


class Explanation(Struct, kw_only=True):
    """What has left the index since the verdict is None."""

    event_id: str
    id: str
    title: str
    key: str
    verdict: Verdict
    reason: Reason
    rule: str | None
    adds: list[str]
    flaw: Flaw | None
    withdrawn: bool
    match: Mention | None
    """The kept article that it repeats or follows."""
    compared: Mention | None
    """The member of that article's cluster which the scores, names and numbers are about."""
    scores: Scores | None
    names: Contrast | None
    numbers: Contrast | None
    """The index holds no texts, so these list what the two articles share, and never what one of them lacks."""
    story_id: str
    cluster: ClusterState | None
    members: list[Mention]
    """The cluster's earliest members."""


def explain(store: Store, id: str) -> list[Explanation]:
    """One for each article that has this id, event id or URL, oldest first."""
    head = read_head(store)
    if head is None:
        raise NewsfoldError("there is no index under this --name in this Redis")
    if head.is_old:
        raise NewsfoldError("the index has an older format: a worker, or `dedupe --redis`, converts it when it starts")
    findings = look_up(store, id)
    if not findings:
        raise NewsfoldError(f"no article {id!r} is in the index, which holds the last {head.shape['window']} or more")
    facts_of = _facts_reader(head)
    return [_explain(finding, facts_of) for finding in findings]


def _facts_reader(head: Head) -> Callable[[bytes], Facts]:
    """The index says which scorer made it. Reading its facts takes no model, analyzer or word list."""
    if head.shape.get("scorer") in METHODS:
        return lambda packed: unpack(packed).facts
    scorer = make_scorer(Settings())
    if scorer.shape["fingerprint"] != head.shape["fingerprint"]:
        raise NewsfoldError("the index was made by another version of newsfold: run explain with the workers' version")
    return scorer.facts


def _explain(finding: Finding, facts_of: Callable[[bytes], Facts]) -> Explanation:
    event, cluster = finding.event, finding.cluster
    match = compared = names = numbers = None
    if kept := event.match:
        match = compared = Mention(
            kept.event_id, event.duplicate_of or event.related_to or "", kept.title or "", kept.url
        )
        if event.compared and event.compared.event_id != kept.event_id:
            card = finding.compared
            compared = card.mention() if card else Mention(event.compared.event_id, event.compared.id, "", None)
    own, other = finding.fingerprint, finding.compared_fingerprint
    if own and other:
        ours, theirs = facts_of(own), facts_of(other)
        names, numbers = _shared(ours.names, theirs.names), _shared(ours.numbers, theirs.numbers)
    elif own and not match:
        ours = facts_of(own)
        names, numbers = (Contrast([], list(dict.fromkeys(words)), []) for words in (ours.names, ours.numbers))
    return Explanation(
        **{name: getattr(event, name) for name in _FROM_EVENT},
        withdrawn=finding.withdrawn,
        match=match,
        compared=compared,
        names=names,
        numbers=numbers,
        cluster=cluster.state() if cluster else None,
        members=[card.mention() for card in finding.members],
    )


def _shared(ours: list[str], theirs: list[str]) -> Contrast:
    folded = set(map(str.casefold, theirs))
    return Contrast([word for word in dict.fromkeys(ours) if word.casefold() in folded], [], [])
