"""The stream's time: where an article is filed, and what has aged out. The wall clock is only a bound."""

from collections.abc import Iterable, Sequence
from statistics import median_low

from newsfold.article import Arrival
from newsfold.index import layout
from newsfold.index.head import Head, Pace

_EARLIEST = 365 * layout.DAY  # a date in 1970 is a crawler's zero
_FURTHEST_AHEAD = 366 * layout.DAY
_DATES_FOR_UNDATED = 5
_TIMES_OF_STREAM = 65
_TIMES_OF_PARTITION = 33
_ACTIVE_SECONDS = 120


def believable_date(arrival: Arrival, now: float) -> int | None:
    published = arrival.article.published_at
    date = int(published.timestamp()) if published else 0
    return date if _EARLIEST <= date <= now + _FURTHEST_AHEAD else None


def assign_times(head: Head, arrivals: Sequence[Arrival], window: int, now: float) -> list[int]:
    """Each article's date or, lacking one, that of its neighbours plus the time that has passed since."""
    dates = [believable_date(arrival, now) for arrival in arrivals]
    first_date = next(filter(None, dates), None)
    times = []
    for arrival, time in zip(arrivals, dates, strict=True):
        received = min(arrival.received, now)
        if time:
            head.dates = [*head.dates[1 - _DATES_FOR_UNDATED :], time]
            head.dated_at = received
        elif head.dates:
            time = median_low(head.dates) + int(max(received - head.dated_at, 0))
            if time < horizon(head, window):  # its neighbours are an archive
                time = head.stream_time
        else:
            time = first_date or int(received)
        times.append(time)
    return times


def horizon(head: Head, window: int) -> int:
    """Articles before this are too old to be sure of meeting their window."""
    return head.stream_time - window - layout.LATENESS


def advance(head: Head, filed: Iterable[tuple[Arrival, int]], behind: Iterable[str], now: float) -> int | None:
    """Note a batch's times, and give the stream's: the slowest active partition's median. None while one is unread."""
    for lane in behind:
        head.paces.setdefault(lane, Pace()).active_at = now
    for arrival, time in filed:
        head.times.append(time)
        if arrival.origin.partition is not None:
            pace = head.paces.get(arrival.lane) or head.paces.setdefault(arrival.lane, Pace())
            pace.times.append(time)
            pace.active_at = now
    head.paces = {lane: pace for lane, pace in head.paces.items() if pace.active_at > now - _ACTIVE_SECONDS}
    del head.times[:-_TIMES_OF_STREAM]
    for pace in head.paces.values():
        del pace.times[:-_TIMES_OF_PARTITION]
    samples = [head.times, *(pace.times for pace in head.paces.values())]
    if not all(samples):
        return None
    stream_time = min(int(now), *map(median_low, samples))
    head.stream_time = max(head.stream_time, stream_time)
    return stream_time


def resume(head: Head, times: Sequence[int], now: float) -> None:
    """Start a rebuilt index's clock from the times of the last articles published."""
    if times:
        head.times, head.dates = list(times[-_TIMES_OF_STREAM:]), list(times[-_DATES_FOR_UNDATED:])
        head.dated_at = now
        head.stream_time = min(int(now), median_low(head.times))


def evict(head: Head, stream_time: int, window: int, spare: int) -> list[str]:
    """Forget what the stream has left behind and has stopped writing to. Returns the tables to drop.

    The second condition keeps an archive or an unsorted file comparable, and outlasts a burst of wrong dates.
    """
    length, idle_before = layout.slice_length(window), head.sequence - spare
    tables = []
    for number, slice_ in list(head.slices.items()):
        end = (number + 1) * length
        if end < stream_time - window - layout.LATENESS and slice_.touched < idle_before:
            del head.slices[number]
            head.forgotten = max(head.forgotten, end)
            tables += layout.slice_tables(number)
    for number, touched in list(head.generations.items()):
        if (number + 1) * layout.GENERATION < stream_time - layout.COPIES_KEPT and touched < idle_before:
            del head.generations[number]
            tables.append(layout.originals(number))
    return tables
