"""Cleans and fingerprints a rebuild's events, in other processes where that pays."""

import logging
import os
import resource
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import suppress
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

from loky import ProcessPoolExecutor, cpu_count

from newsfold.engine.batch import Engine
from newsfold.engine.restore import Published, Restored, entry_of, needs_fingerprint
from newsfold.events import Event
from newsfold.garbage import collect_less_often
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.timeline import Watermark
from newsfold.match.scorer import Fingerprint, Scorer
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.text.counts import TermCounts
from newsfold.worker.recovery.spool import Stored

LEAST_EVENTS = 30_000
"""For fewer, starting the processes takes longer than they save."""
_MOST_PROCESSES = 4
"""The one process that writes to Redis cannot keep up with more."""
_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")

log = logging.getLogger(__name__)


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
        self._engine, self._pool = engine, None
        self._processes = _processes(engine.settings) if count >= LEAST_EVENTS else 1
        if self._processes > 1:  # they start afresh, since neither a JVM nor librdkafka survives a fork
            env = {"PYTHONFAULTHANDLER": ""}  # or loky takes over the signals that a JVM works with
            arguments = engine.settings, os.getpid()
            self._pool = ProcessPoolExecutor(self._processes, initializer=_start, initargs=arguments, env=env)
            self._pool.submit(int)  # they wait for a first task

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()

    def prepare(self, tasks: Iterable[Task], beat: Callable[[], None]) -> Iterator[tuple[list[Restored], Watermark]]:
        """In order. Enter each before asking for the next, which is weighed by the term counts so far."""
        decoded, engine = map(self._decode, tasks), self._engine
        unfinished: deque[_Decoded] = deque()
        try:
            yield from _in_pool(self._pool, self._processes, decoded, unfinished, beat) if self._pool else ()
        except BrokenExecutor:
            log.warning("one of the rebuild's processes has died: going on without them")
        for batch in chain(unfinished, decoded):
            wanted = [job.entry for job in batch.jobs if job.fingerprint]
            add_fingerprints(wanted, engine.scorer, engine.index.counts)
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


def _processes(settings: Settings) -> int:
    """Each takes about as much memory as this one. PyTorch uses every core by itself."""
    most = 1 if settings.scorer == "embedding" else min(cpu_count(), _MOST_PROCESSES)
    with suppress(OSError, ValueError):
        own = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        most = min(most, int(_MEMORY_LIMIT.read_text()) // own - 2)
    return int(most)


def _in_pool(
    pool: Executor, processes: int, batches: Iterator[_Decoded], unfinished: deque[_Decoded], beat: Callable[[], None]
) -> Iterator[tuple[list[Restored], Watermark]]:
    answers: deque[Future[list[_Answer]]] = deque()
    while True:
        while len(answers) < processes + 2 and (batch := next(batches, None)):
            unfinished.append(batch)
            answers.append(pool.submit(_work, [(job.stored, job.fingerprint) for job in batch.jobs]))
        if not answers:
            return
        while not wait([answers[0]], 0.2).done:
            beat()
        answer, batch = answers.popleft().result(), unfinished.popleft()
        for job, (key, checksums, fingerprint) in zip(batch.jobs, answer, strict=True):
            job.entry.fingerprint = fingerprint
            job.entry.adopt(key, checksums)
        yield batch.pairs, batch.watermark


class _Own:
    """What a process in the pool keeps between tasks. The batches that it gets are a fair sample to count terms in."""

    settings: Settings
    scorer: Scorer
    counts: TermCounts


def _start(settings: Settings, parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _Own.settings, _Own.scorer, _Own.counts = settings, make_scorer(settings), TermCounts()
    collect_less_often()


def _work(jobs: list[tuple[Stored, bool]]) -> list[_Answer]:
    entries = [_open(stored, _Own.settings.key)[0] for stored, _ in jobs]
    add_fingerprints(list(compress(entries, (fingerprint for _, fingerprint in jobs))), _Own.scorer, _Own.counts)
    _Own.counts.add([entry.fingerprint.terms for entry in entries if entry.fingerprint])
    return [(entry.key, entry.checksums(), entry.fingerprint) for entry in entries]
