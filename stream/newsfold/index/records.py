"""The stored records, apart from the head, the buckets and the clusters."""

import struct
from typing import NamedTuple, Self

from msgspec import Struct, msgpack

from newsfold.article import Arrival
from newsfold.events import Event, Filing, Match, Reason, Scores, Verdict
from newsfold.match.clusters import Cluster


class StoredVerdict(Struct, array_like=True, kw_only=True):
    """An article's verdict as it was first given. A replay gets it again, unchanged."""

    id: str
    title: str
    key: str
    verdict: Verdict
    reason: Reason
    kept_id: str | None
    match: Match | None
    scores: Scores | None
    cluster_id: str
    center_id: str
    story_id: str
    filing: Filing
    ref: int
    cluster_ref: int
    """The ref of its cluster."""
    compared: int | None
    """The ref of the article that `scores` are about."""

    def event(self, arrival: Arrival) -> Event:
        article = arrival.article
        return Event(
            event_id=arrival.event_id,
            id=article.id,
            verdict=self.verdict,
            reason=self.reason,
            key=self.key,
            duplicate_of=self.kept_id if self.verdict == "duplicate" else None,
            related_to=self.kept_id if self.verdict == "related" else None,
            match=self.match,
            cluster_id=self.cluster_id,
            center_id=self.center_id,
            story_id=self.story_id,
            scores=self.scores,
            title=article.title,
            body=article.body,
            url=article.url,
            source=article.source,
            category=article.category,
            region=article.region,
            published_at=article.published_at,
            extra=article.extra,
            origin=arrival.origin,
            filing=self.filing,
        )


_ORIGINAL = struct.Struct("<Q12s12s2s?")


class KnownText(NamedTuple):
    """What is known of a text for 30 days: just enough to give an exact copy its verdict."""

    cluster_ref: int
    cluster_id: str
    story_id: str
    identity: bytes
    """Two bytes of its id's hash. They choose between the reasons `recrawl` and `exact_copy`."""
    is_kept: bool
    kept_id: str

    def pack(self) -> bytes:
        ids = bytes.fromhex(self.cluster_id), bytes.fromhex(self.story_id)
        return _ORIGINAL.pack(self.cluster_ref, *ids, self.identity, self.is_kept) + self.kept_id.encode()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        cluster_ref, cluster_id, story_id, identity, is_kept = _ORIGINAL.unpack_from(packed)
        return cls(cluster_ref, cluster_id.hex(), story_id.hex(), identity, is_kept, packed[_ORIGINAL.size :].decode())


encode = msgpack.Encoder().encode
decode_verdict = msgpack.Decoder(StoredVerdict).decode
decode_cluster = msgpack.Decoder(Cluster).decode
