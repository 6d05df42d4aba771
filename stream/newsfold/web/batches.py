"""The routes that compare articles and change nothing: POST /v1/dedupe and POST /v1/lookup."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Struct
from starlette.concurrency import run_in_threadpool

from newsfold.engine.batch import Engine
from newsfold.engine.lookup import Lookup, look_up
from newsfold.errors import Unusable
from newsfold.events import StoryState
from newsfold.intake.reader import ArticleReader
from newsfold.library import judge_records
from newsfold.llm.advisers import Advice, Adviser, PatientAdviser
from newsfold.llm.question import Question
from newsfold.output import biggest_first
from newsfold.settings import Settings
from newsfold.settings.judging import Keep
from newsfold.store.redis import RedisStore
from newsfold.web.bodies import BUSY, MOST_REQUESTS, REFUSALS, Uploads, busy, parse_body, require_at_most
from newsfold.web.services import Services
from newsfold.web.shapes import AnyResult, answers, json_response, takes

MOST_HISTORY = 5_000

_REFUSALS = (
    REFUSALS | BUSY | {422: "The body has another shape, or an article is unusable.", 503: "The language model failed."}
)


class Batch(Struct, forbid_unknown_fields=True):
    """Each article has the form of a message on the input topic. `history` holds those already delivered."""

    articles: list[dict[str, Any]]
    history: list[dict[str, Any]] = []
    keep: Keep = "first"


class AnyArticle(Struct):
    """It may have any form that the input topic takes."""

    title: str = ""
    body: str = ""


class Verdicts(Struct):
    events: list[AnyResult]
    """One for each article, in order."""
    stories: list[StoryState]
    """Those that the articles are in, with the most outlets first."""


class _SharedAdviser:
    """One for all requests, so that the model is checked once. Others may use the analyzers while it is waited for."""

    def __init__(self, services: Services) -> None:
        self._analyzing = services.analyzing
        self._open = cache(partial(PatientAdviser, services.settings))

    def ask(self, questions: Sequence[Question]) -> Advice:
        self._analyzing.release()
        try:
            return self._open().ask(questions)
        finally:
            self._analyzing.acquire()


def batch_routes(services: Services) -> APIRouter:
    router = APIRouter()
    uploads, places = Uploads(), asyncio.Semaphore(MOST_REQUESTS)
    adviser = _SharedAdviser(services) if services.settings.llm_url else None

    async def answer(request: Request, compare: Callable[[bytes, Settings], object]) -> Response:
        def run(body: bytes) -> Response:
            try:
                with services.analyzing:
                    return json_response(compare(body, services.settings))
            except Unusable as error:
                raise HTTPException(422, str(error)) from None

        async with uploads.body(request) as body:
            if places.locked():
                raise busy()
            async with places:
                return await run_in_threadpool(run, body)

    @router.post("/v1/dedupe", responses=answers(Verdicts, _REFUSALS), openapi_extra=takes(Batch))
    async def dedupe_batch(request: Request) -> Response:
        """Judge a batch against itself and its `history`. The live index is neither read nor written."""
        return await answer(request, partial(_judge, adviser=adviser))

    no_index = {503: "Redis is down, or has no index that can be read."}

    @router.post("/v1/lookup", responses=answers(Lookup, _REFUSALS | no_index), openapi_extra=takes(AnyArticle))
    async def look_up_text(request: Request) -> Response:
        """List the live articles that carry this one, such as a press release. It is not published or remembered."""
        return await answer(request, _look_up)

    return router


def _look_up(body: bytes, settings: Settings) -> Lookup:
    article = ArticleReader(settings).read(parse_body(body, dict[str, Any], '{"title": "...", "body": "..."}'))
    with closing(RedisStore(settings.redis, settings.name)) as store:
        return look_up(Engine(settings, store), article)


def _judge(body: bytes, settings: Settings, adviser: Adviser | None) -> Verdicts:
    batch = parse_body(body, Batch, '{"articles": [...], "history": [...]}')
    require_at_most("articles", batch.articles)
    require_at_most("history", batch.history, MOST_HISTORY)
    run, results = judge_records(
        batch.articles, settings, batch.history, batch.keep, strict=True, adviser=adviser, with_stories=True
    )
    return Verdicts([each for each in results if not isinstance(each, Unusable)], biggest_first(run.stories()))
