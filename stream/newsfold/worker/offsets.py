"""Where the group stands on the input topics, and whether an index fits that."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from confluent_kafka import Consumer, IsolationLevel, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from newsfold.index.head import Head, IndexLost, PartitionMark
from newsfold.kafka.checkpoints import SavedOffset, read_checkpoints
from newsfold.kafka.clients import TIMEOUT, Partition, offsets_at, refusals
from newsfold.kafka.inputs import ask_lanes
from newsfold.kafka.notes import Note, read_note
from newsfold.settings import Servers

_MOST_GONE_LANES = 500
"""Every batch reads and writes their marks, until a rebuild drops them."""


class PartitionOffsets(NamedTuple):
    at: Partition
    committed: int | None
    note: Note | None
    earliest: int
    latest: int

    @property
    def next_offset(self) -> int:
        return max(self.committed or 0, self.earliest)

    @property
    def deleted_unread(self) -> int:
        return 0 if self.committed is None else self.next_offset - self.committed


def survey(
    admin: AdminClient, member: Consumer, settings: Servers, beat: Callable[[], None]
) -> dict[str, PartitionOffsets]:
    """By lane: the input topics, and any other that a worker of the group reads. `member` has the group's id.

    It waits for transactions that are about to move an offset. One that Kafka has forgotten comes from a checkpoint.
    """
    listed = [topic for topic in admin.list_topics(timeout=TIMEOUT).topics if topic not in settings.outputs]
    with refusals(f"Describe on the group {settings.group}"):
        firsts = _commits(member, [(topic, 0) for topic in listed if not settings.is_read(topic)], beat)
        others = [commit.topic for commit in firsts if commit.offset >= 0]
        topics = [*filter(settings.is_read, listed), *others]
        lanes = ask_lanes(admin, topics)()
        commits = _commits(member, lanes, beat)
    earliest = offsets_at(admin, lanes, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED)
    latest = offsets_at(admin, lanes, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED)
    positions = {}
    for commit in commits:
        if commit.error:
            raise KafkaException(commit.error)
        at, offset = (commit.topic, commit.partition), commit.offset if commit.offset >= 0 else None
        note = read_note(commit.metadata)
        positions[lanes[at]] = PartitionOffsets(at, offset, note, earliest[at], latest[at])
    if any(each.committed is None and each.latest for each in positions.values()):
        for lane, saved in saved_offsets(settings, beat).items():
            if lane in positions and positions[lane].committed is None:
                positions[lane] = positions[lane]._replace(committed=saved.offset, note=Note(abandoned=saved.abandoned))
    return positions


def saved_offsets(settings: Servers, beat: Callable[[], None]) -> dict[str, SavedOffset]:
    """The workers' last checkpoint of each lane."""
    return {lane: saved for (group, lane), saved in read_checkpoints(settings, beat).items() if group == settings.group}


def resumed(position: PartitionOffsets, mark: PartitionMark | None) -> PartitionOffsets:
    """With neither an offset nor a checkpoint, go on from the last offset that the index knows to be published."""
    if position.committed is not None or mark is None:
        return position
    published = mark.stop if mark.unpublished is None else min(mark.stop, mark.unpublished)
    return position._replace(committed=published or None)


def require_fit(head: Head, positions: Mapping[str, PartitionOffsets], unread: Collection[str]) -> None:
    """The index must hold all that was published, and nothing that never will be. Read `head` after `positions`.

    `unread` are the topics that no worker reads any more.
    """
    for lane, position in positions.items():
        head.require_reached(lane, position.committed)
        mark = head.marks.get(lane)
        if mark is None or mark.unpublished is None:
            continue
        is_sure = position.note and not position.note.abandoned
        unpublished = (position.committed or 0) if is_sure else mark.unpublished
        topic, number = position.at
        if unpublished < (mark.stop if topic in unread else min(mark.stop, position.next_offset)):
            raise IndexLost(f"partition {number} of {topic} skipped articles that may be unpublished", head.epoch)


def require_settled(head: Head, gone: Collection[str], saved: Mapping[str, SavedOffset]) -> None:
    """The lanes of a deleted or recreated topic do no harm if their last commit is just where the index is."""
    if len(gone) > _MOST_GONE_LANES:
        raise IndexLost("it follows many partitions that are gone", head.epoch)
    if any(saved.get(lane, (0, False)) != (head.marks[lane].stop, False) for lane in gone):
        raise IndexLost("an input topic is gone, with articles that may be unpublished", head.epoch)


def _commits(member: Consumer, partitions: Iterable[Partition], beat: Callable[[], None]) -> list[TopicPartition]:
    asked = [TopicPartition(*at) for at in partitions]
    while asked:
        beat()
        try:
            return member.committed(asked, timeout=2)
        except KafkaException as failure:
            if failure.args[0].code() not in (KafkaError._TIMED_OUT, KafkaError.UNSTABLE_OFFSET_COMMIT):
                raise
    return []
