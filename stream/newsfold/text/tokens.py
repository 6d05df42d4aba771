"""Cuts many passages at once into hashed tokens: words, numbers and single Chinese or Japanese characters."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsfold.text.passage import Passage

GAP, DIGIT, LETTER, HANGUL, UNSPACED = range(5)
_UNSPACED = ((0x0E01, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3041, 0x30FA), (0x3400, 0x9FFF))
_BASE = 0x9E3779B1
_LAST = 0xFFFF

Hashes = NDArray[np.uint32]
Places = NDArray[np.intp]


def mix(hashes: Hashes) -> Hashes:
    """MurmurHash3's finalizer."""
    hashes = (hashes ^ hashes >> 16) * np.uint32(0x85EBCA6B)
    hashes = (hashes ^ hashes >> 13) * np.uint32(0xC2B2AE35)
    hashes ^= hashes >> 16
    return hashes


class Tokens:
    """The titles and bodies of some passages, laid end to end. Part 2n is a title and part 2n + 1 its body."""

    def __init__(self, parts: Sequence[str]) -> None:
        self.text = " " + " ".join(parts) + "    "
        self.part_starts = np.cumsum([1] + [len(part) + 1 for part in parts])
        points = np.minimum(np.frombuffer(self.text.encode("utf-32-le"), np.uint32), _LAST).astype(np.intp)
        scripts, lower = _character_tables()
        self.scripts = _with_decimals(scripts.take(points), points)
        self.characters = lower.take(points)
        powers, self._inverses = _powers(len(points).bit_length())
        self._sums = np.concatenate(
            [np.zeros(1, np.uint32), np.cumsum(self.characters * powers[: len(points)], dtype=np.uint32)]
        )

        cuts = np.flatnonzero((self.scripts[1:] != self.scripts[:-1]) | (self.scripts[1:] == UNSPACED)) + 1
        filled = np.flatnonzero(self.scripts.take(cuts))
        self.starts: Places = cuts.take(filled)
        self.ends: Places = cuts.take(filled + 1)
        self.kinds = self.scripts.take(self.starts)
        self.hashes = self.hash(self.starts, self.ends)
        self.first: Places = np.searchsorted(self.starts, self.part_starts)
        """The first token of each part, and then the number of tokens."""

    @classmethod
    def of(cls, passages: Sequence[Passage]) -> "Tokens":
        return cls([part for passage in passages for part in (passage.title, passage.body)])

    def hash(self, starts: Places, ends: Places) -> Hashes:
        """The hash of each stretch of text, whatever its place and its case."""
        return mix((self._sums.take(ends) - self._sums.take(starts)) * self._inverses.take(starts))


def _with_decimals(scripts: NDArray[np.uint8], points: Places) -> NDArray[np.uint8]:
    """Make a decimal point and a minus sign part of their number."""
    before = np.flatnonzero((scripts[1:] == DIGIT) & (scripts[:-1] == GAP))
    point = (points[before] == ord(".")) & (scripts[before - 1] == DIGIT)
    minus = (points[before] == ord("-")) & (points[before - 1] == ord(" "))
    scripts[before[point | minus]] = DIGIT
    return scripts


@cache
def _character_tables() -> tuple[NDArray[np.uint8], Hashes]:
    """Each character's script, and a random number that stands for its lower case."""
    characters = [chr(point) for point in range(_LAST + 1)]
    by_category = {"L": LETTER, "M": LETTER, "N": DIGIT}
    scripts = np.array([by_category.get(unicodedata.category(c)[0], GAP) for c in characters], np.uint8)
    for first, last in _UNSPACED:
        scripts[first : last + 1] = UNSPACED
    scripts[ord("가") : ord("힣") + 1] = HANGUL
    scripts[0x1100:0x1200] = GAP  # stray jamo, of which the middle dot ㆍ is the commonest
    return scripts, mix(np.array([ord(c.lower()[0]) + 1 for c in characters], np.uint32))


@cache
def _powers(bits: int) -> tuple[Hashes, Hashes]:
    """The powers of the rolling hash's base, and their inverses."""
    bases = (_BASE, pow(_BASE, -1, 1 << 32))
    powers, inverses = (np.cumprod(np.full(1 << bits, base, np.uint32), dtype=np.uint32) for base in bases)
    return powers, inverses
