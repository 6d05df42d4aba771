"""Chooses the few earlier articles that are worth scoring, from the buckets they share with a new one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BUCKET_SIZE = 16
CANDIDATES = 10

# A hit votes 1/(bucket size). Whole numbers, so that the order of a sum cannot break a tie.
_VOTES = 4096 // np.arange(BUCKET_SIZE + 1).clip(1)
_VOTE_BITS = 19
"""That leaves 44 for a pair: 30 for its earlier article in a batch of the largest size, or 22 each in training."""

Numbers = NDArray[np.intp]


class Postings(NamedTuple):
    """Row by row: an article is in a bucket."""

    bucket: NDArray[np.uint64]
    article: Numbers
    time: NDArray[np.int64]


def choose_candidates(indexed: Postings, batch: Postings, window: int) -> tuple[Numbers, Numbers]:
    """Pairs of a batch's article and a candidate, by article and then best first. The newer wins a tie.

    Articles are numbered in order of arrival, those of the index before those of the batch, and `batch` is in that
    order. The index's buckets have 32 bits. The work for one article is bounded, however large the index is.
    """
    order = np.argsort(batch.bucket, kind="stable")
    bucket, article, time = (column.take(order) for column in batch)
    own_place = np.arange(len(bucket))
    batch_row, batch_place = _ranges(np.maximum(np.searchsorted(bucket, bucket), own_place - BUCKET_SIZE), own_place)

    numbered = np.sort(indexed.bucket << 32 | np.arange(len(indexed.bucket), dtype=np.uint64))  # quicker than argsort
    known, order = numbered >> 32, numbered.astype(np.uint32)
    index_row, index_place = _ranges(np.searchsorted(known, bucket), np.searchsorted(known, bucket, side="right"))
    index_place = order.take(index_place).astype(np.intp)

    row = np.concatenate([batch_row, index_row])
    earlier = np.concatenate([article.take(batch_place), indexed.article.take(index_place)])
    apart = time.take(row) - np.concatenate([time.take(batch_place), indexed.time.take(index_place)])
    in_window = np.abs(apart) <= window
    row, earlier = row[in_window], earlier[in_window]

    votes = _VOTES.take(np.bincount(row, minlength=len(bucket)), mode="clip")
    return _best(article.take(row), earlier, votes.take(row))


def _best(new: Numbers, earlier: Numbers, votes: Numbers) -> tuple[Numbers, Numbers]:
    """Add up each pair's hits, and rank. Three numbers in one sort several times faster than three columns do."""
    if not len(new):
        return new, earlier
    lowest, article_bits = new.min(), int(new.max()).bit_length()
    last_article, most_votes = (1 << article_bits) - 1, (1 << _VOTE_BITS) - 1
    hits = np.sort(((new - lowest) << article_bits | earlier) << _VOTE_BITS | votes)
    starts = np.flatnonzero(firsts(hits >> _VOTE_BITS))
    pairs, votes = hits.take(starts) >> _VOTE_BITS, np.add.reduceat(hits & most_votes, starts).clip(max=most_votes)
    new = pairs >> article_bits
    ranked = np.sort((new << _VOTE_BITS | most_votes - votes) << article_bits | ~pairs & last_article)
    best = np.flatnonzero(
        np.concatenate([np.ones(CANDIDATES, np.bool_), new[CANDIDATES:] != new[:-CANDIDATES]])[: len(new)]
    )
    return new.take(best) + lowest, ~ranked.take(best) & last_article


def firsts(ordered: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Where each run of equal numbers starts."""
    return np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(ordered)]


def _ranges(starts: Numbers, stops: Numbers) -> tuple[Numbers, Numbers]:
    """Every number in each range, with the range that it is from."""
    lengths = stops - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(lengths))[owner]
