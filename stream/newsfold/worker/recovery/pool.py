"""Cleans and fingerprints a rebuild's events, in other processes where that pays."""

import logging
import os
import resource
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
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
_SHARE_COUNTS_EVERY = 4_000
_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")
_WORKED_OUT = ("key", "outlines", "digest", "is_whole", "fingerprint")

log = logging.getLogger(__name__)


class Task(NamedTuple):
    stored: list[Stored]
    stays: list[bool]
    watermark: Watermark


def prepare_all(
    engine: Engine, tasks: Iterable[Task], count: int, beat: Callable[[], None]
) -> Generator[tuple[list[Restored], Watermark], None, None]:
    """In order. Enter each before asking for the next, which is weighed by the term counts so far."""
    tasks = iter(tasks)
    if count >= LEAST_EVENTS and (processes := _processes(engine.settings)) > 1:
        unfinished: deque[Task] = deque()
        try:
            yield from _in_pool(engine, tasks, processes, unfinished, beat)
        except BrokenExecutor:
            log.warning("one of the rebuild's processes has died: going on without them")
        tasks = chain(unfinished, tasks)
    for task in tasks:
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
    engine: Engine, tasks: Iterator[Task], processes: int, unfinished: deque[Task], beat: Callable[[], None]
) -> Iterator[tuple[list[Restored], Watermark]]:
    """The processes start afresh, since neither a JVM nor librdkafka survives a fork."""
    env = {"PYTHONFAULTHANDLER": ""}  # or loky takes over the signals that a JVM works with
    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(engine.settings, os.getpid()), env=env)
    answers: deque[Future[list[list[Any]]]] = deque()
    shared, unshared = b"", 0
    try:
        while True:
            while len(answers) <= processes and (task := next(tasks, None)):
                unfinished.append(task)
                if (unshared := unshared + sum(task.stays)) >= _SHARE_COUNTS_EVERY:
                    shared, unshared = engine.index.counts.pack(), 0
                answers.append(pool.submit(_work, task, shared))
            if not answers:
                return
            while not wait([answers[0]], 0.2).done:
                beat()
            worked_out, pairs = answers.popleft().result(), _decode(unfinished[0], None)
            for (entry, _), values in zip(pairs, worked_out, strict=True):
                vars(entry).update(zip(_WORKED_OUT, values, strict=False))
            yield pairs, unfinished.popleft().watermark
    finally:
        pool.shutdown()


class _Own:
    """What a process in the pool keeps between tasks."""

    settings: Settings
    scorer: Scorer
    counts: TermCounts
    shared = b""


def _start(settings: Settings, parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _Own.settings, _Own.scorer, _Own.counts = settings, make_scorer(settings), TermCounts()
    collect_less_often()


def _work(task: Task, shared: bytes) -> list[list[Any]]:
    if shared != _Own.shared:
        _Own.shared, _Own.counts = shared, TermCounts()
        _Own.counts.adopt(shared)
    pairs = _prepare(task, _Own.settings.key, _Own.scorer, _Own.counts)
    _Own.counts.add([entry.fingerprint.terms for entry, _ in pairs if entry.fingerprint])
    return [
        [] if stored.raw else [getattr(entry, name) for name in _WORKED_OUT]
        for (entry, _), stored in zip(pairs, task.stored, strict=True)
    ]
