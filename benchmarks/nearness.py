"""Which articles the index should offer as candidates, found without it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.engine import SETTINGS
from benchmarks.workload import Workload
from newsfold.text.clean import clean

_NEAR = 0.5

Wording = tuple[str, str]
"""A cleaned title and body."""


def find_near(workload: Workload) -> dict[Wording, set[Wording]]:
    """By exhaustive search: each new wording's earlier ones in the window, at a character-trigram cosine of 0.5.

    An article with such a partner in its own batch is left out, since no crowd comes between them.
    """
    wordings = [(text.title, text.body) for text in map(clean, workload.articles)]
    dates = np.array([each.published_at.timestamp() if each.published_at else np.nan for each in workload.articles])
    vectors = _tfidf([f"{title} {body[:2000]}" for title, body in wordings])
    near = {}
    size = SETTINGS.batch_size
    for start in range(size, len(wordings), size):
        cosines = (vectors[start : start + size] @ vectors[: start + size].T).toarray()
        for new, row in enumerate(cosines, start):
            too_far = np.abs(dates[:new] - dates[new]) > SETTINGS.window_seconds
            partners = np.flatnonzero((row[:new] >= _NEAR) & ~too_far)
            theirs = {wordings[partner] for partner in partners}
            if theirs and partners.max() < start and wordings[new] not in theirs:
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
