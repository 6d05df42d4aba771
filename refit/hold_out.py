"""Measures the learned scorer on articles that it was not fitted on: python -m training.hold_out CORPUS"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from newsfold.engine.batch import Engine
from newsfold.evaluation.figures import FIGURES, Outcome, b_cubed, figures
from newsfold.evaluation.trial import judge_all, run_trial
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.scorer import POLICY, LearnedScorer
from newsfold.store.memory import MemoryStore
from refit.corpus import Source, read_corpus, unseen_by
from refit.lessons import Lesson, learn, lesson_of

PARTS = 3

Fold = tuple[Source, range, Model]
"""Some places in a source, and a model fitted without them."""


def by_stream(corpus: list[Source], lessons: list[Lesson]) -> Iterator[Fold]:
    for source, own in zip(corpus, lessons, strict=True):
        model = learn([lesson for lesson in lessons if lesson is not own])
        yield source, range(len(source.stream.articles)), model


def by_time(corpus: list[Source], lessons: list[Lesson]) -> Iterator[Fold]:
    """Leave out the same third of every source."""
    sizes = [len(source.stream.articles) for source in corpus]
    for number in range(PARTS):
        spans = [range(size * number // PARTS, size * (number + 1) // PARTS) for size in sizes]
        model = learn([lesson.without(span) for lesson, span in zip(lessons, spans, strict=True)])
        yield from ((source, span, model) for source, span in zip(corpus, spans, strict=True))


def report(corpus: list[Source], folds: Iterator[Fold]) -> None:
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for source, span, model in folds:
        name, articles, labels = source.stream
        engine = Engine(source.settings, MemoryStore())
        engine.scorer = LearnedScorer(unseen_by(source, corpus), POLICY, model)
        if source.stories:
            found = [event.story_id for event in judge_all(articles[span.start : span.stop], engine)]
            scores = b_cubed(source.stories[span.start : span.stop], found)
            print(name, "B-cubed precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*scores), flush=True)
            continue
        part = source.stream._replace(articles=articles[: span.stop], labels=[x for x in labels if x.article in span])
        judged = run_trial(part, engine)
        outcomes[name] += judged
        outcomes[name[:2]] += judged
    print("| | labelled |", " | ".join(FIGURES), "|")
    for name, judged in sorted(outcomes.items()):
        cells = ["" if share is None else f"{share:.3f}" for share in figures(judged).values()]
        print(f"| {name} | {len(judged)} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = read_corpus(parser.parse_args().corpus)
    lessons = [lesson_of(source, corpus) for source in corpus]
    for title, folds in (("Each stream left out", by_stream), ("Each third of every stream left out", by_time)):
        print(title)
        report(corpus, folds(corpus, lessons))


if __name__ == "__main__":
    main()
