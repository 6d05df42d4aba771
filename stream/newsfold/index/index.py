"""One client's handle on the index: the start and the commit of a batch, and what it remembers in between."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import TypeVar

from newsfold.index import layout
from newsfold.index.entry import Entry
from newsfold.index.head import Head, IndexLost, decode_head
from newsfold.index.records import StoredArticle, encode
from newsfold.index.view import View
from newsfold.match.cards import Sources
from newsfold.match.refs import Ref
from newsfold.match.scorer import Scorer
from newsfold.settings import Judging
from newsfold.store.protocol import Change, Store, StoreFull
from newsfold.text.counts import TermCounts

T = TypeVar("T")

_CACHED_ARTICLES = 8_192
_SHARE_COUNTS_EVERY = 6_000
"""Articles. It holds a batch up for several milliseconds. A worker also shares them once a minute."""


class Index:
    def __init__(self, store: Store, scorer: Scorer, settings: Judging) -> None:
        self.store = store
        self.window = settings.window_seconds
        self.shape = {"window": f"{self.window / 3600:g}h", "key": settings.key or "none", **scorer.shape}
        self.sources = Sources(settings.prefer_sources, settings.avoid_sources)
        self.counts = TermCounts()
        self.cache: dict[Ref, StoredArticle] = {}
        self.conflicts = 0
        self._counts_version = (0, 0)
        self._cached_at = (0, 0, 0)
        self._reached = (0, 0)
        self._dropped_early: list[str] = []

    def retry(self, attempt: Callable[[], T | None]) -> T:
        """Call `attempt` until it commits. After one loss it takes the lease, so that no worker starves."""
        result = attempt()
        while result is None:
            self.conflicts += 1
            with self.store.lease():
                result = attempt()
        return result

    def begin(self) -> Head | None:
        """Read the head, and start watching for other clients' commits."""
        packed = self.store.begin({layout.HEAD: [layout.HEAD_FIELD]})[layout.HEAD].get(layout.HEAD_FIELD)
        head = decode_head(packed) if packed else None
        epoch, withdrawals, sequence = self._cached_at
        if head is None or (head.epoch, head.withdrawals) != (epoch, withdrawals) or head.sequence < sequence:
            self.cache.clear()
        if head:
            self._cached_at = head.epoch, head.withdrawals, head.sequence
        for ref in list(islice(self.cache, max(len(self.cache) - _CACHED_ARTICLES, 0))):
            del self.cache[ref]
        return head

    def begin_or_create(self, now: float) -> Head:
        """For a client that has no Kafka behind it, an empty store is a new index."""
        head = self.begin() or self.new_head(now)
        head.require_open(self.shape)
        return head

    def view(self, head: Head) -> View:
        return View(self.store, head, self.sources, self.cache)

    def note_committed(self, view: View, entered: Iterable[Entry]) -> None:
        """Remember the articles that were just written, and count their terms."""
        view.articles.cache_written()
        self.counts.add([entry.fingerprint.terms for entry in entered if entry.fingerprint])

    def has_unpublished(self, event_ids: Mapping[str, list[str]]) -> bool:
        """Whether any of these events, given by lane, was admitted and may be unpublished."""
        wanted = {
            layout.table(layout.UNPUBLISHED, lane): list(map(bytes.fromhex, ids)) for lane, ids in event_ids.items()
        }
        return any(self.store.read(wanted).values())

    def new_head(self, now: float, after: int = 0) -> Head:
        return Head(shape=self.shape, epoch=max(int(now * 1000), after + 1, self._reached[0] + 1))

    def require_intact(self, head: Head | None) -> Head:
        """Redis must hold at least what this client has seen there, and be open for its settings."""
        if head is None:
            raise IndexLost("it is empty", None)
        head.require_open(self.shape)
        if (head.epoch, head.sequence) < self._reached:
            raise IndexLost("it has gone back in time", head.epoch)
        self._reached = (head.epoch, head.sequence)
        return head

    def forget_counts(self) -> None:
        self.counts, self._counts_version = TermCounts(), (0, 0)

    def sync_counts(self, head: Head) -> None:
        version = (head.epoch, head.counts_version)
        if version != self._counts_version:
            found = self.store.read({layout.HEAD: [layout.COUNTS_FIELD]}) if head.counts_version else {}
            self.counts.adopt(found.get(layout.HEAD, {}).get(layout.COUNTS_FIELD))
            self._counts_version = version

    def commit(self, head: Head, change: Change, *, share: bool = False) -> bool:
        """False if the batch is to be tried again."""
        share = share or self.counts.unshared >= _SHARE_COUNTS_EVERY
        if share:
            head.counts_version += 1
            change.table(layout.HEAD)[layout.COUNTS_FIELD] = self.counts.pack()
        change.table(layout.HEAD)[layout.HEAD_FIELD] = encode(head)
        try:
            if not self.store.commit(change):
                return False
        except StoreFull:  # it can still drop what is due, and what is kept only for late articles
            spared = [number for number, each in head.slices.items() if each.due - layout.LATENESS < head.stream_time]
            tables = change.drop + head.remove_slices(spared)
            if tables in ([], self._dropped_early):
                raise
            self.store.drop(tables)
            self._dropped_early = tables
            return False
        if share:
            self.counts.mark_shared()
            self._counts_version = (head.epoch, head.counts_version)
        if self._cached_at[0] != head.epoch:
            self.cache.clear()
        self._reached, self._cached_at = (head.epoch, head.sequence), (head.epoch, head.withdrawals, head.sequence)
        return True
