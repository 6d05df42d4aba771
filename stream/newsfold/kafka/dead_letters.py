"""Lists dead letters, and sends them to their input topics again."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient

from newsfold.kafka.checkpoints import checkpoint_record, read_checkpoints
from newsfold.kafka.clients import (
    TIMEOUT,
    headers_of,
    kafka_errors,
    make_admin,
    make_consumer,
    position_of,
)
from newsfold.kafka.inputs import ask_lanes
from newsfold.kafka.outgoing import OutputRecord
from newsfold.kafka.topics import create_missing
from newsfold.kafka.transactions import Publisher
from newsfold.kafka.viewer import read_topics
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
    """How far each cause has been sent again is a group's offsets, with checkpoints, so that nothing is sent twice."""

    def __init__(self, settings: Servers) -> None:
        super().__init__()
        self._settings = settings
        self._topic = settings.topics.dead_letter
        self._checkpoints = cache(lambda: read_checkpoints(settings))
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
        settings = self._settings
        with kafka_errors(settings):
            create_missing(self._admin, settings, [settings.checkpoints])
            inputs = set(filter(settings.is_input, self._admin.list_topics(timeout=TIMEOUT).topics))
            publisher = self.enter_context(closing(Publisher(settings, f"{settings.name}.resend")))
            letters = self.waiting(cause)
            while batch := list(islice(letters, _LETTERS_A_TRANSACTION)):
                last = {(letter.cause, letter.partition): letter.offset for letter in batch}
                with publisher.transaction():
                    publisher.send(self._again(letter, inputs) for letter in batch if not letter.truncated)
                    for (found, partition), offset in last.items():
                        lane, group = self._lanes[self._topic, partition], self._member(found).consumer_group_metadata()
                        publisher.send([checkpoint_record(settings, self._group(found), {lane: offset + 1})])
                        publisher.send_offsets([TopicPartition(self._topic, partition, offset + 1)], group)
                yield from batch

    def _again(self, letter: DeadLetter, inputs: set[str]) -> OutputRecord:
        """To its own topic, while that is still an input."""
        topic = letter.origin.partition("/")[0]
        return OutputRecord(topic if topic in inputs else self._settings.topics.raw, letter.key, letter.value, [])

    @cached_property
    def _admin(self) -> AdminClient:
        return make_admin(self._settings)

    @cached_property
    def _lanes(self) -> dict[tuple[str, int], str]:
        return ask_lanes(self._admin, [self._topic])()

    def _group(self, cause: str) -> str:
        return f"{self._settings.name}.resent.{cause}"

    def _make_member(self, cause: str) -> Consumer:
        return self.enter_context(closing(make_consumer(self._settings, required={"group.id": self._group(cause)})))

    def _read_sent_up_to(self, cause: str, partition: int) -> int:
        with kafka_errors(self._settings):
            offset = self._member(cause).committed([TopicPartition(self._topic, partition)], TIMEOUT)[0].offset
            if offset < 0 and (
                saved := self._checkpoints().get((self._group(cause), self._lanes[self._topic, partition]))
            ):
                return saved.offset
            return offset
