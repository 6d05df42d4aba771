"""Tells a summary of a page from a short text that takes its place, such as a retraction."""

import numpy as np

from newsfold.scorers.terms.overlap import Overlap, roles, zones
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text.language import LANGUAGES
from newsfold.text.weights import STEPS
from newsfold.text.wording import FIRST_DAY, NEGATION

_KINDS = np.stack([roles("body", kind) for kind in ("terms", "names", "numbers")])
_KINDS_IN_TEXT = np.stack([np.outer(kind, zones("text")).ravel() for kind in _KINDS])
_MOST_WORDS = 0.8
_NEARLY_ALL_TERMS = {"ko": 0.7, "zh": 0.7, "en": 0.85, "other": 0.8}
"""A Korean or Chinese term is a pair of characters, so other endings or another order of words make new ones."""
_A_NAME = 12 * STEPS
"""The weight of two rare terms. Korean and Chinese names in a body are not marked as names."""


def is_made_of(articles: Unpacked) -> bool:
    """The first article's body has the words of the second, and no negation, figure, day or name of its own.

    Only some terms are stored from far down a page, so a term counts as missing only where the wording agrees.
    """
    first, second = np.array([0]), np.array([1])
    [short], page = articles.bodies(first), "".join(articles.titles(second) + articles.bodies(second))
    totals = _KINDS @ articles.totals[0]
    terms, names, numbers = totals - _KINDS_IN_TEXT @ Overlap(articles, first, second).found(of_new=True)[0]
    new_words = [word for word in short if word not in page]
    moved = [word for at, word in enumerate(short) if not _has_same_neighbour(short, at, page)]
    has_own_figure = any(map(_is_figure, new_words)) or (numbers > 0 and any(map(_is_figure, moved)))
    if NEGATION in moved or has_own_figure or (names > 0 and new_words):
        return False
    if len(new_words) <= (1 - _MOST_WORDS) * len(short):
        is_edited = any(word not in page for word in short[1:-1])  # An excerpt may start or end in half a word.
        return not (is_edited and terms >= _A_NAME)
    return bool(terms <= (1 - _NEARLY_ALL_TERMS[LANGUAGES[articles.heads["language"][0]]]) * totals[0])


def _has_same_neighbour(short: str, at: int, page: str) -> bool:
    return short[max(at - 1, 0) : at + 1] in page or short[at : at + 2] in page


def _is_figure(word: str) -> bool:
    """Days count too."""
    return word >= FIRST_DAY
