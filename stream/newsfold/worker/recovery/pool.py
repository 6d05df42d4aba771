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
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from loky import ProcessPoolExecutor, cpu_count

from newsfold.engine.batch import Engine
from newsfold.engine.restore import Restored, entry_of, needs_fingerprint
from newsfold.garbage import collect_less_often
from newsfold.index.entry import add_fingerprints
from newsfold.index.timeline import Watermark
from newsfold.match.scorer import Scorer
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.text.counts import TermCounts
from newsfold.worker.recovery.spool import Stored

LEAST_EVENTS = 30_000
"""For fewer, starting the processes takes longer than they save."""
_MOST_PROCESSES = 4
"""The one process that writes to Redis cannot keep up with more."""
_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")
_WORKED_OUT = ("key", "outlines", "digest", "is_whole", "fingerprint")

log = logging.getLogger(__name__)


class Task(NamedTuple):
    stored: list[Stored]
    stays: list[bool]
    watermark: Watermark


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
        tasks, engine = iter(tasks), self._engine
        unfinished: deque[Task] = deque()
        try:
            yield from _in_pool(self._pool, self._processes, tasks, unfinished, beat) if self._pool else ()
        except BrokenExecutor:
            log.warning("one of the rebuild's processes has died: going on without them")
        for task in chain(unfinished, tasks):
            yield _prepare(task, engine.settings.key, engine.scorer, engine.index.counts), task.watermark


def _prepare(task: Task, key_field: str | None, scorer: Scorer, counts: TermCounts) -> list[Restored]:
    pairs = _decode(task, key_field)
    wanted = [
        entry for (entry, each), stays in zip(pairs, task.stays, strict=True) if stays and needs_fingerprint(each)
    ]
    add_fingerprints(wanted, scorer, counts)
    return pairs


def _decode(task: Task, key_field: str | None) -> list[Restored]:
    pairs = []
    for stored in task.stored:
        result = stored.decode()
        entry = entry_of(result, None if stored.raw else key_field)
        entry.raw = stored.raw or entry.raw
        pairs.append((entry, result))
    return pairs


def _processes(settings: Settings) -> int:
    """Each takes about as much memory as this one. PyTorch uses every core by itself."""
    most = 1 if settings.scorer == "embedding" else min(cpu_count(), _MOST_PROCESSES)
    with suppress(OSError, ValueError):
        own = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        most = min(most, int(_MEMORY_LIMIT.read_text()) // own - 2)
    return int(most)


def _in_pool(
    pool: Executor, processes: int, tasks: Iterator[Task], unfinished: deque[Task], beat: Callable[[], None]
) -> Iterator[tuple[list[Restored], Watermark]]:
    answers: deque[Future[list[list[Any]]]] = deque()
    while True:
        while len(answers) < 2 * processes and (task := next(tasks, None)):
            unfinished.append(task)
            answers.append(pool.submit(_work, task))
        if not answers:
            return
        while not wait([answers[0]], 0.2).done:
            beat()
        worked_out, pairs = answers.popleft().result(), _decode(unfinished[0], None)
        for (entry, _), values in zip(pairs, worked_out, strict=True):
            vars(entry).update(zip(_WORKED_OUT, values, strict=False))
        yield pairs, unfinished.popleft().watermark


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


def _work(task: Task) -> list[list[Any]]:
    pairs = _prepare(task, _Own.settings.key, _Own.scorer, _Own.counts)
    _Own.counts.add([entry.fingerprint.terms for entry, _ in pairs if entry.fingerprint])
    return [
        [] if stored.raw else [getattr(entry, name) for name in _WORKED_OUT]
        for (entry, _), stored in zip(pairs, task.stored, strict=True)
    ]
