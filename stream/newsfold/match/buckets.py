"""MinHash bands. Two articles whose sets agree to a share s meet in one of b bands of r rows at 1 - (1 - s^r)^b."""

from collections.abc import Sequence
from functools import cache

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.text.passage import Passage
from newsfold.text.terms import IN_OPENING, KINDS, Terms
from newsfold.text.tokens import UNSPACED, Hashes, Places, Tokens, mix

SCHEME = "affine32"
_TELLING, _HEAVY = 32, 56


@cache
def _permutations(count: int, seed: int) -> tuple[Hashes, Hashes]:
    from datasketch import MinHash

    factors, offsets = MinHash(count, seed, scheme=SCHEME).permutations
    return factors[:, None], offsets[:, None]


def minhashes(members: Hashes, first: Places, count: int, seed: int) -> Hashes:
    """datasketch's MinHash of many sets at once, one a row. Set n is `members[first[n] : first[n + 1]]`."""
    factors, offsets = _permutations(count, seed)
    signatures = np.full((len(first) - 1, count), 0xFFFFFFFF, np.uint32)
    filled = first[1:] > first[:-1]
    signatures[filled] = np.minimum.reduceat(factors * mix(members) + offsets, first[:-1][filled], axis=1).T
    return signatures


def bands(members: Hashes, first: Places, *, count: int, rows: int, seed: int) -> NDArray[np.uint64]:
    """Each set's bucket in each of `count` bands, or zeros for an empty set. Other seeds give other buckets."""
    signatures = minhashes(members, first, count * rows, seed).reshape(-1, count, rows)
    buckets = np.arange(seed * count, (seed + 1) * count, dtype=np.uint64) << 40
    for row in range(rows):
        buckets = (buckets ^ signatures[:, :, row]) * np.uint64(0x9E3779B97F4A7C15)
        buckets ^= buckets >> 32
    buckets[first[1:] == first[:-1]] = 0
    return buckets


def buckets_of(
    passages: Sequence[Passage], tokens: Tokens, terms: Terms, weights: NDArray[np.uint8]
) -> list[NDArray[np.uint64]]:
    """The title's words find rewrites of a headline, the lead's terms other rewrites, and the body's phrases copies."""
    titles = [[mmh3.hash(word.lower(), signed=False) for word, _ in passage.title_words] for passage in passages]
    title_words = np.array([word for title in titles for word in title], np.uint32)
    top = np.flatnonzero((terms.roles < IN_OPENING * len(KINDS)) & (weights >= _TELLING))
    heavy = np.flatnonzero(weights >= _HEAVY)
    phrases = tokens.hashes.copy()
    phrases[:-1] += 3 * tokens.hashes[1:]
    phrases[:-2] += 5 * tokens.hashes[2:] * (tokens.kinds[:-2] == UNSPACED)
    # No phrase runs on into the next passage.
    last = np.concatenate([tokens.first[2::2] - 1, tokens.first[2::2] - 2])
    phrases[last[last >= 0]] = tokens.hashes[last[last >= 0]]
    rows = np.concatenate(
        [
            bands(title_words, np.cumsum([0, *map(len, titles)]), count=8, rows=2, seed=1),
            bands(terms.slots[top].astype(np.uint32), np.searchsorted(top, terms.first), count=8, rows=1, seed=2),
            bands(terms.slots[heavy].astype(np.uint32), np.searchsorted(heavy, terms.first), count=8, rows=1, seed=3),
            bands(phrases, tokens.first[::2], count=8, rows=1, seed=4),
        ],
        axis=1,
    )
    return [row[row != 0] for row in rows]
