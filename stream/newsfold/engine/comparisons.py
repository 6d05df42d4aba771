"""The scores of one batch's pairs. An article is scored once, however often the batch is tried."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.index.entry import Entry
from newsfold.index.tables import fetch
from newsfold.index.view import View
from newsfold.match.candidates import Numbers, firsts
from newsfold.match.scorer import Pairs, Score, Scorer

_GONE = Score(0, 0, 0, 0, 0)


class Comparisons:
    """An article goes by its ref or, if it is entry n of the batch, by ~n."""

    def __init__(self, entries: Sequence[Entry], scorer: Scorer, window: int) -> None:
        self._entries, self._scorer, self._window = entries, scorer, window
        self._asked: dict[int, list[int]] = {}
        self._scores: dict[tuple[int, int], Score] = {}
        self._bodies: dict[tuple[int, int], Score] = {}
        self.close: dict[int, list[tuple[int, Score]]] = {}
        """For each entry, the candidates that may decide its verdict, best first."""

    def score_candidates(self, view: View, new: Numbers, earlier: Numbers) -> None:
        """Score each entry with all its candidates together, unless they are those of the last attempt."""
        starts, listed = np.flatnonzero(firsts(new)), earlier.tolist()
        bounds = pairwise([*starts.tolist(), len(listed)])
        asked = {n: listed[start:end] for n, (start, end) in zip(new.take(starts).tolist(), bounds, strict=True)}
        self.close = {n: close for n, close in self.close.items() if asked.get(n) == self._asked[n]}
        is_fresh = ~np.isin(new, list(self.close))
        self._asked, self.close = asked, {n: self.close.get(n, []) for n in asked}

        new, earlier, scores = self._score(view, new[is_fresh], earlier[is_fresh], window=self._window)
        policy = self._scorer.policy
        is_close = (scores[:, 0] >= policy.duplicate) | (scores[:, 1] >= policy.related) | (policy.against != "members")
        for n, other, row in zip(*(each[is_close].tolist() for each in (new, earlier, scores)), strict=True):
            score = self._scores[n, other] = Score(*row)
            self.close[n].append((other, score))

    def prepare(self, view: View, pairs: Iterable[tuple[int, int]], *, only_body: bool = False) -> None:
        """Score further pairs in one call."""
        known = self._bodies if only_body else self._scores
        if todo := sorted({pair for pair in pairs if pair not in self._scores and pair not in known}):
            known |= dict.fromkeys(todo, _GONE)
            new, earlier = np.array(todo, np.int64).T
            new, earlier, scores = self._score(view, new, earlier, only_body=only_body)
            for n, other, row in zip(new.tolist(), earlier.tolist(), scores.tolist(), strict=True):
                known[n, other] = Score(*row)

    def score(self, view: View, new: int, earlier: int, *, only_body: bool = False) -> Score:
        """Quick for a prepared pair. Any other is fetched and scored by itself."""
        pair = new, earlier
        known = self._bodies if only_body and pair not in self._scores else self._scores
        if pair not in known:
            self.prepare(view, [pair], only_body=only_body)
        return known[pair]

    def _score(
        self, view: View, new: Numbers, earlier: Numbers, *, window: int | None = None, only_body: bool = False
    ) -> tuple[Numbers, Numbers, NDArray[np.float32]]:
        """Leaves out the pairs that lack a fingerprint or are further apart than the window."""
        articles, places = np.unique(np.concatenate([~new, earlier]), return_inverse=True)
        listed = articles.tolist()
        in_batch = int(np.searchsorted(articles, 0))
        fetch((view.articles, listed[in_batch:]))
        rows = [packed_and_time(each, self._entries, view) for each in listed]
        ours, theirs = places[: len(new)], places[len(new) :]
        exists = np.array([bool(packed) for packed, _ in rows], np.bool_)
        times = np.array([time for _, time in rows], np.int64)
        usable = exists.take(ours) & exists.take(theirs)
        if window is not None:
            usable &= np.abs(times.take(ours) - times.take(theirs)) <= window
        if not usable.any():
            return new[:0], earlier[:0], np.empty((0, len(Score.__struct_fields__)), np.float32)

        # Entries are numbered backwards so far, and a scorer takes them in ascending order.
        order = np.concatenate([np.arange(in_batch)[::-1], np.arange(in_batch, len(rows))])
        order = order[exists.take(order)]
        place = np.empty(len(rows), np.intp)
        place[order] = np.arange(len(order))
        packed = [rows[row][0] for row in order.tolist()]
        pairs = Pairs(packed, times.take(order), place.take(ours[usable]), place.take(theirs[usable]), only_body)
        return new[usable], earlier[usable], self._scorer.score(pairs)


def packed_and_time(article: int, entries: Sequence[Entry], view: View) -> tuple[bytes, int]:
    """Its packed fingerprint, which is empty if it has none, and its time."""
    if article < 0:
        entry = entries[~article]
        return entry.fingerprint.packed if entry.fingerprint else b"", entry.time
    stored = view.articles[article]
    return (stored.fingerprint, stored.time) if stored else (b"", 0)
