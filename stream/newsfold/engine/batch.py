"""A batch of articles in, verdicts out. The only place that knows the order of the steps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from newsfold.article import Arrival
from newsfold.engine.comparisons import Comparisons
from newsfold.engine.decider import Decider
from newsfold.engine.matching import Matcher
from newsfold.events import ClusterState, Event, Result, StoryState, Withdrawal
from newsfold.garbage import without_collecting
from newsfold.index import layout, timeline
from newsfold.index.buckets import Buckets
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry, add_fingerprints, outline_all
from newsfold.index.head import Head, Progress
from newsfold.index.index import Index
from newsfold.index.records import WITHDRAWAL, StoredVerdict, Trace
from newsfold.index.results import event_of, states_of, trace_of, withdrawal_of
from newsfold.index.tables import fetch
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.stopwatch import Stopwatch
from newsfold.store.protocol import Change, Store


class Judged(NamedTuple):
    results: list[Result]
    """One for each arrival, in order."""
    clusters: list[ClusterState]
    stories: list[StoryState]
    """Those that the arrivals changed, as they now stand."""
    replays: int
    too_old: int
    """Articles that came after part of their window may have been evicted."""
    conflicts: int
    seconds: Mapping[str, float]
    epoch: int
    checksums: Mapping[str, str]
    """By event id, those of the new articles from Kafka. They spare a rebuild from reading every text again."""

    @property
    def events(self) -> list[Event]:
        return [each for each in self.results if isinstance(each, Event)]

    @property
    def withdrawals(self) -> list[Withdrawal]:
        return [each for each in self.results if isinstance(each, Withdrawal)]


class Engine:
    """Engines in any number of processes may share one Redis store. Each is for one thread."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.scorer = make_scorer(settings)
        self.index = Index(store, self.scorer, settings)

    def judge(
        self, arrivals: Sequence[Arrival], *, now: float, progress: Progress | None = None, evict: bool = True
    ) -> Judged:
        """Admit the arrivals all together, or raise and admit none. One admitted before gets its stored verdict.

        A worker gives its `progress`, and then gets `IndexLost` where the index does not fit it.
        """
        with without_collecting():
            return self.index.retry(_Batch(self, arrivals, now, progress, evict).attempt)

    def flush(self) -> None:
        """Share the term counts learnt since they were last shared."""

        def attempt() -> bool | None:
            head = self.index.begin()
            if head is None or head.rebuild_beat is not None or head.is_old or head.shape != self.index.shape:
                return False
            self.index.sync_counts(head)
            return self.index.commit(head, Change(), share=True) or None

        if self.index.counts.unshared:
            self.index.retry(attempt)


