"""Scores two articles by themselves, without an index."""

import numpy as np

from newsfold.article import Article
from newsfold.match.scorer import Pairs, Score, Scorer
from newsfold.text.clean import clean
from newsfold.text.counts import TermCounts


def score_pair(scorer: Scorer, earlier: Article, new: Article) -> Score:
    """If either article has no date, the two count as published at the same time."""
    packed = [made.packed for made in scorer.fingerprint([clean(earlier), clean(new)], TermCounts())]
    dates = [article.published_at.timestamp() for article in (earlier, new) if article.published_at]
    times = np.array(dates if len(dates) == 2 else [0, 0], np.int64)
    [score] = scorer.score(Pairs(packed, times, np.array([1], np.intp), np.array([0], np.intp)))
    return score
