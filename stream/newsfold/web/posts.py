"""POST /v1/articles: articles go through the input topic, and the answer waits for their verdicts."""

import asyncio
import time
from hashlib import blake2b
from typing import Annotated, Any
from uuid import uuid4

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response
from msgspec import Struct, json
from starlette.concurrency import run_in_threadpool

from newsfold.errors import Unusable
from newsfold.intake.limits import MAX_BYTES, too_large
from newsfold.intake.payload import as_record
from newsfold.intake.reader import with_instructions
from newsfold.intake.values import plain_record
from newsfold.settings import Settings
from newsfold.web.access import WRITE_REFUSALS, require_writer
from newsfold.web.bodies import BUSY, MOST_REQUESTS, REFUSALS, Uploads, parse_body, require_at_most
from newsfold.web.outcomes import Tally
from newsfold.web.receipts import KEPT_SECONDS, ArticleError, Receipt
from newsfold.web.services import Services
from newsfold.web.shapes import FROM_KAFKA, AnyResult, answers, json_response, takes

WaitSeconds = Annotated[float, Query(ge=0, le=300, description="The most seconds to wait for the verdicts.")]
IdempotencyKey = Annotated[str | None, Header(min_length=1, max_length=255)]

_WAIT_SECONDS = 20
_KEPT = f"{KEPT_SECONDS // 3600} hours"
_REFUSALS = (
    REFUSALS | BUSY | WRITE_REFUSALS | {422: "The body has another shape, or its key was used for another body."}
)


class Posting(Struct, forbid_unknown_fields=True):
    """Each article has the form of a message on the input topic."""

    articles: list[Any]


class Pending(Struct):
    url: str
    """A path on this server. GET it for all of the request's results as they stand then."""
    event_id: str | None
    """That which its event will have. Null while Kafka does not answer."""
    detail: str | None
    """Why its verdict could not be looked for, as when Kafka or Redis is down."""


class ArticleResult(Struct, omit_defaults=True):
    """It has one of the three."""

    event: AnyResult = None
    error: ArticleError | None = None
    pending: Pending | None = None


class ArticleResults(Struct):
    results: list[ArticleResult]
    """One for each article, in order."""


def post_routes(services: Services) -> APIRouter:
    router, settings = APIRouter(), services.settings
    uploads, places = Uploads(), asyncio.Semaphore(MOST_REQUESTS)

    def send(body: bytes, key: str | None) -> Receipt:
        articles = parse_body(body, Posting, '{"articles": [...]}').articles
        require_at_most("articles", articles)
        records = list(map(_record, articles))
        messages = [_message(each, settings) if isinstance(each, dict) else each for each in records]
        digest = _digest(json.encode(records, order="sorted"))  # a client may write its maps in any order
        receipt = services.receipts.send(_digest(key.encode()) if key else uuid4().hex, digest, messages)
        if receipt.body != digest:
            raise HTTPException(422, f"This Idempotency-Key was used for other articles within the last {_KEPT}.")
        return receipt

    def answer(tally: Tally) -> Response:
        receipt, url = tally.receipt, f"/v1/requests/{tally.receipt.id}"
        results = {i: ArticleResult(pending=Pending(url, id, tally.trouble)) for id, (i, _) in tally.waiting.items()}
        results |= {
            i: ArticleResult(error=found) for i, found in tally.found.items() if isinstance(found, ArticleError)
        }
        if events := {i: found for i, found in tally.found.items() if not isinstance(found, ArticleError)}:
            with services.feed.withdrawals() as withdrawals:
                results |= {i: ArticleResult(withdrawals.result(event)) for i, event in events.items()}
        unread = ArticleResult(pending=Pending(url, None, tally.trouble))
        return json_response(ArticleResults([results.get(index, unread) for index in range(receipt.size)]))

    async def wait_for(receipt: Receipt, seconds: float) -> Response:
        tally, began = Tally(receipt), time.monotonic()
        while not tally.is_done:
            await run_in_threadpool(services.outcomes.advance, tally)
            waited = time.monotonic() - began
            if tally.is_done or waited >= seconds:
                break
            await asyncio.sleep(min(0.005 + waited / 20, 0.5, seconds - waited))
        return await run_in_threadpool(answer, tally)

    @router.post("/v1/articles", responses=answers(ArticleResults, _REFUSALS), openapi_extra=takes(Posting))
    async def post_articles(
        request: Request, wait: WaitSeconds = _WAIT_SECONDS, idempotency_key: IdempotencyKey = None
    ) -> Response:
        """Send articles through the pipeline. A request that is made again with its key sends nothing."""
        require_writer(request, settings)
        async with uploads.body(request) as body, places:
            receipt = await run_in_threadpool(send, body, idempotency_key)
        return await wait_for(receipt, wait)

    @router.get("/v1/requests/{id}", responses=answers(ArticleResults, FROM_KAFKA))
    async def results_of_request(id: str, wait: WaitSeconds = _WAIT_SECONDS) -> Response:
        """The results of a posted request, as they stand now."""
        receipt = await run_in_threadpool(services.receipts.find, id)
        if receipt is None:
            raise HTTPException(404, f"No request of the last {_KEPT} has this id.")
        return await wait_for(receipt, wait)

    return router


def _record(article: object) -> dict[str, Any] | ArticleError:
    try:
        return plain_record(as_record(article))
    except Unusable as error:
        return ArticleError(error.cause, str(error))


def _message(record: dict[str, Any], settings: Settings) -> bytes | ArticleError:
    value = json.encode(with_instructions(record, settings))
    return value if len(value) <= MAX_BYTES else ArticleError("too_large", str(too_large()))


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()
