"""The stored form of the LSH buckets.

A posting is eight bytes: its bucket's hash, a bit for a kept article, the article's number and its time in the slice.
Redis spends 60 bytes on each field, so a field is a block of about 20 postings whose hashes start alike. The blocks are
the leaves of a binary tree, numbered as in a heap, and a growing slice splits them in turn (linear hashing).
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.index import layout
from newsfold.index.entry import Entry
from newsfold.index.head import Slice
from newsfold.index.keys import digest
from newsfold.index.records import StoredVerdict
from newsfold.match.candidates import BUCKET_SIZE, Numbers, Postings, choose_candidates, firsts
from newsfold.store.protocol import Change, Found, Store

Packed = NDArray[np.uint64]

_POSTINGS_IN_A_BLOCK = 20
_BLOCKS_AT_ONCE = 2048
_TIME_BITS = 7
_KEPT = 1 << (layout.NUMBER_BITS + _TIME_BITS)
_LOW_32 = 0xFFFF_FFFF
_NONE = np.empty(0, np.uint64)


class Buckets:
    """Those of one batch's entries: what to read, the candidates that it holds, and what to write back.

    Each entry is also posted under its id, which is how an id is looked up.
    """

    def __init__(self, entries: Sequence[Entry], window: int) -> None:
        self._window, self._length = window, layout.slice_length(window)
        self._times = np.array([entry.time for entry in entries], np.int64)
        own = [entry.fingerprint.buckets if entry.fingerprint else _NONE for entry in entries]
        self._owners = np.repeat(np.arange(len(entries)), np.array(list(map(len, own)), np.intp))
        salts = {key: salt_of(key) for key in {entry.key for entry in entries}}
        salted = np.array([salts[entry.key] for entry in entries], np.uint64).take(self._owners)
        self._hashes = (np.concatenate([_NONE, *own]) ^ salted) & np.uint64(_LOW_32)
        self._ids = np.array([_id_hash(entry.article.id) for entry in entries], np.uint64)
        self._periods: dict[int, int] = {}
        self._planned: dict[int, int] = {}
        self._found: Found = {}

    def wanted(self, slices: Mapping[int, Slice]) -> dict[str, Sequence[bytes]]:
        """From each slice, the blocks of the entries whose window reaches it, and those that are to be split."""
        first, own, last = ((self._times + shift) // self._length for shift in (-self._window, 0, self._window))
        wanted: dict[str, Sequence[bytes]] = {}
        for number, slice_ in slices.items():
            reaches, is_own = (first <= slice_.period) & (slice_.period <= last), own == slice_.period
            if not reaches.any():
                continue
            coming = int(is_own.sum() + is_own.take(self._owners).sum())
            planned = _blocks_after(slice_, coming)
            hashes = np.concatenate([self._hashes[reaches.take(self._owners)], self._ids[is_own]])
            wanted[layout.table(layout.BUCKETS, number)] = _touched(slice_, hashes, planned)
            self._periods[number], self._planned[number] = slice_.period, planned
        return wanted

    def load(self, found: Found) -> None:
        self._found = found

    def candidates(self) -> tuple[Numbers, Numbers]:
        """Pairs of an entry and a candidate, by entry and then best first. A candidate is a ref, or ~n for entry n."""
        sieve = np.zeros(1 << (64 * len(self._hashes)).bit_length(), np.bool_)
        mask = len(sieve) - 1
        sieve[self._hashes.view(np.int64) & mask] = True
        hits = [Postings(_NONE, np.empty(0, np.intp), np.empty(0, np.int64))]
        numbers, starts = sorted(self._planned), [0]  # articles are numbered slice by slice, and then the entries
        for number in numbers:
            blocks = list(self._found[layout.table(layout.BUCKETS, number)].values())
            parts = (_postings(blocks[at : at + _BLOCKS_AT_ONCE]) for at in range(0, len(blocks), _BLOCKS_AT_ONCE))
            found = np.concatenate([_NONE, *(x.compress(sieve.take(x.view("<u4")[1::2] & mask)) for x in parts)])
            low = found.view(np.int64) & _KEPT - 1
            times = self._periods[number] * self._length + ((low & (1 << _TIME_BITS) - 1) * self._length >> _TIME_BITS)
            hits.append(Postings(found >> np.uint64(32), starts[-1] + (low >> _TIME_BITS), times))
            starts.append(int(hits[-1].article.max(initial=starts[-1])) + 1)
        new, earlier = choose_candidates(
            Postings._make(map(np.concatenate, zip(*hits, strict=True))),
            Postings(self._hashes, self._owners + starts[-1], self._times.take(self._owners)),
            self._window + (self._length >> _TIME_BITS) + 1,  # a posting's time is rounded down
        )
        part = np.searchsorted(starts, earlier, "right") - 1
        own = earlier - np.take(starts, part)
        refs = np.array([*numbers, 0]).take(part) << layout.NUMBER_BITS | own
        return new - starts[-1], np.where(part < len(numbers), refs, ~own)

    def postings(self, verdicts: Sequence[StoredVerdict]) -> dict[int, Packed]:
        """By slice, those of each entry that its verdict has given a ref."""
        places = np.array([each.ref for each in verdicts], np.int64)
        is_kept = np.array([each.verdict != "duplicate" for each in verdicts], np.bool_)
        ticks = (self._times % self._length << _TIME_BITS) // self._length
        low = ((places & layout.LAST_NUMBER) << _TIME_BITS | ticks).view(np.uint64)
        flagged = (low | is_kept * np.uint64(_KEPT)).take(self._owners)
        postings = np.concatenate([self._hashes << np.uint64(32) | flagged, self._ids << np.uint64(32) | low])
        parts = np.concatenate([places.take(self._owners), places]) >> layout.NUMBER_BITS
        return {number: postings[parts == number] for number in {layout.slice_of(v.ref) for v in verdicts if v.ref}}

    def write(self, change: Change, slices: Mapping[int, Slice], verdicts: Sequence[StoredVerdict]) -> None:
        """Into the blocks that were loaded."""
        for number, new in self.postings(verdicts).items():
            blocks = self._planned.get(number) or _blocks_after(slices[number], len(new))
            name = layout.table(layout.BUCKETS, number)
            change.table(name).update(_merged(slices[number], self._found.get(name, {}), new, blocks))


def post(store: Store, change: Change, number: int, slice_: Slice, new: Packed) -> None:
    """Read the blocks of a slice that these postings go in, and write them back."""
    name, blocks = layout.table(layout.BUCKETS, number), _blocks_after(slice_, len(new))
    found = store.read({name: _touched(slice_, new >> np.uint64(32), blocks)})
    change.table(name).update(_merged(slice_, found[name], new, blocks))


def refs_with_id(store: Store, slices: Mapping[int, Slice], id: str) -> list[int]:
    """The newest 16 in each slice. Now and then one has another id."""
    wanted = np.array([_id_hash(id)], np.uint64)
    names = {number: layout.table(layout.BUCKETS, number) for number in slices}
    found = store.read({name: _fields(_blocks_of(wanted, slices[number].blocks)) for number, name in names.items()})
    return [
        number << layout.NUMBER_BITS | posting >> _TIME_BITS & layout.LAST_NUMBER
        for number, name in names.items()
        for posting in _postings(found[name].values()).tolist()
        if posting >> 32 == wanted[0]
    ]


def salt_of(key: str) -> int:
    """Keeps the articles of two keys out of each other's buckets."""
    return int.from_bytes(digest(key, size=8))


