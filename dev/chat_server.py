"""A stand-in for a chat server, which answers as it is told to and fails on request."""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, Self

from newsfold.llm.check import CASES

Fault = Literal["hang", "trickle", "hang_up", "rate_limit", "server_error", "wrong_key", "babble", "web_page"]
Judge = Callable[[dict[str, Any], dict[str, Any]], str]
"""Gives the word for a new article and an earlier one."""

INPUT_TOKENS, OUTPUT_TOKENS = 500, 10
_RIGHT: dict[str, Sequence[str]] = {case.question.as_json(): case.right for case in CASES}
_STATUSES = {"rate_limit": 429, "server_error": 503, "wrong_key": 401}


class StandInModel:
    """While `fault` is set, every request meets it. `passes_check` makes it answer the made-up pairs rightly."""

    def __init__(self, judge: Judge = lambda new, earlier: "unsure", *, passes_check: bool = True) -> None:
        self.judge, self.passes_check = judge, passes_check
        self.fault: Fault | None = None
        self.seconds = 0.0
        """How long an answer takes."""
        self.requests: list[dict[str, Any]] = []
        self.questions: list[dict[str, Any]] = []
        """Those about real articles."""
        self.headers: dict[str, str] = {}
        """Those of the last request, with their names in lower case."""
        self._closed = threading.Event()
        model = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self) -> None:
                with suppress(ConnectionError, json.JSONDecodeError):  # the client gave up
                    super().handle()

            def do_POST(self) -> None:
                model._serve(self)

            def log_message(self, *_: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 1024

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def settings(self) -> dict[str, Any]:
        return {"llm_url": self.url, "llm_model": "stand-in"}

    @property
    def env(self) -> dict[str, str]:
        return {f"NEWSFOLD_{name.upper()}": value for name, value in self.settings.items()}

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request: dict[str, Any]) -> tuple[int, Any]:
        """The status and the JSON of a response without a fault."""
        text = request["messages"][-1]["content"]
        question = json.loads(text)
        right = _RIGHT.get(text) if self.passes_check else None
        answers = right or [self.judge(question["new"], earlier) for earlier in question["earlier"]]
        return 200, completion(json.dumps({"answers": answers}))

    def _serve(self, handler: BaseHTTPRequestHandler) -> None:
        request, fault = json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))), self.fault
        self.headers = {name.lower(): value for name, value in handler.headers.items()}
        self.requests.append(request)
        if (text := request["messages"][-1]["content"]) not in _RIGHT:
            self.questions.append(json.loads(text))
        self._closed.wait(600 if fault == "hang" else self.seconds)
        if fault in ("hang", "hang_up"):
            handler.close_connection = True
            return
        status, reply = self.respond(request)
        if fault in _STATUSES:  # as some servers do, it quotes the key
            status, reply = _STATUSES[fault], {"error": {"message": f"no: {handler.headers['Authorization']}"}}
        elif fault == "babble":
            reply = completion("Sure! These articles are the same, same, same")
        body = b"<html>Please log in</html>" if fault == "web_page" else json.dumps(reply).encode()
        handler.send_response(status)
        handler.send_header("Content-Type", "application/json")
        handler.send_header("Content-Length", str(1_000_000 if fault == "trickle" else len(body)))
        handler.send_header("Retry-After-Ms", "10")
        handler.end_headers()
        while fault == "trickle" and not self._closed.wait(0.05):
            handler.wfile.write(b" ")
        handler.wfile.write(body)


def completion(content: str | None, finish_reason: str = "stop") -> dict[str, Any]:
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}
