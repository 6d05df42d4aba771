"""One membership of the consumer group: batches in, one transaction each out."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import chain

from newsfold.engine.batch import Engine
from newsfold.index.head import Head, IndexLost, Progress, Rebuilding, Span
from newsfold.index.inspect import read_head
from newsfold.kafka.checkpoints import checkpoint_record
from newsfold.kafka.clients import Partition
from newsfold.kafka.registry import RegistryUnreachable
from newsfold.kafka.transactions import Publisher
from newsfold.store.redis import RedisStore, RedisUnreachable
from newsfold.worker.inbox import Inbox, OutOfStep
from newsfold.worker.ledger import Ledger
from newsfold.worker.membership import Membership
from newsfold.worker.monitor import Monitor
from newsfold.worker.offsets import PartitionOffsets, require_fit, require_settled, resumed, saved_offsets, survey
from newsfold.worker.outbox import Outbox
from newsfold.worker.processor import InputMessage, Processor
from newsfold.worker.rebuild import PUBLISH_SECONDS, Watchdog, rebuild
from newsfold.worker.timers import Timer

log = logging.getLogger(__name__)

_FIRST_BATCH = 100
_BATCH_SECONDS = 20
"""Batches shrink to take about this long at most, so that a slow scorer does not look like a dead worker."""


class Stopped(Exception):
    """The worker was asked to stop while it waited."""


class Session:
    """Any trouble with Redis, the index or Schema Registry is fixed here, by going back to the committed offsets.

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
        self._inbox: Inbox | None = None
        self._outbox = Outbox()
        self._limit = min(_FIRST_BATCH, engine.settings.batch_size)
        self._check, self._share = Timer(5), Timer(60)
        self._member = Membership(engine.settings, self._on_rebalance)

    def run(self) -> None:
        with closing(self._member):
            watchdog = Watchdog()
            lost: IndexLost | None = None
            while not self._stopping():
                try:
                    if lost:
                        cause, lost = lost, None
                        if rebuild(self._engine, self._idle, cause):
                            self._monitor.counts.add_rebuild()
                    self._work()
                except OutOfStep:
                    pass
                except IndexLost as error:
                    lost = error
                    self._monitor.set_index_open(False)
                except Rebuilding as error:
                    lost = watchdog.check(error)
                    self._monitor.set_index_open(False)
                    self._wait("the index is being built", logging.INFO)
                except (RedisUnreachable, RegistryUnreachable) as error:
                    self._monitor.set_ready("redis" if isinstance(error, RedisUnreachable) else "registry", False)
                    self._wait(str(error))

    def _work(self) -> None:
        self._inbox = None
        with Outbox() as self._outbox:
            inbox, ledger = self._start()
            while not self._stopping():
                self._monitor.beat()
                messages = inbox.take(limit := self._limit)
                behind = inbox.behind()
                if spans := ledger.spans(messages, inbox.taken_up_to()):
                    self._process(ledger, messages, spans, behind)
                if len(messages) < limit:  # with no backlog, a batch begun now would leave out what comes meanwhile
                    self._outbox.require_published()
                    if not behind:  # no sooner: a server that refuses a batch may answer everything else
                        self._monitor.set_working()
                if self._check.is_due():
                    self._member.watch()()
                    self._intact_head()
                if self._share.is_due():
                    self._store.refuse_eviction()
                    self._engine.flush()

    def _start(self) -> tuple[Inbox, Ledger]:
        """Check the index against Kafka, and read on from the committed offsets."""
        self._store.refuse_eviction()
        self._member.wait_for_assignment(self._beat)
        self._member.watch()()
        own = {lane: each for lane, each in self._positions().items() if each.at in self._member.partitions}
        self._inbox = inbox = Inbox(self._member.consumer, own, self._processor, self._settings)
        ledger = Ledger(own, time.time())
        if spans := ledger.first_spans():
            self._process(ledger, [], spans, inbox.article_lanes)
            self._outbox.require_published()
            self._monitor.counts.add_deleted(own.values())
        self._monitor.set_index_open(True)
        return inbox, ledger

    def _positions(self) -> dict[str, PartitionOffsets]:
        """Raises `IndexLost` unless the index fits them."""
        positions = survey(self._member.admin, self._member.consumer, self._settings, self._beat)
        self._monitor.set_ready("kafka", True)
        head = self._intact_head()
        positions = {lane: resumed(position, head.marks.get(lane)) for lane, position in positions.items()}
        require_fit(head, positions, self._member.unread(position.at[0] for position in positions.values()))
        if gone := head.marks.keys() - positions.keys():
            require_settled(head, gone, saved_offsets(self._settings, self._beat))
        return positions

    def _process(
        self, ledger: Ledger, messages: Sequence[InputMessage], spans: Mapping[str, Span], behind: frozenset[str]
    ) -> None:
        # 1. Admit. A crash from here on leaves Redis ahead of Kafka, and the replay gets the stored verdicts.
        started = time.monotonic()
        require_same_topics = self._member.watch(ledger.topics(spans))
        progress = Progress(spans, behind, self._outbox.require_published)
        outcome = self._processor.judge(messages, time.time(), progress, ledger.withdrawn_keys)
        abandoned = self._processor.refuses_what_was_admitted(outcome)
        judged = time.monotonic()

        ledger.count(messages, outcome, time.time())
        offsets, group = ledger.advance(spans, abandoned, time.time()), self._member.group
        checkpoint = checkpoint_record(self._settings, self._settings.group, ledger.offsets(), abandoned)

        def publish() -> None:
            # 2. Publish, and commit the offsets, in one transaction. A crash inside it leaves nothing that readers see.
            with self._publisher.transaction():
                self._publisher.send_offsets(offsets, group)
                self._publisher.send(chain(self._processor.records(outcome), [checkpoint]))
                self._publisher.flush()
                require_same_topics()
                # 3. A rebuild allows for a prompt batch. A slow one must make sure that none has begun without it.
                epochs: set[int | None] = {each.epoch for each in outcome.judged}
                if time.monotonic() - started > PUBLISH_SECONDS:
                    epochs.add(self._epoch())
                if len(epochs) > 1:
                    raise OutOfStep
            if messages:
                self._monitor.counts.add_batch(messages, outcome, publish_seconds=time.monotonic() - judged)
                self._monitor.set_working()

        self._outbox.put(publish)
        if messages:
            waited = sum(each.llm.seconds for each in outcome.judged if each.llm)  # smaller batches would wait as long
            affordable = int(_BATCH_SECONDS * len(messages) / (judged - started - waited))
            self._limit = max(1, min(affordable, self._settings.batch_size))
        if abandoned:  # whoever starts next finds that in the commit's note, and rebuilds the index
            raise OutOfStep

    def _epoch(self) -> int | None:
        """On a connection of its own, as the engine's is busy with the next batch."""
        with closing(RedisStore(self._settings.redis, self._settings.name)) as store:
            head = read_head(store)
        return head.epoch if head else None

    def _intact_head(self) -> Head:
        return self._engine.index.require_intact(read_head(self._store))

    def _wait(self, why: str, level: int = logging.WARNING) -> None:
        self._monitor.log_waiting(why, level)
        time.sleep(0.5)
        self._idle()

    def _idle(self) -> None:
        """Stay in the group without working. Whatever is polled here is read again after `_start`."""
        self._beat()
        self._member.consumer.poll(0)

    def _beat(self) -> None:
        self._monitor.beat()
        if self._stopping():
            raise Stopped

    def _on_rebalance(self, partitions: frozenset[Partition]) -> None:
        self._outbox.wait()
        self._monitor.set_partitions(partitions)
        if self._inbox:
            self._inbox.void = True