class _Batch:
    """The cleaned texts, the fingerprints and the scores outlast a lost attempt. Each step sets what later ones use."""

    def __init__(
        self, engine: Engine, arrivals: Sequence[Arrival], now: float, progress: Progress | None, evict: bool
    ) -> None:
        self.stopwatch = Stopwatch()
        self.settings, self.scorer, self.index = engine.settings, engine.scorer, engine.index
        self.arrivals, self.now, self.progress, self.evicts = arrivals, now, progress, evict
        self.entries = [Entry(each, self.settings.key) for each in {each.event_id: each for each in arrivals}.values()]
        self.unscored: set[int] = set()
        self.comparisons: dict[int, Comparisons] = {}  # by epoch, since a rebuild gives out refs anew
        self.conflicts_before = self.index.conflicts

    def attempt(self) -> Judged | None:
        """None if another worker committed first."""
        for stage, step in (
            ("recall", self._recall),
            ("clean", self._find_copies),
            ("fingerprint", self._fingerprint),
            ("candidates", self._find_candidates),
            ("score", self._score),  # even a doomed attempt does, so that the next one holds the lease only briefly
            ("decide", self._decide),
        ):
            step()
            self.stopwatch.lap(stage)
        if self.index.store.disturbed:
            return None
        if self.decider.unscored:  # they looked like copies, until an article before them changed that
            self.unscored |= self.decider.unscored
            return self.attempt()
        judged = self._admit()
        self.stopwatch.lap("admit")
        return judged

    def _recall(self) -> None:
        """Read the head, the verdicts of replayed articles, and the pages."""
        head = self.head = self._usable(self.index.begin())
        spans = self.progress.spans if self.progress else {}
        self.confirmed = head.follow(spans)
        self.index.sync_counts(head)
        draft = self.draft = Draft(self.index, head, self.scorer, self.now)
        self.decider = Decider(self.entries, draft, self.index.window, self.now)
        draft.verdicts.names += [layout.table(layout.PENDING, lane) for lane in spans]
        event_ids = [entry.event_id for entry in self.entries]
        draft.pending.update(event_ids if self.progress else ())
        fetch((draft.verdicts, event_ids), (draft.pages, [entry.page for entry in self.entries]))
        self.verdicts = [draft.verdicts[event_id] for event_id in event_ids]
        self.fresh = {n: entry for n, entry in enumerate(self.entries) if self.verdicts[n] is None}

    def _find_copies(self) -> None:
        """Tell re-crawls and exact copies, which need no fingerprint, from the rest. Give each its time."""
        draft, decider = self.draft, self.decider
        self.traces = [v.trace for page in draft.pages.values() if page for v in page.versions[-8:] if v.trace]
        self._fetch_withdrawn([trace for trace in self.traces if trace.duplicate_of])
        self.articles: dict[int, Entry] = {}
        seen: set[bytes | None] = set()
        for n, entry in self.fresh.items():
            is_repeat = entry.article.deleted or entry.page + entry.raw in seen or decider.repeat_of(entry)
            if n in self.unscored or not is_repeat:
                self.articles[n] = entry
                seen.add(entry.page + entry.raw)
        self._assign_times()

        fetch((draft.texts, [digest for entry in self.articles.values() for digest in decider.digests(entry)]))
        self.originals = [known.trace for known in draft.texts.values() if known]
        self._fetch_withdrawn(self.originals)
        fetch((draft.articles, [trace.kept.ref for trace in self.originals if self.settings.avoid_sources]))
        self.to_score = []
        for n, entry in self.articles.items():
            is_copy = (entry.digest and entry.digest in seen) or (self.originals and decider.original_of(entry))
            if n in self.unscored or not is_copy or entry.page in seen or draft.pages[entry.page]:
                self.to_score.append(entry)
            seen.update((entry.digest, entry.page))

    def _assign_times(self) -> None:
        """A re-crawl is filed as if it had no date, so that a feed's old items keep nothing old alive."""
        head, window = self.head, self.index.window
        dated = [
            (entry.arrival, timeline.believable_date(entry.arrival, self.now) if n in self.articles else None)
            for n, entry in self.fresh.items()
        ]
        times = timeline.assign_times(head, dated, window, self.now)
        for entry, time in zip(self.fresh.values(), times, strict=True):
            entry.time = time
        self.horizon = timeline.horizon(head, window) if self.progress else head.forgotten + window
        self.stream_time = timeline.advance(head, times, self.now)
        if times:
            self.draft.generation = timeline.open_generation(head, self.stream_time)

    def _fingerprint(self) -> None:
        """A flawed text hides none of its copies, so those need fingerprints too."""
        add_fingerprints(self.to_score, self.scorer, self.index.counts)
        flawed = {each.digest for each in self.to_score if each.digest and each.fingerprint and each.fingerprint.flaw}
        copies = [entry for entry in self.articles.values() if entry.digest in flawed]
        add_fingerprints(copies, self.scorer, self.index.counts)

    def _find_candidates(self) -> None:
        self.buckets = Buckets(list(self.articles.values()), self.index.window)
        wanted = self.buckets.wanted(self.head.slices)
        parts = self.index.store.stream(wanted) if wanted else ()
        outline_all(self.articles.values())  # while Redis looks for the buckets
        new, earlier = self.buckets.candidates(parts)
        numbers = np.array(list(self.articles), np.int64)
        self.pairs = numbers.take(new), np.where(earlier < 0, ~numbers.take(~earlier, mode="clip"), earlier)
        fetch((self.draft.articles, earlier[earlier >= 0].tolist()))

    def _score(self) -> None:
        """Score the candidates, then read and score the clusters of the close ones."""
        draft = self.draft
        comparisons = self.comparisons.setdefault(
            self.head.epoch, Comparisons(self.entries, self.scorer, self.index.window)
        )
        comparisons.score_candidates(draft, *self.pairs)
        refs = {ref for close in comparisons.close.values() for ref, _ in close if ref >= 0}
        close = [article for article in map(draft.articles.get, refs) if article]
        replayed = [(entry, stored) for entry, stored in zip(self.entries, self.verdicts, strict=True) if stored]
        changing = self.originals + [trace_of(entry, stored) for entry, stored in replayed if stored.ref]
        traces = self.traces + changing
        links = [link for _, stored in replayed for link in (stored.match, stored.compared) if link]
        draft.fetch_around(
            [*(trace.article.ref for trace in traces), *(link.ref for link in links)],
            [*(trace.kept.ref for trace in traces), *(article.cluster_ref for article in close)],
            [*(trace.story_id for trace in changing), *(article.story_id for article in close)],
        )
        self.matcher = Matcher(self.entries, comparisons, draft, self.scorer.policy, self.settings)
        self.matcher.prepare()

    def _decide(self) -> None:
        if not self.index.store.disturbed:
            for n in self.fresh:
                self.verdicts[n] = self.decider.decide(n, self.matcher)
                if n not in self.articles and self._stored(n).ref:
                    self.decider.unscored.add(n)

    def _admit(self) -> Judged | None:
        draft, head, index = self.draft, self.head, self.index
        self._note_what_is_added()
        self.buckets.write(draft.change, head.slices, list(map(self._stored, self.articles)))
        verdicts = [(entry, self._stored(n)) for n, entry in enumerate(self.entries)]
        results = {
            entry.arrival.event_id: (withdrawal_of if stored.kind == WITHDRAWAL else event_of)(entry, stored, draft)
            for entry, stored in verdicts
        }
        clusters, stories = states_of(verdicts, draft)
        checksums = {entry.arrival.event_id: entry.checksums() for entry in self.articles.values() if entry.stamp}

        dropped = [layout.table(layout.PENDING, lane) for lane in self.confirmed]
        if self.evicts:
            watermark = timeline.note_backlogs(head, self.arrivals, self.progress, self.now)
            dropped += timeline.evict(head, self.stream_time, watermark, index.window, index.store.spare)
        change = draft.finish(dropped)
        if self.progress:
            self.stopwatch.lap("admit")
            self.progress.require_published()
            self.stopwatch.skip()
        if not index.commit(head, change):
            return None
        draft.articles.cache_written()
        index.counts.add([entry.fingerprint.terms for entry in self.articles.values() if entry.fingerprint])
        return Judged(
            results=[results[arrival.event_id] for arrival in self.arrivals],
            clusters=clusters,
            stories=stories,
            replays=len(self.arrivals) - len(self.fresh),
            too_old=sum(entry.time < self.horizon for entry in self.articles.values()),
            conflicts=index.conflicts - self.conflicts_before,
            seconds=self.stopwatch.seconds,
            epoch=head.epoch,
            checksums=checksums,
        )

    def _note_what_is_added(self) -> None:
        get = self.draft.articles.get
        related = [
            (own, self.entries[n].whole_text, [old.fingerprint for old in map(get, refs) if old and old.fingerprint])
            for n, refs in self.decider.followed.items()
            if (own := get(self._stored(n).ref)) and not own.card.withdrawn
        ]
        found = self.scorer.adds([text for _, text, _ in related], [old for *_, old in related]) if related else []
        for (own, text, _), sentences in zip(related, found, strict=True):
            own.note_adds(sentences, text)

    def _fetch_withdrawn(self, traces: Sequence[Trace]) -> None:
        if self.head.withdrawals:
            fetch((self.draft.withdrawn, [link.event_id for trace in traces for link in (trace.article, trace.kept)]))

    def _stored(self, n: int) -> StoredVerdict:
        stored = self.verdicts[n]
        assert stored
        return stored

    def _usable(self, head: Head | None) -> Head:
        if self.progress:
            return self.index.require_intact(head)
        head = head or self.index.new_head(self.now)
        head.require_open(self.index.shape)
        return head
