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
_LOW_32 = 0xFFFF_FFFF

Numbers = NDArray[np.intp]


class Postings(NamedTuple):
    """Row by row: an article is in a bucket. A large index gives many rows, and 32 bits each are then quicker."""

    bucket: NDArray[np.unsignedinteger]
    article: NDArray[np.integer]
    time: NDArray[np.integer]


def choose_candidates(indexed: Postings, batch: Postings, window: int) -> tuple[Numbers, Numbers]:
    """Pairs of a batch's article and a candidate, by article and then best first. The newer wins a tie.

    Articles are numbered in order of arrival, those of the index before those of the batch, and `batch` is in that
    order. The index's buckets have 32 bits. The work for one article is bounded, however large the index is.
    """
    order = np.argsort(batch.bucket, kind="stable")
    bucket, numbered = batch.bucket.take(order).astype(np.uint64), np.empty((len(indexed.bucket), 2), "<u4")
    numbered[:, 0], numbered[:, 1] = np.arange(len(numbered), dtype=np.uint32), indexed.bucket
    known = numbered.view("<u8").ravel()
    known.sort()  # quicker than argsort

    # Each of the batch's postings meets two stretches of the sorted ones: one from the batch, and one from the index.
    own_place, (starts, stops) = np.arange(len(bucket)), np.empty((2, len(bucket), 2), np.intp)
    starts[order, 0], stops[order, 0] = np.maximum(np.searchsorted(bucket, bucket), own_place - BUCKET_SIZE), own_place
    starts[order, 1] = len(bucket) + np.searchsorted(known, bucket << 32)
    stops[order, 1] = len(bucket) + np.searchsorted(known, bucket << 32 | _LOW_32, "right")
    known &= _LOW_32
    articles, times = (
        np.concatenate([own.take(order), old.take(known.view("<i8"))])
        for own, old in ((batch.article, indexed.article), (batch.time, indexed.time))
    )

    chosen = [(own_place[:0], own_place[:0])]
    for some in chunks(batch.article):
        place, meetings = _ranges(starts[some].ravel(), stops[some].ravel()), (stops[some] - starts[some]).sum(1)
        in_window = np.abs(batch.time[some].astype(np.int64).repeat(meetings) - times.take(place)) <= window
        inside = np.flatnonzero(in_window)
        meetings = np.diff(np.searchsorted(inside, meetings.cumsum()), prepend=0)
        chosen.append(_best(batch.article[some].astype(np.intp), meetings, articles.take(place.take(inside))))
    new, earlier = map(np.concatenate, zip(*chosen, strict=True))
    return new, earlier


def chunks(articles: NDArray[np.integer]) -> Iterator[slice]:
    """Runs of rows, which never part those of one article. `articles` is ascending."""
    starts = np.unique(np.searchsorted(articles, articles[::_ROWS_AT_ONCE])).tolist()
    return map(slice, starts, [*starts[1:], len(articles)])


def _best(new: Numbers, meetings: Numbers, earlier: NDArray[np.integer]) -> tuple[Numbers, Numbers]:
    """Add up each pair's hits, and rank. Three numbers in one sort several times faster than three columns do."""
    lowest, article_bits = int(new[0]), int(new[-1]).bit_length()
    last_article, most_votes = (1 << article_bits) - 1, (1 << _VOTE_BITS) - 1
    hits = ((new - lowest) << article_bits + _VOTE_BITS | _VOTE // meetings.clip(1)).repeat(meetings)
    hits |= earlier.astype(np.intp) << _VOTE_BITS
    hits.sort()
    pairs = hits >> _VOTE_BITS
    starts = np.flatnonzero(firsts(pairs))
    pairs, votes = pairs.take(starts), np.minimum(np.add.reduceat(hits & most_votes, starts), most_votes)
    new = pairs >> article_bits
    ranked = np.sort((new << _VOTE_BITS | most_votes - votes) << article_bits | ~pairs & last_article)
    best = np.flatnonzero(
        np.concatenate([np.ones(CANDIDATES, np.bool_), new[CANDIDATES:] != new[:-CANDIDATES]])[: len(new)]
    )
    return new.take(best) + lowest, ~ranked.take(best) & last_article


def firsts(ordered: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Where each run of equal numbers starts."""
    return np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(ordered)]


def _ranges(starts: Numbers, stops: Numbers) -> Numbers:
    """Every number in each range."""
    lengths = stops - starts
    numbers: Numbers = (stops - lengths.cumsum()).repeat(lengths)
    return numbers + np.arange(len(numbers))
