"""A copy of each commit in a compacted topic, since Kafka forgets the offsets of a group that stays empty."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from confluent_kafka import Message
from msgspec import DecodeError, Struct, json

from newsfold.kafka.outgoing import OutputRecord
from newsfold.kafka.viewer import Viewer, read_topics
from newsfold.settings import Servers
from newsfold.settings.servers import Topics


class Checkpoint(Struct, omit_defaults=True):
    pipeline: str
    topics: Topics
    group: str
    offsets: dict[str, int]
    """By lane."""
    abandoned: bool = False
    """As in a note."""


class SavedOffset(NamedTuple):
    offset: int
    abandoned: bool


def checkpoint_record(settings: Servers, group: str, offsets: dict[str, int], abandoned: bool = False) -> OutputRecord:
    """It goes in the commit's transaction. Compaction keeps the last for each set of lanes, and so for each lane."""
    key = blake2b(" ".join([group, *sorted(offsets)]).encode(), digest_size=12).hexdigest().encode()
    value = json.encode(Checkpoint(settings.name, settings.topics, group, offsets, abandoned))
    return OutputRecord(settings.checkpoints, key, value, [], partition=0)


def read_checkpoints(settings: Servers, beat: Callable[[], None] = lambda: None) -> dict[tuple[str, str], SavedOffset]:
    """The last offset that was committed, by group and lane."""
    return {
        (checkpoint.group, lane): SavedOffset(offset, checkpoint.abandoned)
        for checkpoint in _decode(read_topics(settings, [settings.checkpoints], beat))
        for lane, offset in checkpoint.offsets.items()
    }


def last_checkpoint(viewer: Viewer, topic: str) -> Checkpoint | None:
    """The last that a pipeline's workers wrote, which tells its topics."""
    found = [each for each in _decode(viewer.tail(topic)) if each.group == Servers(name=each.pipeline).group]
    return found[-1] if found else None


def recent_offsets(viewer: Viewer) -> dict[str, int]:
    """By lane, those of the workers' last thousand commits or so. It is quick, however long the topic is."""
    found = _decode(viewer.tail(viewer.settings.checkpoints, 2000))
    return {
        lane: offset for each in found if each.group == viewer.settings.group for lane, offset in each.offsets.items()
    }


def _decode(messages: Iterable[Message]) -> Iterator[Checkpoint]:
    for message in messages:
        try:
            yield json.decode(message.value() or b"", type=Checkpoint)
        except DecodeError:
            continue
