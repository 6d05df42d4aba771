"""Lists dead letters, and sends them to the input topic again."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import NamedTuple

from confluent_kafka import Consumer, TopicPartition

from newsfold.kafka.clients import TIMEOUT, headers_of, kafka_errors, make_consumer, position_of, read_topics
from newsfold.kafka.outgoing import OutputRecord
from newsfold.kafka.transactions import Publisher
from newsfold.settings import Servers

_LETTERS_A_TRANSACTION = 100


class DeadLetter(NamedTuple):
    time: datetime
    cause: str
    detail: str
    origin: str
    """TOPIC/PARTITION/OFFSET."""
    truncated: bool
    key: bytes | None
    value: bytes | None
    partition: int
    offset: int


class DeadLetters(ExitStack):
    """How far each cause has been sent again is a consumer group's offsets, so that nothing is sent twice."""

    def __init__(self, settings: Servers) -> None:
        super().__init__()
        self._settings = settings
        self._topic = settings.topics.dead_letter
        self._member = cache(self._make_member)
        self._sent_up_to = cache(self._read_sent_up_to)

    def waiting(self, cause: str | None = None) -> Iterator[DeadLetter]:
        """Those not sent again yet."""
        for message in read_topics(self._settings, [self._topic]):
            headers, (_, partition, offset) = headers_of(message), position_of(message)
            found = headers.get("cause", "unknown")
            if cause in (None, found) and offset >= self._sent_up_to(found, partition):
                yield DeadLetter(
                    time=datetime.fromtimestamp(message.timestamp()[1] // 1000, UTC),
                    cause=found,
                    detail=headers.get("detail", ""),
                    origin="/".join(headers.get(f"origin.{part}", "?") for part in ("topic", "partition", "offset")),
                    truncated="truncated" in headers,
                    key=message.key(),
                    value=message.value(),
                    partition=partition,
                    offset=offset,
                )

    def resend(self, cause: str | None = None) -> Iterator[DeadLetter]:
        """Gives each once it is dealt with. A truncated one is passed over, as its bytes are not all there."""
        raw = self._settings.topics.raw
        with kafka_errors(self._settings):
            publisher = Publisher(self._settings, f"{self._settings.name}.resend")
            letters = self.waiting(cause)
            while batch := list(islice(letters, _LETTERS_A_TRANSACTION)):
                last = {(letter.cause, letter.partition): letter.offset for letter in batch}
                with publisher.transaction():
                    publisher.send(OutputRecord(raw, each.key, each.value, []) for each in batch if not each.truncated)
                    for (found, partition), offset in last.items():
                        group = self._member(found).consumer_group_metadata()
                        publisher.send_offsets([TopicPartition(self._topic, partition, offset + 1)], group)
                yield from batch

    def _make_member(self, cause: str) -> Consumer:
        group = f"{self._settings.name}.resent.{cause}"
        return self.enter_context(closing(make_consumer(self._settings, required={"group.id": group})))

    def _read_sent_up_to(self, cause: str, partition: int) -> int:
        with kafka_errors(self._settings):
            return self._member(cause).committed([TopicPartition(self._topic, partition)], TIMEOUT)[0].offset
