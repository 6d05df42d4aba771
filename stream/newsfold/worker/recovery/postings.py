"""A rebuild's postings. Nothing looks for candidates yet, so a block is written once for many batches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain

import numpy as np

from newsfold.index.buckets import Packed, post
from newsfold.index.head import Head
from newsfold.index.index import Index
from newsfold.store.protocol import Change
from newsfold.worker.recovery.claim import amend

MOST_HELD = 4_000_000
"""Those of some 120,000 articles, in 32 MB."""
_IN_A_COMMIT = 16_000


class HeldPostings:
    def __init__(self, index: Index, epoch: int, beat: Callable[[], None]) -> None:
        self._index, self._epoch, self._beat = index, epoch, beat
        self._by_slice: defaultdict[int, list[Packed]] = defaultdict(list)

    def add(self, commits: Iterable[Mapping[int, Packed]]) -> None:
        for number, new in chain.from_iterable(postings.items() for postings in commits):
            self._by_slice[number].append(new)

    def write(self, *, if_many: bool = False) -> None:
        """In the order of their buckets, so that each commit has blocks of its own."""
        if if_many and sum(map(len, chain(*self._by_slice.values()))) < MOST_HELD:
            return
        while self._by_slice:
            number, parts = self._by_slice.popitem()
            ordered = np.sort(np.concatenate(parts))
            for start in range(0, len(ordered), _IN_A_COMMIT):
                amend(self._index, self._epoch, partial(self._post, number, ordered[start : start + _IN_A_COMMIT]))
                self._beat()

    def _post(self, number: int, new: Packed, head: Head) -> Change:
        change = Change()
        if number in head.slices:  # or it was evicted meanwhile
            post(self._index.store, change, number, head.slices[number], new)
        return change
