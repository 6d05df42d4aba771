"""A cluster is one kept article and its duplicates."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Self

import numpy as np
from msgspec import Struct

from newsfold.events import ClusterState
from newsfold.match.cards import Card
from newsfold.match.refs import NOWHERE, Ref

RETAINED_MEMBERS = 32
LISTED_SOURCES = 64

Cards = Callable[[Ref], Card | None]
"""Gives a ref's card, unless that article is evicted or withdrawn."""


class Member(Struct, array_like=True, gc=False):
    ref: Ref
    text_ref: Ref
    """The article that holds its fingerprint. An exact copy has none of its own."""
    sketch: bytes = b""
    """Without one it cannot be the center."""


class Cluster(Struct, array_like=True, gc=False):
    kept: Card
    members: list[Member]
    """The earliest members, beginning with the kept article."""
    story_id: bytes
    key: str
    founded: tuple[int, int]
    """The kept article's time and sequence number."""
    first_seen: int
    last_seen: int
    version: int
    sources: list[str]
    size: int = 1
    center_index: int = 0
    other_center: Card | None = None
    """The center, unless that is the kept article."""
    is_replaced: bool = False
    """A revision has taken the kept article's place."""

    @classmethod
    def of(cls, kept: Card, story_id: bytes, key: str, time: int, sequence: int) -> Self:
        members, sources = [Member(kept.ref, kept.ref)], [kept.source] if kept.source else []
        return cls(kept, members, story_id, key, (time, sequence), time, time, sequence + 1, sources)

    @property
    def center(self) -> Card:
        return self.other_center or self.kept

    @property
    def has_room(self) -> bool:
        return len(self.members) < RETAINED_MEMBERS

    def add(self, member: Member, source: str | None, time: int, cards: Cards) -> None:
        self.size += 1
        self.first_seen, self.last_seen = min(self.first_seen, time), max(self.last_seen, time)
        if source and source not in self.sources and len(self.sources) < LISTED_SOURCES:
            self.sources.append(source)
        if self.has_room:
            self.members.append(member)
            self._choose_center(cards)

    def absorb(self, other: "Cluster", cards: Cards) -> None:
        """Take in every article of another cluster as a duplicate."""
        self.size += other.size
        self.first_seen, self.last_seen = min(self.first_seen, other.first_seen), max(self.last_seen, other.last_seen)
        self.sources = list(dict.fromkeys(self.sources + other.sources))[:LISTED_SOURCES]
        is_kept_gone = other.kept.withdrawn or other.is_replaced
        self.members = (self.members + other.members[is_kept_gone:])[:RETAINED_MEMBERS]
        self._choose_center(cards)

    def remove(self, ref: Ref, cards: Cards) -> None:
        """Take out an article that was released or withdrawn. Of the kept one, its ids stay."""
        self.size -= 1
        if ref == self.kept.ref:
            self.kept, self.members[0] = self.kept.blank(), Member(NOWHERE, NOWHERE)
        self.members[1:] = [member for member in self.members[1:] if member.ref != ref]
        left = [card for member in self.members if (card := cards(member.ref))]
        if len(left) >= self.size:
            self.sources = list(dict.fromkeys(card.source for card in left if card.source))
        self.center_index, self.other_center = 0, None
        self._choose_center(cards)

    def state(self) -> ClusterState:
        kept = self.kept.mention()
        return ClusterState(
            cluster_id=kept.event_id,
            story_id=self.story_id.hex(),
            key=self.key,
            kept=kept,
            center=self.other_center.mention() if self.other_center else kept,
            size=self.size,
            sources=list(self.sources),
            first_seen=datetime.fromtimestamp(self.first_seen, UTC),
            last_seen=datetime.fromtimestamp(self.last_seen, UTC),
            version=self.version,
            withdrawn=self.kept.withdrawn,
        )

    def _choose_center(self, cards: Cards) -> None:
        """A member that has left the index cannot become the center."""
        places = [place for place, member in enumerate(self.members) if member.sketch]
        place = places[medoid([self.members[place].sketch for place in places])] if places else 0
        if place != self.center_index and (card := cards(self.members[place].ref)):
            self.center_index, self.other_center = place, card if place else None


def medoid(sketches: list[bytes]) -> int:
    """Which sketch has the highest summed cosine with the others. The earliest wins a tie, as it must among two."""
    if len(sketches) < 3:
        return 0
    vectors = np.frombuffer(b"".join(sketches), np.int8).reshape(len(sketches), -1).astype(np.float64)
    products = vectors @ vectors.T
    scales = (products.diagonal() + 1e-9) ** -0.5
    summed = (products @ scales * scales).tolist()
    highest = max(summed) - 1e-9
    return next(place for place, each in enumerate(summed) if each >= highest)
