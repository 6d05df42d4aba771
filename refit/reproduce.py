"""Rebuilds the prior and the weights that ship with newsfold: python -m refit.reproduce CORPUS"""

import argparse
from pathlib import Path

from newsfold.scorers.learned.network import WEIGHTS_FILE, format_model
from newsfold.text.weights import PRIOR_FILE
from refit.corpus import read_corpus
from refit.lessons import learn, lesson_of
from refit.prior import make_prior, save_prior

PACKAGE = Path(__file__).parents[1] / "stream" / "newsfold"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()
    corpus = read_corpus(arguments.corpus)
    if not corpus:
        parser.error(f"{arguments.corpus} holds no streams/*.jsonl.gz")
    model = learn([lesson_of(source, corpus) for source in corpus])
    save_prior(make_prior(source.tally for source in corpus), PACKAGE / "text" / PRIOR_FILE)
    (PACKAGE / "scorers" / "learned" / WEIGHTS_FILE).write_text(format_model(model))


if __name__ == "__main__":
    main()
