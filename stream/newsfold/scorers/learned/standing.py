"""How each of an article's candidates stands among the others."""

import numpy as np

from newsfold.match.candidates import firsts
from newsfold.scorers.terms.overlap import Floats, Overlap, roles
from newsfold.text.terms import ROLES
from newsfold.text.weights import STEPS

WORD_WEIGHT = 4 * STEPS
"""The weight of a term that is neither common nor rare."""
CLOSE = 0.3
"""The cosine from which a candidate is close."""

_PARTS = np.stack([roles("title"), roles("body"), roles("echo")])
_TITLE, _BODY, _ECHO = range(len(_PARTS))


def standing(overlap: Overlap) -> dict[str, Floats]:
    """What the new article has that no close candidate has, and what it shares with this one rather than with all.

    In a big story every candidate has its names. Only the terms that few of them have tell one happening from the next.
    """
    articles, cosine = overlap.articles, np.maximum(overlap.cosine("text"), overlap.cosine("top"))
    begins = firsts(overlap.new)
    starts, group = np.flatnonzero(begins), begins.cumsum() - 1
    best = np.maximum.reduceat(cosine, starts).take(group)
    cells, weights = overlap.pair * ROLES + articles.roles.take(overlap.ours), articles.weights.take(overlap.ours)

    def by_pair(shares: Floats) -> Floats:
        """These shares of the shared terms' weights, summed for each part."""
        sums = np.bincount(cells, weights * shares, len(cosine) * ROLES).astype(np.float32)
        return _PARTS @ sums.reshape(-1, ROLES).T

    def by_article(sums: Floats) -> Floats:
        totals: Floats = np.add.reduceat(sums, starts, -1).take(group, -1)
        return totals

    is_close = (cosine >= np.minimum(best, CLOSE)).take(overlap.pair)
    holders, close_holders = (np.bincount(overlap.ours, each).take(overlap.ours) for each in (None, is_close))
    total = _PARTS @ articles.totals.take(overlap.new, 0).T
    novel = np.maximum(total - by_article(by_pair(is_close / np.maximum(close_holders, 1))), 0)
    own = by_pair(1 / holders)  # Each term is divided among the candidates that have it.
    return {
        "novel_title": novel[_TITLE] / (total[_TITLE] + 2),
        "novel_body": novel[_BODY] / (total[_BODY] + 2),
        "novel_gist_weight": np.log1p(novel[_ECHO] / WORD_WEIGHT),
        "own_title_weight": np.log1p(own[_TITLE] / WORD_WEIGHT),
        "own_body_weight": np.log1p(own[_BODY] / WORD_WEIGHT),
        "close_candidates": np.log1p(by_article((cosine >= CLOSE).astype(np.float32))),
        "behind_best": best - cosine,
    }
