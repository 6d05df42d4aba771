"""The few lines of HTTP that a worker serves. The standard library's server keeps the process light."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from newsfold.ops.listening import listen, url_of

Route = Callable[[], tuple[HTTPStatus, str]]

PLAIN_TEXT = "text/plain; version=0.0.4; charset=utf-8"  # the version is that of Prometheus's format

log = logging.getLogger(__name__)


@contextmanager
def serving(host: str, port: int, routes: Mapping[str, Route]) -> Iterator[str]:
    """Answer GET requests for the routes' paths until the block ends. Gives the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            route = routes.get(self.path.partition("?")[0])
            status, text = route() if route else (HTTPStatus.NOT_FOUND, f"try {', '.join(routes)}\n")
            body = text.encode()
            self.send_response(status)
            self.send_header("Content-Type", PLAIN_TEXT)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """A line for every scrape would drown the worker's log."""

    with _Server((host, port), Handler, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = listen(host, port)
        threading.Thread(target=server.serve_forever, args=(0.2,), name="metrics", daemon=True).start()
        try:
            yield url_of(server.socket)
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_: object) -> None:
        log.debug("A request to the metrics port failed", exc_info=True)
