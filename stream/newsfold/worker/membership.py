"""A worker's membership of the consumer group, for the input topics as they were when it joined."""

import logging
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from typing import Any

from confluent_kafka import Consumer, TopicPartition

from newsfold.errors import Unreachable
from newsfold.kafka.clients import Partition, make_admin, make_consumer
from newsfold.kafka.inputs import ask_lanes, input_names
from newsfold.kafka.lag import read_members
from newsfold.kafka.topics import without_compacted
from newsfold.kafka.viewer import Viewer
from newsfold.settings import Servers
from newsfold.worker.name_guard import raise_join_error

log = logging.getLogger(__name__)

_DEFAULTS = {
    "session.timeout.ms": 10_000,
    "heartbeat.interval.ms": 1_000,
    "fetch.wait.max.ms": 50,
    "max.partition.fetch.bytes": 512 * 1024,
    "queued.max.messages.kbytes": 6 * 1024,  # a second's work, beside what the inbox holds
}
_REQUIRED = {"group.protocol": "classic", "enable.partition.eof": True, "auto.offset.reset": "error"}


class InputsChanged(Exception):
    """An input topic has come, gone, been recreated or gained partitions. The worker joins afresh."""


class Membership:
    def __init__(self, settings: Servers, on_rebalance: Callable[[frozenset[Partition]], None]) -> None:
        self._settings, self._on_rebalance = settings, on_rebalance
        self.admin = make_admin(settings)
        self._lanes = ask_lanes(self.admin, self._topics())()
        existing = {topic for topic, _ in self._lanes}
        if settings.corrections not in existing:
            raise Unreachable(f"the topic {settings.corrections} is missing")
        topics = without_compacted(self.admin, settings, existing - {settings.corrections})
        if missing := [topic for topic in settings.named_inputs if topic not in topics]:
            why = f"the input topic {missing[0]} is missing"
            if not topics:
                raise Unreachable(why)
            log.warning(why)
        self.group: Any = None
        """The metadata that fences a commit, while the worker has an assignment."""
        self.partitions: frozenset[Partition] = frozenset()
        # Either takes all partitions away at every rebalance, as the fencing needs. Range would give the first
        # worker every topic that has one partition.
        strategy = "range" if len(topics) == 1 else "roundrobin,range"
        required = _REQUIRED | {"group.id": settings.group, "partition.assignment.strategy": strategy}
        self.consumer = make_consumer(settings, _DEFAULTS, required)
        self.consumer.subscribe([*topics, settings.corrections], self._on_assign, self._on_revoke, self._on_revoke)

    def close(self) -> None:
        self.consumer.close()

    def wait_for_assignment(self, beat: Callable[[], None]) -> None:
        while self.group is None:
            beat()
            if (message := self.consumer.poll(0.1)) is not None and self.group is None:
                raise_join_error(message, self._settings, "the Faust agent")

    def watch(self, topics: Collection[str] | None = None) -> Callable[[], None]:
        """Asks after these input topics, or all. Gives a function that waits, and raises if they have changed."""
        answer = ask_lanes(self.admin, self._topics() if topics is None else topics)

        def require_same() -> None:
            if answer() != {at: lane for at, lane in self._lanes.items() if topics is None or at[0] in topics}:
                raise InputsChanged

        return require_same

    def unread(self, topics: Iterable[str]) -> set[str]:
        """Those that are not this worker's input, and that no other member holds either."""
        others = {topic for topic in topics if not self._settings.is_read(topic)}
        if not others:
            return others
        with closing(Viewer(self._settings)) as viewer:
            held = {topic for member in read_members(viewer) for topic in member.topics}
        return others - held if held else set()  # nothing is held in a rebalance, and the question comes again

    def _topics(self) -> list[str]:
        return [*input_names(self.admin, self._settings), self._settings.corrections]

    def _on_assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        # Taken later, the metadata of an expelled member can be blank, and the broker fences no such commit.
        self._rebalanced(consumer.consumer_group_metadata(), partitions)
        consumer.assign([])  # the inbox says where to read from
        inputs = sorted({topic for topic, _ in self.partitions} - {self._settings.corrections})
        for topic in inputs:
            log.info("reading %s, partitions %s", topic, sorted(n for name, n in self.partitions if name == topic))
        if not inputs:
            log.info("reading nothing: other workers hold every partition")

    def _on_revoke(self, _: Consumer, __: list[TopicPartition]) -> None:
        self._rebalanced(None, [])

    def _rebalanced(self, group: Any, partitions: list[TopicPartition]) -> None:
        self.group, self.partitions = group, frozenset((each.topic, each.partition) for each in partitions)
        self._on_rebalance(self.partitions)
