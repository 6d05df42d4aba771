"""What an article or a whole story is about, and how well two of them fit together."""

from itertools import islice
from math import hypot
from operator import itemgetter
from typing import NamedTuple

ARTICLE_TERMS, _STORY_TERMS = 64, 128
"""A theme keeps only so many of its heaviest terms."""
UNIT = 1000
"""The length of one article's weights. Whole numbers add up to the same sum in any batch."""

LEAST_FIT, LEAST_ONENESS = 0.175, 0.155
"""For the default scorer. Lower ones let strangers into stories, and higher ones split them."""

_HEAVIEST = 12
_LINK_POWER = 2
_SIZE_POWER = 0.1
"""A large story has many sides, so even an article that belongs to it is a little less like the whole."""
_SUPPORT_POWER = 0.2
"""A link to several of a story's clusters is less often chance than a link to one."""
_BRIDGE_POWER = 3
"""A wrong merge spoils two stories, so it needs a much surer link than a follow-up does."""
_PAUSE_SECONDS, _PAUSE_POWER = 12 * 3600, -0.3
"""Two stories on one event are in the news together. One that has gone quiet is more often a similar event."""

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
    if len(summed) <= _STORY_TERMS:
        return summed
    return dict(sorted(summed.items(), key=itemgetter(1), reverse=True)[:_STORY_TERMS])


def removed(whole: Weights, part: Weights) -> Weights:
    return {term: left for term, weight in whole.items() if (left := weight - part.get(term, 0)) > 0}


def likeness(one: Weights, other: Weights) -> float:
    """Their cosine."""
    product = sum([one[term] * other[term] for term in one.keys() & other.keys()])
    return product / hypot(*one.values()) / hypot(*other.values()) if product else 0.0


def fit(article: Theme, story: Weights, link: float, *, clusters: int, linked: int) -> float:
    """How well an article fits a story of so many `clusters`, of which it is close to `linked`.

    `link` is its `story` score with the closest member.
    """
    allowance: float = max(clusters, 1) ** _SIZE_POWER * max(linked, 1) ** _SUPPORT_POWER
    return link**_LINK_POWER * likeness(article.weights, story) * article.scale * allowance


def oneness(own: Weights, other: Weights, link: float, *, scale: float, seconds_apart: int) -> float:
    """How surely two stories are one, whose latest articles are so far apart.

    An article of the first has the score `link` with a member of the other.
    """
    timeliness: float = (1 + seconds_apart / _PAUSE_SECONDS) ** _PAUSE_POWER
    return link**_BRIDGE_POWER * likeness(own, other) * scale * timeliness
