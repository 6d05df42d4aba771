"""The routes by which an editor corrects articles and stories. A worker makes each correction."""

from collections.abc import Callable
from contextlib import closing
from typing import Annotated, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool

from newsfold.corrections import Corrected, Correction
from newsfold.errors import NewsfoldError, Unreachable
from newsfold.events import Event, Result, Withdrawal
from newsfold.settings.redaction import redact
from newsfold.store.redis import RedisStore
from newsfold.web.access import WRITE_REFUSALS, require_writer
from newsfold.web.bodies import BUSY, REFUSALS, Uploads, parse_body
from newsfold.web.finder import SEARCH_SECONDS
from newsfold.web.services import Services
from newsfold.web.shapes import Refusal, answers, json_response, takes
from newsfold.web.withdrawals import Withdrawals
from newsfold.withdrawn import without_withdrawn_text
from newsfold.worker.editor import Unanswered, correct, release, withdraw

T = TypeVar("T")

_WAIT_SECONDS = 15
_REFUSALS = (
    REFUSALS
    | BUSY
    | WRITE_REFUSALS
    | {
        202: "No worker answered in time. The correction is made when one gets to it.",
        409: "It names nothing, or several, or something that this cannot be done to.",
    }
)


class Target(Struct, forbid_unknown_fields=True):
    id: Annotated[str, Meta(min_length=1, max_length=4096)]
    """An id, an event id or a URL."""


class Released(Struct):
    event: Event
    """The kept event."""
    is_new: bool
    """False if readers had it already."""


def correction_routes(services: Services) -> APIRouter:
    router, settings, uploads = APIRouter(), services.settings, Uploads()

    async def answer(
        request: Request, shape: type[T], example: str, act: Callable[[RedisStore, T], object]
    ) -> Response:
        def run(asked: T) -> object:
            with closing(RedisStore(settings.redis, settings.name)) as store:
                return act(store, asked)

        require_writer(request, settings)
        async with uploads.body(request) as body:
            asked = await run_in_threadpool(parse_body, body, shape, example)
        try:
            return json_response(await run_in_threadpool(run, asked))
        except UnicodeError:
            return json_response(Refusal("A name holds half of a character, which no article's name does."), 409)
        except Unreachable:
            raise
        except NewsfoldError as error:
            return json_response(Refusal(redact(str(error), settings)), 202 if isinstance(error, Unanswered) else 409)

    @router.post("/v1/corrections", responses=answers(Corrected, _REFUSALS), openapi_extra=takes(Correction))
    async def make_correction(request: Request) -> Response:
        """Merge two stories, or move, fold, pin, release or withdraw an article. Sending it again changes nothing."""

        def act(store: RedisStore, correction: Correction) -> Corrected:
            try:
                correction.require_complete()
            except NewsfoldError as error:
                raise HTTPException(422, str(error)) from None
            return correct(settings, store, correction, wait=_WAIT_SECONDS, search=SEARCH_SECONDS)

        return await answer(request, Correction, '{"action": "merge", "story_id": "...", "into": "..."}', act)

    @router.post("/v1/releases", responses=answers(Released, _REFUSALS), openapi_extra=takes(Target))
    async def release_article(request: Request) -> Response:
        """Deliver an article that was dropped, once."""

        def act(store: RedisStore, target: Target) -> Released:
            event, is_new = release(settings, store, target.id, wait=_WAIT_SECONDS, search=SEARCH_SECONDS)
            with services.feed.view(with_withdrawals=True) as db:
                return Released(without_withdrawn_text(event, Withdrawals(db)), is_new)

        return await answer(request, Target, '{"id": "..."}', act)

    @router.post("/v1/withdrawals", responses=answers(Withdrawal, _REFUSALS), openapi_extra=takes(Target))
    async def withdraw_page(request: Request) -> Response:
        """Withdraw every version of a page."""

        def act(store: RedisStore, target: Target) -> Result:
            withdrawal = withdraw(settings, store, target.id, wait=_WAIT_SECONDS, search=SEARCH_SECONDS)
            with services.feed.view(with_withdrawals=True) as db:
                return Withdrawals(db).result(withdrawal)

        return await answer(request, Target, '{"id": "..."}', act)

    return router
