"""Named cosines and directional shares, worked out from a pair's overlap."""

from collections.abc import Sequence

import numpy as np

from newsfold.scorers.terms.overlap import Articles, Floats, overlap
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text import terms
from newsfold.text.terms import KINDS, ZONES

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
SHARES = (
    ("title", "terms", "text"),
    ("title", "terms", "top"),
    ("title", "terms", "title"),
    ("title", "words", "text"),
    ("title", "words", "opening"),
    ("title", "words", "title"),
    ("title", "names", "text"),
    ("title", "numbers", "text"),
    ("echo", "terms", "text"),
    ("gist", "terms", "top"),
    ("lead", "terms", "text"),
    ("lead", "terms", "opening"),
    ("opening", "names", "text"),
    ("top", "numbers", "text"),
    ("opening", "terms", "text"),
    ("body", "terms", "text"),
    ("text", "numbers", "text"),
)
"""(own zone, kind, other's zone): how much of the first two is found in the third."""
SHARE_NAMES = tuple(f"{zone}_{kind}_in_{other}" for zone, kind, other in SHARES)


def _mask(members: Sequence[int], of: Sequence[int]) -> Floats:
    return np.isin(of, members).astype(np.float64)


def _zone(name: str) -> Floats:
    return _mask(_ZONES[name], ZONES)


def roles(zone: str, kind: str = "terms") -> Floats:
    """1 for each role in this zone and of this kind."""
    return np.outer(_zone(zone), _mask(_KINDS[kind], KINDS)).ravel()


_COSINE_ZONES = np.stack([_zone(name) for name in COSINES], axis=1)
_COSINE_CELLS = np.stack([np.outer(_zone(name), _zone(name)).ravel() for name in COSINES], axis=1)
_SHARE_ROLES = np.stack([roles(zone, kind) for zone, kind, _ in SHARES], axis=1)
_SHARE_CELLS = np.stack([np.outer(roles(zone, kind), _zone(other)).ravel() for zone, kind, other in SHARES], axis=1)


class Measures:
    """One row for each pair, and one column for each of `COSINES` or `SHARES`."""

    def __init__(self, articles: Unpacked, new: Articles, earlier: Articles) -> None:
        shared = overlap(articles, new, earlier)
        self.new, self.earlier = articles.heads.take(new), articles.heads.take(earlier)
        squares = (self.new["squares"] @ _COSINE_ZONES) * (self.earlier["squares"] @ _COSINE_ZONES)
        self.cosines: Floats = np.minimum(shared.products @ _COSINE_CELLS / np.sqrt(np.maximum(squares, 1)), 1)
        self.new_found: Floats = shared.new @ _SHARE_CELLS
        self.new_total: Floats = self.new["weights"] @ _SHARE_ROLES
        self.earlier_found: Floats = shared.earlier @ _SHARE_CELLS
        self.earlier_total: Floats = self.earlier["weights"] @ _SHARE_ROLES

    def cosine(self, zone: str) -> Floats:
        return self.cosines[:, COSINES.index(zone)]

    def body_cosine(self) -> Floats:
        """Of the bodies, or of what there is where one of the two has none."""
        both = (self.new["body_tokens"] > 0) & (self.earlier["body_tokens"] > 0)
        return np.where(both, self.cosine("body"), self.cosine("text"))

    def new_share(self, name: str) -> Floats:
        column = SHARE_NAMES.index(name)
        share: Floats = np.minimum(self.new_found[:, column] / np.maximum(self.new_total[:, column], 1), 1)
        return share
