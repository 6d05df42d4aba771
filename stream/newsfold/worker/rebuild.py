"""Remakes the index from the published events. One process does it, and the workers wait."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import pairwise
from math import inf

from msgspec import DecodeError, structs

from newsfold.corrections import Corrected, decode_corrected
from newsfold.engine.batch import Engine
from newsfold.engine.migration.convert import upgrade
from newsfold.engine.restore import Published, rebuild_batch, states_around
from newsfold.events import Event, Withdrawal, decode_event, decode_withdrawal
from newsfold.index.head import Head, IndexLost, PartitionMark
from newsfold.index.inspect import read_head
from newsfold.kafka.clients import (
    Partition,
    headers_of,
    make_admin,
    make_consumer,
    position_of,
)
from newsfold.kafka.outgoing import CHECKSUMS, cluster_record, story_record
from newsfold.kafka.transactions import Publisher
from newsfold.kafka.viewer import Viewer, read_topics, time_of
from newsfold.worker.lookup import FETCH_BYTES
from newsfold.worker.offsets import PartitionOffsets, survey
from newsfold.worker.recovery.claim import Watchdog, amend, claim, holding
from newsfold.worker.recovery.plan import TURN, Plan
from newsfold.worker.recovery.postings import HeldPostings
from newsfold.worker.recovery.preparer import Preparer, Task
from newsfold.worker.recovery.promises import keep_promises
from newsfold.worker.recovery.spool import Listing, Spool

__all__ = ["PUBLISH_SECONDS", "Watchdog", "rebuild"]

PUBLISH_SECONDS = 2.0
"""A batch that reaches the broker within this time of its admission need not ask whether a rebuild has begun."""

_VERSION_STEP = 100

log = logging.getLogger(__name__)


def rebuild(engine: Engine, idle: Callable[[], None], lost: IndexLost | None = None) -> int | None:
    """Gives the number of events restored. None if another process has seen to `lost`, or the index was converted."""
    head = read_head(engine.index.store)
    if lost and head and head.is_old and head.rebuild_beat is None:
        log.warning("converting the index to the current format")
        upgrade(engine, idle)
        return None
    with closing(Spool()) as spool, spool.naming_lack_of_space():
        run = _Rebuild(engine, spool, idle)
        if head and not lost:
            run.read_ahead()
        if (epoch := claim(engine.index, lost)) is None:
            return None
        with holding(engine, epoch) as require_claim:
            run.checks.append(require_claim)
            run.remake(epoch, f": {lost}" if lost else "")
        engine.flush()
        if restored := len(spool):
            log.warning("rebuilt the index from %d events", restored)
        return restored


class _Rebuild:
    def __init__(self, engine: Engine, spool: Spool, idle: Callable[[], None]) -> None:
        self.checks = [idle]
        self._engine, self._settings, self._spool = engine, engine.settings, spool
        topics = self._settings.topics
        self._topics: dict[str, Callable[[bytes], Published]] = {
            **dict.fromkeys([topics.unique, topics.related, topics.duplicate], decode_event),
            topics.withdrawn: decode_withdrawal,
            self._settings.corrected: decode_corrected,
        }
        """What a rebuild reads, each with its decoder."""
        self._admin = make_admin(self._settings)
        self._read_up_to: dict[Partition, int] = {}
        self._checked = 0.0

    def read_ahead(self) -> None:
        """Read what is published while the old index serves, and make sure of the space for the rest."""
        with self._spool.naming_lack_of_space(" The index is unchanged"):
            self._read()
            self._read()  # what came meanwhile
            self._spool.reserve()

    def remake(self, epoch: int, why: str) -> None:
        with closing(Viewer(self._settings, while_waiting=self._beat)) as viewer:
            extents = viewer.extents(viewer.partitions(self._topics)).values()
        with closing(Preparer(self._engine, sum(map(len, extents)))) as preparer:
            # 1. Let batches that were admitted to the old index reach the broker. Reading then waits for their commits.
            if any(extent.stop for extent in extents):
                log.warning("rebuilding the index from Kafka%s", why)
                deadline = time.monotonic() + PUBLISH_SECONDS * 1.5
                self._read()
                while time.monotonic() < deadline:
                    self._beat()
                    time.sleep(0.1)
            self._restore(epoch, preparer)

    def _restore(self, epoch: int, preparer: Preparer) -> None:
        engine, settings, spool = self._engine, self._settings, self._spool

        # 2. Read what was published. The topics of states are no source: they may count what never was.
        self._read()
        with closing(make_consumer(settings, required={"group.id": settings.group})) as member:
            positions = survey(self._admin, member, settings, self._beat)
        with closing(Viewer(settings, fetch_bytes=FETCH_BYTES)) as viewer:
            promised = keep_promises(engine, spool, viewer, positions, self._beat)
            waiting = self._oldest_waiting(viewer, positions)

        # 3. Put it back, evicting as the workers did. Only what stays is fingerprinted again.
        plan = Plan(engine.index, spool.batches(settings.batch_size), waiting)
        steps = plan.steps(spool.batches(settings.batch_size))
        tasks = (Task(spool.read(step.rows), step.stays, step.watermark) for step in steps)
        unpublished = {event.event_id for event in promised}
        held = HeldPostings(engine.index, epoch, self._beat)
        for pairs, watermark in preparer.prepare(tasks, self._beat):
            held.add(rebuild_batch(engine, pairs, epoch=epoch, unpublished=unpublished, watermark=watermark))
            held.write(if_many=True)
            self._beat()
        held.write()
        if any(each.next_offset < each.latest for each in positions.values()):
            self._correct_states(epoch, spool.latest(TURN * settings.batch_size))

        # 4. Open it.
        marks = _marks(positions, spool.lanes, promised)

        def finish(head: Head) -> None:
            head.marks, head.rebuild_beat = marks, None

        amend(engine.index, epoch, finish)

    def _read(self) -> None:
        for message in read_topics(self._settings, self._topics, self._beat, dict(self._read_up_to)):
            (topic, partition, offset), value = position_of(message), message.value() or b""
            self._read_up_to[topic, partition] = offset + 1
            try:
                if is_restored(result := self._topics[topic](value)):
                    self._spool.add(result, value, checksums=headers_of(message).get(CHECKSUMS, ""))
            except DecodeError:
                log.warning("skipping a record that is no event: %s, offset %s", topic, offset)

    def _oldest_waiting(self, viewer: Viewer, positions: Mapping[str, PartitionOffsets]) -> float:
        """The Kafka timestamp of the next input, on the lanes that were being read. A quiet one holds nothing back."""
        lanes = self._spool.lanes
        since = max((sequence for _, sequence in lanes.values()), default=0) - TURN * self._settings.batch_size
        active = [each for lane, each in positions.items() if lane in lanes and lanes[lane][1] >= since]
        firsts = viewer.first({each.at: range(each.next_offset, each.latest) for each in active})
        return min((at for at in map(time_of, firsts.values()) if at > 0), default=inf)

    def _correct_states(self, epoch: int, latest: Sequence[Listing]) -> None:
        """After a gap in the sequence, published states may count an article that is now to be judged afresh."""
        sequences = [-1, *(row.sequence for row in latest)]
        gaps = (n for n, (a, b) in enumerate(pairwise(sequences)) if b > a + 1 and (n or b < len(latest)))
        gap = next(gaps, len(latest))
        clusters, stories = states_around(self._engine, [each.decode() for each in self._spool.read(latest[gap:])])
        if not stories:
            return
        settings, version = self._settings, latest[-1].sequence + _VERSION_STEP
        amend(self._engine.index, epoch, lambda head: setattr(head, "sequence", version))
        with closing(Publisher(settings, f"{settings.name}.rebuild")) as publisher, publisher.transaction():
            publisher.send(cluster_record(structs.replace(each, version=version), settings) for each in clusters)
            publisher.send(story_record(structs.replace(each, version=version), settings) for each in stories)

    def _beat(self) -> None:
        if time.monotonic() - self._checked > 0.05:
            self._checked = time.monotonic()
            for check in self.checks:
                check()


def is_restored(result: Published) -> bool:
    """An editor's withdrawal or fold is published twice under one event id, and only one of the two is needed."""
    if isinstance(result, Corrected):
        was_admitted = bool(result.filing.judged)
        return was_admitted and (result.action, result.outcome) != ("withdraw", "done")
    return not (isinstance(result, Withdrawal) and result.reason == "repeat")


def _marks(
    positions: Mapping[str, PartitionOffsets], lanes: Mapping[str, tuple[int, int]], promised: Sequence[Event]
) -> dict[str, PartitionMark]:
    return {
        lane: PartitionMark(
            stop=max(position.committed or 0, lanes[lane][0] + 1 if lane in lanes else 0),
            unpublished=min((each.origin.offset or 0 for each in promised if each.filing.lane == lane), default=None),
        )
        for lane, position in positions.items()
    }
