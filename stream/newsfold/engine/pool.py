"""Other processes that read texts ahead of the engine, for a rebuild and for a large file."""

import logging
import os
import resource
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from newsfold.garbage import collect_less_often
from newsfold.match.scorer import Scorer
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.text.clean import Text
from newsfold.text.counts import TermCounts

Item = TypeVar("Item")
Task = TypeVar("Task")
Answer = TypeVar("Answer")

_MOST_PROCESSES = 4
"""The one process that writes the index cannot keep up with more."""
_MEMORY_LIMIT = Path("/sys/fs/cgroup/memory.max")
_BEAT_SECONDS = 0.2

log = logging.getLogger(__name__)


class Helper(NamedTuple):
    """What a process of the pool keeps between tasks."""

    settings: Settings
    scorer: Scorer
    counts: TermCounts
    """Its own. The batches that it gets are a fair sample to count in."""


def process_count(settings: Settings) -> int:
    """How many processes may work at once. Each takes about as much memory as this one."""
    from loky import cpu_count

    most = 1 if settings.scorer == "embedding" else min(cpu_count(), _MOST_PROCESSES)  # PyTorch uses every core itself
    with suppress(OSError, ValueError):
        own = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        most = min(most, int(_MEMORY_LIMIT.read_text()) // own - 2)
    return int(most)


class Pool:
    """Its processes start afresh, since neither a JVM nor librdkafka survives a fork."""

    def __init__(self, settings: Settings, processes: int) -> None:
        from loky import ProcessPoolExecutor

        os.environ["PYTHONSAFEPATH"] = "1"  # or they would import from the current folder, among the user's files
        env = {"PYTHONFAULTHANDLER": ""}  # or loky takes over the signals that a JVM works with
        self._executor = ProcessPoolExecutor(processes, initializer=_start, initargs=(settings, os.getpid()), env=env)
        self._processes = processes
        self._started: Future[int] = self._executor.submit(int)

    @property
    def has_started(self) -> bool:
        return self._started.done()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def work_ahead(
        self,
        work: Callable[[Helper, Task], Answer],
        items: Iterable[Item],
        task_of: Callable[[Item], Task],
        beat: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[Item, Answer | None]]:
        """Gives each item in order, with the answer to its task. If a process dies, the rest have no answer."""
        items = iter(items)
        waiting: deque[Item] = deque()
        answers: deque[Future[Answer]] = deque()

        def next_answered() -> tuple[Item, Answer]:
            while not wait([answers[0]], _BEAT_SECONDS).done:
                beat()
            answer = answers.popleft().result()
            return waiting.popleft(), answer

        try:
            for item in items:
                waiting.append(item)
                answers.append(self._executor.submit(_work, work, task_of(item)))
                if len(answers) > self._processes + 1:
                    yield next_answered()
            while answers:
                yield next_answered()
        except BrokenExecutor:
            log.warning("one of the helper processes has died: going on without them")
        for unanswered in (waiting, items):
            yield from ((item, None) for item in unanswered)


def start_pool(settings: Settings, processes: int) -> Pool | None:
    """None if no process is wanted, or if the machine allows none, as where there is no shared memory."""
    with suppress(OSError, NotImplementedError):
        return Pool(settings, processes) if processes > 0 else None
    return None


_helper: Helper


def _start(settings: Settings, parent: int) -> None:
    global _helper

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _helper = Helper(settings, make_scorer(settings), TermCounts())
    _helper.scorer.fingerprint([Text("기사", "기사", "ko")], _helper.counts)  # loads what the first task would wait for
    collect_less_often()


def _work(work: Callable[[Helper, Task], Answer], task: Task) -> Answer:
    return work(_helper, task)
