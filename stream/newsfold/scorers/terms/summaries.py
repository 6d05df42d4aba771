"""Tells a summary of a page from a short text that takes its place, such as a retraction."""

import numpy as np

from newsfold.scorers.terms.overlap import Overlap, roles, zones
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text.language import LANGUAGES
from newsfold.text.wording import FIRST_DAY, NEGATION

_BODY = roles("body")
_BODY_IN_TEXT = np.outer(_BODY, zones("text")).ravel()
_NEARLY_ALL_WORDS = 0.9
_NEARLY_ALL_TERMS = {"ko": 0.7, "zh": 0.7, "en": 0.85, "other": 0.8}
"""A Korean or Chinese term is a pair of characters, so other endings or another order of words make new ones."""


def is_made_of(articles: Unpacked) -> bool:
    """The first article's body has the words of the second, and no figure, day or negation of its own."""
    first, second = np.array([0]), np.array([1])
    [short], page = articles.bodies(first), "".join(articles.titles(second) + articles.bodies(second))
    if _has_own_fact(short, page):
        return False
    # Only some terms are stored from far down a page, so an excerpt from there is known by its words.
    if sum(word in page for word in short) >= _NEARLY_ALL_WORDS * len(short):
        return True
    found = Overlap(articles, first, second).found(of_new=True)[0] @ _BODY_IN_TEXT
    language = LANGUAGES[articles.heads["language"][0]]
    return bool(found >= _NEARLY_ALL_TERMS[language] * (articles.totals[0] @ _BODY))


def _has_own_fact(short: str, page: str) -> bool:
    """Both are wordings. A negation is the page's if the page has it beside the same word."""
    negations = [
        (short[max(at - 1, 0) : at + 1], short[at : at + 2]) for at, word in enumerate(short) if word == NEGATION
    ]
    has_own_negation = any(before not in page and after not in page for before, after in negations)
    return has_own_negation or any(word >= FIRST_DAY and word not in page for word in short)
