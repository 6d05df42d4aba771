"""Whether an earlier article bears out a new headline. It is asked of the article that readers got."""

import numpy as np

from newsfold.scorers.learned.standing import WORD_WEIGHT
from newsfold.scorers.terms.overlap import Mask, Overlap, roles, zones

_PARTS = np.stack([roles("echo"), roles("title", "words"), roles("title", "names")])
_PARTS_IN_TEXT = np.stack([np.outer(part, zones("text")).ravel() for part in _PARTS])
# These weights count ordinary words. A rare word is worth about two.
_A_NAME = 1.5
_SEVERAL_WORDS = 5.0


def borne_out(overlap: Overlap) -> tuple[Mask, Mask]:
    """Whether it lacks no name of the headline, and whether it also lacks no more than a few of its words.

    Writers choose a headline's words freely, so only those count that the new article's own body has too.
    """
    totals = overlap.articles.totals.take(overlap.new, 0).T
    in_body_too, words, names = (_PARTS @ totals - _PARTS_IN_TEXT @ overlap.found(of_new=True).T) / WORD_WEIGHT
    has_body = overlap.articles.heads["body_tokens"].take(overlap.new) > 0
    has_names = np.where(has_body, np.minimum(names, in_body_too), names) < _A_NAME
    return has_names, has_names & (np.minimum(words, in_body_too) < _SEVERAL_WORDS)
