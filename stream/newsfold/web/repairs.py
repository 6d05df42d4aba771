"""POST /v1/releases and /v1/withdrawals: the page's two buttons."""

from collections.abc import Callable
from contextlib import closing
from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool

from newsfold.engine.batch import Engine
from newsfold.errors import NewsfoldError, Unreachable
from newsfold.events import Event, Withdrawal
from newsfold.settings.redaction import redact
from newsfold.store.redis import RedisStore
from newsfold.web.access import WRITE_REFUSALS, require_writer
from newsfold.web.bodies import REFUSALS, parse_body, read_body
from newsfold.web.services import Services
from newsfold.web.shapes import Refusal, answers, json_response, takes
from newsfold.web.withdrawals import Withdrawals
from newsfold.withdrawn import without_withdrawn_text
from newsfold.worker.release import release
from newsfold.worker.withdraw import Unanswered, withdraw

_WAIT_SECONDS = 15
_REFUSALS = REFUSALS | WRITE_REFUSALS | {409: "It names no article, several, or one that this cannot be done to."}


class Target(Struct, forbid_unknown_fields=True):
    id: Annotated[str, Meta(min_length=1, max_length=4096)]
    """An id, an event id or a URL."""


class Released(Struct):
    event: Event
    """The kept event."""
    is_new: bool
    """False if readers had it already."""


def repair_routes(services: Services) -> APIRouter:
    router, settings = APIRouter(), services.settings

    def release_one(store: RedisStore, name: str) -> Response:
        with services.analyzing:
            [(event, is_new)] = release(Engine(settings, store), [name])
        with services.feed.view(with_withdrawals=True) as db:
            return json_response(Released(without_withdrawn_text(event, Withdrawals(db)), is_new))

    def withdraw_one(store: RedisStore, name: str) -> Response:
        withdrawal = withdraw(settings, store, name, wait=_WAIT_SECONDS)
        with services.feed.view(with_withdrawals=True) as db:
            return json_response(Withdrawals(db).result(withdrawal))

    def run(action: Callable[[RedisStore, str], Response], body: bytes) -> Response:
        name = parse_body(body, Target, '{"id": "..."}').id
        try:
            with closing(RedisStore(settings.redis, settings.name)) as store:
                return action(store, name.encode(errors="replace").decode())
        except NewsfoldError as error:
            if isinstance(error, Unreachable):
                raise
            return json_response(Refusal(redact(str(error), settings)), 202 if isinstance(error, Unanswered) else 409)

    @router.post("/v1/releases", responses=answers(Released, _REFUSALS), openapi_extra=takes(Target))
    async def release_article(request: Request) -> Response:
        """Deliver an article that was dropped, once."""
        require_writer(request, settings)
        return await run_in_threadpool(run, release_one, await read_body(request))

    waiting = {202: "No worker answered in time. The page is withdrawn when one gets to it."}

    @router.post("/v1/withdrawals", responses=answers(Withdrawal, _REFUSALS | waiting), openapi_extra=takes(Target))
    async def withdraw_page(request: Request) -> Response:
        """Withdraw every version of a page."""
        require_writer(request, settings)
        return await run_in_threadpool(run, withdraw_one, await read_body(request))

    return router
