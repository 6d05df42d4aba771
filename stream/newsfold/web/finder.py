"""Finds articles in the index and the verdict topics, the newest first."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress

from msgspec import Struct, json

from newsfold.errors import NewsfoldError
from newsfold.events import Event
from newsfold.index.inspect import look_up
from newsfold.kafka.clients import position_of
from newsfold.kafka.viewer import Partition, Viewer, time_of
from newsfold.settings import Settings
from newsfold.store.redis import RedisStore
from newsfold.web import previews
from newsfold.web.previews import ArticlePreview, RecordOffset
from newsfold.web.recent import Newest

MOST_FOUND = 100
STEP = 2_000  # offsets in each partition
LOOK_UP_SECONDS = 2
_FETCH_SECONDS = 10

Hit = tuple[Event, RecordOffset, float]


class SearchResult(Struct):
    articles: list[ArticlePreview]
    next_skip: int | None
    """Pass it as `skip` to search further back. Null once the topics are searched to their beginning."""


class Finder:
    def __init__(self, settings: Settings, recent_place: Callable[[str], RecordOffset | None]) -> None:
        self._settings, self._recent_place = settings, recent_place
        self._viewer = Viewer(settings, fetch_bytes=1 << 20)
        self._lock = threading.Lock()
        self._places = Newest[RecordOffset](10 * MOST_FOUND)

    def close(self) -> None:
        with self._lock:
            self._viewer.close()

    def look_up(self, id: str, skip: int) -> SearchResult:
        """The articles with this id or event id: those in the index, and those in the next stretch of the topics."""
        found = {} if skip else self._in_index(id)
        deadline = time.monotonic() + LOOK_UP_SECONDS
        with self._lock:
            extents = self._extents()
            while stretch := _stretch(extents, skip):
                for event, _, published in self._search(id, stretch):
                    found[event.event_id] = previews.preview_article(event, published)
                skip += STEP
                if time.monotonic() > deadline or len(found) >= MOST_FOUND:
                    break
        newest_first = sorted(found.values(), key=lambda article: -(article.time or 0))
        return SearchResult(newest_first[:MOST_FOUND], skip if _stretch(extents, skip) else None)

    def fetch(self, event_id: str, beside: RecordOffset | None = None) -> tuple[Event, RecordOffset] | None:
        """The whole event, if a short search finds it. `beside` is the place of another event of its story."""
        deadline = time.monotonic() + _FETCH_SECONDS
        with self._lock:
            for ranges in self._likely_ranges(event_id, beside):
                for event, place, _ in self._search(event_id, ranges):
                    if event.event_id == event_id:
                        return event, place
                if time.monotonic() > deadline:
                    break
        return None

    def _likely_ranges(self, event_id: str, beside: RecordOffset | None) -> Iterator[dict[Partition, range]]:
        extents = self._extents()
        known = self._recent_place(event_id) or self._places.get(event_id)
        if known and known.offset in extents.get((known.topic, known.partition), ()):
            yield {(known.topic, known.partition): range(known.offset, known.offset + 1)}
        # Events are keyed by story, so topics of equal size keep a story under one partition number.
        near = {at: extent for at, extent in extents.items() if beside and at[1] == beside.partition}
        for part in (near, {at: extent for at, extent in extents.items() if at not in near}):
            for skip in range(0, max(map(len, part.values()), default=0), STEP):
                yield _stretch(part, skip)

    def _extents(self) -> dict[Partition, range]:
        topics = self._settings.topics
        return self._viewer.extents(self._viewer.partitions([topics.unique, topics.related, topics.duplicate]))

    def _search(self, id: str, ranges: Mapping[Partition, range]) -> Iterator[Hit]:
        needle = json.encode(id)
        for message in self._viewer.read(ranges):
            value = message.value() or b""
            event = previews.decode(value, Event) if needle in value else None
            if event and id in (event.id, event.event_id):
                place = RecordOffset(*position_of(message))
                self._places.put(event.event_id, place, time.time())
                yield event, place, time_of(message)

    def _in_index(self, id: str) -> dict[str, ArticlePreview]:
        """Nothing while Redis is down: the topics can still answer."""
        with suppress(NewsfoldError), closing(RedisStore(self._settings.redis, self._settings.name)) as store:
            return {each.event.event_id: previews.preview_article(each.event, None) for each in look_up(store, id)}
        return {}


def _stretch(extents: Mapping[Partition, range], skip: int) -> dict[Partition, range]:
    """The offsets that lie just before each partition's newest `skip`."""
    return {at: extent[: len(extent) - skip][-STEP:] for at, extent in extents.items() if len(extent) > skip}
