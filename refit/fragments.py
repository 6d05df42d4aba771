"""Teaches the scorer about headlines and snippets, by what it makes of the same articles when they are whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from newsfold.article import Article
from newsfold.evaluation.examples import Examples, Fingerprinted
from newsfold.scorers.learned.features import Features
from newsfold.scorers.learned.network import Model
from newsfold.scorers.learned.scorer import scores_of
from newsfold.scorers.terms.fingerprints import Fingerprinter
from newsfold.text.language import language_of
from newsfold.text.passage import LEAD

_MOST_PAIRS = 12_000
_WEIGHT = 0.15


class Fragments(NamedTuple):
    """One row for each candidate pair of a stream that was cut down."""

    features: Features
    whole: Features
    article: NDArray[np.intp]

    def where(self, mask: NDArray[np.bool_]) -> "Fragments":
        return Fragments._make(column[mask] for column in self)

    def taught_by(self, model: Model) -> Examples:
        targets = scores_of(self.whole, model)[:, :2]
        return Examples(self.features, targets, np.full_like(targets, _WEIGHT), self.article)


def fragments_of(
    articles: Sequence[Article], whole: Fingerprinted, fingerprinter: Fingerprinter, window: int
) -> Iterator[Fragments]:
    """The stream as bare headlines, and as headlines with their leads."""
    for leads in (0, 1):
        cut = Fingerprinted([_cut(article, leads) for article in articles], fingerprinter, window)
        pairs = cut.sample(_MOST_PAIRS)
        yield Fragments(cut.features(pairs), whole.features(pairs), np.array([new for new, _ in pairs], np.intp))


def _cut(article: Article, leads: int) -> Article:
    length = leads * LEAD[language_of(article.title)]
    return replace(article, body=article.body[:length]) if article.title else article
