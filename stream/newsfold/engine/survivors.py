"""Lets a member other than the first survive its cluster. A file can wait for that, and a stream cannot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from newsfold.events import Event, Match, Mention
from newsfold.settings.judging import Keep

_UNDATED = datetime.min.replace(tzinfo=UTC)


def choose_survivors(events: Sequence[Event], centers: Mapping[str, Mention], keep: Keep) -> list[Event]:
    """The same events, with each survivor and its cluster's first article in each other's place.

    A cluster whose first article is not among the events was delivered already, and keeps its verdicts.
    """
    clusters: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        clusters[event.cluster_id].append(event)
    survivors: dict[str, Event] = {}
    swapped: dict[str, Event] = {}
    for cluster_id, members in clusters.items():
        first, survivor = members[0], _choose(members, centers.get(cluster_id), keep)
        if first.verdict != "duplicate" and survivor is not first:
            survivors[first.event_id] = survivor
            swapped[first.event_id] = _with_verdict_of(first, survivor)
            swapped[survivor.event_id] = _with_verdict_of(survivor, first)
    return [_point_at(swapped.get(event.event_id, event), survivors, centers) for event in events]


def _choose(members: list[Event], center: Mention | None, keep: Keep) -> Event:
    """A bare headline never takes the place of a full article."""
    members = [member for member in members if member.body.strip()] or members
    if keep == "latest":
        return max(reversed(members), key=lambda member: member.published_at or _UNDATED)
    return next((member for member in members if center and member.event_id == center.event_id), members[0])


def _with_verdict_of(event: Event, other: Event) -> Event:
    names = ("verdict", "reason", "duplicate_of", "related_to", "match", "scores")
    return replace(event, **{name: getattr(other, name) for name in names})


def _point_at(event: Event, survivors: Mapping[str, Event], centers: Mapping[str, Mention]) -> Event:
    if center := centers.get(event.cluster_id):
        event = replace(event, center_id=center.id)
    if event.match is None or (survivor := survivors.get(event.match.event_id)) is None:
        return event
    reference = "duplicate_of" if event.verdict == "duplicate" else "related_to"
    match = Match(survivor.event_id, survivor.title, survivor.url)
    return replace(event, match=match, **{reference: survivor.id})
