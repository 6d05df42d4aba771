"""Runs the stream's clock over all events before any is read, to learn which of them will still be in the window."""

import time
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from newsfold.index import layout, timeline
from newsfold.index.index import Index
from newsfold.worker.recovery.spool import Listing

TURN = 10
"""In this many batches, each lane that is being read has had its turn."""
_MOST_REMEMBERED = 200_000


class Step(NamedTuple):
    rows: list[Listing]
    stays: list[bool]
    """Whether each is in the index at the end. The others need no fingerprint."""
    watermark: timeline.Watermark


class Plan:
    """`waiting` is the Kafka timestamp of the oldest input that the workers were about to read."""

    def __init__(self, index: Index, batches: Iterable[Sequence[Listing]], waiting: float) -> None:
        self._length = layout.slice_length(index.window)
        summaries = [_Summary.of(rows, self._length) for rows in batches]
        starts = [*(each.first_produced for each in summaries), waiting]
        self._watermarks = [
            timeline.Watermark(start if start < inf else 0, min(starts[number + 1 : number + 1 + TURN]))
            for number, start in enumerate(starts[:-1])
        ]
        now = time.time()
        head, opened = index.new_head(now), dict[int, int]()
        for number, (summary, watermark) in enumerate(zip(summaries, self._watermarks, strict=True)):
            slices = timeline.OpenSlices(head, index.window, now)
            for row in summary.last_of_periods:
                own = slices.at(row.time)
                opened.setdefault(own, number)
                head.slices[own].touched, head.sequence = row.sequence, max(head.sequence, row.sequence + 1)
            timeline.evict(head, timeline.advance(head, summary.times, now), watermark, index.window, index.store.spare)
        self._first_batch = {each.period: opened[own] for own, each in reversed(head.slices.items())}

    def steps(self, batches: Iterable[Sequence[Listing]]) -> Iterator[Step]:
        """For the same batches again. Of a version's old re-crawls, one in a generation keeps its page known."""
        seen: set[tuple[str, int]] = set()
        for number, (batch, watermark) in enumerate(zip(batches, self._watermarks, strict=True)):
            step = Step([], [], watermark)
            for row in batch:
                if not (stays := self._stays(row, number)) and row.repeats:
                    if (crawl := (row.repeats, row.time // layout.GENERATION)) in seen:
                        continue
                    seen.add(crawl)
                step.rows.append(row)
                step.stays.append(stays)
            if len(seen) > _MOST_REMEMBERED:
                seen.clear()
            if step.rows:
                yield step

    def _stays(self, row: Listing, batch: int) -> bool:
        return batch >= self._first_batch.get(row.time // self._length, inf)


class _Summary(NamedTuple):
    """What the clock needs of a batch."""

    first_produced: float
    times: list[int]
    last_of_periods: list[Listing]

    @classmethod
    def of(cls, rows: Sequence[Listing], length: int) -> "_Summary":
        produced = [row.produced / 1000 for row in rows if row.produced]
        periods = {row.time // length: row for row in rows}
        times = [row.time for row in rows[-timeline.LATEST_TIMES :]]
        return cls(min(produced, default=inf), times, list(periods.values()))
