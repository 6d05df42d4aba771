"""Follows the output topics, from some way back, and keeps what the page shows."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import ceil

from confluent_kafka import Message
from msgspec import Struct

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.events import Event, StoryState, Verdict, Withdrawal
from newsfold.kafka.clients import headers_of, position_of
from newsfold.kafka.viewer import Partition, Viewer, time_of
from newsfold.ops.health import health_of
from newsfold.ops.status import Problem, Status
from newsfold.settings import Settings
from newsfold.settings.redaction import redact
from newsfold.web import panels
from newsfold.web.history import History, LagPoint, Throughput
from newsfold.web.past_lag import PastLag
from newsfold.web.previews import ArticlePreview, DeadLetterPreview, ListRow, decode, preview_dead_letter
from newsfold.web.recent import Recent, one_page
from newsfold.web.withdrawals import Withdrawals, pages_named
from newsfold.worker.lookup import FETCH_BYTES

_ARTICLES, _DEAD_LETTERS = 20, 5
_PATIENCE_SECONDS = 1


class Overview(Struct, kw_only=True):
    status: Status
    lag: list[LagPoint]
    throughput: Throughput
    verdicts: dict[Verdict, int]
    articles: list[ArticlePreview]
    stories: list[panels.StoryPreview]
    sources: list[panels.Source]
    dead_letters: list[DeadLetterPreview]
    dead_letter_count: int


class Feed:
    """One thread calls `catch_up` again and again, and any other may read."""

    def __init__(self, settings: Settings, status: Callable[[], Status]) -> None:
        self._settings, self._topics, self._status = settings, settings.topics, status
        self._followed = [topic for topic in self._topics if topic not in (self._topics.raw, self._topics.clusters)]
        self._viewer = Viewer(settings, fetch_bytes=FETCH_BYTES)
        self._positions: dict[Partition, int] | None = None
        self._past_lag: PastLag | None = PastLag(settings.is_input)
        self._trouble: str | None = None
        self._knows_withdrawals = False
        self._read_at = 0.0
        self._reading, self._memory = threading.Lock(), threading.Lock()
        self._recent, self._history = Recent(settings.serve_articles), History()

    def close(self) -> None:
        with self._reading:
            self._viewer.close()

    def catch_up(self) -> None:
        status = self._status()
        with self._memory:
            self._history.forget_old(status.time)
            if status.lag:
                self._history.note_lag(status.lag.seconds, status.time)
        with self._reading, self._noting_trouble():
            self._read_news()
            if self._past_lag:
                waits = self._past_lag.waits(self._viewer)
                with self._memory:
                    self._history.estimate_lag(waits, status.lag.seconds if status.lag else 0, status.time)
                self._past_lag = None

    @contextmanager
    def recent(self) -> Iterator[Recent]:
        """With all that was published before the call, unless Kafka is down or the feed is far behind."""
        asked = time.monotonic()
        if not self._trouble and self._reading.acquire(timeout=_PATIENCE_SECONDS):
            try:
                with self._noting_trouble():
                    if self._read_at < asked:
                        self._read_news()
            finally:
                self._reading.release()
        with self._memory:
            yield self._recent

    def withdrawals(self) -> Withdrawals:
        """For text that is read from Kafka. None may be shown before the withdrawals are known."""
        with self.recent() as recent:
            if not self._knows_withdrawals:
                raise Unreachable(self._trouble or "the withdrawals are still being read from Kafka")
            return recent.withdrawals

    def overview(self, verdict: Verdict | None) -> Overview:
        with self.recent() as recent:
            status = self._status()
            if self._trouble and status.lag:
                status.problems.append(Problem("kafka", "The output topics cannot be read", self._trouble))
                status.health = health_of(sorted(status.problems, key=lambda problem: problem.level != "failing"))
            letters = recent.dead_letters(None, None, _DEAD_LETTERS)
            return Overview(
                status=status,
                lag=self._history.lag(),
                throughput=self._history.throughput(),
                verdicts=panels.count_verdicts(recent),
                articles=one_page(recent.articles(verdict=verdict), lambda each: each.event_id, None, _ARTICLES)[0],
                stories=panels.biggest_stories(recent),
                sources=panels.notable_sources(recent),
                dead_letters=letters.dead_letters,
                dead_letter_count=letters.total,
            )

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
            self._trouble = None
        except NewsfoldError as error:
            self._trouble = redact(str(error), self._settings)

    def _read_news(self) -> None:
        began = time.monotonic()
        extents = self._viewer.extents(self._viewer.partitions(self._followed))
        if self._positions is None:
            self._positions = self._starting_positions(extents)
        unread = {}
        for partition, extent in extents.items():
            position = self._positions.get(partition, extent.start)
            made_anew = position > extent.stop
            unread[partition] = extent if made_anew else range(max(position, extent.start), extent.stop)
        withdrawn = {at: unread.pop(at) for at in extents if at[0] == self._topics.withdrawn}
        for ranges in (withdrawn, unread):
            for message in self._viewer.read(ranges):
                topic, number, offset = position_of(message)
                with self._memory:
                    self._take(message)
                self._positions[topic, number] = offset + 1
            self._knows_withdrawals = True
        self._positions = {partition: extent.stop for partition, extent in extents.items()}
        self._read_at = began

    def _starting_positions(self, extents: dict[Partition, range]) -> dict[Partition, int]:
        """Withdrawals are read whole, and of each other topic as much as is remembered."""
        sizes = Counter[str]()
        for (topic, _), extent in extents.items():
            sizes[topic] += len(extent)
        tails = {
            at: extent[-ceil(len(extent) * self._settings.serve_articles / sizes[at[0]]) :]
            for at, extent in extents.items()
            if extent and at[0] != self._topics.withdrawn
        }
        verdicts = {
            at: tail for at, tail in tails.items() if at[0] not in (self._topics.stories, self._topics.dead_letter)
        }
        if cuts := self._viewer.first({at: tail for at, tail in verdicts.items() if tail != extents[at]}):
            self._history.since = min(max(map(time_of, cuts.values())), time.time())
        return {partition: tail.start for partition, tail in tails.items()}

    def _take(self, message: Message) -> None:
        value, published, place = message.value(), time_of(message), position_of(message)
        if place[0] == self._topics.dead_letter:
            letter = preview_dead_letter(value or b"", headers_of(message), place, published)
            self._recent.add_dead_letter(letter, pages_named(value or b""), place[2])
        elif place[0] == self._topics.withdrawn:
            if withdrawal := decode(value, Withdrawal):
                self._recent.withdrawals.add(withdrawal)
        elif place[0] == self._topics.stories:
            if story := decode(value, StoryState):
                self._recent.add_story(story, published)
        elif (event := decode(value, Event)) and place[0] == getattr(self._topics, event.verdict):
            self._recent.add_article(ListRow.of(event, place, published))
            if not event.released_from:
                self._history.count(event.verdict, published)
                if self._past_lag:
                    self._past_lag.sample(event, published)
