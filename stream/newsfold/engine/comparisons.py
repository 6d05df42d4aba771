"""The scores of one batch's pairs. An article is scored once, however often the batch is tried."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from newsfold.index.entry import Entry
from newsfold.index.view import View
from newsfold.match.candidates import firsts
from newsfold.match.refs import Ref, Refs, is_stored
from newsfold.match.scorer import Pairs, Policy, Score, Scorer

_GONE = Score(match=0, story=0, copy=0, title=0, body=0)
"""The score against an article that has no fingerprint any more."""

Pair = tuple[Ref, Ref]
"""A new article, by its ref in the batch, and an earlier one."""


class Scored(NamedTuple):
    """An earlier article, in the index or in the batch, and a new article's score against it."""

    ref: Ref
    score: Score


Close = dict[Ref, list[Scored]]
"""For each new article, the candidates that are close enough to decide its verdict, best first."""


class Comparisons:
    """It reads nothing from the store: the view must hold the articles that it is asked about."""

    def __init__(self, entries: Sequence[Entry], scorer: Scorer, window: int, policy: Policy) -> None:
        self.policy = policy
        """It says which candidates are close. That may be more than the scorer's own policy needs."""
        self._entries = {entry.batch_ref: entry for entry in entries}
        self._scorer, self._window = scorer, window
        self._epoch = 0
        self._candidates: dict[Ref, list[Ref]] = {}
        self._close: Close = {}
        self._scores: dict[Pair, Score] = {}
        self._body_scores: dict[Pair, Score] = {}

    def score_candidates(self, view: View, new: Refs, earlier: Refs) -> Close:
        """Score each article with all its candidates together, unless they are the same as in the last attempt."""
        if view.head.epoch != self._epoch:  # a rebuild gives out the refs anew
            self._epoch, self._candidates, self._scores, self._body_scores = view.head.epoch, {}, {}, {}
        candidates = _by_article(new, earlier)
        unchanged = [ref for ref, own in candidates.items() if self._candidates.get(ref) == own]
        close: Close = {ref: [] for ref in candidates} | {ref: self._close[ref] for ref in unchanged}
        is_changed, policy = ~np.isin(new, unchanged), self.policy
        # A scorer weighs the candidates against each other. Those that can hide nothing must not crowd out the rest.
        is_orphan = np.isin(earlier, _of_withdrawn_clusters(view, earlier))
        for chosen in (is_changed & ~is_orphan, is_changed & is_orphan):
            for pair, score in self._score(view, new[chosen], earlier[chosen], window=self._window):
                if is_close(score, policy) or policy.against != "members":
                    self._scores[pair] = score
                    close[pair[0]].append(Scored(pair[1], score))
        self._candidates, self._close = candidates, close
        return close

    def score_all(self, view: View, pairs: Iterable[Pair], *, only_body: bool = False) -> None:
        """Score further pairs in one call, which is far quicker than one at a time."""
        known = self._body_scores if only_body else self._scores
        if todo := sorted({pair for pair in pairs if pair not in self._scores and pair not in known}):
            new, earlier = np.array(todo, np.intp).T
            known |= dict.fromkeys(todo, _GONE)
            known.update(self._score(view, new, earlier, only_body=only_body))

    def score(self, view: View, pair: Pair, *, only_body: bool = False) -> Score:
        known = self._body_scores if only_body and pair not in self._scores else self._scores
        if pair not in known:
            self.score_all(view, [pair], only_body=only_body)
        return known[pair]

    def fingerprint_and_time(self, view: View, ref: Ref) -> tuple[bytes, int]:
        """The fingerprint is packed, and is empty if the article has none."""
        if is_stored(ref) or ref not in self._entries:
            stored = view.articles[ref]
            return (stored.fingerprint, stored.time) if stored else (b"", 0)
        entry = self._entries[ref]
        return entry.fingerprint.packed if entry.fingerprint else b"", entry.time

    def _score(
        self, view: View, new: Refs, earlier: Refs, *, window: int | None = None, only_body: bool = False
    ) -> Iterator[tuple[Pair, Score]]:
        """Leaves out the pairs that lack a fingerprint, or are further apart than the window."""
        if not len(new):
            return
        found = {ref: self.fingerprint_and_time(view, ref) for ref in sorted({*new.tolist(), *earlier.tolist()})}
        refs = np.array([ref for ref, (packed, _) in found.items() if packed], np.intp)
        times = np.array([time for packed, time in found.values() if packed], np.int64)
        if len(refs) < len(found):
            has_both = np.isin(new, refs) & np.isin(earlier, refs)
            new, earlier = new[has_both], earlier[has_both]
        ours, theirs = refs.searchsorted(new), refs.searchsorted(earlier)
        if window is not None:
            in_window = np.abs(times[ours] - times[theirs]) <= window
            ours, theirs = ours[in_window], theirs[in_window]
        if len(ours):
            fingerprints = [packed for packed, _ in found.values() if packed]
            scores = self._scorer.score(Pairs(fingerprints, times, ours, theirs, only_body))
            pairs = zip(refs[ours].tolist(), refs[theirs].tolist(), strict=True)
            yield from zip(pairs, scores, strict=True)


def is_close(score: Score, policy: Policy) -> bool:
    return score.match >= policy.duplicate or score.story >= policy.related


def _of_withdrawn_clusters(view: View, refs: Refs) -> list[Ref]:
    stored = filter(is_stored, set(refs.tolist())) if view.head.withdrawals else ()
    kept = {ref: view.articles[article.cluster_ref] for ref in stored if (article := view.articles[ref])}
    return [ref for ref, article in kept.items() if article and article.card.withdrawn]


def _by_article(new: Refs, earlier: Refs) -> dict[Ref, list[Ref]]:
    starts, listed = np.flatnonzero(firsts(new)), earlier.tolist()
    bounds = pairwise([*starts.tolist(), len(listed)])
    return {ref: listed[start:end] for ref, (start, end) in zip(new[starts].tolist(), bounds, strict=True)}
