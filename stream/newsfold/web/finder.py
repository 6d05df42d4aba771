"""Finds whole events and dead letters in Kafka: by their remembered places, then by the index, and last by a scan."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from itertools import takewhile
from math import inf

from confluent_kafka import Message, murmur2
from msgspec import Struct

from newsfold.errors import NewsfoldError
from newsfold.events import Event, StoryState
from newsfold.index.inspect import Finding, look_up
from newsfold.kafka.clients import headers_of, position_of
from newsfold.kafka.viewer import Partition, Viewer, time_of
from newsfold.printing import printable
from newsfold.settings import Settings
from newsfold.store.redis import RedisStore
from newsfold.web.feed import Feed
from newsfold.web.previews import ArticlePreview, DeadLetterPreview, ListRow, RecordOffset, decode, preview_dead_letter
from newsfold.web.recent import Newest
from newsfold.web.withdrawals import pages_named
from newsfold.worker.lookup import CLOCK_SECONDS, FETCH_BYTES, Published, events_in, fetch_event, scan_events

MOST_FOUND = 100
_FETCH_SECONDS = 10


class WholeStory(Struct):
    story: StoryState | None
    """Null if it last changed before what this server remembers."""
    articles: list[ArticlePreview]
    """In the order of their dates, without re-crawls and withdrawn pages."""


class WholeDeadLetter(Struct):
    dead_letter: DeadLetterPreview
    text: str
    """All that the topic holds of it, with control characters and bytes that are no UTF-8 spelled out."""


class _TimedViewer(Viewer):
    """It reads no further once its time is up."""

    deadline = inf

    def read(self, ranges: Mapping[Partition, range], *, first_only: bool = False) -> Iterator[Message]:
        return takewhile(lambda _: time.monotonic() < self.deadline, super().read(ranges, first_only=first_only))


class Finder:
    """Nothing that it gives holds the text of a withdrawn page."""

    def __init__(self, settings: Settings, feed: Feed) -> None:
        self._settings, self._feed = settings, feed
        self._viewer = _TimedViewer(settings, fetch_bytes=FETCH_BYTES)
        self._store = RedisStore(settings.redis, settings.name)
        self._reading, self._asking, self._scanning = threading.Lock(), threading.Lock(), threading.Lock()
        self._scanned = Newest[RecordOffset](100 * MOST_FOUND)

    def close(self) -> None:
        with self._reading, self._asking:
            self._viewer.close()
            self._store.close()

    def look_up(self, name: str, *, scan: bool) -> list[ArticlePreview]:
        """By id, event id or URL, the newest first: in memory, in the index and, with `scan`, in all of the topics."""
        rows = {each.event.event_id: ListRow.of(each.event) for each in self._in_index(name)}
        with self._feed.recent() as recent:
            remembered = (row for row in recent.rows() if name in (row.article.id, row.article.url))
            rows |= {row.article.event_id: row for row in filter(None, (*remembered, *map(recent.row, [name, *rows])))}
        if scan:
            with self._scanning, closing(Viewer(self._settings, fetch_bytes=FETCH_BYTES)) as viewer:
                rows |= self._rows_of(scan_events(viewer, self._settings, [name]))
        return self._shown(sorted(rows.values(), key=lambda row: -row.filed.sequence)[:MOST_FOUND]) if rows else []

    def event(self, event_id: str) -> Event | None:
        """None if a short search does not find it."""
        with self._feed.recent() as recent:
            row = recent.row(event_id)
        with self._reading:
            place = row.place if row else self._scanned.get(event_id)
            event = decode(message.value(), Event) if place and (message := self._read(place)) else None
            if event is None or event.event_id != event_id:
                event = self._search(event_id)
        return event and self._feed.withdrawals().event(event)

    def story(self, story_id: str) -> WholeStory:
        with self._feed.recent() as recent:
            state, has_start = recent.story(story_id), recent.row(story_id)
            rows = {
                row.article.event_id: row for row in recent.rows(recrawls=False) if row.article.story_id == story_id
            }
        if not has_start or not state or len(rows) < state.article_count:
            rows |= self._rows_of(self._read_story(story_id))
        released = {row.article.released_from for row in rows.values()}
        articles = self._shown(sorted(rows.values(), key=lambda row: row.filed.sequence))
        articles = [a for a in articles if not (a.withdrawn or a.reason == "recrawl" or a.event_id in released)]
        if all(article.published_at for article in articles):
            articles.sort(key=lambda article: article.published_at or 0)
        return WholeStory(state, articles)

    def dead_letter(self, partition: int, offset: int) -> WholeDeadLetter | None:
        with self._reading:
            message = self._read((self._settings.topics.dead_letter, partition, offset))
        if message is None:
            return None
        value = message.value() or b""
        letter = preview_dead_letter(value, headers_of(message), position_of(message), time_of(message))
        letter = self._feed.withdrawals().dead_letter(letter, pages_named(value))
        lines = [] if letter.withdrawn else value.decode(errors="backslashreplace").split("\n")
        return WholeDeadLetter(letter, "\n".join(map(printable, lines)))

    def _shown(self, rows: list[ListRow]) -> list[ArticlePreview]:
        return list(map(self._feed.withdrawals().article, rows))

    def _rows_of(self, found: list[Published]) -> dict[str, ListRow]:
        with self._reading:
            for event, place, _ in found:
                self._scanned.put(event.event_id, place, (time.time(), 0))
        return {each.event.event_id: ListRow.of(*each) for each in found}

    def _read(self, place: RecordOffset) -> Message | None:
        topic, number, offset = place
        extents = self._viewer.extents(at for at in self._viewer.partitions([topic]) if at[1] == number)
        self._viewer.deadline = inf
        return self._viewer.first({at: range(offset, offset + 1) for at in extents if offset in extents[at]}).get(
            place[:2]
        )

    def _search(self, event_id: str) -> Event | None:
        self._viewer.deadline = time.monotonic() + _FETCH_SECONDS
        outlines = [each.event for each in self._in_index(event_id) if each.event.event_id == event_id]
        found = [fetch_event(self._viewer, self._settings, outline) for outline in outlines]
        named = filter(None, found or scan_events(self._viewer, self._settings, [event_id]))
        return next((each.event for each in named if each.event.event_id == event_id), None)

    def _read_story(self, story_id: str) -> list[Published]:
        """Events are keyed by their story, so it lies in one partition of each topic."""
        began = min((each.event.filing.judged for each in self._in_index(story_id)), default=0)
        topics, viewer = self._settings.topics, self._viewer
        with self._reading:
            viewer.deadline = time.monotonic() + _FETCH_SECONDS
            partitions = filter(
                None, (viewer.partitions([t]) for t in (topics.unique, topics.related, topics.duplicate))
            )
            own = viewer.extents(each[murmur2(story_id.encode(), len(each))] for each in partitions)
            messages = viewer.read(viewer.since(own, max(began - CLOCK_SECONDS, 0)))
            return [each for each in events_in(messages, [story_id.encode()]) if each.event.story_id == story_id]

    def _in_index(self, name: str) -> list[Finding]:
        """Nothing while Redis is down: the topics can still answer."""
        with self._asking, suppress(NewsfoldError):
            return look_up(self._store, name)
        return []
