"""Refits the learned scorer on a user's labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from newsfold.errors import NewsfoldError
from newsfold.evaluation.examples import Examples, Fingerprinted, joined, labelled_examples, make_examples
from newsfold.evaluation.fitting import refit
from newsfold.evaluation.labels import Stream
from newsfold.match.scorer import Policy
from newsfold.scorers.factory import fingerprinter_of, model_of
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.rules import RULES, UNLINKING
from newsfold.scorers.learned.scorer import POLICY
from newsfold.scorers.terms.overlap import Mask
from newsfold.settings import Settings
from newsfold.text.tokens import Places

_MARGIN = 0.15
"""Scores move a little with the live counts, so a pair this close to a threshold is not yet safely learnt."""
_FEW_LABELS = 10
_MOST_ROUNDS = 12
_ANCHORED_ARTICLES, _ANCHOR_WEIGHT = 1000, 10


def retrain(streams: Sequence[Stream], settings: Settings) -> Model:
    """Refit, and remember the pairs that are still wrong. Corrections move only the scores of pairs like them."""
    labels = [label for stream in streams for label in stream.labels]
    if not any(label.earlier for label in labels):
        raise NewsfoldError("training needs at least one pair: give a label an article under `earlier`")
    start, policy, fingerprinter = model_of(settings), POLICY.with_thresholds(settings), fingerprinter_of(settings)
    wholes = [Fingerprinted(stream.articles, fingerprinter, settings.window_seconds) for stream in streams]
    parts = list(map(labelled_examples, streams, wholes))
    examples = joined(parts)
    if len(labels) <= _FEW_LABELS or any(label.correction for label in labels):
        # What a rule decides says little about the model.
        is_hidden = np.concatenate(list(map(_corrected, streams, parts))) & (examples.rules == 0)
        others = [_as_they_are(stream, whole, start) for stream, whole in zip(streams, wholes, strict=True)]
        model = _insist(start, joined([examples, *filter(None, others)]), np.flatnonzero(is_hidden), policy)
    else:
        model = refit(start, examples)
    relabelled = set(examples.keys)
    kept = {key: scores for key, scores in start.corrections.items() if key not in relabelled}
    return replace(model, corrections=kept | _corrections(model, examples, policy))


def _as_they_are(stream: Stream, whole: Fingerprinted, model: Model) -> Examples | None:
    """Unlabelled pairs with the model's own scores as their answers, which keep a correction from moving them."""
    labelled, step = {label.article for label in stream.labels}, 1 + len(stream.articles) // _ANCHORED_ARTICLES
    pairs = [pair for pair in whole.candidates if pair[0] not in labelled and pair[0] % step == 0]
    if not pairs:
        return None
    examples = make_examples(whole.packed, whole.times, dict.fromkeys(pairs, "S"), _ANCHOR_WEIGHT)
    return examples._replace(targets=np.column_stack(model(examples.features)))


def _insist(start: Model, examples: Examples, rows: Places, policy: Policy) -> Model:
    """Give these pairs more weight until the model keeps their articles."""
    model = refit(start, examples)
    for _ in range(_MOST_ROUNDS):
        hidden = rows[model(examples.features)[0][rows] > policy.duplicate - _MARGIN / 3]
        if not len(hidden):
            break
        examples.weights[hidden, 0] *= 2
        model = refit(start, examples)
    return model


def _corrected(stream: Stream, examples: Examples) -> Mask:
    """The pairs of articles that an editor wants kept. Someone who gives only a few labels means each of them."""
    labels = [label for label in stream.labels if label.correction or len(stream.labels) <= _FEW_LABELS]
    return np.isin(examples.pairs[:, 0], [label.article for label in labels if label.truth != "duplicate"])


def _corrections(model: Model, examples: Examples, policy: Policy) -> dict[int, tuple[float, float]]:
    """The sure pairs that a rule, or the model even now, would judge against their labels, with their right scores."""
    match, story = model(examples.features)
    is_dropped = examples.rules == len(RULES)
    match = np.where(examples.rules > 0, is_dropped, match * story)
    is_unlinked = (examples.rules > 0) & (examples.rules <= len(UNLINKING))
    scores = np.column_stack([match, np.where(is_unlinked, 0, np.maximum(story, match))])
    is_known = (examples.weights > 0) & (examples.targets % 1 == 0)
    margins = (scores - [policy.duplicate, policy.related]) * (2 * examples.targets - 1)
    right = np.where(is_known, examples.targets, scores).astype(np.float64).round(4).tolist()
    rows = np.flatnonzero(is_known[:, 0] & (is_known & (margins < _MARGIN)).any(1))
    return {examples.keys[row]: (right[row][0], right[row][1]) for row in rows.tolist()}
