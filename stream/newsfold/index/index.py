"""One client's view of the index: the reads and the commit of a batch, and what it remembers in between."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import NamedTuple, TypeVar

from newsfold.index import layout
from newsfold.index.head import Head, IndexLost, decode_head
from newsfold.index.records import KnownText, StoredVerdict, decode_verdict, encode
from newsfold.match.scorer import Scorer
from newsfold.settings import Judging
from newsfold.store.protocol import Change, Store
from newsfold.text.counts import TermCounts

T = TypeVar("T")

_CACHED_FINGERPRINTS = 8_192
_SHARE_COUNTS_EVERY = 2_000


class Lookup(NamedTuple):
    """What a batch asks first: was this event judged, and is this text known?"""

    events: Mapping[str, int | None]
    """Event ids, each with its time where that is known."""
    digests: list[bytes]
    pending: Mapping[str, list[str]] = {}
    """The same ids by lane, for those that a worker asks about."""


class Known(NamedTuple):
    head: Head | None
    verdicts: dict[str, StoredVerdict]
    originals: dict[bytes, KnownText]


class Index:
    def __init__(self, store: Store, scorer: Scorer, settings: Judging) -> None:
        self.store = store
        self.window = settings.window_seconds
        self.shape = {"window": f"{self.window / 3600:g}h", "key": settings.key or "none", **scorer.shape}
        self.counts = TermCounts()
        self.conflicts = 0
        self._counts_version = (0, 0)
        self._last: Head | None = None
        self._reached = (0, 0)
        self._fingerprints: dict[int, bytes] = {}

    def retry(self, attempt: Callable[[], T | None]) -> T:
        """Call `attempt` until it commits. After one loss it takes the lease, so that no worker starves."""
        result = attempt()
        while result is None:
            self.conflicts += 1
            with self.store.lease():
                result = attempt()
        return result

    def begin(self, lookup: Lookup) -> Known:
        """One round trip, by guessing that the tables are those of last time."""
        wanted = self._wanted(lookup, self._last)
        found = self.store.begin({layout.HEAD: [layout.HEAD_FIELD], **wanted})
        packed = found.pop(layout.HEAD).get(layout.HEAD_FIELD)
        head = decode_head(packed) if packed else None
        if head and self._last and (head.epoch != self._last.epoch or head.sequence < self._last.sequence):
            self._fingerprints.clear()
        self._last = decode_head(packed) if packed else None
        needed = self._wanted(lookup, head)
        if missed := {name: fields for name, fields in needed.items() if name not in wanted}:
            found |= self.store.read(missed)
        known = Known(head, {}, {})
        for name in needed:
            if name.startswith(layout.ORIGINALS):
                known.originals.update((field, KnownText.unpack(value)) for field, value in found[name].items())
            else:
                known.verdicts.update((field.hex(), decode_verdict(value)) for field, value in found[name].items())
        return known

    def has_pending(self, event_ids: Mapping[str, list[str]]) -> bool:
        """Whether any of these events, given by lane, was admitted and may be unpublished."""
        return bool(self.begin(Lookup({}, [], event_ids)).verdicts)

    def new_head(self, now: float, after: int = 0) -> Head:
        return Head(shape=self.shape, epoch=max(int(now * 1000), after + 1, self._reached[0] + 1))

    def require_intact(self, head: Head | None) -> Head:
        """Redis must hold at least what this client has seen there, and be open for its settings."""
        if head is None:
            raise IndexLost("it is empty", None)
        head.require_open(self.shape)
        if (head.epoch, head.sequence) < self._reached:
            raise IndexLost("it has gone back in time", head.epoch)
        self._reached = (head.epoch, head.sequence)
        return head

    def forget_counts(self) -> None:
        self.counts, self._counts_version = TermCounts(), (0, 0)

    def sync_counts(self, head: Head) -> None:
        version = (head.epoch, head.counts_version)
        if version != self._counts_version:
            found = self.store.read({layout.HEAD: [layout.COUNTS_FIELD]}) if head.counts_version else {}
            self.counts.adopt(found.get(layout.HEAD, {}).get(layout.COUNTS_FIELD))
            self._counts_version = version

    def fetch(self, fingerprints: Iterable[int], clusters: Iterable[int]) -> dict[int, bytes]:
        """Cache the fingerprints and give the packed clusters, by ref, in one round trip."""
        refs: defaultdict[str, dict[bytes, int]] = defaultdict(dict)
        for ref in fingerprints:
            if ref in self._fingerprints:
                self._fingerprints[ref] = self._fingerprints.pop(ref)  # now the most recently used
            else:
                refs[layout.fingerprints(layout.slice_of(ref))][layout.field_of(ref)] = ref
        fingerprint_tables = set(refs)
        for ref in clusters:
            refs[layout.clusters(layout.slice_of(ref))][layout.field_of(ref)] = ref
        packed_clusters: dict[int, bytes] = {}
        found = self.store.read({name: list(fields) for name, fields in refs.items()}) if refs else {}
        for name, values in found.items():
            into = self._fingerprints if name in fingerprint_tables else packed_clusters
            into.update((refs[name][field], value) for field, value in values.items())
        return packed_clusters

    def fingerprint(self, ref: int) -> bytes | None:
        """A fetched fingerprint, unless it was evicted."""
        return self._fingerprints.get(ref)

    def commit(self, head: Head, change: Change, fingerprints: Mapping[int, bytes], *, share: bool = False) -> bool:
        share = share or self.counts.unshared >= _SHARE_COUNTS_EVERY
        if share:
            head.counts_version += 1
            change.table(layout.HEAD)[layout.COUNTS_FIELD] = self.counts.pack()
        change.table(layout.HEAD)[layout.HEAD_FIELD] = encode(head)
        for ref, packed in fingerprints.items():
            change.table(layout.fingerprints(layout.slice_of(ref)))[layout.field_of(ref)] = packed
        if not self.store.commit(change):
            return False
        if share:
            self.counts.mark_shared()
            self._counts_version = (head.epoch, head.counts_version)
        if not self._last or self._last.epoch != head.epoch:
            self._fingerprints.clear()
        self._last, self._reached = head, (head.epoch, head.sequence)
        self._fingerprints.update(fingerprints)
        for ref in list(islice(self._fingerprints, max(len(self._fingerprints) - _CACHED_FINGERPRINTS, 0))):
            del self._fingerprints[ref]
        return True

    def _wanted(self, lookup: Lookup, head: Head | None) -> dict[str, list[bytes]]:
        if head is None:
            return {}
        length = layout.slice_length(self.window)
        by_slice: defaultdict[int, list[bytes]] = defaultdict(list)
        everywhere: list[bytes] = []
        for event_id, time in lookup.events.items():
            (everywhere if time is None else by_slice[time // length]).append(bytes.fromhex(event_id))
        slices = head.slices if everywhere else by_slice
        return {
            **{layout.verdicts(number): by_slice.get(number, []) + everywhere for number in slices},
            **{layout.pending(lane): list(map(bytes.fromhex, ids)) for lane, ids in lookup.pending.items()},
            **{layout.originals(number): lookup.digests for number in sorted(head.generations)},
        }
