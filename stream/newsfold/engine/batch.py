"""A batch of articles in, verdicts out. The only place that knows the order of the steps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from newsfold.article import Arrival
from newsfold.engine.comparisons import Comparisons
from newsfold.engine.decider import Decider
from newsfold.engine.verdicts import enter_exact_copy
from newsfold.events import ClusterState, Event, StoryState, Withdrawal
from newsfold.index import layout, timeline
from newsfold.index.buckets import Buckets, Indexed
from newsfold.index.draft import Draft, wanted_ids
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.head import Head, Progress
from newsfold.index.index import Index, Lookup
from newsfold.index.records import KnownText
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.stopwatch import Stopwatch
from newsfold.store.protocol import Change, Store


class Judged(NamedTuple):
    events: list[Event]
    """One for each arrival, in order."""
    clusters: list[ClusterState]
    """Those that the arrivals belong to, as they now stand."""
    stories: list[StoryState]
    withdrawals: list[Withdrawal]
    replays: int
    too_old: int
    """Articles that came after part of their window may have been evicted."""
    conflicts: int
    seconds: Mapping[str, float]
    epoch: int


class Engine:
    """Engines in any number of processes may share one Redis store. Each is for one thread."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.scorer = make_scorer(settings)
        self.index = Index(store, self.scorer, settings)

    def judge(self, arrivals: Sequence[Arrival], *, now: float, progress: Progress | None = None) -> Judged:
        """Admit the arrivals all together, or raise and admit none. One admitted before gets its stored verdict.

        A worker gives its `progress`, and then gets `IndexLost` where the index does not fit it.
        """
        batch = _Batch(self, arrivals, now, progress)
        return self.index.retry(batch.attempt)

    def flush(self) -> None:
        """Share the term counts learnt since they were last shared."""

        def attempt() -> bool | None:
            head = self.index.begin(Lookup({}, [])).head
            if head is None or head.rebuild_beat is not None or head.shape != self.index.shape:
                return False
            self.index.sync_counts(head)
            return self.index.commit(head, Change(), {}, share=True) or None

        if self.index.counts.unshared:
            self.index.retry(attempt)


