"""One membership of the consumer group: batches in, one transaction each out."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from confluent_kafka import Consumer, KafkaException, Message, TopicPartition

from newsfold.article import Origin
from newsfold.engine.batch import Engine
from newsfold.errors import Unreachable
from newsfold.index.head import IndexLost, Progress, Rebuilding, Span
from newsfold.index.inspect import read_head
from newsfold.kafka.clients import make_admin, make_consumer, position_of
from newsfold.kafka.transactions import Publisher
from newsfold.stopwatch import Stopwatch
from newsfold.store.redis import RedisStore, RedisUnreachable
from newsfold.worker.inbox import Inbox, OutOfStep
from newsfold.worker.monitor import Monitor
from newsfold.worker.offsets import OUR_COMMIT, describe, lanes_of, require_fit, survey
from newsfold.worker.processor import InputMessage, ProcessedBatch, Processor
from newsfold.worker.rebuild import PUBLISH_SECONDS, Watchdog, rebuild

log = logging.getLogger(__name__)

_FIRST_BATCH = 100
_BATCH_SECONDS = 20
"""Batches shrink to take about this long at most, so that a slow scorer does not look like a dead worker."""
_CHECK_SECONDS = 5
_SHARE_SECONDS = 60
_WARN_SECONDS = 60

_DEFAULTS = {
    "session.timeout.ms": 10_000,
    "heartbeat.interval.ms": 1_000,
    "fetch.wait.max.ms": 50,
    "max.partition.fetch.bytes": 512 * 1024,
}
# Every rebalance must take all partitions away: the group metadata that fences a commit is that of the assignment.
_REQUIRED = {"group.protocol": "classic", "partition.assignment.strategy": "range", "enable.partition.eof": True}


class Stopped(Exception):
    """The worker was asked to stop while it waited."""


class Session:
    """Any trouble with Redis or the index is fixed here, by going back to the committed offsets.

    Trouble with Kafka raises, and the worker starts a new session.
    """

    def __init__(
        self,
        engine: Engine,
        store: RedisStore,
        processor: Processor,
        publisher: Publisher,
        monitor: Monitor,
        stopping: Callable[[], bool],
    ) -> None:
        self._engine, self._store, self._processor, self._publisher = engine, store, processor, publisher
        self._monitor, self._stopping = monitor, stopping
        self._settings = engine.settings
        self._topic = engine.settings.topics.raw
        self._admin = make_admin(engine.settings)
        self._consumer = make_consumer(engine.settings, _DEFAULTS, _REQUIRED | {"group.id": engine.settings.group})
        self._group: Any = None
        self._partitions: set[int] = set()
        self._inbox: Inbox | None = None
        self._lanes: list[str] = []
        self._committed: dict[str, int | None] = {}
        self._limit = min(_FIRST_BATCH, engine.settings.batch_size)
        self._due: dict[str, float] = {}

    def run(self) -> None:
        with closing(self._consumer):
            self._consumer.subscribe([self._topic], self._on_assign, self._on_revoke, self._on_revoke)
            watchdog = Watchdog()
            lost: IndexLost | None = None
            while not self._stopping():
                try:
                    if lost:
                        cause, lost = lost, None
                        if rebuild(self._engine, self._idle, cause):
                            self._monitor.count_rebuild()
                    self._work()
                except OutOfStep:
                    pass
                except IndexLost as error:
                    lost = error
                    self._note_closed_index()
                except Rebuilding as error:
                    lost = watchdog.check(error)
                    self._note_closed_index()
                    self._wait("the index is being built", logging.INFO)
                except RedisUnreachable as error:
                    self._monitor.set_ready("redis", False)
                    self._wait(str(error))

    def _work(self) -> None:
        inbox = self._start()
        while not self._stopping():
            self._monitor.beat()
            messages = inbox.take(self._limit)
            lanes = {message.lane for message in messages}
            spans = {
                lane: Span(self._committed[lane], stop)
                for lane, stop in inbox.taken_up_to().items()
                if lane in lanes or stop > (self._committed[lane] or 0)
            }
            if spans:
                self._process(messages, Progress(spans, inbox.behind()))
            elif self._is_due("check", _CHECK_SECONDS):
                self._require_same_topic(describe(self._admin, self._topic).result())
                self._engine.index.require_intact(read_head(self._store))
            if spans or not inbox.behind():  # no sooner: a full Redis answers all but the admission
                self._monitor.set_ready("redis", True)
                if self._due.pop("waiting", None):
                    log.info("working again")
            if self._is_due("share", _SHARE_SECONDS):
                self._store.refuse_eviction()
                self._engine.flush()

    def _start(self) -> Inbox:
        """Check the index against Kafka, and read on from the committed offsets."""
        self._inbox = None
        self._store.refuse_eviction()
        while self._group is None:
            self._beat()
            if (message := self._consumer.poll(0.1)) is not None and self._group is None and message.error():
                raise KafkaException(message.error())  # such as a refusal to let it join
        positions = survey(self._admin, self._consumer, self._topic, self._beat)
        self._monitor.set_ready("kafka", True)
        require_fit(self._engine.index.require_intact(read_head(self._store)), positions)
        self._lanes = list(positions)
        self._committed = {lane: position.committed for lane, position in positions.items()}
        own = {lane: position for lane, position in positions.items() if position.partition in self._partitions}
        self._inbox = Inbox(self._consumer, self._topic, own, self._open)
        self._monitor.set_index_open(True)
        return self._inbox

    def _process(self, messages: Sequence[InputMessage], progress: Progress) -> None:
        # 1. Admit. A crash from here on leaves Redis ahead of Kafka, and the replay gets the stored verdicts.
        started = time.monotonic()
        topic = describe(self._admin, self._topic)
        outcome = self._processor.judge(messages, time.time(), progress)
        abandons = self._refuses_what_was_admitted(outcome)

        # 2. Publish, and commit the offsets, in one transaction. A crash inside it leaves nothing that readers see.
        stopwatch = Stopwatch()
        stops = {lane: span.stop for lane, span in progress.spans.items()}
        signature = "" if abandons else OUR_COMMIT
        offsets = [TopicPartition(self._topic, self._lanes.index(lane), stops[lane], signature) for lane in stops]
        with self._publisher.transaction():
            self._publisher.send(self._processor.records(outcome))
            self._publisher.send_offsets(offsets, self._group)
            self._publisher.flush()
            self._require_same_topic(topic.result())
            # 3. A rebuild allows for a prompt batch. A slow one must make sure that none has begun without it.
            epochs = {judged.epoch for judged in outcome.judged}
            if time.monotonic() - started > PUBLISH_SECONDS:
                epochs.add(self._engine.index.require_intact(read_head(self._store)).epoch)
            if len(epochs) > 1:
                raise OutOfStep
        self._committed.update(stops)
        stopwatch.lap("publish")
        if messages:
            affordable = int(_BATCH_SECONDS * len(messages) / (time.monotonic() - started))
            self._limit = max(1, min(affordable, self._settings.batch_size))
        self._report(messages, outcome, stopwatch)
        if abandons:  # whoever starts next finds the commit unsigned, and rebuilds the index
            raise OutOfStep

    def _refuses_what_was_admitted(self, outcome: ProcessedBatch) -> bool:
        """A replay under other code, settings or limits can. That article would hide its copies."""
        by_lane: dict[str, list[str]] = {}
        for message, _ in outcome.refused:
            by_lane.setdefault(message.lane, []).append(message.event_id)
        return bool(by_lane) and self._engine.index.has_pending(by_lane)

    def _report(self, messages: Sequence[InputMessage], outcome: ProcessedBatch, stopwatch: Stopwatch) -> None:
        seconds = stopwatch.seconds
        for judged in outcome.judged:
            for stage, spent in judged.seconds.items():
                seconds[stage] += spent
        too_old = sum(judged.too_old for judged in outcome.judged)
        causes = Counter(refusal.cause for _, refusal in outcome.refused)
        now = time.time()
        self._monitor.count_batch(
            verdicts=Counter(event.verdict for judged in outcome.judged for event in judged.events),
            dead_letters=causes,
            replays=sum(judged.replays for judged in outcome.judged),
            conflicts=sum(judged.conflicts for judged in outcome.judged),
            too_old=too_old,
            seconds=seconds,
            waits=[now - message.produced for message in messages],
        )
        if too_old and self._is_due("too old", _WARN_SECONDS):
            log.warning("%d articles of this batch are too old to compare with their whole window", too_old)
        if causes and self._is_due("dead letters", _WARN_SECONDS):
            log.warning("dead letters in this batch: %s. See `newsfold dead-letters`", dict(causes))

    def _open(self, message: Message, lane: str) -> InputMessage:
        topic, partition, offset = position_of(message)
        milliseconds = message.timestamp()[1]
        produced = milliseconds / 1000 if milliseconds > 0 else time.time()
        origin = Origin(topic=topic, partition=partition, offset=offset)
        return self._processor.open(origin, lane, produced, message.key(), message.value())

    def _require_same_topic(self, description: Any) -> None:
        if lanes_of(description) != self._lanes:
            raise Unreachable(f"the topic {self._topic} was recreated or has new partitions")

    def _note_closed_index(self) -> None:
        """Redis itself answered, so a long rebuild must not look like its outage."""
        self._monitor.set_index_open(False)
        self._monitor.set_ready("redis", True)

    def _wait(self, why: str, level: int = logging.WARNING) -> None:
        if self._is_due("waiting", _WARN_SECONDS):
            log.log(level, "waiting: %s", why)
        time.sleep(0.5)
        self._idle()

    def _idle(self) -> None:
        """Stay in the group without working. Whatever is polled here is read again after `_start`."""
        self._beat()
        self._consumer.poll(0)

    def _beat(self) -> None:
        self._monitor.beat()
        if self._stopping():
            raise Stopped

    def _is_due(self, what: str, every: float) -> bool:
        due = time.monotonic() >= self._due.get(what, 0)
        if due:
            self._due[what] = time.monotonic() + every
        return due

    def _on_assign(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        # Taken later, the metadata of an expelled member can be blank, and the broker fences no such commit.
        self._rebalanced(consumer.consumer_group_metadata(), {each.partition for each in partitions})
        log.info("reading %s, partitions %s", self._topic, sorted(self._partitions))

    def _on_revoke(self, _: Consumer, __: list[TopicPartition]) -> None:
        self._rebalanced(None, set())

    def _rebalanced(self, group: Any, partitions: set[int]) -> None:
        self._group, self._partitions = group, partitions
        self._monitor.set_partitions(partitions)
        if self._inbox:
            self._inbox.void = True
