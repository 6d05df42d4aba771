"""Articles as bags of segmented words, each word with its inverse document frequency."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.words.vectors import Vector, hashes_of
from newsfold.text.clean import Text
from newsfold.text.counts import TERM_SLOTS, Count, TermCounts
from newsfold.text.language import Language
from newsfold.text.passage import Passage, read_passages
from newsfold.text.terms import Terms
from newsfold.text.tokens import Places
from newsfold.text.weights import Prior, counted_slots, prior_steps, weigh
from newsfold.text.words import Analyzer, Word

PRIOR_FILE = "prior.npz"
_LONGEST_BODY = 4000


class Bag(NamedTuple):
    passage: Passage
    words: list[Word]
    """Of the title and then the body."""
    rarity: Mapping[str, int]
    """Of each word, in lower case."""
    counted: NDArray[np.uint32]
    """What the article adds to the live counts."""

    def vector(self, words: Sequence[Word], boost: Callable[[str], float] = lambda _: 1) -> Vector:
        """The TF-IDF vector of some of its words, with sublinear term frequency."""
        repeats = Counter(word.lower() for word, _ in words)
        weights = [(1 + log(times)) * self.rarity[word] * boost(word) for word, times in repeats.items()]
        return Vector.of(hashes_of(repeats), weights)


def read_bags(texts: Sequence[Text], counts: TermCounts, analyzers: Mapping[Language, Analyzer]) -> list[Bag]:
    count = counts.trial()
    return [_bag(passage, words, count) for passage, words in read_words(texts, count, analyzers)]


def read_words(
    texts: Sequence[Text], count: Count, analyzers: Mapping[Language, Analyzer]
) -> Iterator[tuple[Passage, list[Word]]]:
    for passage in read_passages(texts, count, analyzers):
        yield passage, passage.title_words + analyzers[passage.language].words(passage.body[:_LONGEST_BODY])


def slots_of(words: Sequence[str]) -> Places:
    """Where each word is counted."""
    return (hashes_of(words) % TERM_SLOTS).astype(np.intp)


def _bag(passage: Passage, words: list[Word], count: Count) -> Bag:
    distinct = list(dict.fromkeys(word.lower() for word, _ in words))
    size = len(distinct)
    once = Terms(
        slots=slots_of(distinct),
        repeats=np.ones(size, np.intp),
        roles=np.zeros(size, np.uint8),
        owners=np.zeros(size, np.intp),
        first=np.array([0, size]),
    )
    [counted] = counted_slots(once, [passage.language])
    rarity = weigh(once, prior_steps(once, [passage], _prior()), [count(counted)])
    added = np.concatenate([counted, passage.slots]).astype(np.uint32)
    return Bag(passage, words, dict(zip(distinct, rarity.tolist(), strict=True)), added)


@cache
def _prior() -> Prior:
    """Like the default scorer's, but of whole words."""
    with (files("newsfold.scorers.words") / PRIOR_FILE).open("rb") as file:
        prior: Prior = np.load(file)["rarity"]
    return prior
