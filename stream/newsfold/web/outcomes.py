"""Finds what became of each article of a posted request."""

import threading
import time
from contextlib import suppress

from confluent_kafka import Message
from msgspec import Struct

from newsfold.article import Arrival, Origin, make_event_id
from newsfold.errors import NewsfoldError, Unusable
from newsfold.events import Event, Result, Withdrawal
from newsfold.index.entry import Entry
from newsfold.index.inspect import open_view
from newsfold.index.results import results_of
from newsfold.intake.payload import decode_payload
from newsfold.intake.reader import ArticleReader
from newsfold.kafka.clients import headers_of, position_of
from newsfold.kafka.viewer import Viewer, time_of
from newsfold.settings import Settings
from newsfold.settings.redaction import redact
from newsfold.store.redis import RedisStore
from newsfold.web.finder import SEARCH_SECONDS
from newsfold.web.previews import decode
from newsfold.web.receipts import ArticleError, Receipt, message_key
from newsfold.worker.lookup import FETCH_BYTES

_EXPIRED = ArticleError("expired", "it was sent, but neither Kafka nor the index holds its verdict any more")
_LOST_SECONDS = 600
"""Until then, a dead letter may only be hidden behind another worker's open transaction."""


class _Named(Struct):
    event_id: str


class Tally:
    """What is known of one request so far."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt
        self.found: dict[int, Result | ArticleError] = dict(receipt.refused)
        """By the article's index."""
        self.lane = ""
        self.trouble: str | None = None
        """Why the last look for the rest failed."""
        self.waiting: dict[str, tuple[int, Message]] = {}
        """By event id, the index and the input message of each of the rest."""
        self.unindexed: set[str] = set()
        """Those that a worker has passed, and of which the index has no verdict."""
        self.positions = {(topic, n): end for topic, ends in receipt.ends.items() for n, end in enumerate(ends)}

    @property
    def is_done(self) -> bool:
        return len(self.found) == self.receipt.size

    def settle(self, event_id: str, outcome: Result | ArticleError) -> None:
        self.found[self.waiting.pop(event_id)[0]] = outcome


class Outcomes:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._viewer = Viewer(settings, fetch_bytes=FETCH_BYTES)
        self._store = RedisStore(settings.redis, settings.name)
        self._reader = ArticleReader(settings)
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._viewer.close()
            self._store.close()

    def advance(self, tally: Tally) -> None:
        """Look once for what is missing. While a server is down, it stays missing."""
        if self._lock.acquire(timeout=1):
            try:
                self._viewer.deadline, tally.trouble = time.monotonic() + SEARCH_SECONDS, None
                self._advance(tally)
            except NewsfoldError as error:
                tally.trouble = redact(str(error), self._settings)
            finally:
                self._lock.release()

    def _advance(self, tally: Tally) -> None:
        if not tally.lane:
            self._read_input(tally)
        committed = self._viewer.committed([tally.receipt.input])[tally.receipt.input]
        judged = [id for id, (_, message) in tally.waiting.items() if position_of(message)[2] < committed]
        # The topics come last where they may lack some, or they would be read to their ends.
        steps = [self._read_outputs, self._read_recrawls]
        for step in steps if self._settings.publish_recrawls else reversed(steps):
            if wanted := {id for id in judged if id in tally.waiting}:
                step(tally, wanted)
        if time.time() - tally.receipt.time > _LOST_SECONDS:
            for event_id in tally.unindexed & tally.waiting.keys():
                tally.settle(event_id, _EXPIRED)

    def _read_input(self, tally: Tally) -> None:
        receipt, at = tally.receipt, tally.receipt.input
        if (lane := self._viewer.lanes([at[0]]).get(at)) is None:
            return
        extent = self._viewer.extents([at])[at]
        unread = {message_key(receipt.id, n): n for n in range(receipt.size) if n not in tally.found}
        for message in self._viewer.read({at: range(max(tally.positions[at], extent.start), extent.stop)}):
            if (index := unread.pop(message.key() or b"", None)) is not None:
                tally.waiting[make_event_id(lane, position_of(message)[2], message.value() or b"")] = index, message
            if not unread:
                break
        if unread and tally.positions[at] >= extent.start:  # an open transaction before ours hides them for now
            return
        tally.lane = lane
        tally.found |= dict.fromkeys(unread.values(), _EXPIRED)

    def _read_outputs(self, tally: Tally, wanted: set[str]) -> None:
        topics = self._settings.topics
        origins = {tuple(map(str, position_of(tally.waiting[id][1]))): id for id in wanted}
        names = (topics.unique, topics.related, topics.duplicate, topics.withdrawn, topics.dead_letter)
        extents = self._viewer.extents(self._viewer.partitions(names))
        unread = {at: range(max(tally.positions.get(at, 0), each.start), each.stop) for at, each in extents.items()}
        for message in self._viewer.read(unread):
            value = message.value()
            if message.topic() == topics.dead_letter:
                headers = headers_of(message)
                origin = tuple(headers.get(f"origin.{part}", "") for part in ("topic", "partition", "offset"))
                if origins.get(origin) in wanted:
                    error = ArticleError(headers.get("cause", "unknown"), headers.get("detail", ""))
                    tally.settle(origins[origin], error)
                    wanted.remove(origins[origin])
            elif (named := decode(value, _Named)) and named.event_id in wanted:
                result = decode(value, Withdrawal) if message.topic() == topics.withdrawn else decode(value, Event)
                if result:
                    tally.settle(named.event_id, result)
                    wanted.remove(named.event_id)
            if not wanted:
                return

    def _read_recrawls(self, tally: Tally, wanted: set[str]) -> None:
        """With publish_recrawls = false, only the index has their verdicts."""
        if (view := open_view(self._store)) is None:
            return
        view.read(verdicts=map(bytes.fromhex, wanted))
        recrawls = []
        for event_id in wanted:
            stored = view.verdicts[bytes.fromhex(event_id)]
            if stored is None:
                tally.unindexed.add(event_id)
            elif stored.version and stored.reason == "recrawl":
                with suppress(Unusable):
                    recrawls.append((self._entry(event_id, tally), stored))
        view.read(pages=[entry.page for entry, _ in recrawls])
        for result in results_of(recrawls, view):
            tally.settle(result.event_id, result)

    def _entry(self, event_id: str, tally: Tally) -> Entry:
        message = tally.waiting[event_id][1]
        topic, partition, offset = position_of(message)
        arrival = Arrival(
            article=self._reader.read(decode_payload(message.value())),
            origin=Origin(topic=topic, partition=partition, offset=offset),
            event_id=event_id,
            received=time_of(message),
            lane=tally.lane,
            position=offset,
        )
        return Entry(arrival, self._settings.key)
