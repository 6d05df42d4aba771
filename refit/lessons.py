"""What each source of a corpus teaches, and the model that comes of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsfold.evaluation.examples import Examples, Fingerprinted, Relation, labelled_examples, make_examples
from newsfold.evaluation.fitting import fit
from newsfold.scorers.learned.features import COLUMN
from newsfold.scorers.learned.network import Model
from newsfold.text.language import Language
from refit.corpus import Source, unseen_by
from refit.fragments import Fragments, fragments_of
from refit.variants import variant_examples

SHIFTS: dict[Language, float] = {"ko": -0.12, "zh": 0.05, "en": 0.7}
"""Chosen on held-out articles, so that the default threshold is about as safe in every language."""
_STORY_PAIRS = 6000
_STARTS = 3


class Lesson(NamedTuple):
    examples: list[Examples]
    fragments: list[Fragments]

    def without(self, span: range) -> "Lesson":
        """Leave out the articles at these places."""
        return Lesson(
            [part.where(~np.isin(part.article, span)) for part in self.examples],
            [part.where(~np.isin(part.article, span)) for part in self.fragments],
        )


def lesson_of(source: Source, corpus: list[Source]) -> Lesson:
    fingerprinter, window = unseen_by(source, corpus), source.settings.window_seconds
    stream = source.stream._replace(labels=[*source.stream.labels, *source.more_labels])
    whole = Fingerprinted(stream.articles, fingerprinter, window)
    labelled, variants = _balanced(labelled_examples(stream, whole)), variant_examples(stream, fingerprinter)
    if source.stories:
        return Lesson([_cautious(labelled), variants, _story_examples(source.stories, whole)], [])
    return Lesson([labelled, variants], list(fragments_of(stream.articles, whole, fingerprinter, window)))


def learn(lessons: Sequence[Lesson]) -> Model:
    """A first model judges the whole articles behind the fragments, and the second learns from that too."""
    examples = [part for lesson in lessons for part in lesson.examples]
    teacher = fit(examples)
    taught = [part.taught_by(teacher) for lesson in lessons for part in lesson.fragments]
    return replace(fit(examples + taught, _STARTS), shifts=SHIFTS)


def _balanced(examples: Examples) -> Examples:
    """Korean has the most labels, so those of the other languages count double."""
    is_other = examples.features[:, [COLUMN["ko"]]] == 0
    return examples._replace(weights=examples.weights * (1 + is_other).astype(np.float32))


def _cautious(examples: Examples) -> Examples:
    """English's shift suits the wire. For the local news and headlines of the story sets, this takes it back."""
    weights = examples.weights.copy()
    weights[examples.targets[:, 0] < 0.5, 0] *= 3
    return examples._replace(weights=weights)


def _story_examples(stories: Sequence[str], fingerprinted: Fingerprinted) -> Examples:
    pairs = fingerprinted.sample(_STORY_PAIRS)
    relations: list[Relation] = ["same story" if stories[a] == stories[b] else "other story" for a, b in pairs]
    return make_examples(fingerprinted.features(pairs), relations, [new for new, _ in pairs], weight=0.7)
