"""Reads a worker's partitions as one stream, in the order in which the messages were produced."""

import heapq
import time
from collections import deque
from collections.abc import Callable, Mapping

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Message, TopicPartition

from newsfold.article import Arrival
from newsfold.kafka.clients import position_of
from newsfold.worker.offsets import PartitionOffsets
from newsfold.worker.processor import InputMessage

_MOST_BYTES = 24 * 1024 * 1024
_IDLE_SECONDS = 0.5
_PATIENCE_SECONDS = 0.25
"""How long a batch waits for a partition that has a backlog but delivers nothing."""


class OutOfStep(Exception):
    """The partitions or their offsets have changed. What was read since the last commit is void."""


class Inbox:
    """Kafka delivers a backlog a partition at a time, which would put a full report before its flash."""

    def __init__(
        self,
        consumer: Consumer,
        topic: str,
        positions: Mapping[str, PartitionOffsets],
        open_message: Callable[[Message, str], InputMessage],
    ) -> None:
        self._consumer = consumer
        self._topic = topic
        self._open = open_message
        self._lanes = {position.partition: lane for lane, position in positions.items()}
        self._queues: dict[int, deque[InputMessage]] = {number: deque() for number in self._lanes}
        self._next = {position.partition: 0 for position in positions.values()}
        self._heads: list[tuple[float, float, int]] = []
        self._bytes = 0
        self.void = False
        consumer.assign(
            [
                TopicPartition(topic, each.partition, OFFSET_BEGINNING if each.committed is None else each.committed)
                for each in positions.values()
            ]
        )

    def take(self, limit: int) -> list[InputMessage]:
        """At most `limit` messages, each partition's in order. It waits for the first, and for no more."""
        self._receive(0 if self._heads else _IDLE_SECONDS)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        messages: list[InputMessage] = []
        ran_dry = True
        while len(messages) < limit:
            while ran_dry and self._bytes < _MOST_BYTES and self._starved() and time.monotonic() < deadline:
                self._receive(0.01)
            if not self._heads:
                break
            number = heapq.heappop(self._heads)[-1]
            messages.append(self._queues[number].popleft())
            self._bytes -= len(messages[-1].value or b"")
            ran_dry = not self._queues[number]
            if not ran_dry:
                self._line_up(number)
        return messages

    def taken_up_to(self) -> dict[str, int]:
        """By lane, the offset after all that was taken. It passes transaction markers, so that lag can reach 0."""
        return {lane: self._taken_up_to(number) for number, lane in self._lanes.items()}

    def behind(self) -> frozenset[str]:
        """The lanes that have more to come."""
        return frozenset(lane for number, lane in self._lanes.items() if self._queues[number] or self._unread(number))

    def _taken_up_to(self, number: int) -> int:
        queue = self._queues[number]
        return (queue[0].origin.offset or 0) if queue else self._next[number]

    def _starved(self) -> bool:
        return any(not queue and self._unread(number) for number, queue in self._queues.items())

    def _unread(self, number: int) -> bool:
        _, end = self._consumer.get_watermark_offsets(TopicPartition(self._topic, number), cached=True)
        return end < 0 or self._next[number] < end

    def _receive(self, timeout: float) -> None:
        """Even a full inbox asks for one message: that is how the worker hears of a rebalance."""
        messages = self._consumer.consume(1, timeout)
        if self._bytes < _MOST_BYTES:
            messages += self._consumer.consume(500, 0)
        if self.void:
            raise OutOfStep
        for message in messages:
            self._add(message)

    def _add(self, message: Message) -> None:
        _, number, offset = position_of(message)
        if error := message.error():
            if error.code() != KafkaError._PARTITION_EOF:
                raise KafkaException(error)
            if number in self._next:
                self._next[number] = max(offset, self._next[number])
            return
        if number not in self._next or offset < self._next[number]:
            raise OutOfStep
        self._next[number] = offset + 1
        self._bytes += len(message)
        self._queues[number].append(self._open(message, self._lanes[number]))
        if len(self._queues[number]) == 1:
            self._line_up(number)

    def _line_up(self, number: int) -> None:
        """A fast producer gives many messages one millisecond. Among those, the dates tell."""
        message = self._queues[number][0]
        date = message.content.article.published_at if isinstance(message.content, Arrival) else None
        heapq.heappush(self._heads, (message.produced, date.timestamp() if date else 0, number))
