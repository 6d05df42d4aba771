"""Reading topics as a downstream service would, with nothing of newsfold's own."""

import json
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from confluent_kafka import OFFSET_BEGINNING, Consumer, IsolationLevel, KafkaError, Message, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec

_COMMIT_SECONDS = 2
"""A commit is answered before each partition has its marker. A transaction that stays open longer is really open."""


class Record(NamedTuple):
    topic: str
    partition: int
    offset: int
    timestamp: float
    """Epoch seconds."""
    key: bytes | None
    value: bytes | None
    headers: dict[str, str]

    def json(self) -> Any:
        return json.loads(self.value or b"null")


def partitions_of(admin: AdminClient, topics: list[str]) -> list[tuple[str, int]]:
    known = admin.list_topics(timeout=30).topics
    return [(topic, number) for topic in topics if topic in known for number in sorted(known[topic].partitions)]


def end_offsets(admin: AdminClient, topics: list[str], *, stable: bool = False) -> dict[tuple[str, int], int]:
    """Where each partition ends or, if `stable`, where its first open transaction begins."""
    wanted = {TopicPartition(*partition): OffsetSpec.latest() for partition in partitions_of(admin, topics)}
    if not wanted:
        return {}
    isolation = IsolationLevel.READ_COMMITTED if stable else IsolationLevel.READ_UNCOMMITTED
    answers = admin.list_offsets(wanted, isolation_level=isolation, request_timeout=30)
    return {(asked.topic, asked.partition): answer.result().offset for asked, answer in answers.items()}


def open_reader(address: str, partitions: list[tuple[str, int]], isolation: str = "read_committed") -> Consumer:
    """A consumer at the start of each partition. It joins no group."""
    consumer = Consumer(
        {
            "bootstrap.servers": address,
            "group.id": "reader",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "isolation.level": isolation,
            "fetch.wait.max.ms": 50,
            "fetch.queue.backoff.ms": 10,
            "log_level": 0,
        }
    )
    consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for topic, number in partitions])
    return consumer


def read_to_end(address: str, partitions: list[tuple[str, int]], isolation: str = "read_committed") -> Iterator[Record]:
    """What these partitions show now, with the transactions that have been committed."""
    unfinished = set(partitions)
    ends: dict[tuple[str, int], int] = {}
    """The last offset of each partition when the reader first ran out. An open transaction hides the way there."""
    consumer = open_reader(address, partitions, isolation)
    last_heard = time.monotonic()
    try:
        while unfinished:
            message = consumer.poll(0.5)
            if message is None:
                if unfinished <= ends.keys() and time.monotonic() - last_heard > _COMMIT_SECONDS:
                    return
                if time.monotonic() - last_heard > 60:
                    raise TimeoutError(f"waited 60 s for the end of {unfinished}")
                continue
            last_heard = time.monotonic()
            error = message.error()
            if error is None:
                yield record_of(message)
            elif error.code() == KafkaError._PARTITION_EOF:
                partition = (message.topic() or "", message.partition() or 0)
                _, end = consumer.get_watermark_offsets(TopicPartition(*partition), cached=True)
                if (message.offset() or 0) >= ends.setdefault(partition, end):
                    unfinished.discard(partition)
    finally:
        consumer.close()


def record_of(message: Message) -> Record:
    headers: dict[str, Any] = dict(message.headers() or [])
    return Record(
        topic=message.topic() or "",
        partition=message.partition() or 0,
        offset=message.offset() or 0,
        timestamp=message.timestamp()[1] / 1000,
        key=message.key(),
        value=message.value(),
        headers={name: (value or b"").decode() for name, value in headers.items()},
    )
