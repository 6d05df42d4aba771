"""Rules that overrule the model where one word decides: too rare in labels to learn, and too costly to miss."""

import numpy as np
from numpy.typing import NDArray

from newsfold.match.features import COLUMN, Features
from newsfold.match.overlap import Floats

Mask = NDArray[np.bool_]

_A_WORD = 0.45
"""The missing weight of one word that is not among the commonest."""
_FEW_EDITS = np.log1p(3.5)
_SURE = 0.97


class _Columns:
    def __init__(self, features: Features) -> None:
        self._features = features

    def __getattr__(self, name: str) -> NDArray[np.float32]:
        return self._features[:, COLUMN[name]]


def guarded(features: Features, match: Floats) -> Floats:
    """0 for a pair that a rule finds news in, and nearly 1 for a plain copy."""
    news = np.logical_or.reduce(list(signs_of_news(features).values()))
    return np.where(news, 0, np.where(is_plain_copy(features), np.maximum(match, _SURE), match))


def signs_of_news(features: Features) -> dict[str, Mask]:
    """Each rule by name, with the pairs that it holds for."""
    pair = _Columns(features)
    bodies_alike = np.maximum(pair.new_body_copied, pair.earlier_body_copied)
    titles_alike = np.minimum(pair.new_title_copied, pair.earlier_title_copied)
    same_frame = np.maximum(pair.new_title_copied, pair.earlier_title_copied) >= 0.6
    retouched = (bodies_alike >= 0.85) & (pair.swaps <= _FEW_EDITS)
    no_body = (pair.new_no_body + pair.earlier_no_body) > 0
    best_tie = np.maximum(pair.new_title_tied, pair.earlier_title_tied)
    title_adds = pair.new_title_terms_in_text_missing > _A_WORD
    title_loses = pair.earlier_title_terms_in_text_missing > _A_WORD
    echo_adds = pair.new_echo_terms_in_text_missing > _A_WORD
    return {
        "changed figure": (pair.changed_figures > 0) & ((bodies_alike >= 0.9) | retouched),
        "changed figures": (pair.changed_figures > 1)
        & (np.minimum(pair.new_body_copied, pair.earlier_body_copied) >= 0.7),
        "changed figure in the title": (pair.title_changed_figures > 0)
        & ((titles_alike >= 0.7) | (pair.changed_figures > 0)),
        "negation": (pair.negations > 0)
        & retouched
        & (np.minimum(pair.new_body_copied, pair.earlier_body_copied) >= 0.85),
        "negation in the title": (pair.title_negations > 0) & (titles_alike >= 0.6) & (no_body | (pair.negations > 0)),
        "new toll": (pair.new_toll > 0) & (pair.new_title_numbers_in_text_missing > 0),
        "new death": (pair.new_death > 0) & (pair.earlier_body_copied >= 0.8),
        "new turn": (pair.new_title_turns > 0) & same_frame & (no_body | retouched),
        "correction": pair.new_correction > pair.earlier_correction,
        "another subject in one template": (bodies_alike >= 0.75) & same_frame & echo_adds & (title_loses | retouched),
        "another name in one headline": no_body
        & (titles_alike >= 0.7)
        & (pair.title_swaps > 0)
        & title_adds
        & title_loses,
        "a body that is not the article's": (bodies_alike >= 0.75)
        & title_adds
        & title_loses
        & (best_tie < np.where(same_frame, 0.5, 0.25)),
        "full report after a flash": (pair.growth > 1) & (pair.earlier_body_length < np.log(180)),
    }


def is_plain_copy(features: Features) -> Mask:
    """The body stands in the earlier one word for word, or the two are the same headline on one day."""
    pair = _Columns(features)
    is_long = pair.new_body_length > np.log(180)
    title_fits = (pair.new_title_tied >= 0.3) | (is_long & (pair.earlier_title_tied >= 0.5))
    has_substance = is_long | (pair.new_title_terms_in_text >= 0.6) | (pair.earlier_body_copied >= 0.9)
    body = (pair.new_body_copied >= 0.92) & title_fits & has_substance & (pair.new_echo_terms_in_text >= 0.9)
    headline = (pair.new_no_body > 0) & (pair.new_title_copied == 1) & (pair.earlier_title_copied >= 0.8)
    return body | headline & (pair.next_day == 0)
