"""Looks into topics and groups from outside. It joins no group, commits nothing and creates no topic."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from math import inf
from typing import TypeVar

from confluent_kafka import (
    Consumer,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Message,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, MemberDescription, OffsetSpec
from msgspec import DecodeError, json

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.kafka.clients import Partition as Partition
from newsfold.kafka.clients import (
    answer_of,
    ask_patiently,
    find_leaders,
    kafka_errors,
    make_admin,
    make_consumer,
    offsets_at,
    position_of,
    raise_error_of,
    readers_group,
    refusals,
)
from newsfold.kafka.inputs import ask_lanes, input_names
from newsfold.settings import Servers

T = TypeVar("T")

TIMEOUT = 4.0
_PATIENT_TIMEOUT = 10.0
_PATIENT_SECONDS = 120
"""How long a reader that must miss nothing waits for the broker, or for an open transaction."""
_WHOLE_TOPIC_FETCH_BYTES = 4 << 20
_COORDINATOR_MOVING = (
    KafkaError.NOT_COORDINATOR,
    KafkaError.COORDINATOR_NOT_AVAILABLE,
    KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
)


def time_of(message: Message) -> float:
    """Its Kafka timestamp in epoch seconds, which is negative where it has none."""
    return message.timestamp()[1] / 1000


def decoded(messages: Iterable[Message], shape: type[T]) -> Iterator[T]:
    """The values that have this shape. Any other record is passed over, as anybody may have written it."""
    decode = json.Decoder(shape).decode
    for message in messages:
        try:
            yield decode(message.value() or b"")
        except DecodeError:
            continue


class Viewer:
    """For one thread at a time. It connects when first used, and afresh after any failure."""

    def __init__(
        self, settings: Servers, *, fetch_bytes: int = 64 * 1024, while_waiting: Callable[[], None] | None = None
    ) -> None:
        """A viewer with `while_waiting` is patient: it waits for open transactions, and calls that twice a second."""
        self.settings = settings
        self.deadline = inf
        """By `time.monotonic`. Reading past it raises `Unreachable`, so a search never ends short without a word."""
        self._while_waiting = while_waiting
        self._timeout = _PATIENT_TIMEOUT if while_waiting else TIMEOUT
        self._fetch_bytes = fetch_bytes
        self._located: set[str] = set()
        """The topics whose leaders the consumer knows."""

    @cached_property
    def _admin(self) -> AdminClient:
        return make_admin(self.settings, self._timeout)

    @cached_property
    def _consumer(self) -> Consumer:
        required = {
            "enable.partition.eof": True,
            "fetch.min.bytes": 1,
            "fetch.wait.max.ms": 10,
            "max.partition.fetch.bytes": self._fetch_bytes,
            "queued.max.messages.kbytes": self._fetch_bytes // 1024,
        }
        return make_consumer(self.settings, {"log_level": 0}, required)

    @cached_property
    def _group_reader(self) -> Consumer:
        """It has the workers' group id, but never subscribes, and so is no member."""
        # Under read_committed it would wait out every open transaction that is about to move an offset.
        required = {"group.id": self.settings.group, "isolation.level": "read_uncommitted"}
        return make_consumer(self.settings, {"log_level": 0}, required)

    def close(self) -> None:
        vars(self).pop("_admin", None)
        self._located.clear()
        for name in ("_consumer", "_group_reader"):
            if (consumer := vars(self).pop(name, None)) is not None:
                consumer.close()

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """Word a failure inside the block for people, and drop the connections."""
        try:
            with kafka_errors(self.settings):
                yield
        except NewsfoldError:
            self.close()
            raise

    def topics(self) -> list[str]:
        """All that this user may see."""
        with self._asking():
            return list(self._admin.list_topics(timeout=self._timeout).topics)

    def inputs(self) -> dict[Partition, str]:
        """The partitions of every input topic, with their lanes."""
        with self._asking():
            return ask_lanes(self._admin, input_names(self._admin, self.settings), self._timeout)()

    def lanes(self, topics: Iterable[str]) -> dict[Partition, str]:
        """The partitions of these topics, with their lanes. A missing topic has none."""
        with self._asking():
            return ask_lanes(self._admin, topics, self._timeout)()

    def partitions(self, topics: Iterable[str]) -> list[Partition]:
        return sorted(self.lanes(topics))

    def extents(self, partitions: Iterable[Partition]) -> dict[Partition, range]:
        """The offsets that a `read_committed` consumer can reach now or, for a patient viewer, soon."""
        asked = list(partitions)
        starts = self._offsets(asked, OffsetSpec.earliest())
        stops = self._offsets(asked, OffsetSpec.latest())
        return {partition: range(starts[partition], stops[partition]) for partition in asked}

    def committed(self, partitions: Iterable[Partition]) -> dict[Partition, int]:
        """The workers' offsets, which are negative where none is committed."""
        return {partition: commit.offset for partition, commit in self.commits(partitions).items()}

    def commits(self, partitions: Iterable[Partition]) -> dict[Partition, TopicPartition]:
        """The same, each with its metadata."""
        asked = [TopicPartition(*partition) for partition in partitions]

        def ask() -> dict[Partition, TopicPartition]:
            # Not the admin client's call: librdkafka crashes the process if that is answered with NOT_COORDINATOR.
            try:
                commits = self._group_reader.committed(asked, timeout=self._timeout)
            except KafkaException:  # without the right to the group it only times out, and a poll tells why
                if (message := self._group_reader.poll(0)) is not None:
                    raise_error_of(message, self.settings.group)
                raise
            if error := next((commit.error for commit in commits if commit.error), None):
                raise KafkaException(error)
            return {(commit.topic, commit.partition): commit for commit in commits}

        return self._ask_coordinator(ask) if asked else {}

    def members(self) -> list[MemberDescription]:
        """Those of the workers' group."""
        group = self.settings.group

        def ask() -> list[MemberDescription]:
            answer = self._admin.describe_consumer_groups([group], request_timeout=self._timeout)[group]
            try:
                return list(answer_of(answer, self._timeout).members)
            except KafkaException as failure:
                if failure.args[0].code() == KafkaError.GROUP_ID_NOT_FOUND:
                    return []
                raise

        return self._ask_coordinator(ask)

    def since(self, extents: Mapping[Partition, range], moment: float) -> dict[Partition, range]:
        """What is left of each extent from this time on."""
        spec = OffsetSpec.for_timestamp(round(moment * 1000))
        return {
            partition: range(extents[partition].stop if start < 0 else start, extents[partition].stop)
            for partition, start in self._offsets(list(extents), spec).items()
        }

    def first(self, ranges: Mapping[Partition, range]) -> dict[Partition, Message]:
        """The first record of each range. One that holds only markers and aborted records has none."""
        return {position_of(message)[:2]: message for message in self.read(ranges, first_only=True)}

    def tail(self, topic: str, count: int = 50, *, every_partition: bool = False) -> Iterator[Message]:
        """The records at the last `count` offsets of the topic's first partition, or of each."""
        extents = self.extents(self.partitions([topic])[: None if every_partition else 1])
        return self.read({partition: extent[-count:] for partition, extent in extents.items()})

    def read(self, ranges: Mapping[Partition, range], *, first_only: bool = False) -> Iterator[Message]:
        """The committed records at these offsets."""
        stops = {partition: offsets.stop for partition, offsets in ranges.items() if offsets}
        if not stops:
            return
        with self._asking():
            topics = {topic for topic, _ in stops}
            find_leaders(self._consumer, topics - self._located, self._timeout)
            self._located |= topics
            self._consumer.assign([TopicPartition(*partition, ranges[partition].start) for partition in stops])
            while stops:
                message = self._next_message()
                topic, number, offset = position_of(message)
                stop, at_end = stops.get((topic, number)), message.error() is not None
                if stop is None or (at_end and offset < stop and self._while_waiting):
                    continue
                if at_end or first_only or offset + 1 >= stop:
                    del stops[topic, number]
                    self._consumer.incremental_unassign([TopicPartition(topic, number)])
                if not at_end and offset < stop:
                    try:
                        yield message
                    except GeneratorExit:  # or the consumer would go on fetching
                        self._consumer.unassign()
                        raise

    def _next_message(self) -> Message:
        """A record, or the sign that a partition ends."""
        seconds = _PATIENT_SECONDS if self._while_waiting else TIMEOUT
        given_up = time.monotonic() + seconds
        while True:
            if time.monotonic() > self.deadline:
                raise Unreachable("searching Kafka takes too long. Try again, or use the `newsfold` command")
            if self._while_waiting:
                self._while_waiting()
            if (message := self._consumer.poll(0.2)) is not None:
                raise_error_of(message, readers_group(self.settings))
                return message
            if time.monotonic() > given_up:
                raise Unreachable(f"Kafka at {self.settings.kafka} sent nothing for {seconds:g} s")

    def _offsets(self, partitions: list[Partition], spec: OffsetSpec) -> dict[Partition, int]:
        level = IsolationLevel.READ_UNCOMMITTED if self._while_waiting else IsolationLevel.READ_COMMITTED
        with self._asking():
            return offsets_at(self._admin, partitions, spec, level, self._timeout) if partitions else {}

    def _ask_coordinator(self, ask: Callable[[], T]) -> T:
        """A group's coordinator moves at every rolling restart, and that is no outage."""
        with self._asking(), refusals(f"Describe on the group {self.settings.group}"):
            return ask_patiently(ask, _COORDINATOR_MOVING, self._timeout)


def read_topics(
    settings: Servers,
    topics: Iterable[str],
    beat: Callable[[], None] = lambda: None,
    starts: Mapping[Partition, int] | None = None,
) -> Iterator[Message]:
    """Every committed record that was produced before the call, waiting for transactions that are still open.

    `beat` is called at least twice a second. A partition in `starts` is read from there.
    """
    starts = starts or {}
    with closing(Viewer(settings, fetch_bytes=_WHOLE_TOPIC_FETCH_BYTES, while_waiting=beat)) as viewer:
        extents = viewer.extents(viewer.partitions(topics))
        yield from viewer.read(
            {at: range(max(each.start, starts.get(at, 0)), each.stop) for at, each in extents.items()}
        )
