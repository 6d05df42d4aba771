"""Remakes the index from the verdict topics. One process does it, and the workers wait."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from statistics import median_low
from typing import Literal

from confluent_kafka.admin import OffsetSpec
from msgspec import DecodeError, json, structs

from newsfold.article import Origin
from newsfold.engine.batch import Engine
from newsfold.engine.restore import restore
from newsfold.engine.upgrade import upgrade
from newsfold.errors import NewsfoldError
from newsfold.events import Event, Filing, Match, decode_event
from newsfold.index import layout, timeline
from newsfold.index.head import Head, IndexLost, PartitionMark, Rebuilding
from newsfold.index.index import Index
from newsfold.kafka.clients import make_admin, make_consumer, offsets_at, read_topics
from newsfold.store.protocol import Change
from newsfold.store.redis import RedisStore
from newsfold.worker.offsets import PartitionOffsets, survey
from newsfold.worker.spool import Spool

PUBLISH_SECONDS = 2.0
"""A batch that reaches the broker within this time of its admission need not ask whether a rebuild has begun."""

_BEAT_SECONDS = 3
_ABANDONED_SECONDS = 15
_GIVEN_UP = -1
"""The last beat of a rebuild that failed or was stopped."""

log = logging.getLogger(__name__)


class Watchdog:
    """Tells a waiting worker when the process that was rebuilding has died or given up."""

    def __init__(self) -> None:
        self._last: tuple[int, int] | None = None
        self._since = 0.0

    def check(self, rebuilding: Rebuilding) -> IndexLost | None:
        if rebuilding.progress != self._last:
            self._last, self._since = rebuilding.progress, time.monotonic()
        if self._last and (self._last[1] == _GIVEN_UP or time.monotonic() - self._since > _ABANDONED_SECONDS):
            return IndexLost("its rebuild was abandoned", self._last[0])
        return None


def rebuild(engine: Engine, idle: Callable[[], None], lost: IndexLost | None = None) -> int | None:
    """Gives the number of events restored, or None if another process has already seen to `lost`."""
    settings, index = engine.settings, engine.index
    topics = [settings.topics.unique, settings.topics.related, settings.topics.duplicate]
    if lost and upgrade(engine, idle):
        log.warning("converted the index to the current format")
        return None
    admin = make_admin(settings)
    epoch = _claim(index, lost)
    if epoch is None:
        return None

    with (
        _giving_up_on_failure(index, epoch),
        _heartbeat(engine, epoch) as heartbeat,
        closing(Spool()) as spool,
        closing(make_consumer(settings, required={"group.id": settings.group})) as member,
    ):

        def beat() -> None:
            idle()
            if heartbeat.done():
                heartbeat.result()

        # 1. Let batches that were admitted to the old index reach the broker. Reading then waits for their commits.
        if any(offsets_at(admin, topics, OffsetSpec.latest()).values()):
            log.warning("rebuilding the index from Kafka%s", f": {lost}" if lost else "")
            deadline = time.monotonic() + PUBLISH_SECONDS * 1.5
            while time.monotonic() < deadline:
                beat()
                time.sleep(0.1)

        # 2. Read what was published. The clusters topic is no source: it may count what never was.
        for message in read_topics(settings, topics, beat):
            try:
                spool.add(decode_event(value := message.value() or b""), value)
            except DecodeError:
                log.warning("skipping a record that is no event: %s, offset %s", message.topic(), message.offset())
        positions = survey(admin, member, settings, beat)
        unpublished = _resolve_orphans(spool, positions)

        # 3. Put it back. Only the window is fingerprinted again; older events give their digests.
        times = spool.last_times(timeline.LATEST_TIMES)
        since = min(median_low(times or [0]), int(time.time())) - index.window - layout.LATENESS
        restored = 0
        for events in spool.batches(settings.batch_size):
            restore(engine, events, epoch=epoch, since=since, unpublished=unpublished)
            restored += len(events)
            beat()

        # 4. Open it.
        marks = _marks(positions, spool.last_offsets(), unpublished)

        def finish(head: Head) -> None:
            head.marks, head.rebuild_beat = marks, None

        _amend(index, epoch, finish)
    engine.flush()
    if restored:
        log.warning("rebuilt the index from %d events", restored)
    return restored


def _claim(index: Index, lost: IndexLost | None) -> int | None:
    """Empty the index under a new epoch, which is the right to rebuild it. None if another process was first."""

    def attempt() -> Head | Literal[False] | None:
        old = index.begin()
        if lost and old and old.epoch != lost.epoch:
            return False
        head = index.new_head(time.time(), after=old.epoch if old else 0)
        head.rebuild_beat = 0
        return head if index.commit(head, Change(drop=index.store.tables())) else None

    index.forget_counts()
    claimed = index.retry(attempt)
    return claimed.epoch if claimed else None


def _amend(index: Index, epoch: int, edit: Callable[[Head], None]) -> None:
    """Raises `Rebuilding` if the right to rebuild is lost."""

    def attempt() -> bool | None:
        head = index.begin()
        if head is None or head.epoch != epoch or head.rebuild_beat is None:
            raise Rebuilding
        head.rebuild_beat += 1
        edit(head)
        return index.commit(head, Change()) or None

    index.retry(attempt)


@contextmanager
def _giving_up_on_failure(index: Index, epoch: int) -> Iterator[None]:
    """Then the next to try need not wait for the heartbeat to be missed."""

    def give_up(head: Head) -> None:
        head.rebuild_beat = _GIVEN_UP

    try:
        yield
    except BaseException:
        with suppress(NewsfoldError):
            _amend(index, epoch, give_up)
        raise


@contextmanager
def _heartbeat(engine: Engine, epoch: int) -> Iterator[Future[None]]:
    """It has a thread, since one step can take any time with a slow scorer or a month of events."""
    settings, finished = engine.settings, threading.Event()

    def run() -> None:
        with closing(RedisStore(settings.redis, settings.name)) as store:
            index = Index(store, engine.scorer, settings)
            while not finished.wait(_BEAT_SECONDS):
                _amend(index, epoch, lambda _: None)

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(run)
        finally:
            finished.set()


def _resolve_orphans(spool: Spool, positions: Mapping[str, PartitionOffsets]) -> dict[str, tuple[str, int]]:
    """Deal with duplicates whose kept article is unpublished. Gives the ids and places of those yet to come.

    If the kept article will be replayed, the duplicate's text stands in for it, so that it keeps the verdict that
    readers were promised. If it never will, the duplicate is left out, and hides nothing.
    """
    unpublished: dict[str, tuple[str, int]] = {}
    for orphan in list(spool.orphans()):
        place = orphan.filing.kept_at
        if orphan.cluster_id in unpublished:
            continue
        if place and place[0] in positions and place[1] >= positions[place[0]].next_offset:
            unpublished[orphan.cluster_id] = place
            kept = _stand_in(orphan, place, spool.get(orphan.story_id))
            spool.add(kept, json.encode(kept))
        else:
            spool.remove(orphan.event_id)
    return unpublished


def _stand_in(orphan: Event, place: tuple[str, int], story_start: Event | None) -> Event:
    assert orphan.match and orphan.duplicate_of is not None
    return structs.replace(
        orphan,
        event_id=orphan.cluster_id,
        id=orphan.duplicate_of,
        verdict="related" if story_start else "unique",
        reason="follow_up" if story_start else "new",
        duplicate_of=None,
        related_to=story_start.id if story_start else None,
        match=Match(story_start.event_id, story_start.title[:500], story_start.url) if story_start else None,
        center_id=orphan.duplicate_of,
        scores=None,
        title=orphan.match.title or "",
        url=orphan.match.url,
        origin=Origin(offset=place[1]),
        filing=Filing(orphan.filing.sequence, orphan.filing.time, place[0]),
    )


def _marks(
    positions: Mapping[str, PartitionOffsets],
    last_offsets: Mapping[str, int],
    unpublished: Mapping[str, tuple[str, int]],
) -> dict[str, PartitionMark]:
    return {
        lane: PartitionMark(
            stop=max(position.committed or 0, last_offsets.get(lane, -1) + 1),
            unconfirmed=min((offset for where, offset in unpublished.values() if where == lane), default=None),
        )
        for lane, position in positions.items()
    }
