"""What an article or a whole story is about, and how well two of them fit together."""

from itertools import islice
from math import hypot
from operator import itemgetter
from typing import NamedTuple

TERMS = 64
"""A theme keeps only so many of its heaviest terms."""
UNIT = 1000
"""The length of one article's weights. Whole numbers add up to the same sum in any batch."""

_HEAVIEST = 12
_SIZE_POWER = 0.1
"""A large story has many sides, so even an article that belongs to it is a little less like the whole."""
_BRIDGE_POWER = 3
"""A wrong merge spoils two stories, so it needs a much surer link than a follow-up does."""

Weights = dict[int, int]
"""The weight of each term, by its hash. A story's weights are the sum of its kept articles' weights."""


class Theme(NamedTuple):
    """An article's heaviest terms, heaviest first. It has none if its scorer does not judge stories as a whole."""

    weights: Weights
    scale: float = 1.0
    """Likeness is multiplied by this, because it runs higher in some languages than in others."""

    @property
    def heaviest(self) -> tuple[int, ...]:
        """A few of its terms, most of them from its headline and its lead."""
        return tuple(islice(self.weights, _HEAVIEST))


def added(whole: Weights, part: Weights) -> Weights:
    summed = whole | part
    for term in whole.keys() & part.keys():
        summed[term] += whole[term]
    return summed if len(summed) <= TERMS else dict(sorted(summed.items(), key=itemgetter(1), reverse=True)[:TERMS])


def removed(whole: Weights, part: Weights) -> Weights:
    return {term: left for term, weight in whole.items() if (left := weight - part.get(term, 0)) > 0}


def likeness(one: Weights, other: Weights) -> float:
    """Their cosine."""
    product = sum([one[term] * other[term] for term in one.keys() & other.keys()])
    return product / hypot(*one.values()) / hypot(*other.values()) if product else 0.0


def fit(article: Theme, story: Weights, clusters: int, link: float) -> float:
    """How well an article fits a story of so many clusters. `link` is its `story` score with the closest member."""
    size_allowance: float = max(clusters, 1) ** _SIZE_POWER
    return link * likeness(article.weights, story) * article.scale * size_allowance


def oneness(own: Weights, other: Weights, scale: float, link: float) -> float:
    """How surely two stories are one. An article of the first has the score `link` with a member of the other."""
    return link**_BRIDGE_POWER * likeness(own, other) * scale
