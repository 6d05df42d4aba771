"""A cluster is one kept article and its duplicates."""

from datetime import UTC, datetime

import numpy as np
from msgspec import Struct

from newsfold.events import ClusterState, Mention

RETAINED_MEMBERS = 32
LISTED_SOURCES = 64


class Member(Struct, array_like=True, gc=False):
    event_id: str
    id: str
    title: str
    url: str | None
    time: int
    ref: int
    """Where its fingerprint is stored."""
    sketch: bytes
    digest: bytes
    """Lets an exact copy, which gets no fingerprint, borrow this member's."""

    def mention(self) -> Mention:
        return Mention(self.event_id, self.id, self.title, self.url)


class Cluster(Struct, array_like=True):
    members: list[Member]
    """The earliest members, beginning with the kept article."""
    story_id: str
    depth: int
    """How many `related` links lie between it and its story's first article."""
    key: str
    kept_at: tuple[str, int]
    """The kept article's lane and position."""
    first_seen: int
    last_seen: int
    version: int = 0
    size: int = 0
    sources: list[str] = []
    center_index: int = 0

    @property
    def kept(self) -> Member:
        return self.members[0]

    @property
    def center(self) -> Member:
        return self.members[self.center_index]

    def add(self, member: Member | None, source: str | None, time: int, version: int) -> None:
        """Count one more article. Without a `member` it cannot be retained."""
        self.size += 1
        self.version = version
        self.first_seen, self.last_seen = min(self.first_seen, time), max(self.last_seen, time)
        if source and source not in self.sources and len(self.sources) < LISTED_SOURCES:
            self.sources.append(source)
        if member and len(self.members) < RETAINED_MEMBERS:
            self.members.append(member)
            self.center_index = medoid([member.sketch for member in self.members])

    def remove(self, event_id: str, version: int) -> None:
        """Take out a duplicate that was released."""
        self.size -= 1
        self.version = version
        self.members = [member for member in self.members if member.event_id != event_id]
        self.center_index = medoid([member.sketch for member in self.members])

    def state(self) -> ClusterState:
        return ClusterState(
            cluster_id=self.kept.event_id,
            story_id=self.story_id,
            key=self.key,
            kept=self.kept.mention(),
            center=self.center.mention(),
            size=self.size,
            sources=list(self.sources),
            first_seen=datetime.fromtimestamp(self.first_seen, UTC),
            last_seen=datetime.fromtimestamp(self.last_seen, UTC),
            version=self.version,
        )


def medoid(sketches: list[bytes]) -> int:
    """Which sketch has the highest summed cosine with the others. The earliest wins a tie, as it must among two."""
    if len(sketches) < 3:
        return 0
    vectors = np.frombuffer(b"".join(sketches), np.int8).reshape(len(sketches), -1).astype(np.float64)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1)
    summed = vectors @ (vectors.T @ (1 / lengths)) / lengths
    return int(summed.round(9).argmax())
