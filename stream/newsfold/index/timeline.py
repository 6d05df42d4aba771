"""The stream's time: where an article is filed, and what has aged out. The wall clock is only a bound."""

from collections.abc import Sequence
from math import inf
from statistics import median_low
from typing import NamedTuple

from newsfold.article import Arrival
from newsfold.index import layout
from newsfold.index.entry import Entry
from newsfold.index.head import Head, Progress, Slice
from newsfold.match.refs import LAST_NUMBER

_EARLIEST = 365 * layout.DAY  # a date in 1970 is a crawler's zero
_FURTHEST_AHEAD = 366 * layout.DAY
_DATES_FOR_UNDATED = 5
LATEST_TIMES = 65
_ACTIVE_SECONDS = 120
_MOST_VERDICT_TABLES, _MOST_GENERATIONS = 8, 10
"""Each look-up reads all such tables. A stream has fewer than this, but an archive of many years would have more."""


class Clock(NamedTuple):
    """Where the stream stands after a batch's articles got their times."""

    stream_time: int
    horizon: int
    """In a stream, an article before this time may have missed part of its window."""
    forgotten: int
    """The same for a run that evicts only at its end."""


class Watermark(NamedTuple):
    """How far the input has been read, in Kafka timestamps. Unlike dates, no wrong source can hold these back."""

    batch: float = 0
    slowest: float = inf
    """That of the lane which is furthest behind."""


def believable_date(arrival: Arrival, now: float) -> int | None:
    published = arrival.article.published_at
    date = int(published.timestamp()) if published else 0
    return date if _EARLIEST <= date <= now + _FURTHEST_AHEAD else None


def set_times(head: Head, fresh: Sequence[Entry], articles: Sequence[Entry], window: int, now: float) -> Clock:
    """Only `articles` are filed by their dates. A re-crawl is not, so a feed's old items keep nothing old alive."""
    dates = {entry.event_id: believable_date(entry.arrival, now) for entry in articles}
    times = assign_times(head, [(entry.arrival, dates.get(entry.event_id)) for entry in fresh], window, now)
    for entry, time in zip(fresh, times, strict=True):
        entry.time = time
    return Clock(advance(head, times, now), horizon(head, window), head.forgotten + window)


def assign_times(head: Head, dated: Sequence[tuple[Arrival, int | None]], window: int, now: float) -> list[int]:
    """Each article's date or, lacking one, that of its neighbours plus the time that has passed since."""
    first_date = next((date for _, date in dated if date), None)
    times, neighbours = [], None
    for arrival, time in dated:
        received = min(arrival.received, now)
        if time:
            head.dates = [*head.dates[1 - _DATES_FOR_UNDATED :], time]
            head.dated_at, neighbours = received, None
        elif head.dates:
            neighbours = neighbours or median_low(head.dates)
            time = neighbours + int(max(received - head.dated_at, 0))
            if time < horizon(head, window):  # its neighbours are an archive
                time = head.stream_time
        else:
            time = first_date or int(received)
        times.append(time)
    return times


def horizon(head: Head, window: int) -> int:
    """Articles before this are too old to be sure of meeting their window."""
    return head.stream_time - window - layout.LATENESS


def advance(head: Head, times: Sequence[int], now: float) -> int:
    """Note a batch's times, and give the stream's: the median of the latest."""
    head.times = [*head.times, *times[-LATEST_TIMES:]][-LATEST_TIMES:]
    return min(int(now), median_low(head.times)) if head.times else 0


def note_backlogs(head: Head, arrivals: Sequence[Arrival], progress: Progress | None, now: float) -> Watermark:
    """A worker says which of its lanes are behind, and reads them in step. Any other may be while it is active."""
    reached = {each.lane: min(each.received, now) for each in arrivals if each.origin.partition is not None}
    batch = max(reached.values(), default=0)
    head.backlogs = {
        lane: backlog
        for lane, backlog in head.backlogs.items()
        if backlog[1] > now - _ACTIVE_SECONDS and not (progress and lane in progress.spans)
    }
    for lane, timestamp in (dict.fromkeys(progress.behind, batch) if progress else reached).items():
        head.backlogs[lane] = timestamp, now
    # Many messages share a millisecond, and only a lane of this batch is known to be as far as the batch.
    return Watermark(
        batch, min((at + 1e-4 * (lane in reached) for lane, (at, _) in head.backlogs.items()), default=inf)
    )


class OpenSlices:
    """Finds the slice to file an article in, and opens one where there is none."""

    def __init__(self, head: Head, window: int, now: float) -> None:
        self._head, self._window, self._now = head, window, int(now)
        self._length = layout.slice_length(window)
        self._by_period = {each.period: slice_id for slice_id, each in head.slices.items()}
        self._verdict_tables = head.verdict_tables()

    def at(self, time: int) -> int:
        """The slice's id."""
        period = time // self._length
        slice_id = self._by_period.get(period)
        if slice_id is None or self._head.slices[slice_id].size > LAST_NUMBER:
            slice_id = self._by_period[period] = self._open(period)
        return slice_id

    def _open(self, period: int) -> int:
        head, tables = self._head, self._verdict_tables
        head.last_slice += 1
        end = min((period + 1) * self._length, self._now + self._length)  # the far future is due as soon as today
        opened = head.slices[head.last_slice] = Slice(period, end + self._window + layout.LATENESS)
        # A table takes no more slices once its own is evicted, so that it too is dropped in the end.
        if len(tables) >= _MOST_VERDICT_TABLES and tables[-1] in head.slices:
            opened.shared_verdicts = tables[-1]
        else:
            tables.append(head.last_slice)
        return head.last_slice


def current_generation(head: Head, stream_time: int, now: float, *, evicts: bool = True) -> int:
    """Always the newest, so that a record outlasts every earlier one.

    A run that evicts nothing would open one after another. After a few it takes today's, which is the last.
    """
    is_crowded = not evicts and len(head.generations) >= _MOST_GENERATIONS
    return max([(int(now) if is_crowded else stream_time) // layout.GENERATION, *head.generations])


def evict(head: Head, stream_time: int, watermark: Watermark, window: int, spare: int) -> list[str]:
    """Forget what the stream has left behind, once every lane has come that far. Returns the tables to drop.

    A slice also waits until `spare` articles in a row went elsewhere, which keeps an archive comparable with itself and
    outlasts a burst of wrong dates. One that a source keeps writing to waits for one more window, and no longer.
    """
    if watermark.slowest >= watermark.batch:
        head.stream_time = max(head.stream_time, stream_time)
    idle_before, evicted = head.sequence - spare, []
    for number, slice_ in head.slices.items():
        if slice_.due >= stream_time:
            continue
        since, timestamp, sequence = slice_.expired or (stream_time, watermark.batch, head.sequence)
        slice_.expired = min(since, stream_time), timestamp, sequence
        is_overdue = stream_time - since > window and sequence < idle_before
        if watermark.slowest > timestamp and (slice_.touched < idle_before or is_overdue):
            evicted.append(number)
            head.forgotten = max(head.forgotten, slice_.due - window - layout.LATENESS)
    tables = head.remove_slices(evicted)
    for number, touched in list(head.generations.items()):
        is_due = (number + 1) * layout.GENERATION < min(stream_time, head.stream_time) - layout.COPIES_KEPT
        if is_due and touched < idle_before:
            del head.generations[number]
            tables += [layout.table(kind, number) for kind in layout.GENERATION_TABLES]
    return tables
