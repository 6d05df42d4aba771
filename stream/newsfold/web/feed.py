"""Reads the output topics into the database: what is new as it comes, and what is old from the newest backwards."""

import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from math import inf
from typing import NamedTuple

from confluent_kafka import Message

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.events import Event, StoryState, Withdrawal
from newsfold.kafka.clients import headers_of, position_of
from newsfold.kafka.viewer import Partition, Viewer, time_of
from newsfold.settings import Settings
from newsfold.settings.redaction import redact
from newsfold.web.database import Database
from newsfold.web.mirror import ClusterLink, Mirror, Place, forget_old, forget_states, horizon
from newsfold.web.previews import decode, preview_dead_letter
from newsfold.web.withdrawals import Withdrawals
from newsfold.worker.lookup import FETCH_BYTES, Published

_STEP = 4_000
"""The offsets that are read in one step, of all partitions together."""
_TRANSACTION_BYTES = 300_000
"""Requests wait while records are written, so each transaction is kept short."""
_PATIENCE_SECONDS = 1


class Lane(NamedTuple):
    """How much of a partition has been read. See schema.sql."""

    name: str
    low: int
    high: int
    low_time: float


class Feed:
    """One thread calls `follow` again and again, another calls `fill`, and any other may read."""

    def __init__(self, settings: Settings) -> None:
        self.db = Database(settings.serve_data, settings.serve_articles)
        self.trouble: str | None = None
        """Why new records cannot be read."""
        self.counted_since = time.time()
        """All that was published from this time on has been read."""
        self._settings, self._topics = settings, settings.topics
        self._new, self._old = Viewer(settings, fetch_bytes=FETCH_BYTES), Viewer(settings, fetch_bytes=FETCH_BYTES)
        self._names: dict[Partition, str] = {}
        self._extents: dict[Partition, range] = {}
        self._is_behind = self._is_filling = True
        self._fill_trouble: str | None = None
        self._is_closed = False
        self._read_at = 0.0
        """When the last reading began. It is 0 while withdrawals are unread."""
        self._reading = threading.Lock()
        self._ends, self._asking_ends = Viewer(settings), threading.Lock()

    def close(self) -> None:
        self._is_closed = True
        with self._reading, self._asking_ends:
            self._new.close()
            self._ends.close()

    def close_filler(self) -> None:
        self._old.close()

    @contextmanager
    def view(self, *, with_withdrawals: bool = False) -> Iterator[Database]:
        """The database, with all that was published before the call, unless `shortfall` says otherwise.

        Text that comes straight from Kafka may be shown only `with_withdrawals`, which fails until they are known.
        """
        if not self.trouble:
            self.read_new()
        if with_withdrawals and not self._read_at:
            raise Unreachable(self.trouble or "the withdrawals are still being read from Kafka")
        with self.db.transaction() as db:
            yield db

    @contextmanager
    def withdrawals(self) -> Iterator[Withdrawals]:
        """All that were published before the call. If none is new, this does not wait for new articles to be stored."""
        with self.db.transaction() if self._knows_withdrawals() else self.view(with_withdrawals=True) as db:
            yield Withdrawals(db)

    def shortfall(self) -> str | None:
        """Why a list may lack articles, if it may."""
        if self.trouble:
            return f"The newest articles may be missing: {self.trouble}"
        if self._fill_trouble:
            return f"Older articles may be missing: {self._fill_trouble}"
        if self._is_behind or self._is_filling:
            return f"The {'newest' if self._is_behind else 'older'} articles are still being read from Kafka."
        return None

    def holds_all(self, *shelves: str) -> bool:
        """Whether a search of the topics could find nothing more."""
        with self.view() as db:
            return not self.shortfall() and not any(horizon(db, shelf) for shelf in shelves)

    def partition_of(self, lane: str) -> Partition | None:
        return next((at for at, name in self._names.items() if name == lane), None)

    def follow(self) -> None:
        self.read_new()
        while self._is_behind and not (self.trouble or self._is_closed):
            self.read_new()

    def read_new(self) -> None:
        """Read for about a second at most. A call that has to wait for another one gives up after as long."""
        asked = time.monotonic()
        if not self._reading.acquire(timeout=_PATIENCE_SECONDS):
            self._is_behind = True
            return
        try:
            if self._read_at < asked:
                self._read_new(time.monotonic())
                self.trouble = None
        except NewsfoldError as error:
            self.trouble = redact(str(error), self._settings)
        finally:
            self._reading.release()

    def fill(self) -> None:
        """Go back in steps, to the topics' starts or until the database is full."""
        try:
            self._fill()
            self._fill_trouble = None
        except NewsfoldError as error:
            self._fill_trouble = redact(str(error), self._settings)

    def _fill(self) -> None:
        if not self._read_at:
            self.read_new()
        while self._read_at and not self._is_closed:
            with self.db.transaction() as db:
                forget_old(db, {self._names[at]: extent.start for at, extent in self._extents.items()})
                lanes, limits = self._lanes(db), {shelf: horizon(db, shelf) for shelf in ("article", "letter")}
            steps = {}
            for at, lane in lanes.items():
                if lane.low_time >= limits["letter" if at[0] == self._topics.dead_letter else "article"]:
                    steps[at] = range(self._extents[at].start, lane.low)
            steps = {at: step[-_shared(steps) :] for at, step in steps.items() if step}
            self._is_filling = bool(steps)
            self.counted_since = min(max([limits["article"], *(lanes[at].low_time for at in steps)]), time.time())
            if not steps:
                with self.db.transaction() as db:
                    forget_states(db)
                return
            times = self._take(self._old.read(steps))
            with self.db.transaction() as db:
                for at, step in steps.items():
                    update = "UPDATE lanes SET low = ?, low_time = min(low_time, ?) WHERE lane = ? AND low = ?"
                    db.run(update, step.start, times.get(at, inf), lanes[at].name, step.stop)

    def add_found(self, found: Iterable[Published]) -> None:
        """Keep events from beyond the reach of the lists, so that they can be shown like the others."""
        with self.view(with_withdrawals=True) as db:
            mirror = Mirror(db)
            for event, (topic, number, offset), published in found:
                mirror.add_event(event, Place(self._names[topic, number], offset, published), is_listed=False)
            mirror.settle()

    def _knows_withdrawals(self) -> bool:
        if self.trouble or not self._read_at:
            return False
        with suppress(NewsfoldError), self._asking_ends:  # the reading that follows says what is wrong
            names = self._ends.lanes([self._topics.withdrawn])
            extents = self._ends.extents(names)
            with self.db.transaction() as db:
                read_up_to = dict(db.run("SELECT lane, high FROM lanes"))
            return all(read_up_to.get(names[at]) == extent.stop for at, extent in extents.items())
        return False

    def _read_new(self, began: float) -> None:
        names = self._new.lanes(topic for topic in self._topics if topic != self._topics.raw)
        extents = self._new.extents(names)
        with self.db.transaction() as db:
            ends = {names[at]: extent.stop for at, extent in extents.items()}
            is_outdated = any(high > ends.get(name, -1) for name, high in db.run("SELECT lane, high FROM lanes"))
        if is_outdated:  # A topic was deleted or made anew, or the file was another pipeline's.
            self.db.clear()
        with self.db.transaction() as db:
            self._names, self._extents = names, extents
            for at, extent in extents.items():
                start = extent.start if at[0] == self._topics.withdrawn else extent.stop
                if db.run("INSERT OR IGNORE INTO lanes VALUES (?1, ?2, ?2, ?3) RETURNING 1", names[at], start, inf):
                    self._is_filling |= start > extent.start
            unread = {at: range(max(e.high, extents[at].start), extents[at].stop) for at, e in self._lanes(db).items()}
        self._read_forward(unread)
        self._is_behind, self._read_at = any(unread.values()), 0 if self._withdrawals_in(unread) else began

    def _read_forward(self, unread: dict[Partition, range]) -> None:
        """Takes what it reads out of `unread`. Withdrawals come first, so that no withdrawn text is ever stored."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while any(unread.values()) and time.monotonic() < deadline:
            due = self._withdrawals_in(unread) or unread
            steps = {at: offsets[: _shared(due)] for at, offsets in due.items() if offsets}
            self._take(self._new.read(steps))
            with self.db.transaction() as db:
                for at, step in steps.items():
                    db.run("UPDATE lanes SET high = ? WHERE lane = ?", step.stop, self._names[at])
                    unread[at] = unread[at][len(step) :]

    def _withdrawals_in(self, unread: Mapping[Partition, range]) -> dict[Partition, range]:
        return {at: offsets for at, offsets in unread.items() if offsets and at[0] == self._topics.withdrawn}

    def _lanes(self, db: Database) -> dict[Partition, Lane]:
        known = {row[0]: Lane(*row) for row in db.run("SELECT * FROM lanes")}
        return {at: known[name] for at, name in self._names.items() if name in known}

    def _take(self, messages: Iterable[Message]) -> dict[Partition, float]:
        """Gives the time of each partition's first record."""
        times: dict[Partition, float] = {}
        for batch in _batches(messages):
            with self.db.transaction() as db:
                mirror = Mirror(db)
                for message in batch:
                    times.setdefault(position_of(message)[:2], time_of(message))
                    self._add(mirror, message)
                mirror.settle()
        return times

    def _add(self, mirror: Mirror, message: Message) -> None:
        (topic, number, offset), value, topics = position_of(message), message.value() or b"", self._topics
        place = Place(self._names[topic, number], offset, time_of(message))
        if topic == topics.dead_letter:
            letter = preview_dead_letter(value, headers_of(message), position_of(message), place.time)
            mirror.add_letter(letter, value, place)
        elif topic == topics.withdrawn and (withdrawal := decode(value, Withdrawal)):
            mirror.add_withdrawal(withdrawal)
        elif topic == topics.stories and (story := decode(value, StoryState)):
            mirror.add_story(story, place.time)
        elif topic == topics.clusters and (cluster := decode(value, ClusterLink)):
            mirror.add_cluster(cluster, place.time)
        elif (event := decode(value, Event)) and topic == getattr(topics, event.verdict):
            mirror.add_event(event, place)


def _shared(unread: Mapping[Partition, range]) -> int:
    """How many offsets each of these partitions gets of one step."""
    return _STEP // max(sum(map(bool, unread.values())), 1) + 1


def _batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    batch, size = [], 0
    for message in messages:
        batch.append(message)
        size += len(message)
        if size > _TRANSACTION_BYTES:
            yield batch
            batch, size = [], 0
    yield batch
