"""The default scorer: rules judge near copies by their difference, and a small model judges rewrites."""

from dataclasses import dataclass

import numpy as np

from newsfold.match.scorer import Pairs, Policy
from newsfold.scorers.cosine import CosineScorer
from newsfold.scorers.learned.features import measure, worth_judging
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.rules import RULES, ruled
from newsfold.scorers.terms.overlap import Floats, Overlap

POLICY = Policy(
    duplicate=0.75, related=0.55, copy=0.7, chain_floor=0.22, fit=0.2, merge=0.18, rules=(*RULES, "your_label")
)


@dataclass(frozen=True)
class LearnedScorer(CosineScorer):
    """It shares the cosine scorer's fingerprints, so either can take over the other's index."""

    model: Model

    def _score(self, overlap: Overlap, pairs: Pairs) -> Floats:
        scores = np.zeros((len(overlap.new), 6), np.float32)
        scores[:, 3], scores[:, 4] = overlap.cosine("title"), overlap.body_cosine()
        if pairs.only_body:
            return scores
        keys = pair_keys(overlap) if self.model.corrections else []
        near = worth_judging(overlap)
        if near.any():
            evidence, features = measure(overlap, pairs.times, near)
            match, story = self.model(features)
            # A match needs one story, so both networks must agree to a drop.
            scores[near, 0], scores[near, 1], scores[near, 5] = ruled(evidence, match * story, story)
            scores[near, 2] = np.where(evidence.new.no_body, evidence.title.new_copied, evidence.body.new_copied)
        for row, key in enumerate(keys):
            if key in self.model.corrections:
                scores[row, [0, 1, 5]] = *self.model.corrections[key], len(POLICY.rules)
        return scores


def pair_keys(overlap: Overlap) -> list[int]:
    """A number for each pair that depends only on the two texts."""
    heads = overlap.articles.heads
    new, earlier = (
        heads["title"][side] * np.uint32(31) + heads["body"][side] for side in (overlap.new, overlap.earlier)
    )
    keys: list[int] = (new.astype(np.uint64) << np.uint64(31) ^ earlier).tolist()
    return keys
