"""Chooses the few earlier articles that are worth scoring, from the buckets they share with a new one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BUCKET_SIZE = 16
CANDIDATES = 12

# A hit votes 1/sqrt(bucket size). Whole numbers, so that the order of a sum cannot break a tie.
_VOTES = np.round(4096 / np.sqrt(np.arange(BUCKET_SIZE + 1).clip(1)))


class Postings(NamedTuple):
    """Row by row: an article is in a bucket."""

    bucket: NDArray[np.uint64]
    article: NDArray[np.intp]


def choose_candidates(
    indexed: Postings, batch: Postings, times: NDArray[np.int64], window: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of a batch's article and a candidate, by article and then best first. The newer wins a tie.

    Articles are numbered in order of arrival, those of the index before those of the batch, and `batch` is in that
    order. The work for one article is bounded, however large the index is.
    """
    order = np.argsort(batch.bucket, kind="stable")
    bucket, article = batch.bucket[order], batch.article[order]
    own_place = np.arange(len(bucket))
    batch_row, batch_place = _ranges(np.maximum(np.searchsorted(bucket, bucket), own_place - BUCKET_SIZE), own_place)

    order = np.argsort(indexed.bucket)
    known = indexed.bucket[order]
    index_row, index_place = _ranges(np.searchsorted(known, bucket), np.searchsorted(known, bucket, side="right"))

    row = np.concatenate([batch_row, index_row])
    earlier = np.concatenate([article[batch_place], indexed.article[order[index_place]]])
    in_window = np.abs(times[article[row]] - times[earlier]) <= window
    row, earlier = row[in_window], earlier[in_window]

    sizes = np.bincount(row, minlength=len(bucket)).clip(max=BUCKET_SIZE)
    pairs, pair_of_hit = np.unique(article[row] * len(times) + earlier, return_inverse=True)
    votes = np.bincount(pair_of_hit, weights=_VOTES[sizes[row]], minlength=len(pairs))
    new, earlier = np.divmod(pairs, len(times))
    ranked = np.lexsort((-earlier, -votes, new))
    best = ranked[np.arange(len(new)) - np.searchsorted(new, new) < CANDIDATES]
    return new[best], earlier[best]


def _ranges(starts: NDArray[np.intp], stops: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Every number in each range, with the range that it is from."""
    lengths = stops - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(lengths))[owner]
