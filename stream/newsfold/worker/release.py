"""Publishes a wrongly dropped article as kept."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from msgspec import json, structs

from newsfold.article import make_event_id
from newsfold.engine.batch import Engine
from newsfold.engine.restore import entry_of, restore
from newsfold.errors import NewsfoldError
from newsfold.events import Event
from newsfold.index.head import Head, IndexLost, Rebuilding
from newsfold.index.inspect import look_up, read_head
from newsfold.index.view import View
from newsfold.kafka.clients import kafka_errors
from newsfold.kafka.outgoing import cluster_record, event_records, story_record
from newsfold.kafka.transactions import Publisher
from newsfold.kafka.viewer import Viewer, read_topics
from newsfold.store.protocol import HEAD, Change
from newsfold.worker.lookup import CLOCK_SECONDS, FETCH_BYTES, events_in, find_events, scan_events
from newsfold.worker.withdraw import Unanswered, withdraw

_UNFINISHED = b"release"
"""A field of the head's table: when a release began that may be in Kafka and not in the index."""


class Release(NamedTuple):
    event: Event
    """The kept event."""
    is_new: bool
    """False if readers had it already."""


def release(engine: Engine, names: Sequence[str]) -> list[Release]:
    """By id, event id or URL. If one names no article, several or a withdrawn one, nothing is released."""
    settings = engine.settings
    with (
        kafka_errors(settings),
        # With one id for every release, a second one that runs at the same time fences this one off.
        closing(Publisher(settings, f"{settings.name}.release")) as publisher,
        closing(Viewer(settings, fetch_bytes=FETCH_BYTES)) as viewer,
    ):
        run = _Releaser(engine, publisher, viewer)
        run.finish_last()
        releases = list({each.event.event_id: each for each in map(run.choose, names)}.values())
        if new := [each.event for each in releases if each.is_new]:
            run.publish(new)
    return releases


class _Releaser:
    def __init__(self, engine: Engine, publisher: Publisher, viewer: Viewer) -> None:
        self._engine, self._publisher, self._viewer = engine, publisher, viewer
        self._settings, self._store = engine.settings, engine.index.store
        self._epoch = self._head().epoch

    def finish_last(self) -> None:
        """Enter what a release that was cut short has published. The index then knows of every release."""
        if began := self._store.read({HEAD: [_UNFINISHED]})[HEAD].get(_UNFINISHED):
            viewer, topics = self._viewer, [self._settings.topics.related]
            ranges = viewer.since(viewer.extents(viewer.partitions(topics)), float(began) - CLOCK_SECONDS)
            messages = read_topics(self._settings, topics, starts={at: each.start for at, each in ranges.items()})
            events = [each.event for each in events_in(messages, [b'"released"'])]
            self._enter([event for event in events if event.released_from], began)

    def choose(self, name: str) -> Release:
        """Crawls of one text are one article: readers get it once."""
        events = self._find(name)
        if not events:
            raise NewsfoldError(f"no article on the verdict topics has the id or URL {name!r}")
        if all(event.rule == "same_page" for event in events) and (repeated := events[-1].compared):
            return self.choose(repeated.event_id)
        standing = [event for event in events if event.rule != "same_page" and not self._is_withdrawn(event)]
        if not standing:
            raise NewsfoldError(f"the page of {name!r} was withdrawn, so it cannot be released")
        crawls = standing + [event for id in {each.id for each in standing} - {name} for event in self._find(id)]
        delivered = {(event.title, event.body): event for event in crawls if event.verdict != "duplicate"}
        dropped = {(event.title, event.body): event for event in reversed(standing) if event.verdict == "duplicate"}
        choices = [
            Release(delivered[text], False) if text in delivered else self._kept(dropped[text]) for text in dropped
        ]
        waiting = [each for each in choices if each.is_new]
        if len(waiting) > 1:
            ids = ", ".join(str(each.event.released_from) for each in waiting)
            raise NewsfoldError(f"{len(waiting)} different dropped articles have the id {name!r}. Name one of {ids}")
        return (waiting or choices or [Release(standing[-1], False)])[0]

    def publish(self, events: Sequence[Event]) -> None:
        """Kafka first: an article that is in the index but not published would hide its copies."""
        began = repr(time.time()).encode()
        self._note(began)
        with self._publisher.transaction():
            self._publisher.send(record for event in events for record in event_records(event, self._settings))
            self._publisher.flush()  # a rebuild that begins from now on waits for this transaction
            if self._head().epoch != self._epoch:
                raise Rebuilding
        self._enter(events, began)

    def _find(self, name: str) -> list[Event]:
        return [each.event for each in find_events(self._viewer, self._store, self._settings, name)]

    def _enter(self, events: Sequence[Event], began: bytes) -> None:
        clusters, stories = restore(self._engine, events, epoch=self._epoch)
        with self._publisher.transaction():
            self._publisher.send(cluster_record(state, self._settings) for state in clusters)
            self._publisher.send(story_record(state, self._settings) for state in stories)
        for event in events:
            if any(finding.withdrawn for finding in look_up(self._store, event.released_from or "")):  # just now
                with suppress(Unanswered):
                    withdraw(self._settings, self._store, event.event_id, wait=0)
        self._note(b"", replacing=began)

    def _note(self, value: bytes, replacing: bytes | None = None) -> None:
        def attempt() -> bool | None:
            found = self._store.begin({HEAD: [_UNFINISHED]})[HEAD].get(_UNFINISHED)
            return (
                replacing not in (None, found) or self._store.commit(Change(put={HEAD: {_UNFINISHED: value}})) or None
            )

        self._engine.index.retry(attempt)

    def _kept(self, dropped: Event) -> Release:
        """It starts a cluster of its own in the same story, under a new event id."""
        event_id = make_event_id("release", 0, dropped.event_id.encode())
        earlier = [finding.event for finding in look_up(self._store, event_id)]
        if not (earlier or look_up(self._store, dropped.event_id)):  # the two leave the index together
            earlier = [each.event for each in scan_events(self._viewer, self._settings, [event_id])]
        if earlier:
            return Release(structs.replace(earlier[0], body=dropped.body), False)
        sequence = max(self._head().sequence, dropped.filing.sequence + 1)
        kept = structs.replace(
            dropped,
            event_id=event_id,
            verdict="related",
            reason="released",
            duplicate_of=None,
            related_to=dropped.duplicate_of,
            cluster_id=event_id,
            center_id=dropped.id,
            filing=structs.replace(dropped.filing, sequence=sequence, judged=int(time.time())),
            rule=None,
            released_from=dropped.event_id,
        )
        return Release(kept, True)

    def _is_withdrawn(self, event: Event) -> bool:
        view = View(self._store, self._head(), self._engine.index.sources)
        view.read(pages=[name := entry_of(event, None).page])
        page = view.page(name)
        own = event.compared.event_id if event.reason == "recrawl" and event.compared else event.event_id
        if event.rule in ("withdrawn_page", "withdrawn_text"):
            return True
        if version := page.version_of(bytes.fromhex(own)):
            return version.withdrawn
        extents = self._viewer.extents(self._viewer.partitions([self._settings.topics.withdrawn]))
        needles = list(map(json.encode, filter(None, [own, event.url])))
        return any(needle in (each.value() or b"") for each in self._viewer.read(extents) for needle in needles)

    def _head(self) -> Head:
        try:
            return self._engine.index.require_intact(read_head(self._store))
        except IndexLost as lost:
            raise NewsfoldError(f"the index cannot be used, as {lost}: start a worker first") from None
