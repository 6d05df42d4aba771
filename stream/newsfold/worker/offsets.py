"""Where the group stands on the input topic, and whether an index fits that."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

from newsfold.index.head import Head, IndexLost
from newsfold.kafka.clients import TIMEOUT, offsets_at

OUR_COMMIT = "newsfold"
"""The metadata of a commit that leaves nothing admitted unpublished. An offset that an operator set has none."""


class PartitionOffsets(NamedTuple):
    partition: int
    committed: int | None
    by_worker: bool
    earliest: int

    @property
    def next_offset(self) -> int:
        return max(self.committed or 0, self.earliest)


def describe(admin: AdminClient, topic: str) -> "Future[Any]":
    return admin.describe_topics(TopicCollection([topic]), request_timeout=TIMEOUT)[topic]


def lanes_of(description: Any) -> list[str]:
    """By partition. They are named after the topic's id, so those of a recreated topic are new."""
    return [f"{description.topic_id}:{number}" for number in range(len(description.partitions))]


def survey(admin: AdminClient, member: Consumer, topic: str, beat: Callable[[], None]) -> dict[str, PartitionOffsets]:
    """By lane. It waits for transactions that are about to move an offset. `member` has the group's id."""
    lanes = lanes_of(describe(admin, topic).result())
    while True:
        beat()
        try:
            commits = member.committed([TopicPartition(topic, number) for number in range(len(lanes))], timeout=2)
            break
        except KafkaException as failure:
            if failure.args[0].code() not in (KafkaError._TIMED_OUT, KafkaError.UNSTABLE_OFFSET_COMMIT):
                raise
    for commit in commits:
        if commit.error:
            raise KafkaException(commit.error)
    earliest = offsets_at(admin, [topic], OffsetSpec.earliest())
    return {
        lanes[commit.partition]: PartitionOffsets(
            commit.partition,
            commit.offset if commit.offset >= 0 else None,
            commit.metadata == OUR_COMMIT,
            earliest.get((topic, commit.partition), 0),
        )
        for commit in commits
    }


def require_fit(head: Head, positions: Mapping[str, PartitionOffsets]) -> None:
    """The index must hold all that was published, and nothing that never will be. Read `head` after `positions`."""
    topic_ids = {lane.rpartition(":")[0] for lane in positions}
    if any(lane.rpartition(":")[0] not in topic_ids for lane in head.marks):
        raise IndexLost("the input topic was recreated, so it may hold articles that were never published", head.epoch)
    for lane, position in positions.items():
        head.require_reached(lane, position.committed)
        mark = head.marks.get(lane)
        if mark is None or mark.unconfirmed is None:
            continue
        unpublished = (position.committed or 0) if position.by_worker else mark.unconfirmed
        if unpublished < min(mark.stop, position.next_offset):
            raise IndexLost(f"partition {position.partition} skipped articles that may be unpublished", head.epoch)
