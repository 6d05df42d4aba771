"""Measures the learned scorer on streams that it was not fitted on: python -m refit.hold_out CORPUS"""

import argparse
import json
from pathlib import Path

from newsfold.engine.batch import Engine
from newsfold.evaluation.figures import b_cubed
from newsfold.evaluation.report import rule_lines, table_lines
from newsfold.evaluation.trial import Trial, judge_all, pooled, run_trial
from newsfold.scorers.learned.scorer import POLICY, LearnedScorer
from newsfold.store.memory import MemoryStore
from refit.corpus import read_corpus, unseen_by
from refit.lessons import learn, lesson_of

_FOLDS = 6
"""The sources are in order of name, which starts with the language. So each fold leaves out a few of each language."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    folder = parser.parse_args().corpus
    corpus = read_corpus(folder)
    lessons = [lesson_of(source, corpus) for source in corpus]
    trials: dict[str, Trial] = {}
    for fold in range(_FOLDS):
        model = learn([lesson for number, lesson in enumerate(lessons) if number % _FOLDS != fold], starts=1)
        for source in corpus[fold::_FOLDS]:
            stream, engine = source.stream, Engine(source.settings, MemoryStore())
            engine.scorer = LearnedScorer(unseen_by(source, corpus), POLICY, model)
            if source.stories:
                scores = b_cubed(source.stories, [event.story_id for event in judge_all(stream.articles, engine)])
                print(stream.name, "B-cubed precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*scores), flush=True)
            elif stream.labels or stream.piles:
                trials[stream.name] = run_trial(stream, engine)
    readings = {name: trial._replace(outcomes=[]) for name, trial in trials.items()}
    outcomes = {name: trial._replace(readings=[]) for name, trial in trials.items()}
    print(*table_lines(_by_group(readings, folder / "piles")), "", sep="\n")
    print(*table_lines(_by_group(outcomes, folder)), sep="\n")
    print(*rule_lines(pooled(list(outcomes.values())).outcomes), sep="\n")


def _by_group(trials: dict[str, Trial], folder: Path) -> dict[str, Trial]:
    """All streams together, and then each group with its streams."""
    groups: dict[str, list[str]] = json.loads((folder / "groups.json").read_text())
    rows = {"all": [name for names in groups.values() for name in names]}
    for group, names in groups.items():
        rows |= {group: names} | {f"  {name}": [name] for name in names}
    return {row: pooled([trials[name] for name in names]) for row, names in rows.items()}


if __name__ == "__main__":
    main()
