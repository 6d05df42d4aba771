"""Publishes one batch while the worker judges the next, since most of a transaction is waiting for the broker."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Self


class Outbox:
    """It holds one batch at most. Leaving it waits for that batch, and raises if it failed."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "outbox")
        self._last: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()
        self.require_published()

    def put(self, publish: Callable[[], None]) -> None:
        self.require_published()
        self._last = self._thread.submit(publish)

    def wait(self) -> None:
        """Until no transaction is open, however the last one ends."""
        wait([self._last] if self._last else [])

    def require_published(self) -> None:
        """Waits for the last batch. If that failed, every call raises why."""
        if self._last:
            self._last.result()
