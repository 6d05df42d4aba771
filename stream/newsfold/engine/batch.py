"""A batch of articles goes in, and their verdicts come out. Only `Engine` knows the order of the steps."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from newsfold.article import Arrival
from newsfold.engine.admit import make_outcome, prepare_change
from newsfold.engine.ahead import PreparedTexts, fingerprint_entries
from newsfold.engine.bodies import with_bodies
from newsfold.engine.comparisons import Comparisons
from newsfold.engine.decider import FollowUp, decide_in_order
from newsfold.engine.matching import Answers, Matcher
from newsfold.engine.recall import Batch, Candidates, Recalled, find_candidates, read_surroundings, recall
from newsfold.engine.second_opinion import CloseCall, Opinion, ask, close_calls
from newsfold.engine.triage import fingerprint_where_needed, new_texts
from newsfold.events import ClusterState, Event, Result, StoryState, Withdrawal
from newsfold.index import timeline
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry
from newsfold.index.head import Progress
from newsfold.index.index import Index
from newsfold.llm.advisers import Adviser
from newsfold.llm.usage import Usage
from newsfold.match.opinions import widened
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.stopwatch import Stopwatch
from newsfold.store.protocol import Change, Store


class Judged(NamedTuple):
    results: list[Result]
    """One for each arrival, in order."""
    clusters: list[ClusterState]
    stories: list[StoryState]
    """The clusters and stories that the arrivals changed, as they now stand. Empty without `with_states`."""
    replays: int
    too_old: int
    """How many articles came so late that part of their window may have been evicted."""
    conflicts: int
    seconds: Mapping[str, float]
    epoch: int
    checksums: Mapping[str, str]
    """Those of the new articles from Kafka, by event id. They spare a rebuild from reading every text again."""
    llm: Usage | None
    """None unless the engine had a language model to ask."""

    @property
    def events(self) -> list[Event]:
        return [each for each in self.results if isinstance(each, Event)]

    @property
    def withdrawals(self) -> list[Withdrawal]:
        return [each for each in self.results if isinstance(each, Withdrawal)]


class _Decided(NamedTuple):
    """A batch whose verdicts are in a draft, which is not committed yet."""

    recalled: Recalled
    articles: list[Entry]
    clock: timeline.Clock
    candidates: Candidates
    matcher: Matcher
    draft: Draft
    follow_ups: list[FollowUp]


class Engine:
    """Engines in any number of processes may share one Redis store. Each engine is for one thread."""

    def __init__(
        self, settings: Settings, store: Store, adviser: Adviser | None = None, *, with_states: bool = True
    ) -> None:
        """`with_states` may be false for a caller that wants only results. It changes no verdict, and saves time."""
        self.settings, self._with_states = settings, with_states
        self.adviser = adviser
        """The language model that gives a second opinion, if there is one."""
        self.keeps_openings = bool(settings.llm_url or adviser)
        self.scorer = make_scorer(settings)
        self.index = Index(store, self.scorer, settings)

    def judge(
        self,
        arrivals: Sequence[Arrival],
        *,
        now: float,
        progress: Progress | None = None,
        evict: bool = True,
        prepared: PreparedTexts | None = None,
    ) -> Judged:
        """Admit all the arrivals together, or raise and admit none. One that was admitted before gets its old verdict.

        A worker gives its `progress`. It then gets `IndexLost` if the index does not fit that progress.
        `prepared` is what other processes have already read from the texts. It changes no result.
        """
        stopwatch, conflicts_before = Stopwatch(), self.index.conflicts
        batch = Batch.of(with_bodies(arrivals, self.index.store), self.settings.key, now, progress, evict, prepared)
        policy = widened(self.scorer.policy) if self.adviser else self.scorer.policy
        comparisons = Comparisons(batch.entries, self.scorer, self.index.window, policy)
        opinion = None
        if self.adviser and arrivals:
            opinion = ask(self.adviser, self.index.retry(partial(self._close_calls, batch, comparisons, stopwatch)))
            stopwatch.lap("llm")

        def attempt() -> Judged | None:
            decided = self._decide(batch, comparisons, opinion.answers if opinion else {}, stopwatch)
            return self._admit(batch, decided, opinion, stopwatch) if decided else None

        judged = self.index.retry(attempt)
        return judged._replace(conflicts=self.index.conflicts - conflicts_before)

    def flush(self) -> None:
        """Share the term counts that were learnt since they were last shared."""

        def attempt() -> bool | None:
            """False if there is no open index to share them with, and None to be tried again."""
            head = self.index.begin()
            if head is None or head.rebuild_beat is not None or head.is_old or head.shape != self.index.shape:
                return False
            self.index.sync_counts(head)
            return True if self.index.commit(head, Change(), share=True) else None

        if self.index.counts.unshared:
            self.index.retry(attempt)

    def _close_calls(self, batch: Batch, comparisons: Comparisons, stopwatch: Stopwatch) -> list[CloseCall] | None:
        if (trial := self._decide(batch, comparisons, {}, stopwatch)) is None:
            return None
        return close_calls(trial.articles, trial.draft.view, trial.matcher, self.scorer.policy, self.settings.llm_band)

    def _decide(
        self, batch: Batch, comparisons: Comparisons, answers: Answers, stopwatch: Stopwatch
    ) -> _Decided | None:
        """None if another worker committed first. The next attempt reuses the entries' fingerprints and the scores."""
        index, scorer = self.index, self.scorer

        # 1. Read the head, the stored verdicts and the pages.
        recalled = recall(index, batch)
        view = recalled.view
        stopwatch.lap("recall")

        # 2. Set the re-crawls aside, and give each entry its time.
        articles = new_texts(recalled.fresh, view)
        clock = timeline.set_times(view.head, recalled.fresh, articles, index.window, batch.now)
        stopwatch.lap("clean")

        # 3. Fingerprint the articles that are not exact copies.
        fingerprint = partial(fingerprint_entries, prepared=batch.prepared, scorer=scorer, counts=index.counts)
        fingerprint_where_needed(recalled.fresh, articles, view, index, fingerprint, batch.now)
        stopwatch.lap("fingerprint")

        # 4. Find their candidates in the buckets.
        candidates = find_candidates(articles, view, index.window)
        stopwatch.lap("candidates")

        # 5. Score the candidates. Even a lost attempt does, so that the next one holds the lease only briefly.
        close = comparisons.score_candidates(view, candidates.new, candidates.earlier)
        read_surroundings(articles, close, view, scorer.policy)
        generation = timeline.current_generation(view.head, clock.stream_time, batch.now, evicts=batch.evicts)
        draft = Draft(view, scorer, index.window, generation, batch.now, with_openings=self.keeps_openings)
        matcher = Matcher(close, comparisons, draft.groups, scorer.policy, self.settings, answers)
        matcher.prepare()
        stopwatch.lap("score")
        if index.store.disturbed:
            return None

        # 6. Decide in order. Each verdict goes into the draft, where the next article sees it.
        follow_ups = decide_in_order(recalled.fresh, draft, matcher, index.window, batch.now)
        stopwatch.lap("decide")
        return _Decided(recalled, articles, clock, candidates, matcher, draft, follow_ups)

    def _admit(self, batch: Batch, decided: _Decided, opinion: Opinion | None, stopwatch: Stopwatch) -> Judged | None:
        """None if another worker committed first."""
        recalled, articles, clock, candidates, _, draft, follow_ups = decided
        index, scorer, view = self.index, self.scorer, draft.view
        usage = opinion.usage_after(view) if opinion else None
        if usage:
            view.head.llm = (view.head.llm or Usage()).plus(usage)
        elif view.head.llm and not self.adviser:  # it was turned off, so its trouble is no longer worth a warning
            view.head.llm.problem = None

        # 7. Make the events, and commit the draft unless another worker has written since step 1.
        outcome = make_outcome(batch, follow_ups, view, scorer, with_states=self._with_states)
        change = prepare_change(batch, recalled, candidates.buckets, draft, clock, index)
        stopwatch.lap("admit")
        if batch.progress:
            batch.progress.require_published()
            stopwatch.skip()
        if index.store.disturbed or not index.commit(view.head, change):
            return None
        entered = [entry for entry in articles if view.verdict(entry).ref]
        index.note_committed(view, entered)
        stopwatch.lap("admit")

        horizon = clock.horizon if batch.progress else clock.forgotten  # only a worker evicts as it goes
        return Judged(
            *outcome,
            replays=len(batch.arrivals) - len(recalled.fresh),
            too_old=sum(entry.time < horizon for entry in entered),
            conflicts=0,
            seconds=stopwatch.seconds,
            epoch=view.head.epoch,
            checksums={entry.arrival.event_id: entry.checksums() for entry in entered if entry.stamp},
            llm=usage,
        )
