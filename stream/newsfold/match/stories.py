"""A story is the clusters on one happening: their counts, their theme, and the articles to show."""

from collections.abc import Iterable
from datetime import UTC, datetime
from operator import attrgetter
from typing import Self
from zlib import crc32

from msgspec import Struct

from newsfold.events import StoryState
from newsfold.match.cards import Card, Sources
from newsfold.match.clusters import LISTED_SOURCES, Cluster
from newsfold.match.refs import Ref
from newsfold.match.shortlist import Order, StoryCluster, ranked, shortened
from newsfold.match.themes import Weights, added, removed

_COUNTED_OUTLETS, _OUTDATED = 1_000, 32
MOST_ENROLLED = 1_000
"""A story knows where so many of each cluster's articles are. So a flood of copies does not make it slow."""
_SHOWN_SECONDS = 30 * 86_400
"""After this long a page is forgotten, and could no longer be withdrawn."""


class Story(Struct, array_like=True, omit_defaults=True, gc=False):
    key: str
    first_seen: int
    last_seen: int
    version: int
    cluster_count: int = 0
    outlets: dict[int, int] = {}
    """How many pages each `outlet_number` has."""
    clusters: list[StoryCluster] = []
    """The shortlist: its best clusters and its newest."""
    outdated: list[bytes] = []
    """The event ids of the latest dropped versions whose page has changed since."""
    merged_into: bytes = b""
    """The story that took this one in. Nothing else is then left of it."""
    began: int = 0
    """The sequence number of the article that began it."""
    roster: dict[bytes, list[Ref]] = {}
    """By cluster id, the articles in the index that the story may show."""
    first: tuple[Order, Card] | None = None
    sources: dict[str, int] = {}
    """The names of its earliest outlets, each with the time of its first article."""
    theme: Weights = {}
    """Empty while it has one cluster, whose kept article then gives the theme."""
    shared_pages: dict[bytes, int] = {}
    """The pages that another story counts too, each with its outlet. A merge must count them once."""
    pinned: Card | None = None
    apart: list[bytes] = []
    """The clusters that an editor moved in or out. Two stories that share one are not merged again."""

    @classmethod
    def of(cls, cluster: Cluster) -> Self:
        """The story that is only this cluster's kept article."""
        kept, (time, sequence) = cluster.kept, cluster.founded
        is_gone = kept.withdrawn or cluster.is_replaced
        listed = StoryCluster(kept.event_id, cluster.founded, cluster.size, None if is_gone else kept)
        return cls(cluster.key, time, time, cluster.version, 1, {outlet_number(kept): 1}, [listed], began=sequence)

    def __post_init__(self) -> None:
        """A new story has only a shortlist, and so has one from an index of format 2."""
        for each in () if self.first else self.clusters:
            for card in filter(None, (each.kept, each.better)):
                self.enrol(card, each.cluster_id, each.founded)

    def enrol(self, card: Card, cluster_id: bytes, order: Order) -> None:
        """Take note of an article that the story may show. Its page must be counted first."""
        if len(refs := self.roster.setdefault(cluster_id, [])) < MOST_ENROLLED:
            refs.append(card.ref)
        self.note_time(card, order)

    def note_time(self, card: Card, order: Order) -> None:
        """The article may be the story's first, or its outlet's first."""
        if self.first is None or order < self.first[0]:
            self.first = order, card
        self.note_outlet(card, order[0])

    def note_outlet(self, card: Card, time: int) -> None:
        if (name := card.outlet_name) and (name in self.sources or outlet_number(card) in self.outlets):
            self._note_source(name, time)

    def extend(self, first_seen: int, last_seen: int) -> None:
        self.first_seen, self.last_seen = min(self.first_seen, first_seen), max(self.last_seen, last_seen)

    def count_page(self, outlet: int, step: int) -> None:
        if outlet not in self.outlets and (step < 0 or len(self.outlets) >= _COUNTED_OUTLETS):
            outlet = 0
        self.outlets[outlet] = self.outlets.get(outlet, 0) + step
        if self.outlets[outlet] <= 0:
            del self.outlets[outlet]
            self.sources = {name: time for name, time in self.sources.items() if _number(name.casefold()) != outlet}

    def update(self, cluster: Cluster, sources: Sources, members: Iterable[Card] = ()) -> None:
        """Take note of a new or changed cluster. `members` are those that may now be the best of it."""
        kept = cluster.kept
        own = self.listed(kept.event_id)
        if own is None:
            is_gone = kept.withdrawn or cluster.is_replaced
            own = StoryCluster(kept.event_id, cluster.founded, 0, None if is_gone else kept)
            self.clusters.append(own)
        own.size, own.outlets = cluster.size, len(cluster.sources)
        if cluster.size > 1 or kept.withdrawn or own.better:
            others = (card for card in members if card.event_id != kept.event_id)
            cards = filter(None, (cluster.other_center, own.kept, own.better, *others))
            best = max((card for card in cards if card.event_id not in self.outdated), key=sources.rank, default=None)
            own.better = None if best == own.kept else best
        if self.last_seen - self.first_seen > _SHOWN_SECONDS:
            self.clusters = [x for x in self.clusters if x is own or self.last_seen - x.founded[0] <= _SHOWN_SECONDS]
        self.clusters = shortened(self.clusters, self.theme, sources)

    def revise(self, event_id: bytes, ref: Ref, revision: Card) -> None:
        """A page takes two places, however often it is revised: that of its first cluster, and that of its last."""
        revised = [each for each in self.clusters if each.kept and each.kept.event_id == event_id]
        for each in revised:
            each.kept = revision
        if len(revised) > 1 and revised[-1].size == 1:
            self.clusters.remove(revised[-1])
        if self.first and self.first[1].event_id == event_id:
            self.first = self.first[0], revision
        if self.pinned and self.pinned.event_id == event_id:
            self.pinned = revision
        self._strike(ref, event_id)

    def outdate(self, event_id: bytes) -> None:
        self.outdated = [*self.outdated, event_id][-_OUTDATED:]

    def hide(self, event_id: bytes, ref: Ref, cluster_id: bytes) -> None:
        """Never show this article again."""
        for each in self.clusters:
            each.kept, each.better = _unless(event_id, each.kept), _unless(event_id, each.better)
        if self.first and self.first[1].event_id == event_id:
            self.first = None
        self.pinned = _unless(event_id, self.pinned)
        self._strike(ref, cluster_id)

    def absorb(self, other: "Story", sources: Sources) -> None:
        """Take in all that another story has."""
        self.extend(other.first_seen, other.last_seen)
        self.cluster_count += other.cluster_count
        for outlet, pages in other.outlets.items():
            self.count_page(outlet, pages)
        for page in self.shared_pages.keys() & other.shared_pages.keys():
            self.count_page(self.shared_pages[page], -1)
        self.shared_pages |= other.shared_pages
        self.theme = added(self.theme, other.theme)
        self.clusters = shortened(self.clusters + other.clusters, self.theme, sources)
        self.outdated = (self.outdated + other.outdated)[-_OUTDATED:]
        self.roster |= other.roster
        self.first = min(filter(None, (self.first, other.first)), key=lambda first: first[0], default=None)
        for name, time in other.sources.items():
            self._note_source(name, time)
        self.pinned = self.pinned or other.pinned
        self.apart += other.apart

    def give(self, cluster: Cluster, theme: Weights, other: "Story") -> None:
        """Hand a cluster with this theme to another story. Its pages are then to be counted again."""
        cluster_id = cluster.kept.event_id
        other.clusters += filter(None, [self.listed(cluster_id)])
        self.clusters = [each for each in self.clusters if each.cluster_id != cluster_id]
        if refs := self.roster.pop(cluster_id, []):
            other.roster[cluster_id] = refs
        if self.pinned and self.pinned.ref in refs:
            self.pinned = None
        if self.first and self.first[1].ref in refs:
            self.first = None
        self.theme, other.theme = removed(self.theme, theme), added(other.theme, theme)
        self.cluster_count, other.cluster_count = self.cluster_count - 1, other.cluster_count + 1
        other.extend(cluster.first_seen, cluster.last_seen)

    def listed(self, cluster_id: bytes) -> StoryCluster | None:
        return next((each for each in self.clusters if each.cluster_id == cluster_id), None)

    @property
    def source_count(self) -> int:
        return len(self.outlets) - (0 in self.outlets)

    def state(self, story_id: bytes, sources: Sources) -> StoryState:
        """A story that has nothing to show counts nothing, even if it knows of articles that have left the index."""
        best = self.pinned or next((each.best for each in ranked(self.clusters, self.theme, sources)), None)
        latest = max((each for each in self.clusters if each.kept), key=attrgetter("founded"), default=None)
        return StoryState(
            story_id=story_id.hex(),
            key=self.key,
            best=best.pick() if best else None,
            latest=latest.kept.pick() if latest and latest.kept else None,
            article_count=sum(self.outlets.values()) if best else 0,
            cluster_count=max(self.cluster_count, len(self.clusters)) if best else 0,
            source_count=self.source_count if best else 0,
            first_seen=datetime.fromtimestamp(self.first_seen, UTC),
            last_seen=datetime.fromtimestamp(self.last_seen, UTC),
            version=self.version,
            merged_into=self.merged_into.hex() or None,
            first=self.first[1].pick() if best and self.first else None,
            sources=sorted(self.sources, key=self.sources.__getitem__) if best else [],
            pinned=self.pinned is not None,
        )

    def _note_source(self, name: str, time: int) -> None:
        if name not in self.sources:
            folded = name.casefold()
            name = next((known for known in self.sources if known.casefold() == folded), name)
        self.sources[name] = min(time, self.sources.get(name, time))
        if len(self.sources) > LISTED_SOURCES:
            del self.sources[max(reversed(self.sources), key=self.sources.__getitem__)]

    def _strike(self, ref: Ref, cluster_id: bytes) -> None:
        if left := [each for each in self.roster.pop(cluster_id, ()) if each != ref]:
            self.roster[cluster_id] = left


def outlet_number(card: Card) -> int:
    """0 for an article with no outlet."""
    return _number(card.outlet)


def _number(outlet: str) -> int:
    return crc32(outlet.encode())


def _unless(event_id: bytes, card: Card | None) -> Card | None:
    return None if card and card.event_id == event_id else card
