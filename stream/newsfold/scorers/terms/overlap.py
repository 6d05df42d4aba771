"""How much weight two articles' terms have in common, by where the terms stand and what kind they are."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfold.match.candidates import firsts
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text import terms
from newsfold.text.counts import TERM_SLOTS
from newsfold.text.terms import KINDS, ROLES, ZONES
from newsfold.text.tokens import Places

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_TITLE = (terms.TITLE_ONLY, terms.TITLE_AND_LEAD, terms.TITLE_AND_LATER)
_ZONES = {
    "title": _TITLE,
    "echo": (terms.TITLE_AND_LEAD, terms.TITLE_AND_LATER),  # in the title and in its own body
    "gist": (terms.TITLE_AND_LEAD,),
    "lead": (terms.TITLE_AND_LEAD, terms.IN_LEAD),
    "top": (*_TITLE, terms.IN_LEAD),
    "opening": (*_TITLE, terms.IN_LEAD, terms.IN_OPENING),
    "body": tuple(zone for zone in ZONES if zone != terms.TITLE_ONLY),
    "text": tuple(ZONES),
}
_KINDS = {"terms": tuple(KINDS), "words": (terms.NOUN, terms.NAME), "names": (terms.NAME,), "numbers": (terms.NUMBER,)}
COSINES = ("text", "body", "title", "lead", "top", "opening")


def _mask(members: Sequence[int], of: Sequence[int]) -> Floats:
    return np.isin(of, members).astype(np.float32)


def zones(name: str) -> Floats:
    return _mask(_ZONES[name], ZONES)


def roles(zone: str, kind: str = "terms") -> Floats:
    """1 for each role in this zone and of this kind."""
    return np.outer(zones(zone), _mask(_KINDS[kind], KINDS)).ravel()


_COSINE_ZONES = np.stack([zones(name) for name in COSINES], axis=1)
_COSINE_CELLS = np.stack([np.outer(zones(name), zones(name)).ravel() for name in COSINES], axis=1)


class Overlap:
    """The terms that each pair shares. `new` is ascending."""

    def __init__(self, articles: Unpacked, new: Places, earlier: Places) -> None:
        self.articles, self.new, self.earlier = articles, new, earlier
        self.pair, self.ours, self.theirs = _shared_terms(articles, new, earlier)
        """For each shared term: its pair, and its places among the articles' terms."""
        cells = (articles.roles.take(self.ours) >> 2) * np.uint8(len(ZONES)) + (articles.roles.take(self.theirs) >> 2)
        products = self._sums(cells, len(ZONES), articles.weights.take(self.ours) * articles.weights.take(self.theirs))
        squares = articles.squares.take(new, 0) @ _COSINE_ZONES * (articles.squares.take(earlier, 0) @ _COSINE_ZONES)
        self.cosines: Floats = np.minimum(products @ _COSINE_CELLS / np.sqrt(np.maximum(squares, 1)), 1)

    def keep(self, pairs: Mask) -> None:
        """Forget the other pairs."""
        shared = np.flatnonzero(pairs.take(self.pair))
        self.pair = (pairs.cumsum() - 1).take(self.pair.take(shared))
        self.ours, self.theirs = self.ours.take(shared), self.theirs.take(shared)
        self.new, self.earlier, self.cosines = self.new[pairs], self.earlier[pairs], self.cosines[pairs]

    def cosine(self, zone: str) -> Floats:
        return self.cosines[:, COSINES.index(zone)]

    def body_cosine(self) -> Floats:
        """Of the bodies, or of what there is where one of the two has none."""
        has_body = self.articles.heads["body_tokens"] > 0
        return np.where(has_body[self.new] & has_body[self.earlier], self.cosine("body"), self.cosine("text"))

    def found(self, *, of_new: bool) -> Floats:
        """One side's shared weight, by its own role and then the other's zone."""
        own, other = (self.ours, self.theirs) if of_new else (self.theirs, self.ours)
        cells = self.articles.roles.take(own) * np.uint8(len(ZONES)) + (self.articles.roles.take(other) >> 2)
        return self._sums(cells, ROLES, self.articles.weights.take(own))

    def _sums(self, cells: NDArray[np.uint8], rows: int, weights: Floats) -> Floats:
        size = rows * len(ZONES)
        return np.bincount(self.pair * size + cells, weights, len(self.new) * size).astype(np.float32).reshape(-1, size)


def _shared_terms(articles: Unpacked, new: Places, earlier: Places) -> tuple[Places, Places, Places]:
    """Each new article's terms go in a table for a moment, and those of its candidates are looked up there."""
    starts, sizes = articles.starts.take(earlier), articles.sizes.take(earlier)
    bounds = np.concatenate([[0], sizes.cumsum()])
    view = articles.slots.data
    runs = [view[start:end] for start, end in pairwise([*articles.starts.tolist(), len(view)])]
    slots = np.frombuffer(b"".join(map(runs.__getitem__, earlier.tolist())), np.uint32)
    table, found = np.zeros(TERM_SLOTS, np.uint16), np.empty(len(slots), np.uint16)
    numbers = np.arange(1, articles.sizes.max(initial=0) + 1, dtype=np.uint16)
    groups = np.flatnonzero(firsts(new))
    owners = new.take(groups)
    spans = pairwise([*bounds.take(groups).tolist(), len(slots)])
    for first, size, (start, end) in zip(
        articles.starts.take(owners).tolist(), articles.sizes.take(owners).tolist(), spans, strict=True
    ):
        own = articles.slots[first : first + size].astype(np.intp)
        table[own] = numbers[:size]
        table.take(slots[start:end], out=found[start:end], mode="wrap")
        table[own] = 0
    shared = np.flatnonzero(found != 0)
    hits = np.diff(np.searchsorted(shared, bounds))
    ours = (articles.starts.take(new) - 1).repeat(hits) + found.take(shared)
    return np.arange(len(new)).repeat(hits), ours, shared + (starts - bounds[:-1]).repeat(hits)
