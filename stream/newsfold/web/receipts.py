"""Sends a request's articles to the input topic, once however often the request is made.

The articles and their receipt go in one transaction. Every server uses one transactional id, so whoever holds it has
read every receipt: another server must take the id away before it can add one.
"""

import random
import threading
import time
from collections.abc import Sequence

from confluent_kafka import KafkaException
from msgspec import Struct, json

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.kafka.clients import kafka_errors, make_admin, position_of
from newsfold.kafka.outgoing import OutputRecord
from newsfold.kafka.topics import create_missing
from newsfold.kafka.transactions import Publisher, TooLarge
from newsfold.kafka.viewer import Partition, Viewer
from newsfold.settings import Settings
from newsfold.web.finder import SEARCH_SECONDS
from newsfold.web.previews import decode
from newsfold.worker.lookup import FETCH_BYTES

KEPT_SECONDS = 86_400
_RETRY_SECONDS = 10


class ArticleError(Struct):
    cause: str
    """That of a dead letter."""
    detail: str


class Receipt(Struct):
    id: str
    body: str
    """A digest of the request's."""
    time: float
    size: int
    refused: dict[int, ArticleError]
    """By their index, the articles that Kafka would not have taken."""
    input: Partition
    ends: dict[str, list[int]]
    """Where the partitions of each topic ended before the articles were sent."""


def message_key(request_id: str, index: int) -> bytes:
    return f"{request_id}:{index}".encode()


class Receipts:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._viewer = Viewer(settings, fetch_bytes=FETCH_BYTES)
        self._publisher: Publisher | None = None
        self._packed: dict[str, tuple[float, bytes]] = {}
        self._positions: dict[Partition, int] = {}
        self._failure: tuple[float, str] | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._drop_publisher()
            self._viewer.close()

    def find(self, id: str) -> Receipt | None:
        with self._lock:
            if id not in self._packed:
                self._read_new()
            return self._known(id)

    def send(self, id: str, body: str, articles: Sequence[bytes | ArticleError]) -> Receipt:
        """If a request with this id came before, that one's receipt. All articles are sent, or none."""
        asked = time.monotonic()
        with self._lock, kafka_errors(self._settings):
            if self._failure and self._failure[0] > asked:  # or each request in the queue would wait as long again
                raise Unreachable(self._failure[1])
            deadline = time.monotonic() + _RETRY_SECONDS
            while True:
                try:
                    return self._known(id) or self._send(id, body, articles)
                except (KafkaException, NewsfoldError) as failure:
                    self._drop_publisher()
                    if isinstance(failure, TooLarge) and failure.topic == self._settings.topics.raw:
                        articles = _less_largest(articles, failure)
                    elif not isinstance(failure, KafkaException | Unreachable):
                        raise
                    elif time.monotonic() > deadline:
                        self._failure = time.monotonic(), f"Kafka at {self._settings.kafka} does not take articles now"
                        raise
                time.sleep(random.uniform(0, 0.3))  # another server may want the id too

    def _send(self, id: str, body: str, articles: Sequence[bytes | ArticleError]) -> Receipt:
        settings, topics = self._settings, self._settings.topics
        if self._publisher is None:
            create_missing(make_admin(settings), settings, [topics.raw, settings.requests])
            self._publisher = Publisher(settings, f"{settings.name}.post")
            self._publisher.find_leaders([topics.raw, settings.requests])
            self._read_new()
            if receipt := self._known(id):
                return receipt
        ends: dict[str, list[int]] = {}
        answering = [topic for topic in topics if topic not in (topics.clusters, topics.stories)]
        for (topic, _), extent in self._viewer.extents(self._viewer.partitions(answering)).items():
            ends.setdefault(topic, []).append(extent.stop)
        if topics.raw not in ends:
            raise Unreachable(f"the topic {topics.raw} is missing")
        partition = random.randrange(len(ends[topics.raw]))  # one, so that the articles are judged in order
        refused = {index: article for index, article in enumerate(articles) if isinstance(article, ArticleError)}
        receipt = Receipt(id, body, time.time(), len(articles), refused, (topics.raw, partition), ends)
        packed = json.encode(receipt)
        with self._publisher.transaction():
            self._publisher.send(
                OutputRecord(topics.raw, message_key(id, index), article, [], partition)
                for index, article in enumerate(articles)
                if isinstance(article, bytes)
            )
            self._publisher.send([OutputRecord(settings.requests, id.encode(), packed, [])])
        self._remember(receipt, packed)
        return receipt

    def _known(self, id: str) -> Receipt | None:
        sent, packed = self._packed.get(id, (0, b""))
        return json.decode(packed, type=Receipt) if time.time() - sent < KEPT_SECONDS else None

    def _remember(self, receipt: Receipt, packed: bytes) -> None:
        self._packed.pop(receipt.id, None)
        self._packed[receipt.id] = receipt.time, packed
        while self._packed and time.time() - self._packed[oldest := next(iter(self._packed))][0] > KEPT_SECONDS:
            del self._packed[oldest]

    def _read_new(self) -> None:
        extents = self._viewer.extents(self._viewer.partitions([self._settings.requests]))
        unread = {
            at: range(self._positions[at], extent.stop) if self._positions.get(at, -1) in extent else extent
            for at, extent in extents.items()
            if self._positions.get(at) != extent.stop
        }
        self._viewer.deadline = time.monotonic() + SEARCH_SECONDS  # the next request goes on from there
        for message in self._viewer.read(unread):
            topic, partition, offset = position_of(message)
            self._positions[topic, partition] = offset + 1
            if receipt := decode(message.value(), Receipt):
                self._remember(receipt, message.value() or b"")
        self._positions = {at: extent.stop for at, extent in extents.items()}

    def _drop_publisher(self) -> None:
        publisher, self._publisher = self._publisher, None
        if publisher:
            publisher.close()


def _less_largest(articles: Sequence[bytes | ArticleError], failure: TooLarge) -> list[bytes | ArticleError]:
    """A topic that the user made may take less than a worker does."""
    largest = max((article for article in articles if isinstance(article, bytes)), key=len)
    return [ArticleError("too_large", str(failure)) if article is largest else article for article in articles]
