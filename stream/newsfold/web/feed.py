"""Follows the output topics, from a little way back, and keeps what the page shows."""

import threading
import time
from collections.abc import Callable

from confluent_kafka import Message
from msgspec import Struct

from newsfold.errors import NewsfoldError
from newsfold.events import ClusterState, Event, Verdict
from newsfold.kafka.clients import headers_of, position_of
from newsfold.kafka.viewer import Partition, Viewer, time_of
from newsfold.ops.redaction import redact
from newsfold.ops.status import Problem, Status
from newsfold.settings import Settings
from newsfold.web import previews
from newsfold.web.history import History, LagPoint, Throughput
from newsfold.web.past_lag import PastLag
from newsfold.web.previews import ArticlePreview, DeadLetterPreview, RecordOffset
from newsfold.web.recent import Recent, Source, Story

_LOOK_BACK = 2_000  # offsets in each partition


class Overview(Struct, kw_only=True):
    status: Status
    lag: list[LagPoint]
    throughput: Throughput
    verdicts: dict[Verdict, int]
    articles: list[ArticlePreview]
    stories: list[Story]
    sources: list[Source]
    dead_letters: list[DeadLetterPreview]


class Feed:
    """One thread calls `catch_up` again and again, and any other may read."""

    def __init__(self, settings: Settings, status: Callable[[], Status]) -> None:
        self._settings, self._topics, self._status = settings, settings.topics, status
        self._viewer = Viewer(settings, fetch_bytes=1 << 20)
        self._positions: dict[Partition, int] | None = None
        self._past_lag: PastLag | None = PastLag(self._topics.raw)
        self._trouble: str | None = None
        self._lock = threading.Lock()
        self._recent, self._history = Recent(), History()

    def close(self) -> None:
        self._viewer.close()

    def catch_up(self) -> None:
        status = self._status()
        with self._lock:
            self._history.forget_old(status.time)
            if status.lag:
                self._history.note_lag(status.lag.seconds, status.time)
        try:
            self._read_news()
            if self._past_lag:
                waits = self._past_lag.waits(self._viewer)
                with self._lock:
                    self._history.estimate_lag(waits, status.lag.seconds if status.lag else 0, status.time)
                self._past_lag = None
            self._trouble = None
        except NewsfoldError as error:
            self._trouble = redact(str(error), self._settings)

    def overview(self, verdict: Verdict | None) -> Overview:
        status = self._status()
        if self._trouble and status.lag:
            status.problems.append(Problem("kafka", "The output topics cannot be read", self._trouble))
        with self._lock:
            return Overview(
                status=status,
                lag=self._history.lag(),
                throughput=self._history.throughput(),
                verdicts=self._recent.verdicts(),
                articles=self._recent.articles(verdict),
                stories=self._recent.stories(),
                sources=self._recent.sources(),
                dead_letters=self._recent.dead_letters(),
            )

    def place_of(self, event_id: str) -> RecordOffset | None:
        with self._lock:
            return self._recent.place_of(event_id)

    def _read_news(self) -> None:
        outputs = [topic for topic in self._topics if topic != self._topics.raw]
        extents = self._viewer.extents(self._viewer.partitions(outputs))
        if self._positions is None:
            self._positions = self._starting_positions(extents)
        unread = {}
        for partition, extent in extents.items():
            position = self._positions.get(partition, extent.start)
            made_anew = position > extent.stop
            unread[partition] = extent if made_anew else range(max(position, extent.start), extent.stop)
        for message in self._viewer.read(unread):
            place = RecordOffset(*position_of(message))
            with self._lock:
                self._take(message, place)
            self._positions[place.topic, place.partition] = place.offset + 1
        self._positions = {partition: extent.stop for partition, extent in extents.items()}

    def _starting_positions(self, extents: dict[Partition, range]) -> dict[Partition, int]:
        """All verdict partitions start at one moment, or the busiest would be missing from the shares and the chart."""
        tails = {partition: extent[-_LOOK_BACK:] for partition, extent in extents.items()}
        verdicts = {
            at: tail for at, tail in tails.items() if at[0] not in (self._topics.clusters, self._topics.dead_letter)
        }
        cuts = self._viewer.first({at: tail for at, tail in verdicts.items() if tail != extents[at]})
        if cuts:
            self._history.since = min(max(map(time_of, cuts.values())), time.time())
            for partition, rest in self._viewer.since(verdicts, self._history.since).items():
                tails[partition] = rest[-_LOOK_BACK:]
        return {partition: tail.start for partition, tail in tails.items()}

    def _take(self, message: Message, place: RecordOffset) -> None:
        value, published = message.value(), time_of(message)
        if place.topic == self._topics.dead_letter:
            self._recent.add_dead_letter(previews.preview_dead_letter(value or b"", headers_of(message), published))
        elif place.topic == self._topics.clusters:
            if state := previews.decode(value, ClusterState):
                self._recent.add_cluster(previews.preview_cluster(state), published)
        elif event := previews.decode(value, Event):
            if event.verdict == "related" and place.topic != self._topics.related:
                return  # it is in both topics
            self._recent.add_article(previews.preview_article(event, published), place)
            self._history.count(event.verdict, published)
            if self._past_lag:
                self._past_lag.sample(event, published)
