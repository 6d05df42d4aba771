"""Refits the learned scorer on a user's labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from newsfold.errors import NewsfoldError
from newsfold.evaluation.examples import Examples, Fingerprinted, joined, labelled_examples
from newsfold.evaluation.fitting import refit
from newsfold.evaluation.labels import Stream
from newsfold.match.scorer import Policy
from newsfold.scorers.factory import fingerprinter_of, model_of
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.scorer import POLICY, judge
from newsfold.scorers.terms.overlap import Mask
from newsfold.settings import Settings

_MARGIN = 0.15
"""Scores move a little with the live counts, so a pair this close to a threshold is not yet safely learnt."""
_FEW_LABELS = 10
_MOST_ROUNDS = 7


def retrain(streams: Sequence[Stream], settings: Settings) -> Model:
    """Refit, give wrongly hidden news more weight until it is kept, and remember the pairs that are still wrong."""
    if not any(label.earlier for stream in streams for label in stream.labels):
        raise NewsfoldError("training needs at least one pair: give a label an article under `earlier`")
    fingerprinter, window, policy = (
        fingerprinter_of(settings),
        settings.window_seconds,
        POLICY.with_thresholds(settings),
    )
    parts = [labelled_examples(each, Fingerprinted(each.articles, fingerprinter, window)) for each in streams]
    examples, start = joined(parts), model_of(settings)
    is_correction = np.concatenate([_corrected(stream, part) for stream, part in zip(streams, parts, strict=True)])
    is_correction &= judge(examples.features, start)[2] == 0  # what a rule decides says little about the model
    for _ in range(_MOST_ROUNDS):
        model = refit(start, examples)
        is_hidden = is_correction & (model(examples.features)[0] > policy.duplicate - _MARGIN)
        if not is_hidden.any():
            break
        examples.weights[is_hidden, 0] *= 3
    relabelled = set(examples.keys)
    kept = {key: scores for key, scores in start.corrections.items() if key not in relabelled}
    return replace(model, corrections=kept | _corrections(model, examples, policy))


def _corrected(stream: Stream, examples: Examples) -> Mask:
    """The pairs of articles that an editor wants kept. Someone who gives only a few labels means each of them."""
    labels = [label for label in stream.labels if label.correction or len(stream.labels) <= _FEW_LABELS]
    return np.isin(examples.pairs[:, 0], [label.article for label in labels if label.truth != "duplicate"])


def _corrections(model: Model, examples: Examples, policy: Policy) -> dict[int, tuple[float, float]]:
    """The sure pairs that a rule, or the model even now, would judge against their labels, with their right scores."""
    scores = np.column_stack(judge(examples.features, model)[:2])
    is_known = (examples.weights > 0) & (examples.targets % 1 == 0)
    margins = (scores - [policy.duplicate, policy.related]) * (2 * examples.targets - 1)
    right = np.where(is_known, examples.targets, scores).astype(np.float64).round(4).tolist()
    rows = np.flatnonzero(is_known[:, 0] & (is_known & (margins < _MARGIN)).any(1))
    return {examples.keys[row]: (right[row][0], right[row][1]) for row in rows.tolist()}
