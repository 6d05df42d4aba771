"""The last hour's throughput and lag, in slots of five seconds."""

from math import inf

from msgspec import Struct

from newsfold.events import Event
from newsfold.web.database import Database

SPAN_SECONDS = 3600
SLOT_SECONDS = 5


class Slot(Struct):
    """The verdicts published in the five seconds from `time`."""

    time: int
    unique: int = 0
    related: int = 0
    duplicate: int = 0


class Throughput(Struct):
    since: float
    """Earlier slots were not read."""
    slots: list[Slot]


class LagPoint(Struct):
    """The highest lag in the five seconds from `time`."""

    time: int
    seconds: float


def slot_of(time: float) -> int:
    return int(time // SLOT_SECONDS * SLOT_SECONDS)


def count(db: Database, event: Event, published: float) -> None:
    db.run(
        "INSERT INTO slots VALUES (?, ?, 1, ?, ?) ON CONFLICT DO UPDATE SET articles = articles + 1, "
        "arrived = min(arrived, excluded.arrived), published = max(published, excluded.published)",
        *(slot_of(published), event.verdict, event.filing.produced / 1000 or published, published),
    )


def throughput(db: Database, since: float) -> Throughput:
    slots: dict[int, Slot] = {}
    for time, verdict, articles in db.run("SELECT time, verdict, articles FROM slots ORDER BY time"):
        setattr(slots.setdefault(time, Slot(time)), verdict, articles)
    return Throughput(since, list(slots.values()))


class LagHistory:
    """Use it inside a transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._measured: dict[int, float] = {}

    def note(self, seconds: float | None, now: float) -> None:
        """Add a reading, if there is one, and forget what is over an hour old."""
        if seconds is not None:
            self._measured[slot_of(now)] = max(seconds, self._measured.get(slot_of(now), 0))
        self._measured = {time: lag for time, lag in self._measured.items() if abs(now - time) <= SPAN_SECONDS}
        self._db.run("DELETE FROM slots WHERE abs(? - time) > ?", now, SPAN_SECONDS)

    def points(self) -> list[LagPoint]:
        """Before the first reading it is estimated: while a message waited, the lag was at least its age."""
        if not self._measured:
            return []
        first, lags = min(self._measured), dict(self._measured)
        waits = self._db.run("SELECT time, min(arrived), max(published) FROM slots GROUP BY time ORDER BY time")
        ended = {time: published - arrived for time, arrived, published in waits}
        arrivals = {time: arrived for time, arrived, _ in waits}
        waiting_since = first - lags[first]
        for time in range(first, min(ended, default=first) - 1, -SLOT_SECONDS):
            still_waiting = min(time + SLOT_SECONDS, first) - waiting_since
            lags[time] = max(0, still_waiting, ended.get(time, 0))
            waiting_since = min(waiting_since, arrivals.get(time, inf))
        return [LagPoint(time, round(lags[time], 1)) for time in sorted(lags)]
