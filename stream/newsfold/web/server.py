"""Runs the page's server."""

import logging
import socket
from contextlib import ExitStack

import uvicorn

from newsfold.ops.listening import listen, url_of
from newsfold.settings import Settings
from newsfold.web.access import Guard, require_safe_address
from newsfold.web.app import make_app
from newsfold.web.services import Services

log = logging.getLogger(__name__)


def run_server(settings: Settings) -> None:
    """Serve until interrupted."""
    require_safe_address(settings)
    with listen(settings.serve_host, settings.serve_port) as listener, ExitStack() as stack:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms
        app = Guard(make_app(Services(settings, stack)), settings)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=5
        )
        log.info("Serving at %s/", url_of(listener))
        uvicorn.Server(config).run([listener])
