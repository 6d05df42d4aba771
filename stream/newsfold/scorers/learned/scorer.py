"""The default scorer: a small model over cosines and directional features, with guards."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from newsfold.match.scorer import Policy
from newsfold.scorers.cosine import CosineScorer
from newsfold.scorers.learned.features import COLUMN, Features, pair_features
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.rules import guarded
from newsfold.scorers.terms.overlap import Articles
from newsfold.scorers.terms.packing import Unpacked

POLICY = Policy(duplicate=0.75, related=0.55, copy=0.7, chain_floor=0.22, per_link=0.08)


@dataclass(frozen=True)
class LearnedScorer(CosineScorer):
    """It shares the cosine scorer's fingerprints, so either can take over the other's index."""

    model: Model

    def _score(self, articles: Unpacked, times: NDArray[np.int64], new: Articles, earlier: Articles) -> Features:
        return scores_of(pair_features(articles, times, new, earlier), self.model)


def scores_of(features: Features, model: Model) -> NDArray[np.float32]:
    """The columns of `Score`."""

    def column(name: str) -> NDArray[np.float32]:
        return features[:, COLUMN[name]]

    match, story = model(features)
    match = guarded(features, match)
    copy = np.where(column("new_no_body"), column("new_title_copied"), column("new_body_copied"))
    body = np.where(column("new_no_body") + column("earlier_no_body"), column("text_cosine"), column("body_cosine"))
    return np.column_stack([match, np.maximum(story, match), copy, column("title_cosine"), body, 0 * body]).astype(
        np.float32
    )
