"""Who may ask, and what a browser may do with the answers."""

import asyncio
import re
from base64 import b64decode
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from typing import Literal

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsfold.errors import NewsfoldError
from newsfold.settings import Settings

Writing = Literal["on", "needs_token", "off"]

SHORTEST_TOKEN = 16
WRITE_REFUSALS = {403: "It came from another site's page, or without the write token.", 503: "Kafka or Redis is down."}
_DISCARD_SECONDS = 30
_NO_WRITING: dict[Writing, str] = {
    "needs_token": "This needs the write token (serve_write_token). Ask whoever runs newsfold for it.",
    "off": "Changes are turned off here. Whoever runs newsfold can turn them on by setting serve_write_token.",
}
_PROXY_HEADER = re.compile(r"forwarded|via|x-forwarded-.+|x-real-ip|x-original-.+|x-auth-request-.+|x-envoy-.+|cf-.+")
_OPEN_PATH = "/healthz"
_HOST_HEADER = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<plain>[^:]+))(?::\d+)?")
_ANSWER_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types rendered"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_safe_address(settings: Settings) -> None:
    advice = "Set {} to a random one, such as what `openssl rand -hex 24` prints"
    tokens = {"NEWSFOLD_SERVE_TOKEN": settings.serve_token, "NEWSFOLD_SERVE_WRITE_TOKEN": settings.serve_write_token}
    if not settings.serve_token and not is_loopback(settings.serve_host):
        raise NewsfoldError(
            f"other machines can reach {settings.serve_host!r}, so serving there needs a token. "
            + advice.format("NEWSFOLD_SERVE_TOKEN")
        )
    for name, token in tokens.items():
        if token and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
            raise NewsfoldError(
                f"the token must be {SHORTEST_TOKEN} or more ASCII characters, with no space. {advice.format(name)}"
            )
    if settings.serve_token and settings.serve_token == settings.serve_write_token:
        raise NewsfoldError("serve_write_token must differ from serve_token, or everyone who reads could write")


def writing_for(request: Request, settings: Settings) -> Writing:
    """Without a write token, only this machine's own programs and browsers may write."""
    if settings.serve_write_token:
        return "on" if _gives(request.headers, settings.serve_write_token) else "needs_token"
    return "off" if settings.serve_token or _came_through_proxy(request) else "on"


def require_writer(request: Request, settings: Settings) -> None:
    """A browser sends a saved password to any page's request, so the token alone does not say who asks."""
    site = request.headers.get("sec-fetch-site")
    if site != "same-origin" and (site or _has_other_origin(request.headers)):
        raise HTTPException(403, "A page on another site cannot write here.")
    if refusal := _NO_WRITING.get(writing_for(request, settings)):
        raise HTTPException(403, refusal)


def _came_through_proxy(request: Request) -> bool:
    """Most proxies name themselves in a header. One that does not, as nginx by default, leaves other signs."""
    headers = request.headers
    has_login = headers.get("authorization", "").lower().startswith("basic ")
    is_old_protocol = request.scope["http_version"] == "1.0"
    return any(map(_PROXY_HEADER.fullmatch, headers)) or has_login or is_old_protocol or _has_other_origin(headers)


def _has_other_origin(headers: Headers) -> bool:
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


class Guard:
    """Middleware that checks the Host header and the token before anything else reads a request."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._tokens = [settings.serve_token, settings.serve_write_token] if settings.serve_token else []
        self._local = is_loopback(settings.serve_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        is_sending = scope["method"] == "POST" and "expect" not in headers

        async def receive_noted() -> Message:
            nonlocal is_sending
            message = await receive()
            is_sending = message.get("more_body", False)
            return message

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ANSWER_HEADERS)
                # Most clients read no answer until they have sent all, and would see a refusal as a broken pipe.
                with suppress(TimeoutError):
                    async with asyncio.timeout(_DISCARD_SECONDS):
                        while is_sending:
                            await receive_noted()
            await send(message)

        await (self._refusal(scope["path"], headers) or self._app)(scope, receive_noted, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        # Without this, any site could point its own name at 127.0.0.1 and read the answers.
        host = _HOST_HEADER.fullmatch(headers.get("host", ""))
        if self._local and not (host and is_loopback(host["bracketed"] or host["plain"])):
            return JSONResponse({"detail": "The Host header must be localhost or a loopback address."}, 400)
        if self._tokens and path != _OPEN_PATH and not any(token and _gives(headers, token) for token in self._tokens):
            if headers.get("authorization", "").lower().startswith("bearer "):  # a browser must not ask for a password
                return JSONResponse({"detail": "The token is wrong."}, 401, {"WWW-Authenticate": "Bearer"})
            detail = "Enter the token as the password, with any user name. A program sends: Authorization: Bearer TOKEN"
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="newsfold"'})
        return None


def _gives(headers: Headers, token: str) -> bool:
    return compare_digest(_token_in(headers), token.encode())


def _token_in(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode()
    try:
        return b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
