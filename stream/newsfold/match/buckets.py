"""MinHash bands. Two articles whose sets agree to a share s meet in one of b bands of r rows at 1 - (1 - s^r)^b."""

from collections.abc import Sequence
from functools import cache

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.text.passage import Passage
from newsfold.text.terms import IN_OPENING, KINDS, Terms
from newsfold.text.tokens import UNSPACED, Hashes, Places, Tokens, mix
from newsfold.text.weights import STEPS, Weights

SCHEME = "affine32"
_RARE = 4 * STEPS
_HEAVIEST = 24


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
    buckets: NDArray[np.uint64] = np.arange(seed * count, (seed + 1) * count, dtype=np.uint64) * np.uint64(1 << 40)
    for row in range(rows):
        buckets = (buckets ^ signatures[:, :, row]) * np.uint64(0x9E3779B97F4A7C15)
        buckets ^= buckets >> 32
    buckets[first[1:] == first[:-1]] = 0
    return buckets


def buckets_of(passages: Sequence[Passage], tokens: Tokens, terms: Terms, weights: Weights) -> list[NDArray[np.uint64]]:
    """Bands of the title's words, the lead's rare terms and the heaviest terms find rewrites. Phrases find copies."""
    in_lead = (terms.roles < IN_OPENING * len(KINDS)) & (weights >= _RARE)
    rows = np.concatenate(
        [
            bands(*_title_words(passages), count=6, rows=2, seed=1),
            bands(*_chosen(terms, in_lead), count=6, rows=1, seed=2),
            bands(*_chosen(terms, _among_heaviest(terms, weights)), count=10, rows=1, seed=3),
            bands(*_phrases(tokens), count=14, rows=1, seed=4),
        ],
        axis=1,
    )
    return [row[row != 0] for row in rows]


def _title_words(passages: Sequence[Passage]) -> tuple[Hashes, Places]:
    hashes = [mmh3.hash(word.lower(), signed=False) for passage in passages for word, _ in passage.title_words]
    return np.array(hashes, np.uint32), np.cumsum([0] + [len(passage.title_words) for passage in passages])


def _chosen(terms: Terms, mask: NDArray[np.bool_]) -> tuple[Hashes, Places]:
    chosen = np.flatnonzero(mask)
    return terms.slots.take(chosen).astype(np.uint32), np.searchsorted(chosen, terms.first)


def _among_heaviest(terms: Terms, weights: Weights) -> NDArray[np.bool_]:
    keys = terms.owners.astype(np.uint32) << 8 | weights
    lightest = np.maximum(terms.first[:-1], terms.first[1:] - _HEAVIEST)
    return keys >= np.sort(keys).take(lightest.take(terms.owners))


def _phrases(tokens: Tokens) -> tuple[Hashes, Places]:
    """Every two words, or three Chinese characters. None runs on into the next passage."""
    phrases = tokens.hashes.copy()
    phrases[:-1] += 3 * tokens.hashes[1:]
    phrases[:-2] += 5 * tokens.hashes[2:] * (tokens.kinds[:-2] == UNSPACED)
    last = np.concatenate([tokens.first[2::2] - 1, tokens.first[2::2] - 2])
    last = last[last >= 0]
    phrases[last] = tokens.hashes[last]
    return phrases, tokens.first[::2]
