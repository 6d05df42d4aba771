"""Who may ask, and what a browser may do with the answers."""

import re
from base64 import b64decode
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from newsfold.errors import NewsfoldError
from newsfold.settings import Settings

SHORTEST_TOKEN = 16
_OPEN_PATH = "/healthz"
_HOST_HEADER = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<plain>[^:]+))(?::\d+)?")
_ANSWER_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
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
    advice = "Set NEWSFOLD_SERVE_TOKEN to a random one, such as what `openssl rand -hex 24` prints"
    if not settings.serve_token and not is_loopback(settings.serve_host):
        raise NewsfoldError(
            f"other machines can reach {settings.serve_host!r}, so serving there needs a token. {advice}"
        )
    if settings.serve_token and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", settings.serve_token):
        raise NewsfoldError(f"the token must be {SHORTEST_TOKEN} or more ASCII characters, with no space. {advice}")


class Guard:
    """Middleware that checks the Host header and the token before anything else reads a request."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.serve_token
        self._local = is_loopback(settings.serve_host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ANSWER_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        # Without this, any site could point its own name at 127.0.0.1 and read the answers.
        host = _HOST_HEADER.fullmatch(headers.get("host", ""))
        if self._local and not (host and is_loopback(host["bracketed"] or host["plain"])):
            return JSONResponse({"detail": "The Host header must be localhost or a loopback address."}, 400)
        if self._token and path != _OPEN_PATH and not compare_digest(_token_in(headers), self._token.encode()):
            detail = "Give the token as a bearer token, or as the password with any user name."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": 'Basic realm="newsfold"'})
        return None


def _token_in(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode()
    try:
        return b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
