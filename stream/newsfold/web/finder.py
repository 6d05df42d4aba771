"""Reads from Kafka what the database lacks: whole texts, and events from beyond the reach of its lists."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator

from confluent_kafka import Message, murmur2
from fastapi import HTTPException
from msgspec import Struct
from msgspec.structs import replace

from newsfold.errors import NewsfoldError
from newsfold.events import Event
from newsfold.index.inspect import look_up
from newsfold.kafka.clients import headers_of, position_of
from newsfold.kafka.viewer import Partition, Viewer, time_of
from newsfold.printing import printable
from newsfold.settings import Settings
from newsfold.settings.redaction import redact
from newsfold.store.redis import RedisStore
from newsfold.web.articles import is_named
from newsfold.web.feed import Feed
from newsfold.web.previews import DeadLetterPreview, decode, preview_dead_letter
from newsfold.web.stories import WholeStory, merged_ids, whole_story
from newsfold.web.withdrawals import Withdrawals, letter_text, pages_named, without_text
from newsfold.web.words import plain_url
from newsfold.withdrawn import without_withdrawn_text
from newsfold.worker.lookup import FETCH_BYTES, Published, fetch_event

SEARCH_SECONDS = 10


class WholeDeadLetter(Struct):
    dead_letter: DeadLetterPreview
    text: str
    """All that the topic holds of it, with control characters and bytes that are no UTF-8 spelled out."""


class _Names(Struct):
    event_id: str
    id: str
    url: str | None
    story_id: str


class Finder:
    """A search puts what it finds into the database. It gives the reason if it may have missed something."""

    def __init__(self, settings: Settings, feed: Feed) -> None:
        self._settings, self._feed = settings, feed
        self._verdict_topics = (settings.topics.unique, settings.topics.related, settings.topics.duplicate)
        self._viewer, self._searcher = Viewer(settings), Viewer(settings, fetch_bytes=FETCH_BYTES)
        self._store = RedisStore(settings.redis, settings.name)
        self._reading, self._searching = threading.Lock(), threading.Lock()

    def close(self) -> None:
        with self._reading, self._searching:
            for each in (self._viewer, self._searcher, self._store):
                each.close()

    def ask_index(self, name: str) -> str | None:
        """Search by id, event id or URL. The index says where to read, for the articles that it still has."""
        return self._search(self._indexed(name))

    def scan(self, name: str) -> str | None:
        """Search the whole verdict topics by id, event id or URL."""
        link = plain_url(name)
        return self._search(
            self._events(lambda e: name in (e.id, e.event_id) or ("/" in name and plain_url(e.url or "") == link))
        )

    def knows(self, name: str) -> bool:
        with self._feed.db.transaction() as db:
            where, values = is_named(name)
            return bool(db.run(f"SELECT 1 FROM articles a WHERE {where} LIMIT 1", *values))

    def event(self, event_id: str, *, is_required: bool = True) -> Event | None:
        """The whole event, less the text of withdrawn pages. If it `is_required`, a search that stops early fails."""
        trouble = None
        if not self._place_of(event_id) and not self._feed.holds_all("article", "recrawl"):
            self.ask_index(event_id)
            trouble = None if self._place_of(event_id) else self.scan(event_id)
        place = self._place_of(event_id)
        if trouble and is_required and not place:
            raise HTTPException(404, f"This article was not found. {trouble}")
        event = decode(message.value(), Event) if place and (message := self._read(*place)) else None
        with self._feed.view(with_withdrawals=True) as db:
            return event and without_withdrawn_text(event, Withdrawals(db))

    def story(self, story_id: str) -> WholeStory:
        """If a story began before the reach of the lists, its partitions are searched for the rest."""
        holds_all = self._feed.holds_all("article")
        with self._feed.db.transaction() as db:
            found, parts = whole_story(db, story_id), merged_ids(db, story_id)
            is_listed = "SELECT 1 FROM articles WHERE event_id = ? AND shelf = 'article'"
            began_in_reach = all(db.run(is_listed, part) for part in parts) and not self._feed.shortfall()
        if holds_all or began_in_reach or not _lacks_articles(found):
            return replace(found, incomplete=self._feed.trouble and self._feed.shortfall())
        trouble = self._search(self._events(lambda event: event.story_id in parts, parts))
        with self._feed.db.transaction() as db:
            return replace(whole_story(db, story_id), incomplete=trouble)

    def dead_letter(self, partition: int, offset: int) -> WholeDeadLetter | None:
        if (message := self._read((self._settings.topics.dead_letter, partition), offset)) is None:
            return None
        value = message.value() or b""
        letter = preview_dead_letter(value, headers_of(message), position_of(message), time_of(message))
        with self._feed.view(with_withdrawals=True) as db:
            if Withdrawals(db).has_any(pages_named(letter_text(value))):
                return WholeDeadLetter(without_text(letter), "")
        return WholeDeadLetter(letter, "\n".join(map(printable, value.decode(errors="backslashreplace").split("\n"))))

    def _place_of(self, event_id: str) -> tuple[Partition, int] | None:
        with self._feed.db.transaction() as db:
            places = db.run("SELECT lane, offset FROM articles WHERE event_id = ?", event_id)
        return next(((at, offset) for lane, offset in places if (at := self._feed.partition_of(lane))), None)

    def _read(self, at: Partition, offset: int) -> Message | None:
        with self._reading:
            extents = self._viewer.extents(each for each in self._viewer.partitions([at[0]]) if each == at)
            return (
                self._viewer.first({at: range(offset, offset + 1)}).get(at) if offset in extents.get(at, ()) else None
            )

    def _search(self, events: Iterable[Published]) -> str | None:
        """`events` must do nothing until it is iterated."""
        if not self._searching.acquire(timeout=SEARCH_SECONDS):
            return "Kafka was not searched, because other searches were under way."
        found: list[Published] = []
        try:
            self._searcher.deadline = time.monotonic() + SEARCH_SECONDS
            found.extend(events)
        except NewsfoldError as error:
            return f"Older articles may be missing: {redact(str(error), self._settings)}"
        finally:
            self._searching.release()
            if found:
                self._feed.add_found(found)
        return None

    def _indexed(self, name: str) -> Iterator[Published]:
        for outline in (finding.event for finding in look_up(self._store, name)):
            if not self._place_of(outline.event_id) and (found := fetch_event(self._searcher, self._settings, outline)):
                yield found

    def _events(self, is_wanted: Callable[[_Names], bool], story_ids: Iterable[str] = ()) -> Iterator[Published]:
        """Events are keyed by their story, so with `story_ids` only their partitions are read."""
        viewer, partitions = self._searcher, list[Partition]()
        for each in filter(None, (viewer.partitions([topic]) for topic in self._verdict_topics)):
            partitions += {each[murmur2(story_id.encode(), len(each))] for story_id in story_ids} or each
        for message in viewer.read(viewer.extents(partitions)):
            names = decode(message.value(), _Names)
            if names and is_wanted(names) and (event := decode(message.value(), Event)):
                yield Published(event, position_of(message), time_of(message))


def _lacks_articles(found: WholeStory) -> bool:
    return not found.story or sum(each.reason != "revision" for each in found.articles) < found.story.article_count
