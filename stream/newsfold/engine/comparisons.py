"""The scores of one batch's pairs. Each pair is scored once, however often the batch is tried."""

from collections.abc import Iterable, Sequence

import numpy as np

from newsfold.index.buckets import Indexed
from newsfold.index.entry import Entry
from newsfold.index.index import Index
from newsfold.match.scorer import Pairs, Score, Scorer

Earlier = Indexed | int
"""An article in the index, or an earlier entry of the batch by its number."""

_GONE = Score(0, 0, 0, 0, 0)


class Comparisons:
    def __init__(self, entries: Sequence[Entry], scorer: Scorer, index: Index) -> None:
        self._entries = entries
        self._scorer = scorer
        self._index = index
        self._scores: list[dict[Earlier, Score]] = [{} for _ in entries]

    def prepare(self, pairs: Iterable[tuple[int, Earlier]]) -> None:
        """Score, in one call, those not scored yet. They come in the entries' order, with fingerprints fetched."""
        places: dict[Earlier, int] = {}
        packed: list[bytes] = []
        times: list[int] = []

        def place(article: Earlier) -> int | None:
            if article not in places:
                fingerprint, time = self._fingerprint(article)
                if fingerprint is None:
                    return None
                places[article] = len(packed)
                packed.append(fingerprint)
                times.append(time)
            return places[article]

        todo, rows = [], []
        for new, earlier in pairs:
            if earlier not in self._scores[new]:
                self._scores[new][earlier] = _GONE
                row = place(new), place(earlier)
                if row[1] is not None:
                    todo.append((new, earlier))
                    rows.append(row)
        if todo:
            new_places, earlier_places = np.array(rows, np.intp).T.copy()
            scores = self._scorer.score(Pairs(packed, np.array(times, np.int64), new_places, earlier_places))
            for (new, earlier), score in zip(todo, map(Score, *scores.T.tolist()), strict=True):
                self._scores[new][earlier] = score

    def score(self, new: int, earlier: Earlier) -> Score:
        """Quick for a prepared pair. Any other is fetched and scored by itself."""
        if earlier not in self._scores[new]:
            if isinstance(earlier, Indexed):
                self._index.fetch([earlier.ref], [])
            self.prepare([(new, earlier)])
        return self._scores[new][earlier]

    def _fingerprint(self, article: Earlier) -> tuple[bytes | None, int]:
        if isinstance(article, Indexed):
            return self._index.fingerprint(article.ref), article.time
        entry = self._entries[article]
        return entry.fingerprint and entry.fingerprint.packed, entry.time
