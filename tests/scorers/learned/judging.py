"""The two questions that these tests ask about the last of some articles."""

import numpy as np

from newsfold.intake.reader import ArticleReader
from newsfold.library import dedupe
from newsfold.match.scorer import Pairs
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.text.clean import clean
from newsfold.text.counts import TermCounts


def is_dropped(*articles, **settings):
    return dedupe(articles, Settings(**settings))[-1].verdict == "duplicate"


def is_kept(*articles, **settings):
    """The engine delivers it, and the scorer would too. Both are asked, as the index may never pair the two."""
    score = scored(*articles[-2:], **settings)
    return not is_dropped(*articles, **settings) and score.match < make_scorer(Settings(**settings)).policy.duplicate


def scored(earlier, new, **settings):
    scorer, articles = make_scorer(Settings(**settings)), list(map(ArticleReader(Settings()).read, (earlier, new)))
    packed = [made.packed for made in scorer.fingerprint(list(map(clean, articles)), TermCounts())]
    times = np.array([each.published_at.timestamp() if each.published_at else 0 for each in articles], np.int64)
    [score] = scorer.score(Pairs(packed, times, np.array([1]), np.array([0])))
    return score
