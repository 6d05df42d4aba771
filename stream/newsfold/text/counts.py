"""Live counts of the articles that each term and each sentence has been seen in."""

import zlib
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

TERM_BITS = 18
TERM_SLOTS = 1 << TERM_BITS
SENTENCE_SLOTS = 1 << 20
FIRST_SENTENCE = TERM_SLOTS
FIRST_LANGUAGE = FIRST_SENTENCE + SENTENCE_SLOTS
"""Each language has a slot, which counts its articles."""
_ARTICLES = FIRST_LANGUAGE + 7
_MEMORY = 12_000
"""At this many articles all counts are halved, so the past fades and nothing overflows."""

Slots = NDArray[np.uint32]


class Count(Protocol):
    def __call__(self, slots: NDArray[np.intp], step: int = 1) -> NDArray[np.uint16]:
        """Count an article in these slots, or with a step of 0 only look. Gives the counts from before."""


class TermCounts:
    """A snapshot that workers share, plus what this worker has counted since."""

    def __init__(self) -> None:
        self._all = np.zeros(_ARTICLES + 1, np.uint16)
        self._shared = np.zeros_like(self._all)
        self.unshared = 0
        """Articles added since the last snapshot."""

    def add(self, terms: Sequence[Slots]) -> None:
        """Count admitted articles."""
        for slots in terms:
            self._all[slots.astype(np.intp)] += 1
            self._all[_ARTICLES] += 1
            self._age()
        self.unshared += len(terms)

    def look(self, slots: NDArray[np.intp], step: int = 1) -> NDArray[np.uint16]:
        """A `Count` that counts nothing. It serves an article that comes alone, and saves the copy of a `trial`."""
        return self._all.take(slots)

    def trial(self) -> Count:
        """Count a batch's articles one by one in a copy, so that each sees those before it."""
        counted = self._all.copy()

        def count(slots: NDArray[np.intp], step: int = 1) -> NDArray[np.uint16]:
            before = counted.take(slots)
            counted[slots] = before + step
            return before

        return count

    def pack(self) -> bytes:
        # High and low bytes apart: the first are nearly all zero.
        return zlib.compress(self._all.astype("<u2").view(np.uint8).reshape(-1, 2).T.tobytes(), 1)

    def mark_shared(self) -> None:
        self._shared = self._all.copy()
        self.unshared = 0

    def adopt(self, packed: bytes | None) -> None:
        """Take another worker's snapshot, or none, in place of the shared part."""
        shared = np.zeros_like(self._all)
        if packed:
            low, high = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(2, -1)
            shared += high * np.uint16(256) + low
        self._all = self._all - self._shared + shared
        self._shared = shared
        self._age()

    def _age(self) -> None:
        if self._all[_ARTICLES] >= _MEMORY:
            self._all >>= 1
            self._shared >>= 1