def _id_hash(id: str) -> int:
    return mmh3.hash(id, signed=False)


def _merged(slice_: Slice, stored: Mapping[bytes, bytes], new: Packed, blocks: int) -> dict[bytes, bytes]:
    """The fields that change when the slice takes the new postings and grows to this many blocks."""
    old = _postings(filter(None, map(stored.get, _touched(slice_, new >> np.uint64(32), blocks))))

    # A full bucket loses its oldest duplicate before any kept article, so a flood displaces only itself.
    merged = np.concatenate([old, new], dtype="<u8")
    merged.sort()
    hashes = merged.view("<u4")[1::2]
    merged = np.delete(merged, np.flatnonzero(hashes[:-BUCKET_SIZE] == hashes[BUCKET_SIZE:]))

    places = _blocks_of(merged >> np.uint64(32), blocks)
    starts, data = np.flatnonzero(firsts(places)), merged.tobytes()
    bounds = pairwise([*(8 * starts).tolist(), len(data)])
    fields = dict.fromkeys(_fields(_to_split(slice_.blocks, blocks)), b"")
    for field, (start, end) in zip(_fields(places.take(starts)), bounds, strict=True):
        if (block := data[start:end]) != stored.get(field):  # a duplicate often finds no room
            fields[field] = block
    slice_.blocks, slice_.postings = blocks, slice_.postings + len(merged) - len(old)
    return fields


def _blocks_after(slice_: Slice, coming: int) -> int:
    return max(slice_.blocks, (slice_.postings + coming) // _POSTINGS_IN_A_BLOCK)


def _touched(slice_: Slice, hashes: Packed, planned: int) -> list[bytes]:
    """The fields of these hashes' blocks, and of those that are to be split."""
    blocks = np.sort(np.concatenate([_blocks_of(hashes, slice_.blocks), _to_split(slice_.blocks, planned)]))
    return _fields(blocks[firsts(blocks)])


def _blocks_of(hashes: Packed, count: int) -> Numbers:
    """Of `count` blocks, which are the nodes from `count` to twice that."""
    deep = (hashes.view(np.int64) | 1 << 32) >> (32 - count.bit_length())
    return deep >> (deep >= 2 * count)


def _to_split(count: int, planned: int) -> Numbers:
    return np.arange(count, min(planned, 2 * count))


def _fields(blocks: Numbers) -> list[bytes]:
    fields: list[bytes] = blocks.astype(">u4").view("V4").tolist()
    return fields


def _postings(blocks: Iterable[bytes]) -> Packed:
    return np.frombuffer(b"".join(blocks), "<u8")
