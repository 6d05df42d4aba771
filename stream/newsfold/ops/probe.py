"""Asks a server the same question again and again, on a thread of its own, so that nobody waits for the answer."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, Self, TypeVar

from newsfold.errors import NewsfoldError

T = TypeVar("T")

INTERVAL_SECONDS = 2.0
_STALE_SECONDS = 10.0  # a frozen server raises nothing: its last answer only grows old

log = logging.getLogger(__name__)


class Probe(Generic[T]):
    def __init__(
        self, server: str, ask: Callable[[], T], close: Callable[[], None], interval: float = INTERVAL_SECONDS
    ) -> None:
        self._server, self._ask, self._close, self._interval = server, ask, close, interval
        self._answer: T | str = f"{server} has not answered"
        self._answered = time.monotonic()
        self._answers = 0
        self._news = threading.Condition()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"probe {server}", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(timeout=1)

    @property
    def answer(self) -> T | str:
        """The latest answer or, where there is none, a sentence that says why."""
        if not isinstance(self._answer, str) and time.monotonic() - self._answered > _STALE_SECONDS:
            return f"{self._server} has stopped answering"
        return self._answer

    def wait(self, answers: int = 1) -> None:
        """Wait until the server has answered or failed this often, or would count as frozen."""
        with self._news:
            self._news.wait_for(lambda: self._answers >= answers, _STALE_SECONDS)

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._answer = self._ask()
            except NewsfoldError as error:
                self._answer = str(error)
            except Exception:
                log.exception("Could not read %s's state", self._server)
                self._answer = f"{self._server}'s state could not be read: see the log"
            with self._news:
                self._answered = time.monotonic()
                self._answers += 1
                self._news.notify_all()
            self._stop.wait(self._interval)
        self._close()
