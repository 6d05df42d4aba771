"""A batch of articles in, verdicts out. The only place that knows the order of the steps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from newsfold.article import Arrival
from newsfold.events import ClusterState, Event
from newsfold.index import layout, timeline
from newsfold.index.buckets import Buckets, Indexed
from newsfold.index.comparisons import Comparisons
from newsfold.index.draft import Draft, wanted_ids
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.head import Head, Progress
from newsfold.index.hearing import Hearing
from newsfold.index.index import Index, Question
from newsfold.index.records import Original
from newsfold.index.rulings import enter_exact_copy
from newsfold.match.scorers import make_scorer
from newsfold.settings import Settings
from newsfold.stopwatch import Stopwatch
from newsfold.store.protocol import Change, Store


class Judged(NamedTuple):
    events: list[Event]
    """One for each arrival, in order."""
    clusters: list[ClusterState]
    """Those that the arrivals belong to, as they now stand."""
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
            head = self.index.begin(Question({}, [])).head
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
        self.question = Question(
            events={event_id: timeline.believable_date(arrival, now) for event_id, arrival in distinct.items()},
            digests=[digest for entry in self.entries for digest in entry.digests],
            pending={lane: [each.event_id for each in arrivals if each.lane == lane] for lane in self.spans},
        )
        self.comparisons: dict[int, Comparisons] = {}  # by epoch, since a rebuild gives out refs anew
        self.conflicts_before = self.index.conflicts
        self.stopwatch.lap("clean")

    def attempt(self) -> Judged | None:
        """None if another worker committed first."""
        index, window, lap = self.index, self.index.window, self.stopwatch.lap

        # 1. First round trip: the head, stored verdicts and exact copies.
        stored_head, rulings, originals = index.begin(self.question)
        head = self._usable(stored_head)
        confirmed = head.follow(self.spans)
        index.sync_counts(head)
        replayed = list(rulings.values())
        fresh = {n: entry for n, entry in enumerate(self.entries) if entry.arrival.event_id not in rulings}
        times = timeline.assign_times(head, [entry.arrival for entry in fresh.values()], window, self.now)
        for entry, time in zip(fresh.values(), times, strict=True):
            entry.time = time
        horizon = timeline.horizon(head, window) if self.progress else head.forgotten
        lap("recall")

        # 2. Fingerprint whatever is left.
        numbers = _not_exact_copies(fresh, originals)
        entries = [fresh[n] for n in numbers]
        prints = add_fingerprints(entries, self.scorer, index.counts)
        lap("fingerprint")

        # 3. Second and third round trips: the buckets, then the candidates' fingerprints and clusters.
        buckets = Buckets(entries, prints, window)
        found = index.store.read(buckets.wanted(head.slices) | wanted_ids(fresh.values(), window))
        buckets.load(found)
        candidates = {
            n: [each if isinstance(each, Indexed) else numbers[each] for each in chosen]
            for n, chosen in zip(numbers, buckets.candidates(), strict=True)
        }
        indexed = {each for chosen in candidates.values() for each in chosen if isinstance(each, Indexed)}
        homes = {each.home for each in indexed}
        known_homes = {original.home for original in originals.values()} | {ruling.home for ruling in replayed}
        clusters = index.fetch(homes | {each.ref for each in indexed}, homes | known_homes)
        lap("candidates")

        # 4. Score. Even a doomed attempt does, so that the next one holds the lease only briefly.
        draft = Draft(head, window, clusters, found, originals, self.question.events if self.progress else ())
        comparisons = self.comparisons.setdefault(head.epoch, Comparisons(self.entries, self.scorer, index))
        hearing = Hearing(self.entries, candidates, comparisons, draft, self.scorer.policy, self.settings)
        hearing.score_ahead()
        lap("score")
        if index.store.disturbed:
            return None

        # 5. Decide, in order.
        place = {n: place for place, n in enumerate(numbers)}
        for n, entry in fresh.items():
            original = _original_of(entry, draft.originals)
            if n in place:
                ruling = hearing.rule(n, must_keep=original is not None)
                buckets.post(draft.change, place[n], ruling.ref, ruling.home)
            else:
                assert original
                ruling = enter_exact_copy(draft, entry, original)
            rulings[entry.arrival.event_id] = ruling
        touched = draft.finish() + [cluster for ruling in replayed if (cluster := draft.cluster(ruling.home))]
        states = {cluster.kept.ref: cluster.state() for cluster in touched}
        filed = [(entry.arrival, entry.time) for entry in fresh.values()]
        stream_time = timeline.advance(head, filed, self.progress.behind if self.progress else (), self.now)
        if stream_time is not None:
            draft.evict(timeline.evict(head, stream_time, window, index.store.spare))
        draft.change.drop += map(layout.pending, confirmed)
        lap("decide")

        # 6. Last round trip: admit.
        admitted = index.commit(head, draft.change, draft.fingerprints)
        if admitted:
            index.counts.add([made.terms for made in prints])
        lap("admit")
        if not admitted:
            return None
        return Judged(
            events=[rulings[arrival.event_id].event(arrival) for arrival in self.arrivals],
            clusters=list(states.values()),
            replays=len(self.arrivals) - len(fresh),
            too_old=sum(time < horizon for time in times),
            conflicts=index.conflicts - self.conflicts_before,
            seconds=self.stopwatch.seconds,
            epoch=head.epoch,
        )

    def _usable(self, head: Head | None) -> Head:
        if self.progress:
            return self.index.require_intact(head)
        head = head or self.index.new_head(self.now)
        head.require_open(self.index.shape)
        return head


def _original_of(entry: Entry, originals: Mapping[bytes, Original]) -> Original | None:
    return next((originals[digest] for digest in entry.digests if digest in originals), None)


def _not_exact_copies(fresh: Mapping[int, Entry], originals: Mapping[bytes, Original]) -> list[int]:
    """A kept article that is replayed after its verdict was evicted meets its own digest. That makes it no copy."""
    numbers = []
    seen: set[bytes] = set()
    for n, entry in fresh.items():
        original = _original_of(entry, originals)
        if original.cluster_id == entry.arrival.event_id if original else seen.isdisjoint(entry.digests):
            numbers.append(n)
        seen.update(entry.digests)
    return numbers
