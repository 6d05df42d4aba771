"""The last hour's throughput and lag, in slots of five seconds. Pure."""

from typing import NamedTuple

from msgspec import Struct

from newsfold.events import Verdict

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


class Wait(NamedTuple):
    arrived: float
    published: float


def slot_of(time: float) -> int:
    return int(time // SLOT_SECONDS * SLOT_SECONDS)


class History:
    def __init__(self) -> None:
        self.since = 0.0
        self._slots: dict[int, Slot] = {}
        self._lag: dict[int, float] = {}

    def count(self, verdict: Verdict, time: float) -> None:
        slot = self._slots.setdefault(slot_of(time), Slot(slot_of(time)))
        setattr(slot, verdict, getattr(slot, verdict) + 1)

    def note_lag(self, seconds: float, time: float) -> None:
        self._lag[slot_of(time)] = max(round(seconds, 1), self._lag.get(slot_of(time), 0))

    def estimate_lag(self, waits: list[Wait], lag_now: float, now: float) -> None:
        """Fill in the past, from the first of these waits: while a message waited, the lag was at least its age."""
        start = min((wait.published for wait in waits), default=now)
        waits = [*waits, Wait(now - lag_now, now)]
        for time in range(slot_of(start), slot_of(now) + 1, SLOT_SECONDS):
            end = time + SLOT_SECONDS
            ages = (min(end, wait.published) - wait.arrived for wait in waits if wait.published >= time)
            self.note_lag(max(0, *ages), time)

    def forget_old(self, now: float) -> None:
        self._slots = {time: slot for time, slot in self._slots.items() if abs(now - time) <= SPAN_SECONDS}
        self._lag = {time: seconds for time, seconds in self._lag.items() if abs(now - time) <= SPAN_SECONDS}

    def throughput(self) -> Throughput:
        return Throughput(self.since, [self._slots[time] for time in sorted(self._slots)])

    def lag(self) -> list[LagPoint]:
        return [LagPoint(time, self._lag[time]) for time in sorted(self._lag)]
