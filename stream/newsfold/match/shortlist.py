"""The few clusters that a story may show, and which of them is best."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct

from newsfold.match.cards import Card, Sources

_BEST, _NEWEST = 12, 4
"""A story remembers this many clusters, so that it has others to show after a withdrawal."""
LENGTH = _BEST + _NEWEST
_FEWEST_OUTLETS, _SHARE_OF_WIDEST = 3, 1 / 3
"""A cluster is widely carried if it has this many outlets, and this share of those of the story's widest cluster."""
_CURRENT_SECONDS = 12 * 3600
"""Of two equal clusters the earlier is better, unless it is this much older than the story's newest."""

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

    @property
    def best(self) -> Card | None:
        return self.better or self.kept

    @property
    def reach(self) -> int:
        return self.outlets or self.size


def ranked(clusters: Sequence[StoryCluster], sources: Sources) -> list[StoryCluster]:
    """Those that have an article to show, best first: the latest that is widely carried, or else the widest."""
    showable = [(each, best) for each in clusters if (best := each.best)]
    if len(showable) < 2:
        return [each for each, _ in showable]
    widely = max(_FEWEST_OUTLETS, _SHARE_OF_WIDEST * max(each.reach for each, _ in showable))
    current = max(each.founded[0] for each, _ in showable) - _CURRENT_SECONDS

    def rank(shown: tuple[StoryCluster, Card]) -> tuple[object, ...]:
        cluster, card = shown
        reach, (time, sequence) = cluster.reach, cluster.founded
        if reach >= widely:
            return sources.rank(card), True, time, sequence
        return sources.rank(card), False, reach, cluster.size, time >= current, -sequence

    return [each for each, _ in sorted(showable, key=rank, reverse=True)]


def shortened(clusters: list[StoryCluster], sources: Sources) -> list[StoryCluster]:
    """The best and the newest, in their own order."""
    if len(clusters) <= LENGTH:
        return clusters
    newest = sorted(clusters, key=attrgetter("founded"))[-_NEWEST:]
    staying = {each.cluster_id for each in (*ranked(clusters, sources)[:_BEST], *newest)}
    return [each for each in clusters if each.cluster_id in staying]
