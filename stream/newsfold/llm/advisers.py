"""How long to wait for the model, and what to do when it fails: one way for files, and another for a stream."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import NamedTuple, Protocol

from newsfold.errors import NewsfoldError
from newsfold.llm import check
from newsfold.llm.client import Failure, Reply
from newsfold.llm.question import Answer, Question
from newsfold.llm.server import NOT_ASKED, Server
from newsfold.llm.usage import Cause, Usage
from newsfold.settings import Settings

log = logging.getLogger(__name__)

_SILENCE_SECONDS = 120
"""A server that gives no answer at all for this long has hung. A local one may need a minute to load its model."""
_PAUSES: dict[Cause, tuple[float, ...]] = {
    "rate_limited": (5, 20, 40),  # limits are mostly for each minute
    "unreachable": (1, 4),
    "server_error": (1, 4),
    "bad_answer": (0, 0),
}
"""For files: the seconds before each further try, while no question gets an answer."""

_START_SECONDS = 10
"""How long a stream waits for the check at its start. After that, it starts without the model."""
_MOST_BATCHES_WITHOUT_ANSWERS = 2
_FIRST_PROBE_SECONDS, _LAST_PROBE_SECONDS = 1, 10
_LONGEST_REST_SECONDS = 120
"""An overloaded server may answer one made-up question and no whole batch. Each such try costs a batch `llm_wait`."""


class Advice(NamedTuple):
    answers: list[list[Answer] | None]
    """For each question, one word for each earlier article, or None if the model did not answer."""
    usage: Usage


class Adviser(Protocol):
    def ask(self, questions: Sequence[Question]) -> Advice:
        """The questions that matter most come first."""


class PatientAdviser:
    """For files and the library. It gets every answer, or raises."""

    def __init__(self, settings: Settings, show_progress: Callable[[int, int], None] | None = None) -> None:
        """`show_progress` is told how many questions were answered so far, and out of how many."""
        self._server = Server(settings, retries=2)
        self._model, self._show_progress = settings.llm_model, show_progress
        self._answered = self._asked = 0
        if settings.llm_check:
            check.require_passed(self._model, [reply.answers for reply in self._get_all(check.QUESTIONS)])
            self._answered = self._asked = 0

    def ask(self, questions: Sequence[Question]) -> Advice:
        started = time.monotonic()
        return _advice(self._get_all(questions), time.monotonic() - started)

    def _get_all(self, questions: Sequence[Question]) -> list[Reply]:
        self._asked += len(questions)
        self._count_answers(0)
        replies: dict[int, Reply] = {}
        fruitless_tries = 0
        while places := [place for place in range(len(questions)) if place not in replies]:
            lacking = [questions[place] for place in places]
            outcomes = self._server.run(self._server.ask(lacking, _SILENCE_SECONDS, self._count_answers))
            got = {place: each for place, each in zip(places, outcomes, strict=True) if isinstance(each, Reply)}
            replies |= got
            if got:
                fruitless_tries = 0
                continue
            failure = _failures(outcomes)[0]
            pauses = _PAUSES.get(failure.cause, ())
            if fruitless_tries == len(pauses):
                about = "the check at the start" if questions is check.QUESTIONS else f"article {lacking[0].new.id!r}"
                raise NewsfoldError(f"the language model {self._model} gave no answer on {about}: {failure.detail}")
            time.sleep(pauses[fruitless_tries])
            fruitless_tries += 1
        return [replies[place] for place in range(len(questions))]

    def _count_answers(self, count: int = 1) -> None:
        self._answered += count
        if self._show_progress:
            self._show_progress(self._answered, self._asked)


class StreamAdviser:
    """For a worker or an agent. It waits at most `llm_wait`, and raises only at the start.

    It is a circuit breaker: a server that fails is asked nothing, until it answers made-up questions in the background.
    """

    def __init__(self, settings: Settings) -> None:
        """Raises if the server answers, but turns the request down or fails the check. One that is down may be back."""
        self._server = Server(settings, retries=0)
        self._model, self._wait = settings.llm_model, settings.llm_wait_seconds
        self._batches_without_answers = 0
        self._rest: float = 0
        """The seconds for which it is left alone if it fails again. They grow until it answers about real articles."""
        self._problem: str | None = None
        """Why the model is out of use. It is set by the caller's thread, and cleared by the server's."""
        if settings.llm_check:
            self._problem = "it has not yet answered the check at the start"
            self._start(self._server.start(self._check()))

    def ask(self, questions: Sequence[Question]) -> Advice:
        if self._problem or not questions:
            return _advice([NOT_ASKED] * len(questions), 0, self._problem)
        started = time.monotonic()
        outcomes = self._server.run(self._server.ask(questions, self._wait))
        failures = _failures(outcomes)
        if len(failures) < len(outcomes):
            self._batches_without_answers, self._rest = 0, 0
        else:
            self._batches_without_answers += 1
        if self._batches_without_answers >= _MOST_BATCHES_WITHOUT_ANSWERS:
            self._problem = failures[0].detail
            log.warning("the language model is out of use, and the scorer decides alone: %s", self._problem)
            self._server.start(self._wait_until_back(self._rest))
            self._rest = min(2 * (self._rest + self._wait), _LONGEST_REST_SECONDS)
        return _advice(outcomes, time.monotonic() - started, self._problem)

    def _start(self, checking: Future[Failure | None]) -> None:
        if wait([checking], _START_SECONDS).done:
            failure = checking.result()
            if failure is None:
                return
            if failure.cause in ("refused", "bad_answer"):
                raise NewsfoldError(f"the model {self._model} is refused at the check at the start: {failure.detail}")
        log.warning("starting without the language model, until it passes its check: %s", self._problem)
        self._server.start(self._check_until_answered(checking))

    async def _check(self) -> Failure | None:
        """Put the model to use if it passes. Raises if it fails, and gives the failure if it does not answer."""
        outcomes = await self._server.ask(check.QUESTIONS, _SILENCE_SECONDS)
        if failures := _failures(outcomes):
            self._problem = failures[0].detail
            return failures[0]
        check.require_passed(self._model, [each.answers for each in outcomes if isinstance(each, Reply)])
        self._problem = None
        log.info("the language model %s passed its check", self._model)
        return None

    async def _check_until_answered(self, first_try: Future[Failure | None]) -> None:
        try:
            failure = await asyncio.wrap_future(first_try)
            while failure:
                await self._probe_until_answered()
                failure = await self._check()
        except check.ModelRefused as refusal:  # it gets no second try, which it could pass by luck
            self._problem = str(refusal)
            log.error("%s", refusal)

    async def _wait_until_back(self, rest: float) -> None:
        await asyncio.sleep(rest)
        await self._probe_until_answered()
        self._problem = None
        log.info("the language model is back")

    async def _probe_until_answered(self) -> None:
        pause: float = _FIRST_PROBE_SECONDS
        while True:
            await asyncio.sleep(pause)
            if not _failures(await self._server.ask(check.QUESTIONS[:1], self._wait)):
                return
            pause = min(2 * pause, _LAST_PROBE_SECONDS)


class CountingAdviser:
    """It asks nothing, and only works out what the questions would cost."""

    def ask(self, questions: Sequence[Question]) -> Advice:
        tokens = sum(question.estimate_tokens() for question in questions)
        return Advice([None] * len(questions), Usage(questions=len(questions), input_tokens=tokens))


def patient_adviser(settings: Settings, show_progress: Callable[[int, int], None] | None = None) -> Adviser | None:
    return PatientAdviser(settings, show_progress) if settings.llm_url else None


def stream_adviser(settings: Settings) -> Adviser | None:
    return StreamAdviser(settings) if settings.llm_url else None


def _failures(outcomes: Sequence[Reply | Failure]) -> list[Failure]:
    return [each for each in outcomes if isinstance(each, Failure)]


def _advice(outcomes: Sequence[Reply | Failure], seconds: float, problem: str | None = None) -> Advice:
    replies = [each for each in outcomes if isinstance(each, Reply)]
    usage = Usage(
        questions=len(outcomes),
        failures=dict(Counter(failure.cause for failure in _failures(outcomes))),
        input_tokens=sum(reply.input_tokens for reply in replies),
        output_tokens=sum(reply.output_tokens for reply in replies),
        seconds=seconds,
        problem=problem,
    )
    return Advice([each.answers if isinstance(each, Reply) else None for each in outcomes], usage)
