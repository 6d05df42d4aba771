"""Chooses the few earlier articles that are worth scoring, from the buckets they share with a new one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BUCKET_SIZE = 16
CANDIDATES = 10
_ROWS_AT_ONCE = 4096
"""Small arrays stay in the processor's cache, and need no fresh memory."""

_VOTE = 4096
"""A bucket's articles in the window share it. A whole number, so that the order of a sum cannot break a tie."""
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
    numbered = np.sort(indexed.bucket << 32 | np.arange(len(indexed.bucket), dtype=np.uint64))  # quicker than argsort
    bucket, known, index_order = batch.bucket.take(order), numbered >> 32, numbered.astype(np.uint32)
    articles = np.concatenate([batch.article.take(order), indexed.article.take(index_order)])
    times = np.concatenate([batch.time.take(order), indexed.time.take(index_order)])

    # Each of the batch's postings meets two stretches of those: one from the batch, and one from the index.
    own_place, (starts, stops) = np.arange(len(bucket)), np.empty((2, len(bucket), 2), np.intp)
    starts[order, 0], stops[order, 0] = np.maximum(np.searchsorted(bucket, bucket), own_place - BUCKET_SIZE), own_place
    starts[order, 1] = len(bucket) + np.searchsorted(known, bucket)
    stops[order, 1] = len(bucket) + np.searchsorted(known, bucket, "right")

    chosen = [(own_place[:0], own_place[:0])]
    for some in chunks(batch.article):
        stretch, place = _ranges(starts[some].ravel(), stops[some].ravel())
        in_window = np.abs(batch.time[some].take(stretch >> 1) - times.take(place)) <= window
        row, earlier = stretch[in_window] >> 1, articles.take(place[in_window])
        votes = _VOTE // np.bincount(row).clip(1)
        chosen.append(_best(batch.article[some].take(row), earlier, votes.take(row)))
    new, earlier = map(np.concatenate, zip(*chosen, strict=True))
    return new, earlier


def chunks(articles: Numbers) -> Iterator[slice]:
    """Runs of rows, which never part those of one article. `articles` is ascending."""
    starts = np.unique(np.searchsorted(articles, articles[::_ROWS_AT_ONCE])).tolist()
    return map(slice, starts, [*starts[1:], len(articles)])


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
