"""The writes of one batch, gathered in memory until they are committed together. Pure."""

from collections.abc import Collection, Iterable, Mapping

from newsfold.index import layout
from newsfold.index.entry import Entry
from newsfold.index.head import Head, Slice
from newsfold.index.keys import id_field
from newsfold.index.records import KnownText, StoredVerdict, decode_cluster, encode
from newsfold.match.clusters import Cluster
from newsfold.store.protocol import Change, Found

EVENT_ID_BYTES = 12
_EVENTS_FOR_AN_ID = 16


def wanted_ids(entries: Iterable[Entry], window: int) -> dict[str, list[bytes]]:
    """What a draft of these entries must be given, to extend the lists of events by id."""
    wanted: dict[str, list[bytes]] = {}
    for entry in entries:
        table = layout.ids(entry.time // layout.slice_length(window))
        wanted.setdefault(table, []).append(id_field(entry.arrival.article.id))
    return wanted


class Draft:
    """An entry is first given a ref with `file`, then founds or joins a cluster, and then has its verdict recorded."""

    def __init__(
        self,
        head: Head,
        window: int,
        clusters: Mapping[int, bytes],
        ids: Found,
        originals: dict[bytes, KnownText],
        unpublished: Collection[str],
    ) -> None:
        self.head = head
        self.change = Change()
        self.fingerprints: dict[int, bytes] = {}
        self.originals = originals
        self._length = layout.slice_length(window)
        self._packed_clusters = clusters
        self._clusters: dict[int, Cluster] = {}
        self._changed: dict[int, Cluster] = {}
        self._ids = ids
        self._unpublished = unpublished

    def cluster(self, cluster_ref: int) -> Cluster | None:
        """As it stands after the entries so far. None once its kept article is evicted."""
        if cluster_ref not in self._clusters and cluster_ref in self._packed_clusters:
            self._clusters[cluster_ref] = decode_cluster(self._packed_clusters[cluster_ref])
        return self._clusters.get(cluster_ref)

    def file(self, entry: Entry) -> int:
        number = entry.time // self._length
        slice_ = self.head.slices.get(number) or self.head.slices.setdefault(number, Slice())
        slice_.size += 1
        slice_.touched = self.head.sequence
        self.head.sequence += 1
        ref = layout.make_ref(number, slice_.touched)
        if entry.fingerprint:
            self.fingerprints[ref] = entry.fingerprint.packed
        return ref

    def found(self, entry: Entry, ref: int, story_id: str, depth: int) -> Cluster:
        arrival, time = entry.arrival, entry.time
        cluster = Cluster([], story_id, depth, entry.key, (arrival.lane, arrival.position), time, time)
        self._clusters[ref] = cluster
        self.join(entry, ref, cluster)
        return cluster

    def join(self, entry: Entry, ref: int, cluster: Cluster) -> None:
        member = None
        if entry.fingerprint:
            member = entry.member(ref, entry.sketch)
        elif twin := next((each for each in cluster.members if each.digest in entry.digests), None):
            member = entry.member(twin.ref, twin.sketch)
        cluster.add(member, entry.source, entry.time, self.head.sequence)
        self._save(cluster)

    def leave(self, event_id: str, cluster: Cluster) -> None:
        cluster.remove(event_id, self.head.sequence)
        self._save(cluster)

    def record(self, entry: Entry, stored: StoredVerdict) -> None:
        arrival, number = entry.arrival, layout.slice_of(stored.ref)
        event_id, packed = bytes.fromhex(arrival.event_id), encode(stored)
        self.change.table(layout.verdicts(number))[event_id] = packed
        if arrival.event_id in self._unpublished:
            self.change.table(layout.pending(arrival.lane))[event_id] = packed
        name, field = layout.ids(number), id_field(arrival.article.id)
        earlier = self.change.table(name).get(field) or self._ids[name].get(field, b"")
        self.change.table(name)[field] = (earlier + event_id)[-_EVENTS_FOR_AN_ID * EVENT_ID_BYTES :]
        self.remember_text(entry, stored)

    def remember_text(self, entry: Entry, stored: StoredVerdict) -> None:
        """Make its exact copies known for 30 days from now, whatever its date. Each copy starts them again."""
        generation = max(entry.time, self.head.stream_time) // layout.GENERATION
        self.head.generations[generation] = self.head.sequence
        is_kept = stored.verdict != "duplicate"
        kept_id = stored.id if is_kept else stored.kept_id or ""
        original = KnownText(stored.cluster_ref, stored.cluster_id, stored.story_id, entry.identity, is_kept, kept_id)
        for digest in entry.digests:
            if is_kept or digest not in self.originals:
                self.originals[digest] = original
            self.change.table(layout.originals(generation))[digest] = self.originals[digest].pack()

    def finish(self) -> list[Cluster]:
        """Put the clusters that changed into the change, and give them."""
        for cluster_ref, cluster in self._changed.items():
            self.change.table(layout.clusters(layout.slice_of(cluster_ref)))[layout.field_of(cluster_ref)] = encode(
                cluster
            )
        return list(self._changed.values())

    def evict(self, tables: Iterable[str]) -> None:
        for name in tables:
            self.change.drop.append(name)
            self.change.put.pop(name, None)

    def _save(self, cluster: Cluster) -> None:
        self._changed[cluster.kept.ref] = cluster
        if slice_ := self.head.slices.get(layout.slice_of(cluster.kept.ref)):
            slice_.largest_cluster = max(slice_.largest_cluster, cluster.size)
