"""A copy of each commit in a compacted topic, since Kafka forgets the offsets of a group that stays empty."""

from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

from msgspec import Struct, json

from newsfold.kafka.outgoing import OutputRecord
from newsfold.kafka.viewer import Viewer, decoded, read_topics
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
        for checkpoint in decoded(read_topics(settings, [settings.checkpoints], beat), Checkpoint)
        for lane, offset in checkpoint.offsets.items()
    }


def last_checkpoint(viewer: Viewer, topic: str) -> Checkpoint | None:
    """The last that a pipeline's workers wrote, which tells its topics."""
    last = decoded(viewer.tail(topic), Checkpoint)
    found = [each for each in last if each.group == Servers(name=each.pipeline).group]
    return found[-1] if found else None


def recent_offsets(viewer: Viewer) -> dict[str, int]:
    """By lane, those of the workers' last thousand commits or so. It is quick, however long the topic is."""
    found = decoded(viewer.tail(viewer.settings.checkpoints, 2000), Checkpoint)
    return {
        lane: offset for each in found if each.group == viewer.settings.group for lane, offset in each.offsets.items()
    }
