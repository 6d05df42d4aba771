"""Reads a request's JSON body, within limits."""

import asyncio
import time
from collections.abc import AsyncIterator, Sized
from contextlib import asynccontextmanager
from typing import TypeVar

import msgspec
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from newsfold.errors import Unusable
from newsfold.intake.payload import parse_json

T = TypeVar("T")

MOST_BYTES = 16 << 20
MOST_ARTICLES = 1_000
MOST_BRACKETS = 500_000
MOST_REQUESTS = 8
"""Of one route, that are worked on at a time."""
_UPLOAD_SECONDS = 60

REFUSALS = {
    400: "The body is not JSON.",
    408: f"The whole body did not come within {_UPLOAD_SECONDS} s.",
    413: f"Over {MOST_BYTES >> 20} MiB, {MOST_BRACKETS:,} opening brackets, or the most articles that it takes.",
    415: "The Content-Type is not application/json.",
    422: "The body has another shape.",
}
BUSY = {429: "Too many requests are under way. Try again after Retry-After."}


class Uploads:
    """Bounds the memory that one route's bodies take. Only bytes that have come count, so stalled ones block nobody."""

    def __init__(self) -> None:
        self._room = MOST_REQUESTS * MOST_BYTES

    @asynccontextmanager
    async def body(self, request: Request) -> AsyncIterator[bytes]:
        chunks = []
        try:
            async for chunk in _chunks(request):
                if len(chunk) > self._room:
                    raise busy()
                self._room -= len(chunk)
                chunks.append(chunk)
            chunks = [b"".join(chunks)]
            yield chunks[0]
        finally:
            self._room += sum(map(len, chunks))


def busy() -> HTTPException:
    return HTTPException(429, BUSY[429], {"Retry-After": "1"})


async def _chunks(request: Request) -> AsyncIterator[bytes]:
    # A page on another site cannot send this type without asking first, and we never agree.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send the header Content-Type: application/json.")
    too_large = HTTPException(413, f"The body is larger than the limit of {MOST_BYTES >> 20} MiB.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    size, stream, deadline = 0, request.stream(), time.monotonic() + _UPLOAD_SECONDS
    try:
        while chunk := await asyncio.wait_for(anext(stream, b""), deadline - time.monotonic()):
            if (size := size + len(chunk)) > MOST_BYTES:
                raise too_large
            yield chunk
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, REFUSALS[408]) from None


def parse_body(body: bytes, shape: type[T], example: str) -> T:
    """An array stands for the articles."""
    # Before parsing, because empty objects take some fifty times their size in memory.
    if (brackets := body.count(b"{") + body.count(b"[")) > MOST_BRACKETS:
        raise HTTPException(413, f"The body holds {brackets:,} opening brackets, and the limit is {MOST_BRACKETS:,}.")
    try:
        document = parse_json(body)
    except Unusable as error:
        raise HTTPException(400, str(error)) from None
    try:
        return msgspec.convert({"articles": document} if isinstance(document, list) else document, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise HTTPException(422, f"{error}. The body looks like {example}.") from None


def require_at_most(name: str, articles: Sized, most: int = MOST_ARTICLES) -> None:
    if len(articles) > most:
        raise HTTPException(413, f"{name} holds {len(articles):,} articles, and the limit is {most:,}.")
