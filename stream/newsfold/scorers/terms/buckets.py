"""The buckets of an article: MinHash bands of its title's words and of its phrases, and its heaviest terms."""

from collections.abc import Sequence
from typing import Any

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.match.minhash import bands
from newsfold.text.counts import TERM_BITS, TERM_SLOTS
from newsfold.text.passage import Passage
from newsfold.text.terms import KINDS, Terms
from newsfold.text.tokens import UNSPACED, Hashes, Places, Tokens, mix
from newsfold.text.weights import Weights

Rows = NDArray[np.uint64]
"""One for each article, with zeros where it has fewer buckets."""

_TITLE_BANDS = 2
"""The first of the six that index format 1 has. Another `count` would give other buckets."""
_HEAVIEST, _PAIRED = 10, 4
_ONE, _OTHER = np.triu_indices(_PAIRED, 1)
_BY_ROLE = np.array([1.3, 1.6, 1.5, 1.2, 1, 0.9], np.float32).repeat(len(KINDS))
"""A rewrite is surest to keep what stands at the top."""


def bands_of(passages: Sequence[Passage], tokens: Tokens) -> Rows:
    """The title's words find rewrites, and phrases find copies."""
    titles = bands(*_title_words(passages), count=6, rows=2, seed=1)[:, :_TITLE_BANDS]
    return np.concatenate([titles, bands(*_phrases(tokens), count=14, rows=1, seed=4)], axis=1)


def buckets_of(banded: Rows, terms: Terms, weights: Weights) -> list[NDArray[np.uint64]]:
    """Each article's bands, and its heaviest terms, which also find rewrites."""
    heaviest = heaviest_terms(terms.first, terms.slots, terms.roles, weights)
    rows = np.concatenate([banded[:, :_TITLE_BANDS], heaviest, banded[:, _TITLE_BANDS:]], axis=1)
    return [row[row != 0] for row in rows]


def heaviest_terms(first: Places, slots: NDArray[np.integer], roles: NDArray[np.uint8], weights: NDArray[Any]) -> Rows:
    """Each is a bucket, and so is each two of the first few, which stay rare in an index of millions.

    Two reports of one happening share few terms, but mostly these. MinHash would sample them, and find fewer.
    """
    owners = np.arange(len(first) - 1, dtype=np.uint32).repeat(first[1:] - first[:-1])
    lightness = 255 - np.minimum(weights * _BY_ROLE.take(roles), 255).astype(np.uint32)
    ranked = np.sort((owners << 8 | lightness) << TERM_BITS | slots.astype(np.uint32))
    places = first[:-1, None] + np.arange(_HEAVIEST)
    alone = mix(np.append(ranked, np.uint32(0)).take(places, mode="clip") % TERM_SLOTS + 1) * (places < first[1:, None])
    paired = (alone[:, _ONE] + alone[:, _OTHER]) * (alone[:, _OTHER] != 0)
    return np.concatenate([alone, paired], axis=1, dtype=np.uint64)


def _title_words(passages: Sequence[Passage]) -> tuple[Hashes, Places]:
    hashes = [mmh3.hash(word.lower(), signed=False) for passage in passages for word, _ in passage.title_words]
    return np.array(hashes, np.uint32), np.cumsum([0] + [len(passage.title_words) for passage in passages])


def _phrases(tokens: Tokens) -> tuple[Hashes, Places]:
    """Every two words, or three Chinese characters. None runs on into the next passage."""
    phrases = tokens.hashes.copy()
    phrases[:-1] += 3 * tokens.hashes[1:]
    phrases[:-2] += 5 * tokens.hashes[2:] * (tokens.kinds[:-2] == UNSPACED)
    last = np.concatenate([tokens.first[2::2] - 1, tokens.first[2::2] - 2])
    last = last[last >= 0]
    phrases[last] = tokens.hashes[last]
    return phrases, tokens.first[::2]
