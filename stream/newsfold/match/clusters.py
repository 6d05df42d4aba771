"""A cluster is one kept article and its duplicates."""

from datetime import UTC, datetime
from typing import Self

import numpy as np
from msgspec import Struct

from newsfold.events import ClusterState
from newsfold.match.cards import Card

RETAINED_MEMBERS = 32
LISTED_SOURCES = 64


class Member(Struct, array_like=True, gc=False):
    card: Card
    text_ref: int
    """The article that holds its fingerprint. An exact copy has none of its own."""
    sketch: bytes = b""
    """Without one it cannot be the center."""


class Cluster(Struct, array_like=True):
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
    is_replaced: bool = False
    """A revision has taken the kept article's place."""

    @classmethod
    def of(cls, kept: Card, story_id: bytes, key: str, time: int, sequence: int) -> Self:
        sources = [kept.source] if kept.source else []
        return cls([Member(kept, kept.ref)], story_id, key, (time, sequence), time, time, sequence + 1, sources)

    @property
    def kept(self) -> Card:
        return self.members[0].card

    @property
    def center(self) -> Member:
        return self.members[self.center_index]

    @property
    def has_room(self) -> bool:
        return len(self.members) < RETAINED_MEMBERS

    def add(self, member: Member, time: int) -> None:
        self.size += 1
        self.first_seen, self.last_seen = min(self.first_seen, time), max(self.last_seen, time)
        if (source := member.card.source) and source not in self.sources and len(self.sources) < LISTED_SOURCES:
            self.sources.append(source)
        if self.has_room:
            self.members.append(member)
            self._choose_center()

    def remove(self, event_id: bytes) -> None:
        """Take out an article that was released or withdrawn. Of the kept one, its ids stay."""
        self.size -= 1
        kept, *others = self.members
        self.members = [Member(kept.card.blank(), 0) if kept.card.event_id == event_id else kept]
        self.members += [member for member in others if member.card.event_id != event_id]
        if self.size <= len(self.members) - self.kept.withdrawn:  # all that are left are known
            self.sources = list(dict.fromkeys(filter(None, (member.card.source for member in self.members))))
        self._choose_center()

    def state(self) -> ClusterState:
        return ClusterState(
            cluster_id=self.kept.event_id.hex(),
            story_id=self.story_id.hex(),
            key=self.key,
            kept=self.kept.mention(),
            center=self.center.card.mention(),
            size=self.size,
            sources=list(self.sources),
            first_seen=datetime.fromtimestamp(self.first_seen, UTC),
            last_seen=datetime.fromtimestamp(self.last_seen, UTC),
            version=self.version,
            withdrawn=self.kept.withdrawn,
        )

    def _choose_center(self) -> None:
        places = [place for place, member in enumerate(self.members) if member.sketch]
        self.center_index = places[medoid([self.members[place].sketch for place in places])] if places else 0


def medoid(sketches: list[bytes]) -> int:
    """Which sketch has the highest summed cosine with the others. The earliest wins a tie, as it must among two."""
    if len(sketches) < 3:
        return 0
    vectors = np.frombuffer(b"".join(sketches), np.int8).reshape(len(sketches), -1).astype(np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1)
    summed = vectors @ (vectors.T @ (1 / lengths)) / lengths
    return int(summed.round(9).argmax())
