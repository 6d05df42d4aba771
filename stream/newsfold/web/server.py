"""Runs the page's server, and the threads that read Kafka and Redis for it."""

import logging
from contextlib import closing

import uvicorn

from newsfold.library import dedupe
from newsfold.ops.listening import listen, url_of
from newsfold.ops.probe import Probe
from newsfold.ops.watcher import Watcher
from newsfold.settings import Settings
from newsfold.web.access import Guard, require_safe_address
from newsfold.web.app import make_app
from newsfold.web.feed import Feed
from newsfold.web.finder import Finder

log = logging.getLogger(__name__)


def run_server(settings: Settings) -> None:
    """Serve until interrupted. It starts whether or not Kafka and Redis are up, so that it can say which is down."""
    require_safe_address(settings)
    with listen(settings.serve_host, settings.serve_port) as listener, Watcher(settings) as watcher:
        dedupe([], settings)  # a scorer that cannot be made fails now, and not at the first request
        watcher.wait_for_answers()
        feed = Feed(settings, watcher.status)
        with Probe("Kafka", feed.catch_up, feed.close, interval=1), closing(Finder(settings, feed.place_of)) as finder:
            app = Guard(make_app(settings, watcher, feed, finder), settings)
            config = uvicorn.Config(
                app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=5
            )
            log.info("Serving at %s/", url_of(listener))
            uvicorn.Server(config).run([listener])
