"""Refits the learned scorer on a user's labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from newsfold.errors import NewsfoldError
from newsfold.evaluation.examples import Examples, Fingerprinted, joined, labelled_examples
from newsfold.evaluation.fitting import refit
from newsfold.evaluation.labels import Label, Stream
from newsfold.match.scorer import Policy
from newsfold.scorers.factory import fingerprinter_of, model_of
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.rules import RULES, UNLINKING
from newsfold.scorers.learned.scorer import POLICY, article_key
from newsfold.scorers.terms.overlap import Mask
from newsfold.settings import Settings

_MARGIN = 0.15
"""Scores move a little with the live counts, so a pair this close to a threshold is not yet safely learnt."""
_FEW_LABELS = 50
"""No more than this say too little about other pairs to move the networks. Each of them counts as a correction."""


def retrain(streams: Sequence[Stream], settings: Settings) -> Model:
    """Many labels refit the networks. A correction is remembered, and changes only its own pair and those like it."""
    if not any(stream.piles or any(label.earlier for label in stream.labels) for stream in streams):
        raise NewsfoldError("training needs at least one pair: give a label an article under `earlier`")
    model, policy, fingerprinter = model_of(settings), POLICY.with_thresholds(settings), fingerprinter_of(settings)
    wholes = (Fingerprinted(stream.articles, fingerprinter, settings.window_seconds) for stream in streams)
    parts = list(map(labelled_examples, streams, wholes))
    examples = joined(parts)
    are_many = sum(len(stream.piles) + sum(map(_is_lesson, stream.labels)) for stream in streams) > _FEW_LABELS
    if are_many:
        model = refit(model, examples)
    is_kept = np.concatenate([_to_keep(*each, only_marked=are_many) for each in zip(streams, parts, strict=True)])
    # What a rule decides says nothing about the model.
    match, story = model(examples.features)
    is_hidden = is_kept & (examples.rules == 0) & (match * story >= policy.duplicate - _MARGIN)
    kept_pairs = np.vstack([*model.kept_pairs, model.standard(examples.features)[is_hidden]])

    relabelled = {*examples.keys, *map(article_key, examples.keys)}
    corrections = {key: scores for key, scores in model.corrections.items() if key not in relabelled}
    corrections |= _misjudged(model, examples, policy) | _kept_articles(examples, is_kept)
    return replace(model, corrections=corrections, kept_pairs=list(kept_pairs))


def _is_lesson(label: Label) -> bool:
    """It is no correction, and not in doubt."""
    return not label.correction and not any("?" in letter for letter in label.earlier.values())


def _to_keep(stream: Stream, examples: Examples, *, only_marked: bool) -> Mask:
    """The pairs of the articles that an editor wants delivered."""
    labels = [label for label in stream.labels if label.correction or not only_marked]
    return np.isin(examples.pairs[:, 0], [label.article for label in labels if label.truth != "duplicate"])


def _kept_articles(examples: Examples, is_kept: Mask) -> dict[int, tuple[float, float]]:
    """Such an article matches nothing, not even a candidate that it has not met here. A new one links to nothing."""
    stories: dict[int, float] = {}
    for row in np.flatnonzero(is_kept).tolist():
        key, may_link = article_key(examples.keys[row]), examples.targets[row, 1] or not examples.weights[row, 1]
        stories[key] = max(stories.get(key, 0), 1.0 if may_link else 0.0)
    return {key: (0, story) for key, story in stories.items()}


def _misjudged(model: Model, examples: Examples, policy: Policy) -> dict[int, tuple[float, float]]:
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
