"""One self-contained page of a run's clusters and stories, with the closest calls first."""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from msgspec.structs import replace

from newsfold.events import Event
from newsfold.files.summary import Summary, counted
from newsfold.files.write.destinations import replacing

_EXCERPT = 280
_CALLS, _STORIES, _MEMBERS = 30, 1000, 100  # the most that are shown: a browser must still open the page


class _Cluster(NamedTuple):
    kept: Event | None
    """None if it was delivered before this run."""
    duplicates: list[Event]


class Report:
    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._events: dict[str, Event] = {}

    def add(self, event: Event) -> None:
        self._events[event.event_id] = replace(event, title=_excerpt(event.title), body=_excerpt(event.body), extra={})

    def write(self, output: Path, summary: Summary, names: Sequence[str]) -> None:
        matched = sorted((event for event in self._events.values() if event.match), key=self._margin)
        stories = self._stories(matched)
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        environment.filters["counted"] = counted
        environment.tests["web_address"] = lambda url: bool(url and re.match("https?://", url, re.IGNORECASE))
        page = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8")).stream(
            names=names,
            summary=summary,
            threshold=self._threshold,
            events=self._events,
            calls=[event for event in matched[:_CALLS] if event.reason not in ("exact_copy", "recrawl")],
            stories=stories[:_STORIES],
            story_count=len(stories),
            most_members=_MEMBERS,
        )
        with replacing(output) as draft:
            page.dump(str(draft), encoding="utf-8", errors="replace")

    def _margin(self, event: Event) -> float:
        """How far the verdict was from going the other way. An exact copy's never could."""
        if event.scores is None or event.reason in ("exact_copy", "recrawl"):
            return 2.0
        return abs(event.scores.match - self._threshold)

    def _stories(self, matched: Iterable[Event]) -> list[list[_Cluster]]:
        """Those in which something matched, in the order of their closest calls."""
        stories: dict[str, dict[str, list[Event]]] = {event.story_id: {} for event in matched}
        for event in self._events.values():
            if event.story_id in stories:
                stories[event.story_id].setdefault(event.cluster_id, []).append(event)
        return [[self._cluster(members) for members in clusters.values()] for clusters in stories.values()]

    def _cluster(self, members: list[Event]) -> _Cluster:
        kept = next((member for member in members if member.verdict != "duplicate"), None)
        return _Cluster(kept, sorted((member for member in members if member is not kept), key=self._margin))


def _excerpt(text: str) -> str:
    opening = " ".join(text[: 10 * _EXCERPT].split())
    return opening if len(opening) <= _EXCERPT else opening[:_EXCERPT] + "…"
