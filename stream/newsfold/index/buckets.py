"""The stored form of the LSH buckets: six-byte fields that hold a few twelve-byte postings each."""

import re
import struct
from collections.abc import Collection, Sequence
from itertools import chain, pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from newsfold.index import layout
from newsfold.index.entry import Entry
from newsfold.index.keys import digest
from newsfold.match.candidates import BUCKET_SIZE, Postings, choose_candidates, firsts
from newsfold.match.scorer import Fingerprint
from newsfold.store.protocol import Change, Found

# A posting leads to its cluster without a second look-up: `link` is 0 for a kept article, and otherwise
# says how many articles back the kept one is, and in its low three bits how many slices away.
_POSTING = np.dtype([("time", "<u4"), ("sequence", "<u4"), ("link", "<u4")])
_pack_posting = struct.Struct("<III").pack
_SIZE = _POSTING.itemsize
_LEADING_KEPT = re.compile(rb"(?:.{8}\0{4})*+", re.DOTALL)
_LOW_32 = 0xFFFF_FFFF
_FIELD_BYTES = 6


class Indexed(Struct, frozen=True, gc=False):
    """A candidate that is in the index."""

    ref: int
    cluster_ref: int
    time: int


class Buckets:
    """The buckets of one batch's fingerprinted entries: what to read, what that says, and what to write back."""

    def __init__(self, entries: Sequence[Entry], prints: Sequence[Fingerprint], window: int) -> None:
        self._window, self._length = window, layout.slice_length(window)
        self._times = np.array([entry.time for entry in entries], np.int64)
        sizes = np.array([len(made.buckets) for made in prints], np.intp)
        salts = {key: int.from_bytes(digest(key, size=8)) for key in {entry.key for entry in entries}}
        self._article = np.repeat(np.arange(len(entries)), sizes)
        hashes = np.concatenate([np.empty(0, np.uint64), *(made.buckets for made in prints)])
        salted = hashes ^ np.array([salts[entry.key] for entry in entries], np.uint64)[self._article]
        self._bucket = salted & np.uint64(256**_FIELD_BYTES - 1)
        self._fields = _to_fields(self._bucket)
        self._bounds: list[int] = [0, *np.cumsum(sizes).tolist()]
        self._stored: dict[int, dict[bytes, bytes]] = {}

    def wanted(self, slices: Collection[int]) -> dict[str, list[bytes]]:
        """From each existing slice, the buckets of the entries whose window reaches it."""
        first, last = (self._times - self._window) // self._length, (self._times + self._window) // self._length
        wanted = {}
        for number in slices:
            reaches = (first <= number) & (number <= last)
            if reaches.any():
                wanted[layout.buckets(number)] = _to_fields(np.unique(self._bucket[reaches[self._article]]))
                self._stored[number] = {}
        return wanted

    def load(self, found: Found) -> None:
        self._stored = {number: found[layout.buckets(number)] for number in self._stored}

    def candidates(self) -> list[list[Indexed | int]]:
        """For each entry, best first. A number is an earlier entry of this batch."""
        values = list(chain.from_iterable(map(dict.values, self._stored.values())))
        fields = b"".join(chain.from_iterable(self._stored.values()))
        bucket = np.repeat(_from_fields(fields), np.fromiter(map(len, values), np.intp, len(values)) // _SIZE)
        postings = np.frombuffer(b"".join(values), _POSTING)
        by_sequence = np.sort(postings["sequence"].astype(np.uint64) << 32 | np.arange(len(postings), dtype=np.uint64))
        order, is_first = (by_sequence & _LOW_32).astype(np.intp), firsts(by_sequence >> 32)
        known, article = postings.take(order[is_first]), np.empty(len(order), np.intp)
        article[order] = np.cumsum(is_first) - 1
        times = np.concatenate([known["time"], self._times])
        batch = Postings(self._bucket, self._article + len(known))
        new, earlier = choose_candidates(Postings(bucket, article), batch, times, self._window)

        chosen = (earlier - len(known)).astype(object)
        in_index = np.flatnonzero(earlier < len(known))
        chosen[in_index] = self._describe(known.take(earlier[in_index]))
        bounds = np.searchsorted(new, len(known) + np.arange(len(self._times) + 1))
        return [chosen[start:end].tolist() for start, end in pairwise(bounds.tolist())]

    def post(self, change: Change, entry: int, ref: int, cluster_ref: int) -> None:
        """Put an entry into its buckets."""
        number, back = layout.slice_of(ref), (ref - cluster_ref) & _LOW_32
        away = layout.slice_of(cluster_ref) - number + 4
        if back >> 29 or not 0 <= away < 8:
            return  # so far from its kept article that no candidate could use it
        posting = _pack_posting(int(self._times[entry]), ref & _LOW_32, back and back << 3 | away)
        stored, table = self._stored.get(number, {}), change.table(layout.buckets(number))
        for field in self._fields[self._bounds[entry] : self._bounds[entry + 1]]:
            value = (table.get(field) or stored.get(field, b"")) + posting
            table[field] = _trim(value) if len(value) > BUCKET_SIZE * _SIZE else value

    def _describe(self, postings: NDArray[np.void]) -> NDArray[np.object_]:
        time, sequence, link = (postings[name].astype(np.int64) for name in ("time", "sequence", "link"))
        number = time // self._length
        ref = number << 32 | sequence
        cluster_ref = np.where(link, (number + (link & 7) - 4) << 32 | (sequence - (link >> 3)) & _LOW_32, ref)
        return np.fromiter(map(Indexed, ref.tolist(), cluster_ref.tolist(), time.tolist()), object, len(ref))


def _trim(value: bytes) -> bytes:
    """Drop the oldest duplicate, and the oldest kept article only if there is none: a flood displaces just itself."""
    kept = _LEADING_KEPT.match(value)
    assert kept
    start = kept.end() % len(value)
    return value[:start] + value[start + _SIZE :]


def _to_fields(buckets: NDArray[np.uint64]) -> list[bytes]:
    low_bytes = buckets.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :_FIELD_BYTES]
    fields: list[bytes] = np.ascontiguousarray(low_bytes).view(f"V{_FIELD_BYTES}").ravel().tolist()
    return fields


def _from_fields(fields: bytes) -> NDArray[np.uint64]:
    padded = np.zeros((len(fields) // _FIELD_BYTES, 8), np.uint8)
    padded[:, :_FIELD_BYTES] = np.frombuffer(fields, np.uint8).reshape(-1, _FIELD_BYTES)
    return padded.view("<u8").ravel()
