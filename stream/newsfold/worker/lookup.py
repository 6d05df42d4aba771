"""Finds whole events in the verdict topics. The index says where to read, so the size of a topic does not matter."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from confluent_kafka import Message, murmur2
from msgspec import DecodeError, json

from newsfold.events import Event, decode_event
from newsfold.index.inspect import look_up
from newsfold.kafka.clients import position_of
from newsfold.kafka.viewer import Viewer, time_of
from newsfold.settings import Servers
from newsfold.store.protocol import Store

CLOCK_SECONDS = 2
"""How far a broker that stamps records itself may be behind a worker."""
FETCH_BYTES = 1 << 20
"""What suits a `Viewer` that is used here."""


class Published(NamedTuple):
    event: Event
    position: tuple[str, int, int]
    """Its topic, partition and offset."""
    time: float


def find_events(viewer: Viewer, store: Store, settings: Servers, name: str) -> list[Published]:
    """The articles with this id, event id or URL, oldest first. If the index knows of none, the topics are scanned."""
    known = [fetch_event(viewer, settings, finding.event) for finding in look_up(store, name)]
    return list(filter(None, known)) or scan_events(viewer, settings, [name])


def fetch_event(viewer: Viewer, settings: Servers, outline: Event) -> Published | None:
    """The whole of an event that the index has in outline. None if it is not published yet, or no longer kept."""
    partitions = viewer.partitions([getattr(settings.topics, outline.verdict)])
    if not partitions:
        return None
    ranges = viewer.since(viewer.extents(partitions), max(outline.filing.judged - CLOCK_SECONDS, 0))
    own = partitions[murmur2(outline.story_id.encode(), len(partitions))]
    for part in ({own: ranges.pop(own)}, ranges):  # it is elsewhere if the topic has got more partitions since
        for found in _named(viewer.read(part), [outline.event_id]):
            if found.event.event_id == outline.event_id:
                return found
    return None


def scan_events(viewer: Viewer, settings: Servers, names: Collection[str]) -> list[Published]:
    """Reads the verdict topics whole, for these ids, event ids and URLs."""
    topics = settings.topics
    ranges = viewer.extents(viewer.partitions([topics.unique, topics.related, topics.duplicate]))
    found = {each.event.event_id: each for each in _named(viewer.read(ranges), names)}
    return sorted(found.values(), key=lambda each: each.event.filing.sequence)


def events_in(messages: Iterable[Message], needles: Sequence[bytes]) -> Iterator[Published]:
    """Those that hold one of these byte strings. Any other record is passed over."""
    for message in messages:
        value = message.value() or b""
        if any(needle in value for needle in needles):
            try:
                yield Published(decode_event(value), position_of(message), time_of(message))
            except DecodeError:
                continue


def _named(messages: Iterable[Message], names: Collection[str]) -> Iterator[Published]:
    for found in events_in(messages, list(map(json.encode, names))):
        if any(name in names for name in (found.event.id, found.event.event_id, found.event.url)):
            yield found
