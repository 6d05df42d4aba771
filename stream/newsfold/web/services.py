"""What the routes share: the connections to Kafka and Redis, and the threads that read them."""

import threading
from contextlib import ExitStack, closing

from newsfold.ops.probe import Probe
from newsfold.ops.watcher import Watcher
from newsfold.pair.sides import Pairing
from newsfold.settings import Settings
from newsfold.web.feed import Feed
from newsfold.web.finder import Finder
from newsfold.web.history import LagHistory
from newsfold.web.outcomes import Outcomes
from newsfold.web.receipts import Receipts


class Services:
    """They start whether or not Kafka and Redis are up, so that the page can say which is down."""

    def __init__(self, settings: Settings, stack: ExitStack) -> None:
        self.settings = settings
        self.analyzing = threading.Lock()
        """The analyzers serve one thread at a time."""
        self.feed = Feed(settings)
        self.lag = LagHistory(self.feed.db)
        self.watcher = stack.enter_context(Watcher(settings))
        self.pairing = Pairing(settings)  # a scorer that cannot be made fails now, and not at the first request
        self.watcher.wait_for_answers()
        stack.enter_context(Probe("Kafka", self._follow, self.feed.close, interval=1))
        filler = stack.enter_context(Probe("Kafka", self.feed.fill, self.feed.close_filler, interval=1))
        self.finder = stack.enter_context(closing(Finder(settings, self.feed)))
        self.receipts = stack.enter_context(closing(Receipts(settings)))
        self.outcomes = stack.enter_context(closing(Outcomes(settings)))
        if self.watcher.status().lag:
            filler.wait()

    def _follow(self) -> None:
        status = self.watcher.status()
        self.feed.follow()
        with self.feed.db.transaction():
            self.lag.note(status.lag.seconds if status.lag else None, status.time)
