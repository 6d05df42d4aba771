"""MinHash bands. Two articles whose sets agree to a share s meet in one of b bands of r rows at 1 - (1 - s^r)^b."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsfold.text.tokens import Hashes, Places, mix

SCHEME = "affine32"


@cache
def _permutations(count: int, seed: int) -> tuple[Hashes, Hashes]:
    """datasketch's factors and offsets, each as a column. It is imported here, as only judging needs it."""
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
    buckets: NDArray[np.uint64] = np.arange(seed * count, (seed + 1) * count, dtype=np.uint64) * np.uint64(1 << 40)
    for row in range(rows):
        buckets = (buckets ^ signatures[:, :, row]) * np.uint64(0x9E3779B97F4A7C15)
        buckets ^= buckets >> 32
    buckets[first[1:] == first[:-1]] = 0
    return buckets
