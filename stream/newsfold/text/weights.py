"""TF-IDF weights, from the shipped prior and the live counts."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.text.counts import FIRST_LANGUAGE, TERM_SLOTS
from newsfold.text.language import LANGUAGES, Language
from newsfold.text.passage import Passage
from newsfold.text.terms import IN_LEAD, IN_REST, KINDS, NUMBER, TITLE_ONLY, Terms
from newsfold.text.tokens import Places

PRIOR_FILE = "prior.npz"
STEPS = 8
"""A prior holds -ln(share of articles with the term) in eighths, and a weight counts in eighths too."""
RAREST = 8.0
COMMON = 2 * STEPS
"""A term with a lower prior is in one article of seven or more."""
_PRIOR_ARTICLES = 1500
"""How many live articles it takes to count for as much as the prior."""
_LEAST_OF_PRIOR = 0.4
"""However often a story is repeated, its terms keep this much of their prior weight."""
_FOR_REPEATS = (STEPS + STEPS * np.log(np.maximum(np.arange(32), 1))).astype(np.float32)
_PRIOR_SIGHTINGS = (_PRIOR_ARTICLES * np.exp(-np.arange(256) / STEPS)).astype(np.float32)
_MOST_LATER = {"ko": 40, "zh": 256, "en": 192, "other": 320}
"""How many terms are kept from after the opening."""

Weights = NDArray[np.uint8]
Prior = NDArray[np.uint8]
"""One row for each language and one column for each term slot. It holds no text."""


@cache
def shipped_prior() -> Prior:
    with (files("newsfold.text") / PRIOR_FILE).open("rb") as file:
        prior: Prior = np.load(file)["rarity"]
    return prior


def counted_slots(terms: Terms, languages: Sequence[Language]) -> list[Places]:
    """What each passage adds to the live counts: its terms, and last its language."""
    return [
        np.concatenate([terms.slots[start:end], [FIRST_LANGUAGE + LANGUAGES.index(language)]])
        for language, (start, end) in zip(languages, pairwise(terms.first.tolist()), strict=True)
    ]


def prior_steps(terms: Terms, passages: Sequence[Passage], prior: Prior) -> Weights:
    rows = np.array([LANGUAGES.index(passage.language) * TERM_SLOTS for passage in passages])
    steps: Weights = prior.take(rows.take(terms.owners) + terms.slots)
    return steps


def weigh(terms: Terms, steps: Weights, counts: Sequence[NDArray[np.uint16]]) -> Weights:
    """Each term's weight, from its `prior_steps` and the counts of each passage's `counted_slots`."""
    sizes = terms.first[1:] - terms.first[:-1]
    seen = np.concatenate([own[:-1] for own in counts])
    articles = np.repeat(np.array([own[-1] for own in counts], np.float32) + _PRIOR_ARTICLES, sizes)
    rarity = np.log(articles / (_PRIOR_SIGHTINGS.take(steps) + seen))
    rarity = np.minimum(np.maximum(rarity, steps * np.float32(_LEAST_OF_PRIOR / STEPS)), RAREST)
    weights: Weights = np.minimum(rarity * _FOR_REPEATS.take(terms.repeats, mode="clip") + 1, 255).astype(np.uint8)
    return weights


def kept_terms(terms: Terms, steps: Weights, passages: Sequence[Passage]) -> tuple[Places, NDArray[np.uint8]]:
    """The places and roles of those of the title, of the opening, and the rarest of the rest. Copies keep the same.

    No body keeps a common term, so one in the title counts as being only there.
    """
    later = np.flatnonzero(terms.roles >= IN_REST * len(KINDS))
    owners = terms.owners.take(later)
    worth = steps.take(later) * _FOR_REPEATS.take(terms.repeats.take(later), mode="clip") / STEPS
    order = np.argsort((owners << 8 | 255 - np.minimum(worth, 255).astype(np.intp)).astype(np.uint16), kind="stable")
    kinds = terms.roles & len(KINDS) - 1
    is_common = (steps < COMMON) & (kinds != NUMBER)
    keep = ~is_common | (terms.roles < IN_LEAD * len(KINDS))
    most = np.array([_MOST_LATER[passage.language] for passage in passages])
    limits = np.searchsorted(owners, np.arange(len(passages))) + most
    keep[later.take(order[np.arange(len(order)) >= limits.take(owners)])] = False
    return np.flatnonzero(keep), np.where(is_common, TITLE_ONLY * len(KINDS) + kinds, terms.roles)[keep]
