"""Read-only questions about an index, which need no scorer and no settings."""

from datetime import UTC, datetime
from string import hexdigits
from typing import NamedTuple

from newsfold.index import layout
from newsfold.index.draft import EVENT_ID_BYTES
from newsfold.index.head import Head, decode_head
from newsfold.index.keys import id_field
from newsfold.index.records import StoredVerdict, decode_cluster, decode_verdict
from newsfold.match.clusters import Cluster
from newsfold.store.protocol import Store


class IndexSummary(NamedTuple):
    articles: int = 0
    largest_cluster: int = 0
    stream_time: datetime | None = None
    rebuilding: bool = False


class Finding(NamedTuple):
    """One arrival of an article. What has been evicted, or was never made for an exact copy, is None."""

    event_id: str
    stored: StoredVerdict
    cluster: Cluster | None
    fingerprint: bytes | None
    compared_fingerprint: bytes | None
    """That of the article which the verdict's scores are about."""


def read_head(store: Store) -> Head | None:
    packed = store.read({layout.HEAD: [layout.HEAD_FIELD]})[layout.HEAD].get(layout.HEAD_FIELD)
    return decode_head(packed) if packed else None


def summarize(store: Store) -> IndexSummary:
    head = read_head(store)
    if head is None:
        return IndexSummary()
    return IndexSummary(
        articles=sum(slice_.size for slice_ in head.slices.values()),
        largest_cluster=max((slice_.largest_cluster for slice_ in head.slices.values()), default=0),
        stream_time=datetime.fromtimestamp(head.stream_time, UTC) if head.stream_time else None,
        rebuilding=head.rebuild_beat is not None,
    )


def look_up(store: Store, id: str) -> list[Finding]:
    """The arrivals in the index that have this id or event id, oldest first."""
    head = read_head(store)
    slices = list(head.slices) if head else []
    is_event_id = len(id) == 2 * EVENT_ID_BYTES and set(id) <= set(hexdigits)
    listed = store.read({layout.ids(number): [id_field(id)] for number in slices})
    wanted = {}
    for number in slices:
        joined = b"".join(listed[layout.ids(number)].values()) + (bytes.fromhex(id) if is_event_id else b"")
        wanted[layout.verdicts(number)] = [
            joined[at : at + EVENT_ID_BYTES] for at in range(0, len(joined), EVENT_ID_BYTES)
        ]
    verdicts = {
        field.hex(): decode_verdict(value) for table in store.read(wanted).values() for field, value in table.items()
    }
    findings = [
        _finding(store, event_id, stored) for event_id, stored in verdicts.items() if id in (event_id, stored.id)
    ]
    return sorted(findings, key=lambda finding: finding.stored.filing.sequence)


def _finding(store: Store, event_id: str, stored: StoredVerdict) -> Finding:
    def fetch(table: str, ref: int) -> bytes | None:
        return store.read({table: [layout.field_of(ref)]})[table].get(layout.field_of(ref))

    def fingerprint(ref: int | None) -> bytes | None:
        return None if ref is None else fetch(layout.fingerprints(layout.slice_of(ref)), ref)

    packed = fetch(layout.clusters(layout.slice_of(stored.cluster_ref)), stored.cluster_ref)
    cluster = decode_cluster(packed) if packed else None
    return Finding(event_id, stored, cluster, fingerprint(stored.ref), fingerprint(stored.compared))
