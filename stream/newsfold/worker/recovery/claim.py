"""The right to rebuild the index. One process holds it, and shows by a heartbeat that it lives."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Literal

from newsfold.engine.batch import Engine
from newsfold.errors import NewsfoldError
from newsfold.index.head import Head, IndexLost, Rebuilding
from newsfold.index.index import Index
from newsfold.store.protocol import Change
from newsfold.store.redis import RedisStore

_BEAT_SECONDS = 3
_ABANDONED_SECONDS = 15
_GIVEN_UP = -1
"""The last beat of a rebuild that failed or was stopped."""


class Watchdog:
    """Tells a waiting worker when the process that was rebuilding has died or given up."""

    def __init__(self) -> None:
        self._last: tuple[int, int] | None = None
        self._since = 0.0

    def check(self, rebuilding: Rebuilding) -> IndexLost | None:
        if rebuilding.progress != self._last:
            self._last, self._since = rebuilding.progress, time.monotonic()
        if self._last and (self._last[1] == _GIVEN_UP or time.monotonic() - self._since > _ABANDONED_SECONDS):
            return IndexLost("its rebuild was abandoned", self._last[0])
        return None


def claim(index: Index, lost: IndexLost | None) -> int | None:
    """Empty the index under a new epoch, which is the right to rebuild it. None if another process was first."""

    def attempt() -> Head | Literal[False] | None:
        old = index.begin()
        if lost and old and old.epoch != lost.epoch:
            return False
        head = index.new_head(time.time(), after=old.epoch if old else 0)
        head.rebuild_beat = 0
        return head if index.commit(head, Change(drop=index.store.tables())) else None

    index.forget_counts()
    if not (claimed := index.retry(attempt)):
        return None
    index.store.drop([])  # it waits until the old tables' memory is free
    return claimed.epoch


def amend(index: Index, epoch: int, edit: Callable[[Head], Change | None]) -> None:
    """Raises `Rebuilding` if the right to rebuild is lost."""

    def attempt() -> bool | None:
        head = index.begin()
        if head is None or head.epoch != epoch or head.rebuild_beat is None:
            raise Rebuilding
        head.rebuild_beat += 1
        return index.commit(head, edit(head) or Change()) or None

    index.retry(attempt)


@contextmanager
def holding(engine: Engine, epoch: int) -> Iterator[Callable[[], None]]:
    """Gives a function that raises once the right is lost. After a failure, the next to try need not wait."""

    def give_up(head: Head) -> None:
        head.rebuild_beat = _GIVEN_UP

    try:
        with _heartbeat(engine, epoch) as heartbeat:
            yield lambda: heartbeat.result() if heartbeat.done() else None
    except BaseException:
        with suppress(NewsfoldError):
            amend(engine.index, epoch, give_up)
        raise


@contextmanager
def _heartbeat(engine: Engine, epoch: int) -> Iterator[Future[None]]:
    """It has a thread, since one step can take any time with a slow scorer or a month of events."""
    settings, finished = engine.settings, threading.Event()

    def run() -> None:
        with closing(RedisStore(settings.redis, settings.name)) as store:
            index = Index(store, engine.scorer, settings)
            while not finished.wait(_BEAT_SECONDS):
                amend(index, epoch, lambda _: None)

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(run)
        finally:
            finished.set()