class _Batch:
    """What outlasts a lost attempt: the cleaned texts, the fingerprints and the scores."""

    def __init__(self, engine: Engine, arrivals: Sequence[Arrival], now: float, progress: Progress | None) -> None:
        self.stopwatch = Stopwatch()
        self.settings, self.scorer, self.index = engine.settings, engine.scorer, engine.index
        self.arrivals, self.now, self.progress = arrivals, now, progress
        self.spans = progress.spans if progress else {}
        distinct = {arrival.event_id: arrival for arrival in arrivals}
        self.entries = [Entry.of(arrival, self.settings.key) for arrival in distinct.values()]
        self.lookup = Lookup(
            events={event_id: timeline.believable_date(arrival, now) for event_id, arrival in distinct.items()},
            digests=[digest for entry in self.entries for digest in entry.digests],
            pending={lane: [each.event_id for each in arrivals if each.lane == lane] for lane in self.spans},
        )
        self.comparisons: dict[int, Comparisons] = {}  # by epoch, since a rebuild gives out refs anew
        self.conflicts_before = self.index.conflicts
        self.stopwatch.lap("clean")

    def attempt(self) -> Judged | None:
        """None if another worker committed first."""
        for stage, step in (
            ("recall", self._recall),
            ("fingerprint", self._fingerprint),
            ("candidates", self._find_candidates),
            ("score", self._score),  # even a doomed attempt does, so that the next one holds the lease only briefly
        ):
            step()
            self.stopwatch.lap(stage)
        if self.index.store.disturbed:
            return None
        self._decide()
        self._evict()
        self.stopwatch.lap("decide")
        admitted = self._admit()
        self.stopwatch.lap("admit")
        return self._result() if admitted else None

    def _recall(self) -> None:
        """Read the head, the stored verdicts and the exact copies, and give each new article its time."""
        stored_head, self.verdicts, self.originals = self.index.begin(self.lookup)
        self.head = self._usable(stored_head)
        self.confirmed = self.head.follow(self.spans)
        self.index.sync_counts(self.head)
        self.replayed = list(self.verdicts.values())
        self.fresh = {n: entry for n, entry in enumerate(self.entries) if entry.arrival.event_id not in self.verdicts}
        arrivals, window = [entry.arrival for entry in self.fresh.values()], self.index.window
        times = timeline.assign_times(self.head, arrivals, window, self.now)
        for entry, time in zip(self.fresh.values(), times, strict=True):
            entry.time = time
        self.horizon = timeline.horizon(self.head, window) if self.progress else self.head.forgotten

    def _fingerprint(self) -> None:
        self.numbers = _not_exact_copies(self.fresh, self.originals)
        self.prints = add_fingerprints([self.fresh[n] for n in self.numbers], self.scorer, self.index.counts)

    def _find_candidates(self) -> None:
        """Read the buckets, and then the candidates' fingerprints and clusters."""
        index, window = self.index, self.index.window
        self.buckets = Buckets([self.fresh[n] for n in self.numbers], self.prints, window)
        found = index.store.read(self.buckets.wanted(self.head.slices) | wanted_ids(self.fresh.values(), window))
        self.buckets.load(found)
        self.candidates = {
            n: [each if isinstance(each, Indexed) else self.numbers[each] for each in chosen]
            for n, chosen in zip(self.numbers, self.buckets.candidates(), strict=True)
        }
        indexed = {each for chosen in self.candidates.values() for each in chosen if isinstance(each, Indexed)}
        kept = {each.cluster_ref for each in indexed}
        known = {each.cluster_ref for each in self.originals.values()} | {each.cluster_ref for each in self.replayed}
        clusters = index.fetch(kept | {each.ref for each in indexed}, kept | known)
        unpublished = self.lookup.events if self.progress else ()
        self.draft = Draft(self.head, window, clusters, found, self.originals, unpublished)

    def _score(self) -> None:
        comparisons = self.comparisons.setdefault(self.head.epoch, Comparisons(self.entries, self.scorer, self.index))
        self.decider = Decider(
            self.entries, self.candidates, comparisons, self.draft, self.scorer.policy, self.settings
        )
        self.decider.score_ahead()

    def _decide(self) -> None:
        place = {n: place for place, n in enumerate(self.numbers)}
        for n, entry in self.fresh.items():
            original = _original_of(entry, self.draft.originals)
            if n in place:
                stored = self.decider.decide(n, must_keep=original is not None)
                self.buckets.post(self.draft.change, place[n], stored.ref, stored.cluster_ref)
            else:
                assert original
                stored = enter_exact_copy(self.draft, entry, original)
            self.verdicts[entry.arrival.event_id] = stored
        replayed = [cluster for stored in self.replayed if (cluster := self.draft.cluster(stored.cluster_ref))]
        self.states = {cluster.kept.ref: cluster.state() for cluster in self.draft.finish() + replayed}

    def _evict(self) -> None:
        filed = [(entry.arrival, entry.time) for entry in self.fresh.values()]
        stream_time = timeline.advance(self.head, filed, self.progress.behind if self.progress else (), self.now)
        if stream_time is not None:
            self.draft.evict(timeline.evict(self.head, stream_time, self.index.window, self.index.store.spare))
        self.draft.change.drop += map(layout.pending, self.confirmed)

    def _admit(self) -> bool:
        admitted = self.index.commit(self.head, self.draft.change, self.draft.fingerprints)
        if admitted:
            self.index.counts.add([made.terms for made in self.prints])
        return admitted

    def _result(self) -> Judged:
        return Judged(
            events=[self.verdicts[arrival.event_id].event(arrival) for arrival in self.arrivals],
            clusters=list(self.states.values()),
            stories=[],
            withdrawals=[],
            replays=len(self.arrivals) - len(self.fresh),
            too_old=sum(entry.time < self.horizon for entry in self.fresh.values()),
            conflicts=self.index.conflicts - self.conflicts_before,
            seconds=self.stopwatch.seconds,
            epoch=self.head.epoch,
        )

    def _usable(self, head: Head | None) -> Head:
        if self.progress:
            return self.index.require_intact(head)
        head = head or self.index.new_head(self.now)
        head.require_open(self.index.shape)
        return head


def _original_of(entry: Entry, originals: Mapping[bytes, KnownText]) -> KnownText | None:
    return next((originals[digest] for digest in entry.digests if digest in originals), None)


def _not_exact_copies(fresh: Mapping[int, Entry], originals: Mapping[bytes, KnownText]) -> list[int]:
    """A kept article that is replayed after its verdict was evicted meets its own digest. That makes it no copy."""
    numbers = []
    seen: set[bytes] = set()
    for n, entry in fresh.items():
        original = _original_of(entry, originals)
        if original.cluster_id == entry.arrival.event_id if original else seen.isdisjoint(entry.digests):
            numbers.append(n)
        seen.update(entry.digests)
    return numbers
