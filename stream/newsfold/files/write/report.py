"""One self-contained page of a run's clusters and stories, with the closest calls first."""

from collections.abc import Callable, Iterable, Sequence
from os import SEEK_END
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from msgspec import json
from msgspec.structs import replace

from newsfold.events import Event, Result, Withdrawal
from newsfold.files.summary import Summary, counted
from newsfold.files.write.destinations import replacing
from newsfold.pair.html import templates
from newsfold.pair.sides import LONGEST_TEXT, Pairing, SideBySide, others_of
from newsfold.pair.wording import why
from newsfold.settings import Settings

# The most that are shown: a browser must still open the page.
_CALLS, _STORIES, _MEMBERS, _CHARACTERS = 30, 1000, 100, 10_000_000
_NO_CALL = 2.0


class _Cluster(NamedTuple):
    kept: Event | None
    """None if it was delivered before this run."""
    duplicates: list[Event]


class Report:
    """The bodies wait on disk until it is known which are shown."""

    def __init__(self, settings: Settings, final_story: Callable[[str], str]) -> None:
        self._settings, self._final_story = settings, final_story
        self._events: dict[str, Event] = {}
        self._places: dict[str, int] = {}
        self._withdrawn: set[str] = set()
        self._replaced: set[str] = set()
        self._bodies: IO[bytes] | None = None
        self._room = _CHARACTERS

    def add(self, event: Result) -> None:
        if isinstance(event, Withdrawal):
            self._withdrawn.update(event.event_ids)
            return
        if event.revision_of:
            self._replaced.add(event.revision_of)
        self._bodies = self._bodies or TemporaryFile()  # noqa: SIM115
        self._places[event.event_id] = self._bodies.seek(0, SEEK_END)
        self._bodies.write(json.encode(event.body[: LONGEST_TEXT + 1]) + b"\n")
        self._events[event.event_id] = replace(event, title=event.title[:LONGEST_TEXT], body="", extra={})

    def write(self, output: Path, summary: Summary, names: Sequence[str]) -> None:
        pairing = Pairing(self._settings)
        for event in self._events.values():
            event.story_id = self._final_story(event.story_id)

        def margin(event: Event) -> float:
            """How far the score was from the threshold. A re-crawl, a revision or an exact copy is never close."""
            if event.scores is None or event.reason in ("exact_copy", "recrawl", "revision"):
                return _NO_CALL
            return abs(event.scores.match - pairing.threshold)

        matched = sorted((event for event in self._events.values() if event.match), key=margin)
        stories = self._stories(matched)
        environment = templates(__package__)
        environment.filters |= {"counted": counted, "body": self._body_if_room, "later_change": self._later_change}
        environment.filters["why"] = lambda event: why(event, pairing.threshold)
        page = environment.get_template("report.html").stream(
            names=names,
            summary=summary,
            threshold=pairing.threshold,
            calls=[self._pair(event, pairing) for event in matched[:_CALLS] if margin(event) != _NO_CALL],
            stories=stories[:_STORIES],
            story_count=len(stories),
            most_members=_MEMBERS,
            longest_text=LONGEST_TEXT,
        )
        with replacing(output) as draft:
            page.dump(str(draft), encoding="utf-8", errors="replace")
        if self._bodies:
            self._bodies.close()

    def _pair(self, event: Event, pairing: Pairing) -> SideBySide:
        known = [event, *filter(None, map(self._events.get, others_of(event)))]
        whole = {each.event_id: replace(each, body=self._body(each)) for each in known}
        return pairing(whole[event.event_id], whole)

    def _later_change(self, event: Event) -> str | None:
        """Says what happened to the article after its verdict. A re-crawl of a withdrawn page is withdrawn with it."""
        is_withdrawn_again = event.reason == "recrawl" and event.compared and event.compared.event_id in self._withdrawn
        if event.event_id in self._withdrawn or is_withdrawn_again:
            return "withdrawn"
        return "replaced by a newer version" if event.event_id in self._replaced else None

    def _body(self, event: Event) -> str:
        assert self._bodies
        self._bodies.seek(self._places[event.event_id])
        return json.decode(self._bodies.readline(), type=str)

    def _body_if_room(self, event: Event) -> str | None:
        body = self._body(event)
        self._room -= len(body)
        return body if self._room >= 0 else None

    def _stories(self, matched: Iterable[Event]) -> list[list[_Cluster]]:
        """Those in which something matched. They and their duplicates come in the order of `matched`."""
        stories: dict[str, dict[str, _Cluster]] = {event.story_id: {} for event in matched}
        for event in self._events.values():
            if event.story_id in stories and event.verdict != "duplicate":
                stories[event.story_id][event.cluster_id] = _Cluster(event, [])
        for event in matched:
            if event.verdict == "duplicate":
                stories[event.story_id].setdefault(event.cluster_id, _Cluster(None, [])).duplicates.append(event)
        return [list(clusters.values()) for clusters in stories.values()]
