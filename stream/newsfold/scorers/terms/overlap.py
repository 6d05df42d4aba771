"""How much weight two articles' terms have in common, by where the terms stand and what kind they are."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.match.candidates import firsts
from newsfold.scorers.terms.packing import ROLE_SHIFT, SLOT_SHIFT, Unpacked
from newsfold.text.counts import TERM_SLOTS
from newsfold.text.terms import KINDS, ROLES, ZONES

Floats = NDArray[np.float64]
Articles = NDArray[np.intp]


class Overlap(NamedTuple):
    """Sums over the terms that a pair shares, one row a pair. They are whole numbers, and so exact."""

    products: Floats
    """Of the two weights, by the new article's zone and then the earlier one's."""
    new: Floats
    """Of the new article's weights, by its role and then the earlier one's zone."""
    earlier: Floats
    """The same, the other way round."""


def overlap(articles: Unpacked, new: Articles, earlier: Articles) -> Overlap:
    theirs = articles.terms(earlier.tolist())
    bounds = np.concatenate([[0], np.cumsum(articles.heads["terms"].take(earlier), dtype=np.intp)])
    ours = _look_up(articles, new, (theirs >> SLOT_SHIFT).astype(np.intp), bounds)

    shared = np.flatnonzero(ours != 0)
    hits = np.searchsorted(shared, bounds)
    pair = np.repeat(np.arange(len(new)), hits[1:] - hits[:-1])
    ours, theirs = ours.take(shared), theirs.take(shared).astype(np.uint16)
    our_weight, their_weight = (ours & 0xFF).astype(np.float64), (theirs & 0xFF).astype(np.float64)
    our_role, their_role = ours >> ROLE_SHIFT & 31, theirs >> ROLE_SHIFT & 31
    our_zone, their_zone = our_role // len(KINDS), their_role // len(KINDS)

    def sums(row: NDArray[np.integer], column: NDArray[np.integer], rows: int, weights: Floats) -> Floats:
        cells = rows * len(ZONES)
        flat = np.bincount(pair * cells + (row * len(ZONES) + column), weights, len(new) * cells)
        return flat.reshape(-1, cells).astype(np.float64, copy=False)

    return Overlap(
        sums(our_zone, their_zone, len(ZONES), our_weight * their_weight),
        sums(our_role, their_zone, ROLES, our_weight),
        sums(their_role, our_zone, ROLES, their_weight),
    )


def _look_up(articles: Unpacked, new: Articles, slots: Articles, bounds: Articles) -> NDArray[np.uint16]:
    """For each term of each earlier article, its role and weight in the pair's new article, or 0."""
    table = np.zeros(TERM_SLOTS, np.uint16)
    found = np.empty(len(slots), np.uint16)
    starts = np.flatnonzero(firsts(new))
    owners = new.take(starts)
    terms = articles.terms(owners.tolist())
    own_slots, values = (terms >> SLOT_SHIFT).astype(np.intp), terms.astype(np.uint16)
    own_bounds = pairwise([0, *np.cumsum(articles.heads["terms"].take(owners)).tolist()])
    for (first, last), (start, end) in zip(own_bounds, pairwise([*bounds[starts].tolist(), len(slots)]), strict=True):
        table[own_slots[first:last]] = values[first:last]
        table.take(slots[start:end], out=found[start:end], mode="wrap")
        table[own_slots[first:last]] = 0
    return found
