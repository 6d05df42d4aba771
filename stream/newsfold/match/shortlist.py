"""The few clusters that a story may show, and which of them is best."""

from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

from msgspec import Struct

from newsfold.match.cards import Card, Rank, Sources
from newsfold.match.themes import Weights

_BEST, _NEWEST = 12, 4
"""A story remembers this many clusters, so that it has others to show after a withdrawal."""
LENGTH = _BEST + _NEWEST
_FEWEST_OUTLETS, _SHARE_OF_GREATEST = 3, 1 / 2
"""A cluster is widely carried if it has this many outlets, and this share of the greatest weight in its story."""
_THEME_POWER = 1.5
"""At 1, a widely carried remark on the event still takes the place of the event."""
_AGE_STEP_SECONDS, _LEFT_AFTER_A_STEP = 12 * 3600, 0.7
"""A cluster loses weight for each full step that it is older than the newest. That halves it in a day."""

Order = tuple[int, int]
"""An article's time, and then its sequence number."""


class StoryCluster(Struct, array_like=True, gc=False):
    cluster_id: bytes
    founded: Order
    size: int
    kept: Card | None
    """The newest revision of its kept article, unless that is withdrawn."""
    better: Card | None = None
    """A member that is better to show than the kept one."""
    outlets: int = 0
    """0 if its articles name no source."""
    terms: tuple[int, ...] = ()
    """The heaviest of its kept article. They are known once the story has a theme."""

    @property
    def best(self) -> Card | None:
        return self.better or self.kept

    @property
    def reach(self) -> int:
        return self.outlets or self.size


class _Standing(NamedTuple):
    """Higher is better, field by field."""

    rank: Rank
    weight: float
    size: int
    earliness: int


_Ranked = tuple[_Standing, StoryCluster]


def ranked(clusters: Sequence[StoryCluster], theme: Weights, sources: Sources) -> list[StoryCluster]:
    """Those that have an article to show, best first. The story's latest development comes before the rest."""
    if len(clusters) < 2:
        return [each for each in clusters if each.best]
    standings = _standings(clusters, theme, sources)
    rivals = [(own, each) for own, each in standings if _is_rival(own, each, standings[0][0])]
    latest = _latest_development(rivals) if rivals else set()
    return sorted((each for _, each in standings), key=lambda each: each.cluster_id not in latest)


def shortened(clusters: list[StoryCluster], theme: Weights, sources: Sources) -> list[StoryCluster]:
    """The weightiest and the newest, in their own order."""
    if len(clusters) <= LENGTH:
        return clusters
    weightiest = [each for _, each in _standings(clusters, theme, sources)[:_BEST]]
    newest = sorted(clusters, key=attrgetter("founded"))[-_NEWEST:]
    staying = {each.cluster_id for each in weightiest + newest}
    return [each for each in clusters if each.cluster_id in staying]


def _standings(clusters: Sequence[StoryCluster], theme: Weights, sources: Sources) -> list[_Ranked]:
    """Of those that have an article to show, highest first. A cluster weighs less if it is old or off the theme."""
    showable = [(each, best, sum(map(theme.get, each.terms, repeat(0)))) for each in clusters if (best := each.best)]
    newest = max((each.founded[0] for each, _, _ in showable), default=0)
    most_on_theme = max(on_theme for _, _, on_theme in showable) if len(showable) > 2 else 0  # of two, neither is odd
    standings = []
    for each, best, on_theme in showable:
        time, sequence = each.founded
        weight = each.reach * _LEFT_AFTER_A_STEP ** ((newest - time) // _AGE_STEP_SECONDS)
        if most_on_theme and each.terms:
            weight *= (on_theme / most_on_theme) ** _THEME_POWER
        standings.append((_Standing(sources.rank(best), weight, each.size, -sequence), each))
    return sorted(standings, key=itemgetter(0), reverse=True)


def _is_rival(own: _Standing, cluster: StoryCluster, highest: _Standing) -> bool:
    """Its source is as good as any. A flash must also have several outlets, to stand against a whole text."""
    rank, best = own.rank, highest.rank
    has_as_good_a_source = rank.is_allowed == best.is_allowed and rank.preference >= best.preference
    return has_as_good_a_source and (rank.is_whole == best.is_whole or cluster.reach >= _FEWEST_OUTLETS)


def _latest_development(rivals: Sequence[_Ranked]) -> set[bytes]:
    """The ids of the newest clusters, back to one that is widely carried, or to where they together are."""
    greatest = max(own.weight for own, _ in rivals)
    ids, together = set(), 0.0
    for own, each in sorted(rivals, key=lambda rival: rival[1].founded, reverse=True):
        ids.add(each.cluster_id)
        together += own.weight
        is_widely_carried = each.reach >= _FEWEST_OUTLETS and own.weight >= _SHARE_OF_GREATEST * greatest
        if is_widely_carried or together >= max(_FEWEST_OUTLETS, greatest):
            break
    return ids
