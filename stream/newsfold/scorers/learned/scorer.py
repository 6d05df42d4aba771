"""The default scorer: rules judge near copies by their difference, and a small model judges rewrites."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from newsfold.match.decide import YOUR_LABEL
from newsfold.match.scorer import Pairs, Policy, Score
from newsfold.match.themes import LEAST_FIT, LEAST_ONENESS
from newsfold.scorers.cosine import CosineScorer
from newsfold.scorers.learned.features import measure, worth_judging
from newsfold.scorers.learned.headline import borne_out
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.rules import ruled
from newsfold.scorers.terms.overlap import Overlap

POLICY = Policy(duplicate=0.75, related=0.55, copy=0.7, chain_floor=0.22, fit=LEAST_FIT, merge=LEAST_ONENESS)


@dataclass(frozen=True)
class LearnedScorer(CosineScorer):
    """It shares the cosine scorer's fingerprints, so either can take over the other's index."""

    model: Model

    def _score(self, overlap: Overlap, pairs: Pairs) -> list[Score]:
        columns = overlap.cosine("title"), overlap.body_cosine(), *borne_out(overlap)
        scores = [
            Score(match=0, story=0, copy=0, title=title, body=body, has_names=has_names, tells_headline=tells)
            for title, body, has_names, tells in zip(*(column.tolist() for column in columns), strict=True)
        ]
        if pairs.only_body:
            return scores
        keys = pair_keys(overlap) if self.model.corrections else []
        near = worth_judging(overlap)
        if near.any():
            evidence, features = measure(overlap, pairs.times, near)
            match, story = self.model(features)
            # A match needs one story, so both networks must agree to a drop.
            match, story, rules = ruled(evidence, match * story, story)
            copy = np.where(evidence.new.no_body, evidence.title.new_copied, evidence.body.new_copied)
            judged = zip(match.tolist(), story.tolist(), copy.tolist(), rules, strict=True)
            for score, figures in zip(compress(scores, near), judged, strict=True):
                score.match, score.story, score.copy, score.rule = figures
        for score, key in zip(scores, keys, strict=False):
            self._correct(score, key)
        return scores

    def _correct(self, score: Score, key: int) -> None:
        """A reprint of an article that an editor wanted has its key too, and must still match that article."""
        corrections = self.model.corrections
        if key in corrections:
            (score.match, score.story), score.rule = corrections[key], YOUR_LABEL
        elif (most := corrections.get(article_key(key))) and score.copy < 1:
            score.match, score.story, score.rule = min(score.match, most[0]), min(score.story, most[1]), YOUR_LABEL


def pair_keys(overlap: Overlap) -> list[int]:
    """A number for each pair that depends only on the two texts."""
    heads = overlap.articles.heads
    new, earlier = (
        heads["title"][side] * np.uint32(31) + heads["body"][side] for side in (overlap.new, overlap.earlier)
    )
    keys: list[int] = (new.astype(np.uint64) << np.uint64(31) ^ earlier).tolist()
    return keys


def article_key(pair_key: int) -> int:
    """A number for the pair's new article alone. It is negative, so it is no pair's key."""
    return ~(pair_key >> 32)
