"""Measures the learned scorer on streams that it was not fitted on: python -m refit.hold_out CORPUS"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from newsfold.engine.batch import Engine
from newsfold.evaluation.figures import Outcome, b_cubed
from newsfold.evaluation.report import rule_lines, table_lines
from newsfold.evaluation.trial import judge_all, run_trial
from newsfold.scorers.learned.scorer import POLICY, LearnedScorer
from newsfold.store.memory import MemoryStore
from refit.corpus import read_corpus, unseen_by
from refit.lessons import learn, lesson_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    folder = parser.parse_args().corpus
    corpus = read_corpus(folder)
    groups = {
        name: group for group, names in json.loads((folder / "groups.json").read_text()).items() for name in names
    }
    lessons = [lesson_of(source, corpus) for source in corpus]
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for source, own in zip(corpus, lessons, strict=True):
        name = source.stream.name
        if not (source.stories or name in groups):
            continue
        engine = Engine(source.settings, MemoryStore())
        model = learn([lesson for lesson in lessons if lesson is not own], starts=1)
        engine.scorer = LearnedScorer(unseen_by(source, corpus), POLICY, model)
        if source.stories:
            scores = b_cubed(source.stories, [event.story_id for event in judge_all(source.stream.articles, engine)])
            print(name, "B-cubed precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*scores), flush=True)
        else:
            judged = run_trial(source.stream, engine)
            for row in ("all", groups[name], name):
                outcomes[row] += judged
    print(*table_lines(dict(sorted(outcomes.items()))), *rule_lines(outcomes["all"]), sep="\n")


if __name__ == "__main__":
    main()
