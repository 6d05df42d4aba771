"""Cleans and fingerprints a rebuild's events, in other processes where that pays."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress, repeat
from typing import NamedTuple

from newsfold.engine.batch import Engine
from newsfold.engine.pool import Helper, process_count, start_pool
from newsfold.engine.restore import Published, Restored, entry_of, needs_fingerprint
from newsfold.events import Event
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.timeline import Watermark
from newsfold.match.scorer import Fingerprint
from newsfold.worker.recovery.spool import Stored

LEAST_EVENTS = 30_000
"""For fewer, starting the processes takes longer than they save."""


class Task(NamedTuple):
    stored: list[Stored]
    stays: list[bool]
    watermark: Watermark


class _Job(NamedTuple):
    """An event whose text must be read."""

    entry: Entry
    stored: Stored
    fingerprint: bool


class _Decoded(NamedTuple):
    pairs: list[Restored]
    jobs: list[_Job]
    watermark: Watermark


_Answer = tuple[str, str, Fingerprint | None]
"""An entry's key, checksums and fingerprint."""


class Preparer:
    """For about `count` events. Its processes start at once, and so are ready by the time those are read."""

    def __init__(self, engine: Engine, count: int) -> None:
        processes = process_count(engine.settings) if count >= LEAST_EVENTS else 1
        self._engine, self._pool = engine, start_pool(engine.settings, processes) if processes > 1 else None

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def prepare(self, tasks: Iterable[Task], beat: Callable[[], None]) -> Iterator[tuple[list[Restored], Watermark]]:
        """In order. Enter each before asking for the next, which is weighed by the term counts so far."""
        decoded, engine = map(self._decode, tasks), self._engine
        answered = self._pool.work_ahead(_work, decoded, _task_of, beat) if self._pool else zip(decoded, repeat(None))
        for batch, answers in answered:
            if answers is None:
                wanted = [job.entry for job in batch.jobs if job.fingerprint]
                add_fingerprints(wanted, engine.scorer, engine.index.counts)
            else:
                for job, (key, checksums, fingerprint) in zip(batch.jobs, answers, strict=True):
                    job.entry.fingerprint = fingerprint
                    job.entry.adopt(key, checksums)
            yield batch.pairs, batch.watermark

    def _decode(self, task: Task) -> _Decoded:
        batch = _Decoded([], [], task.watermark)
        for stored, stays in zip(task.stored, task.stays, strict=True):
            entry, result, is_known = _open(stored, self._engine.settings.key)
            batch.pairs.append((entry, result))
            if (fingerprint := stays and needs_fingerprint(result)) or not is_known:
                batch.jobs.append(_Job(entry, stored, fingerprint))
        return batch


def _open(stored: Stored, key_field: str | None) -> tuple[Entry, Published, bool]:
    """Also tells whether it can be entered, with no fingerprint, without a reading of its text."""
    result = stored.decode()
    entry = entry_of(result, None if stored.raw else key_field)
    entry.raw = stored.raw or entry.raw
    return entry, result, bool(stored.raw) or not isinstance(result, Event) or entry.adopt(result.key, stored.checksums)


def _task_of(batch: _Decoded) -> list[tuple[Stored, bool]]:
    return [(job.stored, job.fingerprint) for job in batch.jobs]


def _work(helper: Helper, jobs: list[tuple[Stored, bool]]) -> list[_Answer]:
    entries = [_open(stored, helper.settings.key)[0] for stored, _ in jobs]
    add_fingerprints(list(compress(entries, (fingerprint for _, fingerprint in jobs))), helper.scorer, helper.counts)
    helper.counts.add([entry.fingerprint.terms for entry in entries if entry.fingerprint])
    return [(entry.key, entry.checksums(), entry.fingerprint) for entry in entries]
