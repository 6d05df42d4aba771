"""POST /v1/dedupe: verdicts for one batch, from an index that lives only as long as the request."""

import asyncio
from typing import Any

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from newsfold.errors import Unusable
from newsfold.events import Event
from newsfold.intake.payload import parse_json
from newsfold.library import dedupe
from newsfold.settings import Settings
from newsfold.settings.judging import Keep
from newsfold.web.shapes import answers, content, json_response

MOST_BYTES = 16 << 20
MOST_ARTICLES = 1_000
MOST_HISTORY = 5_000
MOST_BRACKETS = 500_000
MOST_REQUESTS = 8
_UPLOAD_SECONDS = 60

_REFUSALS = {
    400: "The body is not JSON.",
    408: f"The whole body did not come within {_UPLOAD_SECONDS} s.",
    413: (
        f"Over {MOST_BYTES >> 20} MiB, {MOST_ARTICLES:,} articles, {MOST_HISTORY:,} articles of history "
        f"or {MOST_BRACKETS:,} opening brackets."
    ),
    415: "The Content-Type is not application/json.",
    422: "The body has another shape, or an article is unusable.",
    429: f"{MOST_REQUESTS} requests are already under way.",
}


class Batch(msgspec.Struct, forbid_unknown_fields=True):
    """Each article has the form of a message on the input topic. `history` holds those already delivered."""

    articles: list[dict[str, Any]]
    history: list[dict[str, Any]] = []
    keep: Keep = "first"


class Verdicts(msgspec.Struct):
    """One event for each article, in order."""

    events: list[Event]


def batch_routes(settings: Settings) -> APIRouter:
    router = APIRouter()
    places = asyncio.Semaphore(MOST_REQUESTS)  # bounds the memory that waiting bodies take
    turn = asyncio.Lock()  # the analyzers serve one thread at a time

    @router.post(
        "/v1/dedupe",
        responses=answers(Verdicts, _REFUSALS),
        openapi_extra={"requestBody": content(Batch) | {"required": True}},
    )
    async def dedupe_batch(request: Request) -> Response:
        """Judge a batch against itself and its `history`. The live index is neither read nor written."""
        # A page on another site cannot send this type without asking first, and we never agree.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send the header Content-Type: application/json.")
        if places.locked():
            raise HTTPException(429, _REFUSALS[429], {"Retry-After": "1"})
        async with places:
            body = await _read_body(request)
            async with turn:
                return await run_in_threadpool(_judge, body, settings)

    return router


async def _read_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is larger than the limit of {MOST_BYTES >> 20} MiB.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, _REFUSALS[408]) from None
    return bytes(body)


def _judge(body: bytes, settings: Settings) -> Response:
    batch = _parse(body)
    for name, given, most in (("articles", batch.articles, MOST_ARTICLES), ("history", batch.history, MOST_HISTORY)):
        if len(given) > most:
            raise HTTPException(413, f"{name} holds {len(given):,} articles, and the limit is {most:,}.")
    try:
        return json_response({"events": dedupe(batch.articles, settings, history=batch.history, keep=batch.keep)})
    except Unusable as error:
        raise HTTPException(422, str(error)) from None


def _parse(body: bytes) -> Batch:
    # Before parsing, because empty objects take some fifty times their size in memory.
    if (brackets := body.count(b"{") + body.count(b"[")) > MOST_BRACKETS:
        raise HTTPException(413, f"The body holds {brackets:,} opening brackets, and the limit is {MOST_BRACKETS:,}.")
    try:
        document = parse_json(body)
    except Unusable as error:
        raise HTTPException(400, str(error)) from None
    try:
        return msgspec.convert({"articles": document} if isinstance(document, list) else document, Batch)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise HTTPException(422, f'{error}. The body looks like {{"articles": [...], "history": [...]}}.') from None
