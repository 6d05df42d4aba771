"""The LSH buckets of an article: four sets of its words and terms, each cut into MinHash bands."""

from collections.abc import Sequence

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.match.minhash import bands
from newsfold.text.passage import Passage
from newsfold.text.terms import IN_OPENING, KINDS, Terms
from newsfold.text.tokens import UNSPACED, Hashes, Places, Tokens
from newsfold.text.weights import STEPS, Weights

_RARE = 4 * STEPS
_HEAVIEST = 24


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
