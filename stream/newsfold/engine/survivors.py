"""Lets a member other than the first survive its cluster. A file can wait for that, and a stream cannot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from newsfold.events import Compared, Event, Match, Mention, Result, Withdrawal
from newsfold.match.cards import Card, Sources
from newsfold.match.refs import NOWHERE
from newsfold.settings.judging import Keep

_UNDATED = datetime.min.replace(tzinfo=UTC)


def choose_survivors(
    results: Sequence[Result], centers: Mapping[str, Mention], keep: Keep, sources: Sources | None = None
) -> list[Result]:
    """The same results, with each survivor and its cluster's first article in each other's place.

    A cluster keeps its verdicts if its first article was delivered already, or is a version that another event names.
    """
    events = [each for each in results if isinstance(each, Event)]
    fixed = {id for each in results if isinstance(each, Withdrawal) for id in each.event_ids}
    fixed |= {id for each in events if each.revision_of for id in (each.revision_of, each.event_id)}
    clusters: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        is_avoided = sources and sources.avoids(Card(NOWHERE, b"", "", "", event.url, event.source))
        if event.reason != "recrawl" and not is_avoided and fixed.isdisjoint((event.event_id, event.cluster_id)):
            clusters[event.cluster_id].append(event)
    survivors: dict[str, Event] = {}
    swapped: dict[str, Event] = {}
    for cluster_id, members in clusters.items():
        first, survivor = members[0], _choose(members, centers.get(cluster_id), keep)
        if first.verdict != "duplicate" and survivor is not first:
            survivors[first.event_id] = survivor
            compared = Compared(survivor.event_id, survivor.id, survivor.title)
            is_mutual = survivor.compared is not None and survivor.compared.event_id == first.event_id
            dropped = _with_verdict_of(first, survivor)
            swapped[first.event_id] = replace(dropped, compared=compared) if is_mutual else dropped
            swapped[survivor.event_id] = _with_verdict_of(survivor, first)
    return [
        _point_at(swapped.get(each.event_id, each), survivors, centers) if isinstance(each, Event) else each
        for each in results
    ]


def _choose(members: list[Event], center: Mention | None, keep: Keep) -> Event:
    """A bare headline never takes the place of a full article."""
    members = [member for member in members if member.body.strip()] or members
    if keep == "latest":
        return max(reversed(members), key=lambda member: member.published_at or _UNDATED)
    return next((member for member in members if center and member.event_id == center.event_id), members[0])


def _with_verdict_of(event: Event, other: Event) -> Event:
    names = ("verdict", "reason", "duplicate_of", "related_to", "match", "scores", "compared", "rule")
    return replace(event, adds=[], **{name: getattr(other, name) for name in names})


def _point_at(event: Event, survivors: Mapping[str, Event], centers: Mapping[str, Mention]) -> Event:
    if center := centers.get(event.cluster_id):
        event = replace(event, center_id=center.id)
    if event.match is None or (survivor := survivors.get(event.match.event_id)) is None:
        return event
    reference = "duplicate_of" if event.verdict == "duplicate" else "related_to"
    match = Match(survivor.event_id, survivor.title, survivor.url)
    return replace(event, match=match, **{reference: survivor.id})
