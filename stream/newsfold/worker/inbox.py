"""Reads a worker's partitions as one stream, in the order in which the messages were produced."""

import heapq
import time
from collections import deque
from collections.abc import Mapping

from confluent_kafka import Consumer, KafkaError, Message, TopicPartition

from newsfold.article import Arrival, Origin
from newsfold.corrections import Received
from newsfold.kafka.clients import Partition, position_of, raise_error_of
from newsfold.settings import Servers
from newsfold.worker.offsets import PartitionOffsets
from newsfold.worker.processor import InputMessage, Processor

_MOST_BYTES = 24 * 1024 * 1024
_AT_ONCE = 1_000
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
        positions: Mapping[str, PartitionOffsets],
        processor: Processor,
        settings: Servers,
    ) -> None:
        self._consumer, self._group = consumer, settings.group
        self._processor = processor
        self._lanes = {position.at: lane for lane, position in positions.items()}
        self.article_lanes = frozenset(lane for at, lane in self._lanes.items() if at[0] != settings.corrections)
        self._queues: dict[Partition, deque[Message]] = {at: deque() for at in self._lanes}
        self._next = {
            each.at: each.next_offset if each.next_offset <= each.latest else each.earliest  # a log can be cut short
            for each in positions.values()
        }
        self._heads: list[tuple[float, float, Partition, InputMessage]] = []
        """The first of each queue. Only those are opened, since an article takes as much memory as its message."""
        self._bytes = 0
        self.void = False
        consumer.assign([TopicPartition(*at, offset) for at, offset in self._next.items()])

    def take(self, limit: int) -> list[InputMessage]:
        """At most `limit` messages, each partition's in order. It waits for the first, and for no more."""
        self._receive(0 if self._heads else _IDLE_SECONDS)
        patience = _PATIENCE_SECONDS
        messages: list[InputMessage] = []
        ran_dry = True
        while len(messages) < limit:
            while ran_dry and self._bytes < _MOST_BYTES and self._starved() and patience > 0:
                asked = time.monotonic()
                self._receive(0.01)
                patience -= time.monotonic() - asked
            if not self._heads:
                break
            _, _, at, opened = heapq.heappop(self._heads)
            messages.append(opened)
            self._bytes -= len(self._queues[at].popleft())
            ran_dry = not self._queues[at]
            if not ran_dry:
                self._line_up(at)
        return messages

    def taken_up_to(self) -> dict[str, int]:
        """By lane, the offset after all that was taken. It passes transaction markers, so that lag can reach 0."""
        return {lane: self._taken_up_to(at) for at, lane in self._lanes.items()}

    def behind(self) -> frozenset[str]:
        """The lanes that have more articles to come."""
        return self.article_lanes & {lane for at, lane in self._lanes.items() if self._queues[at] or self._unread(at)}

    def _taken_up_to(self, at: Partition) -> int:
        queue = self._queues[at]
        return (queue[0].offset() or 0) if queue else self._next[at]

    def _starved(self) -> bool:
        return any(not queue and self._unread(at) for at, queue in self._queues.items())

    def _unread(self, at: Partition) -> bool:
        _, end = self._consumer.get_watermark_offsets(TopicPartition(*at), cached=True)
        return end < 0 or self._next[at] < end

    def _receive(self, timeout: float) -> None:
        """Even a full inbox asks for one message: that is how the worker hears of a rebalance."""
        messages = self._consumer.consume(1, timeout)
        if self._bytes < _MOST_BYTES:
            messages += self._consumer.consume(_AT_ONCE, 0)
        if self.void:
            raise OutOfStep
        for message in messages:
            self._add(message)

    def _add(self, message: Message) -> None:
        topic, number, offset = position_of(message)
        at = (topic, number)
        if error := message.error():
            if error.code() == KafkaError._AUTO_OFFSET_RESET:  # what was to be read next is gone
                raise OutOfStep
            raise_error_of(message, self._group)
            if at in self._next:
                self._next[at] = max(offset, self._next[at])
            return
        if at not in self._next or offset < self._next[at]:
            raise OutOfStep
        self._next[at] = offset + 1
        self._bytes += len(message)
        self._queues[at].append(message)
        if len(self._queues[at]) == 1:
            self._line_up(at)

    def _line_up(self, at: Partition) -> None:
        """A fast producer gives many messages one millisecond. Among those, the dates tell."""
        message = self._queues[at][0]
        milliseconds = message.timestamp()[1]
        produced = milliseconds / 1000 if milliseconds > 0 else time.time()
        origin = Origin(topic=at[0], partition=at[1], offset=message.offset())
        opened = self._processor.open(
            origin, self._lanes[at], produced, message.key(), message.value(), message.headers()
        )
        date = opened.content.article.published_at if isinstance(opened.content, Arrival) else None
        turn = 0 if isinstance(opened.content, Received) else produced  # an editor does not wait behind a backlog
        heapq.heappush(self._heads, (turn, date.timestamp() if date else 0, at, opened))
