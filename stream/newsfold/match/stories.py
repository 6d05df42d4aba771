"""A story is the clusters on one happening: their counts, its best article and its latest."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from operator import attrgetter
from zlib import crc32

from msgspec import Struct

from newsfold.events import StoryState
from newsfold.match.cards import Card, Sources
from newsfold.match.clusters import Cluster

_BEST_CLUSTERS, _NEWEST_CLUSTERS = 12, 4
"""A story remembers this many, so that it has others to show after a withdrawal."""
_COUNTED_OUTLETS, _OUTDATED = 1_000, 32
_SHOWN_SECONDS = 30 * 86_400
"""After this long a page is forgotten, and could no longer be withdrawn."""


class StoryCluster(Struct, array_like=True, gc=False):
    cluster_id: bytes
    founded: tuple[int, int]
    size: int
    kept: Card | None
    """The newest revision of its kept article, unless that is withdrawn."""
    better: Card | None = None
    """A member that is better to show than the kept one."""

    @property
    def best(self) -> Card | None:
        return self.better or self.kept


class Story(Struct, array_like=True, gc=False):
    key: str
    first_seen: int
    last_seen: int
    version: int
    cluster_count: int = 0
    outlets: dict[int, int] = {}
    """How many pages each `outlet_number` has."""
    clusters: list[StoryCluster] = []
    outdated: list[bytes] = []
    """The event ids of dropped versions whose page has changed since."""

    def count_page(self, outlet: int, step: int) -> None:
        if outlet not in self.outlets and (step < 0 or len(self.outlets) >= _COUNTED_OUTLETS):
            outlet = 0
        self.outlets[outlet] = self.outlets.get(outlet, 0) + step
        if self.outlets[outlet] <= 0:
            del self.outlets[outlet]

    def update(self, cluster: Cluster, sources: Sources, members: Iterable[Card] = ()) -> None:
        """Take note of a new or changed cluster. `members` are those that may now be the best of it."""
        kept = cluster.kept
        own = self._find(kept.event_id)
        if own is None:
            is_gone = kept.withdrawn or cluster.is_replaced
            own = StoryCluster(kept.event_id, cluster.founded, 0, None if is_gone else kept)
            self.clusters.append(own)
        own.size = cluster.size
        if cluster.size > 1 or kept.withdrawn or own.better:
            others = (card for card in members if card.event_id != kept.event_id)
            cards = filter(None, (cluster.other_center, own.kept, own.better, *others))
            best = max((card for card in cards if card.event_id not in self.outdated), key=sources.rank, default=None)
            own.better = None if best == own.kept else best
        if self.last_seen - self.first_seen > _SHOWN_SECONDS:
            self.clusters = [x for x in self.clusters if x is own or self.last_seen - x.founded[0] <= _SHOWN_SECONDS]
        if len(self.clusters) > _BEST_CLUSTERS + _NEWEST_CLUSTERS:
            newest = sorted(self.clusters, key=attrgetter("founded"))[-_NEWEST_CLUSTERS:]
            staying = {each.cluster_id for each in (*ranked(self.clusters, sources)[:_BEST_CLUSTERS], *newest)}
            self.clusters = [each for each in self.clusters if each.cluster_id in staying]

    def revise(self, event_id: bytes, revision: Card) -> None:
        """A page takes two places, however often it is revised: that of its first cluster, and that of its last."""
        revised = [each for each in self.clusters if each.kept and each.kept.event_id == event_id]
        for each in revised:
            each.kept = revision
        if len(revised) > 1 and revised[-1].size == 1:
            self.clusters.remove(revised[-1])

    def outdate(self, event_id: bytes) -> None:
        self.outdated = [*self.outdated, event_id][-_OUTDATED:]
        self.remove(event_id, b"")

    def remove(self, event_id: bytes, cluster_id: bytes) -> None:
        """Take out an article. Its cluster, if that is still in the index, is then to be given to `update`."""
        for each in self.clusters:
            each.size -= each.cluster_id == cluster_id
            each.kept, each.better = (
                None if card and card.event_id == event_id else card for card in (each.kept, each.better)
            )

    def drop_empty_clusters(self) -> None:
        self.cluster_count -= sum(each.size <= 0 for each in self.clusters)
        self.clusters = [each for each in self.clusters if each.size > 0]

    def best(self, sources: Sources, among: Collection[bytes] | None = None) -> Card | None:
        """Of the whole story, or of some of its clusters."""
        found = self.clusters if among is None else [each for each in self.clusters if each.cluster_id in among]
        if len(found) > 1:
            found = ranked(found, sources)
        return found[0].best if found else None

    def state(self, story_id: bytes, sources: Sources) -> StoryState:
        best = self.best(sources)
        latest = max((each for each in self.clusters if each.kept), key=attrgetter("founded"), default=None)
        return StoryState(
            story_id=story_id.hex(),
            key=self.key,
            best=best.pick() if best else None,
            latest=latest.kept.pick() if latest and latest.kept else None,
            article_count=sum(self.outlets.values()),
            cluster_count=max(self.cluster_count, len(self.clusters)) if self.outlets else 0,
            source_count=len(self.outlets) - (0 in self.outlets),
            first_seen=datetime.fromtimestamp(self.first_seen, UTC),
            last_seen=datetime.fromtimestamp(self.last_seen, UTC),
            version=self.version,
        )

    def _find(self, cluster_id: bytes) -> StoryCluster | None:
        return next((each for each in self.clusters if each.cluster_id == cluster_id), None)


def ranked(clusters: Iterable[StoryCluster], sources: Sources) -> list[StoryCluster]:
    """Those that have an article to show, best first. The earlier wins a tie."""
    ranks = [(sources.rank(best), each.size, each) for each in clusters if (best := each.best)]
    return [each for *_, each in sorted(ranks, key=lambda rank: rank[:2], reverse=True)]


def outlet_number(card: Card) -> int:
    """0 for an article with no outlet."""
    return crc32(card.outlet.encode())
