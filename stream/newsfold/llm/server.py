"""Many requests side by side, within a time limit, for callers that have no event loop."""

import asyncio
import threading
import weakref
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from newsfold.llm.client import ChatClient, Failure, Reply
from newsfold.llm.question import Question
from newsfold.settings import Settings

T = TypeVar("T")

NOT_ASKED = Failure("not_asked", "it was not asked")
_MOST_FAILURES_IN_A_ROW = 8
"""After so many, the rest of the questions are not sent: the server is down, or wants fewer requests."""


class Server:
    """The requests run on a thread of their own, which keeps the connections open and ends with this object."""

    def __init__(self, settings: Settings, retries: int) -> None:
        self._client = ChatClient(settings, retries)
        self._most_open = settings.llm_requests
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_run, args=(self._loop, self._client), name="newsfold-llm", daemon=True).start()
        weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop).atexit = False

    def start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        future = self.start(work)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C, no more questions are sent

    async def ask(
        self, questions: Sequence[Question], seconds: float, on_answer: Callable[[], None] | None = None
    ) -> list[Reply | Failure]:
        """Send the questions in their order, and give up after `seconds`.

        With `on_answer`, each answer is reported to it and starts the time anew.
        """
        outcomes: list[Reply | Failure] = [NOT_ASKED] * len(questions)
        waiting = iter(enumerate(questions))
        failures_in_a_row = 0

        async def take_turns(limit: asyncio.Timeout) -> None:
            nonlocal failures_in_a_row
            for place, question in waiting:
                if failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                    return
                outcomes[place] = Failure("timeout", f"no answer came within {seconds:g} s")
                outcome = outcomes[place] = await self._client.ask(question)
                failures_in_a_row = failures_in_a_row + 1 if isinstance(outcome, Failure) else 0
                if on_answer and isinstance(outcome, Reply) and not limit.expired():
                    limit.reschedule(self._loop.time() + seconds)
                    on_answer()

        with suppress(TimeoutError):
            async with asyncio.timeout(seconds) as limit, asyncio.TaskGroup() as tasks:
                for _ in range(min(self._most_open, len(questions))):
                    tasks.create_task(take_turns(limit))
        return outcomes


def _run(loop: asyncio.AbstractEventLoop, client: ChatClient) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
        runner.run(client.close())
