"""Estimates the features that version 0.2.0 measured and this one does not, for weights that were trained with it.

retired.npz is a least-squares fit of each on the features that remain, over 88,000 pairs that were measured both ways.
It cannot be made again without that version's code, so a feature that it reads must not be removed or changed.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from newsfold.scorers.learned.features import Features
from newsfold.scorers.terms.overlap import Floats


def estimates(features: Features) -> Features:
    remaining, retired, factors = _fit()
    known = np.array([*(features[name] for name in remaining), np.ones_like(features["text_cosine"])])
    return dict(zip(retired, factors @ known, strict=True))


@cache
def _fit() -> tuple[list[str], list[str], Floats]:
    """The factors have a row for each retired feature, and a column for each remaining one and for a constant."""
    with (files("newsfold.scorers.learned") / "retired.npz").open("rb") as file, np.load(file) as fit:
        return fit["remaining"].tolist(), fit["retired"].tolist(), fit["factors"].astype(np.float32)
