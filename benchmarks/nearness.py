"""Which articles the index should offer as candidates, found without it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from newsfold.article import Article
from newsfold.text.clean import clean

_NEAR = 0.5
_AT_ONCE = 500

Wording = tuple[str, str]
"""A cleaned title and body."""


def find_near(first: Sequence[Article], later: Sequence[Article]) -> dict[Wording, set[Wording]]:
    """By exhaustive search: for each later wording that is new, the first ones at a character-trigram cosine of 0.5."""
    wordings = [(text.title, text.body) for text in map(clean, (*first, *later))]
    vectors = _tfidf([f"{title} {body[:2000]}" for title, body in wordings])
    near = {}
    for start in range(len(first), len(wordings), _AT_ONCE):
        for new, row in enumerate((vectors[start : start + _AT_ONCE] @ vectors[: len(first)].T).toarray(), start):
            theirs = {wordings[partner] for partner in np.flatnonzero(row >= _NEAR)}
            if theirs and wordings.index(wordings[new]) == new:
                near[wordings[new]] = theirs
    return near


def _tfidf(texts: Sequence[str]) -> Any:
    """A sparse row of unit length for each text."""
    trigrams = []
    for text in texts:
        points = np.frombuffer(text.ljust(3).encode("utf-32-le"), np.uint32).astype(np.uint64)
        trigrams.append(np.unique(points[:-2] << 42 | points[1:-1] << 21 | points[2:]))
    _, columns, frequencies = np.unique(np.concatenate(trigrams), return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(texts)), [len(each) for each in trigrams])
    weights = 1 + np.log(len(texts) / frequencies[columns])
    lengths = np.sqrt(np.bincount(rows, weights**2))
    return sparse.csr_array((weights / lengths[rows], (rows, columns)))
