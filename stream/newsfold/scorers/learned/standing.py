"""How each of an article's candidates stands among the others."""

import numpy as np

from newsfold.match.candidates import firsts
from newsfold.scorers.terms.overlap import Floats, Overlap, roles
from newsfold.text.terms import ROLES
from newsfold.text.weights import STEPS

A_WORD = 4 * STEPS
"""The weight of a term that is neither common nor rare."""
CLOSE = 0.3

_PARTS = {"title": roles("title"), "lead": roles("lead"), "body": roles("body"), "echo": roles("echo")}
_PARTS |= {"words": roles("title", "words"), "numbers": roles("top", "numbers"), "names": roles("top", "names")}
_PART_ROLES = np.stack(list(_PARTS.values()))
_OWN_PARTS = ("title", "lead", "body")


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
        """Of the shared terms' weights, summed for each part."""
        sums = np.bincount(cells, weights * shares, len(cosine) * ROLES).astype(np.float32)
        return _PART_ROLES @ sums.reshape(-1, ROLES).T

    def by_article(sums: Floats) -> Floats:
        totals: Floats = np.add.reduceat(sums, starts, -1).take(group, -1)
        return totals

    is_close = (cosine >= np.minimum(best, CLOSE)).take(overlap.pair)
    holders, close_holders = (np.bincount(overlap.ours, each).take(overlap.ours) for each in (None, is_close))
    total = _PART_ROLES @ articles.totals.take(overlap.new, 0).T
    novel = np.maximum(total - by_article(by_pair(is_close / np.maximum(close_holders, 1))), 0)
    own, thinned = by_pair(1 / holders), by_pair(1 / (1 + holders))
    lacking = total - by_article(thinned) - thinned
    return {
        **dict(zip((f"novel_{name}" for name in _PARTS), novel / (total + 2), strict=True)),
        **dict(zip((f"own_{name}" for name in _OWN_PARTS), (own + 1) / (own + lacking + 2), strict=False)),
        **dict(zip((f"own_{name}_weight" for name in _OWN_PARTS), np.log1p(own / A_WORD), strict=False)),
        "novel_gist_weight": np.log1p(novel[3] / A_WORD),
        "close_candidates": np.log1p(by_article((cosine >= CLOSE).astype(np.float32))),
        "behind_best": best - cosine,
    }
