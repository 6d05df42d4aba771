"""Remakes the established methods' word prior, from one file a stream: python -m refit.word_prior FILE..."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from newsfold.files.read.inputs import Inputs
from newsfold.files.terminal import open_terminal
from newsfold.scorers.words.bags import PRIOR_FILE, read_words, slots_of
from newsfold.settings import Settings
from newsfold.text.analyzers import make_analyzers
from newsfold.text.clean import Text, clean
from newsfold.text.counts import TERM_SLOTS, TermCounts
from newsfold.text.language import LANGUAGES
from refit.prior import Tally, make_prior, save_prior


def tally_words(texts: Sequence[Text]) -> Tally:
    tally = np.zeros((len(LANGUAGES), TERM_SLOTS + 1), np.int32)
    count = TermCounts().trial()
    for passage, words in read_words([text for text in texts if text.body], count, make_analyzers(Settings())):
        row = tally[LANGUAGES.index(passage.language)]
        row[slots_of([word.lower() for word, _ in words])] += 1
        row[TERM_SLOTS] += 1
    return tally


def main() -> None:
    with open_terminal() as terminal:
        inputs = Inputs(Settings(), terminal, None, None)
        tallies = [tally_words([clean(entry.article) for entry in inputs.read([Path(name)])]) for name in sys.argv[1:]]
    save_prior(
        make_prior(tallies), Path(__file__).parents[1] / "stream" / "newsfold" / "scorers" / "words" / PRIOR_FILE
    )


if __name__ == "__main__":
    main()
