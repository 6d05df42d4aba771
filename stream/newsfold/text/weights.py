"""TF-IDF weights, from the shipped prior and the live counts."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.text.counts import FIRST_LANGUAGE, TERM_SLOTS
from newsfold.text.language import LANGUAGES
from newsfold.text.passage import Passage
from newsfold.text.terms import IN_REST, KINDS, Terms
from newsfold.text.tokens import Places

PRIOR_FILE = "prior.npz"
STEPS = 8
"""A prior holds -ln(share of articles with the term) in eighths, and a weight counts in eighths too."""
RAREST = 8.0
_PRIOR_ARTICLES = 1500
"""How many live articles it takes to count for as much as the prior."""
_LEAST_OF_PRIOR = 0.4
"""However often a story is repeated, its terms keep this much of their prior weight."""
_FOR_REPEATS = (STEPS + STEPS * np.log(np.maximum(np.arange(32), 1))).astype(np.float32)
_PRIOR_SIGHTINGS = (_PRIOR_ARTICLES * np.exp(-np.arange(256) / STEPS)).astype(np.float32)
_MOST_TERMS = 768

Weights = NDArray[np.uint8]
Prior = NDArray[np.uint8]
"""One row for each language and one column for each term slot. It holds no text."""


@cache
def shipped_prior() -> Prior:
    with (files("newsfold.text") / PRIOR_FILE).open("rb") as file:
        prior: Prior = np.load(file)["rarity"]
    return prior


def counted_slots(terms: Terms, passages: Sequence[Passage]) -> list[Places]:
    """What each passage adds to the live counts: its terms, and last its language."""
    return [
        np.concatenate([terms.slots[start:end], [FIRST_LANGUAGE + LANGUAGES.index(passage.language)]])
        for passage, (start, end) in zip(passages, pairwise(terms.first.tolist()), strict=True)
    ]


def weigh(terms: Terms, passages: Sequence[Passage], prior: Prior, counts: Sequence[NDArray[np.uint16]]) -> Weights:
    """Each term's weight. `counts` are those of each passage's `counted_slots`."""
    sizes = terms.first[1:] - terms.first[:-1]
    rows = np.array([LANGUAGES.index(passage.language) * TERM_SLOTS for passage in passages])
    steps = prior.take(np.repeat(rows, sizes) + terms.slots)
    seen = np.concatenate([own[:-1] for own in counts])
    articles = np.repeat(np.array([own[-1] for own in counts], np.float32) + _PRIOR_ARTICLES, sizes)
    rarity = np.log(articles / (_PRIOR_SIGHTINGS.take(steps) + seen))
    rarity = np.minimum(np.maximum(rarity, steps * np.float32(_LEAST_OF_PRIOR / STEPS)), RAREST)
    weights: Weights = np.minimum(rarity * _FOR_REPEATS.take(terms.repeats, mode="clip") + 1, 255).astype(np.uint8)
    return weights


def heaviest(terms: Terms, weights: Weights) -> tuple[Terms, Weights]:
    """Cut each passage down to `_MOST_TERMS`, by dropping the lightest of those after its opening."""
    crowded = np.flatnonzero(terms.first[1:] - terms.first[:-1] > _MOST_TERMS)
    if not len(crowded):
        return terms, weights
    worth = weights + np.uint16(256) * (terms.roles < IN_REST * len(KINDS))
    keep = np.ones(len(weights), np.bool_)
    for start, end in zip(terms.first[crowded].tolist(), terms.first[crowded + 1].tolist(), strict=True):
        keep[start + np.argsort(worth[start:end], kind="stable")[:-_MOST_TERMS]] = False
    kept = np.flatnonzero(keep)
    first = np.searchsorted(kept, terms.first)
    slots, repeats, roles, owners = terms.slots[kept], terms.repeats[kept], terms.roles[kept], terms.owners[kept]
    return Terms(slots, repeats, roles, owners, first), weights[kept]
