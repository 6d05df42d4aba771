"""What each source of a corpus teaches, and the model that comes of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from newsfold.evaluation.examples import Examples, Fingerprinted, Relation, joined, labelled_examples, make_examples
from newsfold.evaluation.fitting import fit
from newsfold.scorers.factory import fingerprinter_of
from newsfold.scorers.learned.features import Features
from newsfold.scorers.learned.network import Model
from newsfold.settings import Settings
from newsfold.text.language import LEAD, language_of
from refit.corpus import Source, unseen_by
from refit.variants import outcome_examples, variant_examples

SHIFTS = {"ko": 0.25, "zh": 0.7, "en": 0.55, "ko short": 0.35, "zh short": 0.1, "en short": -0.2, "same_source": -0.35}
STORY_SHIFTS = {"zh": -0.35, "en": -0.3, "korean_headlines": 0.8}
"""Chosen on streams left out, so that the default thresholds are about as safe for every kind of pair."""
_SAMPLED_ARTICLES = 700
_STORY_WEIGHT, _FRAGMENT_WEIGHT = 0.7, 0.15


class Lesson(NamedTuple):
    examples: list[Examples]
    fragments: list[tuple[Examples, Features]]
    """Pairs from the stream cut down to headlines or to leads, each with the features that it has when whole."""


def lesson_of(source: Source, corpus: list[Source]) -> Lesson:
    fingerprinter, window = unseen_by(source, corpus), source.settings.window_seconds
    stream = source.stream._replace(labels=[*source.stream.labels, *source.more_labels])
    whole = Fingerprinted(stream.articles, fingerprinter, window)
    lesson = Lesson([variant_examples(stream, fingerprinter)], [])
    if stream.labels or stream.piles:
        lesson.examples.append(labelled_examples(stream, whole))
    if stories := source.stories:
        relations: dict[tuple[int, int], Relation] = {
            (new, earlier): "same story" if stories[new] == stories[earlier] else "other story"
            for new, earlier in _sample(whole)
        }
        lesson.examples.append(make_examples(whole.packed, whole.times, relations, _STORY_WEIGHT))
    elif np.median([len(article.body) for article in stream.articles]) > 2 * LEAD["ko"]:
        for leads in (0, 1):
            articles = [structs.replace(a, body=a.body[: leads * LEAD[language_of(a.title)]]) for a in stream.articles]
            cut = Fingerprinted(articles, fingerprinter, window)
            part = make_examples(cut.packed, cut.times, dict.fromkeys(_sample(cut), "D"), _FRAGMENT_WEIGHT)
            same_pairs: dict[tuple[int, int], Relation] = dict.fromkeys(map(tuple, part.pairs.tolist()), "S")
            lesson.fragments.append((part, make_examples(whole.packed, whole.times, same_pairs).features))
    return lesson


def learn(lessons: Sequence[Lesson], starts: int = 4) -> Model:
    """A first model judges the whole articles behind the fragments, and the second learns from that too."""
    examples = [part for lesson in lessons for part in lesson.examples]
    examples.append(outcome_examples(fingerprinter_of(Settings())))
    teacher = fit(_balanced(examples))
    taught = [
        part._replace(targets=np.column_stack(teacher(whole))) for each in lessons for part, whole in each.fragments
    ]
    return replace(fit(_balanced(examples + taught), starts), shifts=SHIFTS, story_shifts=STORY_SHIFTS)


def _balanced(parts: Sequence[Examples]) -> Examples:
    """Korean has the most labels, so each of its pairs counts half."""
    examples = joined(parts)
    return examples._replace(weights=examples.weights * (1 - examples.features["ko"][:, None] / np.float32(2)))


def _sample(stream: Fingerprinted) -> list[tuple[int, int]]:
    """All the candidates of some articles, evenly through the stream."""
    step = 1 + len(stream.packed) // _SAMPLED_ARTICLES
    return [(new, earlier) for new, earlier in stream.candidates if new % step == 0]
