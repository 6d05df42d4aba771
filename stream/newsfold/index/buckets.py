"""The stored form of the LSH buckets.

A posting is eight bytes: its bucket's hash, a bit for a kept article, the article's number and its time in the slice.
Redis spends 60 bytes on each field, so a field is a block of about 20 postings whose hashes start alike. The blocks are
the leaves of a binary tree, numbered as in a heap, and a growing slice splits them in turn (linear hashing).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.index import layout
from newsfold.index.entry import Entry
from newsfold.index.head import Slice
from newsfold.index.keys import digest
from newsfold.index.records import StoredVerdict
from newsfold.match import refs
from newsfold.match.candidates import BUCKET_SIZE, Numbers, Postings, choose_candidates, firsts
from newsfold.match.refs import Ref, Refs
from newsfold.store.protocol import Change, Found, Part, Store

Packed = NDArray[np.uint64]
VerdictOf = Callable[[Entry], StoredVerdict]

_POSTINGS_IN_A_BLOCK = 20
_TIME_BITS = 7
_TICKS = 1 << _TIME_BITS
_KEPT = 1 << (refs.NUMBER_BITS + _TIME_BITS)
_LOW_32 = 0xFFFF_FFFF
_NONE = np.empty(0, np.uint64)


class Buckets:
    """Those of one batch's entries: what to read, the candidates that it holds, and what to write back.

    Each entry is also posted under its id, which is how an id is looked up.
    """

    def __init__(self, entries: Sequence[Entry], window: int) -> None:
        self._window, self._length = window, layout.slice_length(window)
        self._entries = entries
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
        """The blocks of the slices that are to be written."""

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
            name = layout.table(layout.BUCKETS, number)
            wanted[name] = _touched(slice_, hashes, planned)
            self._periods[number], self._planned[number] = slice_.period, planned
            if coming:
                self._found[name] = {}
        return wanted

    def candidates(self, parts: Iterable[Part]) -> tuple[Refs, Refs]:
        """Pairs of an entry and a candidate, by entry and then best first. A candidate may be an earlier entry."""
        sifted = self._sift(parts)
        hits = [Postings(*np.empty((3, 0), np.uint32))]
        # `choose_candidates` wants small numbers in order of arrival: so count slice by slice, and then the entries.
        numbers, starts = sorted(self._planned), [0]
        for number in numbers:
            low, hashes = _halves(np.concatenate([_NONE, *sifted[layout.table(layout.BUCKETS, number)]]))
            times = self._periods[number] * self._length + (np.arange(_TICKS) * self._length >> _TIME_BITS)
            articles = starts[-1] + _article_number(low)
            hits.append(Postings(hashes, articles, times.astype(np.uint32)[low % _TICKS]))
            starts.append(int(articles.max(initial=starts[-1])) + 1)
        batch = self._hashes, self._owners + starts[-1], self._times.take(self._owners)
        new, earlier = choose_candidates(
            Postings._make(map(np.concatenate, zip(*hits, strict=True))),
            Postings._make(each.astype(np.uint32) for each in batch),
            self._window + (self._length >> _TIME_BITS) + 1,  # a posting's time is rounded down
        )
        part = np.searchsorted(starts, earlier, "right") - 1
        own = earlier - np.take(starts, part)
        stored = refs.refs_at(np.array([*numbers, refs.BATCH]).take(part), own)
        in_batch = np.array([entry.batch_ref for entry in self._entries], np.intp)
        return in_batch.take(new - starts[-1]), np.where(part < len(numbers), stored, in_batch.take(own, mode="clip"))

    def postings(self, verdict_of: VerdictOf) -> dict[int, Packed]:
        """By slice, the postings of each entry that its verdict has given a ref."""
        verdicts = list(map(verdict_of, self._entries))
        slice_ids, numbers = refs.unpack(np.array([each.ref for each in verdicts], np.intp))
        is_kept = np.array([each.verdict != "duplicate" for each in verdicts], np.bool_)
        ticks = (self._times % self._length << _TIME_BITS) // self._length
        low = (numbers << _TIME_BITS | ticks).view(np.uint64)
        flagged = (low | is_kept * np.uint64(_KEPT)).take(self._owners)
        postings = np.concatenate([self._hashes << np.uint64(32) | flagged, self._ids << np.uint64(32) | low])
        is_candidate = np.array([each.reason != "exact_copy" for each in verdicts], np.bool_)
        goes_to = np.concatenate([(slice_ids * is_candidate).take(self._owners), slice_ids])
        return {slice_id: postings[goes_to == slice_id] for slice_id in set(slice_ids.tolist()) if slice_id}

    def write(self, change: Change, slices: Mapping[int, Slice], verdict_of: VerdictOf) -> None:
        """Add the entries' postings to the blocks that were read."""
        for number, new in self.postings(verdict_of).items():
            blocks = self._planned.get(number) or _blocks_after(slices[number], len(new))
            name = layout.table(layout.BUCKETS, number)
            change.table(name).update(_merged(slices[number], self._found.get(name, {}), new, blocks))

    def _sift(self, parts: Iterable[Part]) -> defaultdict[str, list[Packed]]:
        """By table, the postings that may be in the entries' buckets. Redis finds the next part meanwhile."""
        sieve = np.zeros(1 << (64 * len(self._hashes)).bit_length(), np.bool_)
        mask = len(sieve) - 1
        sieve[self._hashes.view(np.int64) & mask] = True
        sifted: defaultdict[str, list[Packed]] = defaultdict(list)
        for part in parts:
            postings = _postings(filter(None, part.values))
            sifted[part.table].append(postings.compress(sieve.take(_halves(postings)[1] & mask)))
            if part.table in self._found:
                self._found[part.table].update(part.present())
        return sifted


def post(store: Store, change: Change, number: int, slice_: Slice, new: Packed) -> None:
    """Read the blocks of a slice that these postings go in, and write them back."""
    name, blocks = layout.table(layout.BUCKETS, number), _blocks_after(slice_, len(new))
    found = store.read({name: _touched(slice_, new >> np.uint64(32), blocks)})
    change.table(name).update(_merged(slice_, found[name], new, blocks))


def refs_with_ids(store: Store, slices: Mapping[int, Slice], ids: Iterable[str]) -> list[Ref]:
    """For each id, the newest 16 articles in each slice. Now and then one of them has another id."""
    return _refs_under(store, slices, np.array(list(map(_id_hash, ids)), np.uint64))


def refs_in_buckets(store: Store, slices: Mapping[int, Slice], entry: Entry) -> list[Ref]:
    """Every article that shares a bucket with the entry, in any slice."""
    buckets = entry.fingerprint.buckets if entry.fingerprint else _NONE
    return _refs_under(store, slices, (buckets ^ np.uint64(salt_of(entry.key))) & np.uint64(_LOW_32))


def _refs_under(store: Store, slices: Mapping[int, Slice], wanted: Packed) -> list[Ref]:
    names = {number: layout.table(layout.BUCKETS, number) for number in slices}
    fields = {name: _fields(_distinct(_blocks_of(wanted, slices[number].blocks))) for number, name in names.items()}
    blocks, found = store.read(fields), []
    for number, name in names.items():
        low, hashes = _halves(_postings(blocks[name].values()))
        found += [refs.ref_at(number, each) for each in _article_number(low[np.isin(hashes, wanted)]).tolist()]
    return found


def salt_of(key: str) -> int:
    """Keeps the articles of two keys out of each other's buckets."""
    return int.from_bytes(digest(key, size=8))


def _id_hash(id: str) -> int:
    return mmh3.hash(id, signed=False)


def _merged(slice_: Slice, stored: Mapping[bytes, bytes], new: Packed, blocks: int) -> dict[bytes, bytes]:
    """The fields that change when the slice takes the new postings and grows to this many blocks."""
    hashes, before = new >> np.uint64(32), slice_.blocks
    old = filter(None, map(stored.get, _touched(slice_, hashes, blocks)))
    merged = np.frombuffer(bytearray().join([*old, new.astype("<u8").tobytes()]), "<u8")
    merged.sort()

    # A full bucket loses its oldest duplicate before any kept article, so many copies cannot push out other articles.
    stays, buckets = np.ones(len(merged), np.bool_), _halves(merged)[1]
    stays[:-BUCKET_SIZE] = buckets[:-BUCKET_SIZE] != buckets[BUCKET_SIZE:]
    left = merged[stays]
    slice_.blocks, slice_.postings = blocks, slice_.postings + len(new) + len(left) - len(merged)

    from_splits = np.arange(max(blocks, 2 * before), 2 * blocks)
    fields = dict.fromkeys(_fields(_to_split(before, blocks)), b"")
    fields.update(_in_blocks(left, _distinct(_blocks_of(hashes, blocks), from_splits)))
    return fields


def _in_blocks(ordered: Packed, blocks: Numbers) -> Iterator[tuple[bytes, bytes]]:
    """Each block's field and postings. After its leading 1, a block's number is the first bits of all its postings."""
    bit_lengths = np.frexp(blocks)[1].astype(np.uint64)
    lowest = blocks.astype(np.uint64) << 65 - bit_lengths
    order, data = lowest.argsort(), ordered.tobytes()
    starts = (8 * np.searchsorted(ordered, lowest.take(order))).tolist()
    return zip(_fields(blocks.take(order)), map(data.__getitem__, map(slice, starts, [*starts[1:], None])), strict=True)


def _blocks_after(slice_: Slice, coming: int) -> int:
    return max(slice_.blocks, (slice_.postings + coming) // _POSTINGS_IN_A_BLOCK)


def _touched(slice_: Slice, hashes: Packed, planned: int) -> list[bytes]:
    """The fields of these hashes' blocks, and of those that are to be split."""
    return _fields(_distinct(_blocks_of(hashes, slice_.blocks), _to_split(slice_.blocks, planned)))


def _distinct(*blocks: Numbers) -> Numbers:
    ordered = np.sort(np.concatenate(blocks))
    return ordered[firsts(ordered)]


def _blocks_of(hashes: Packed, count: int) -> Numbers:
    """Of `count` blocks, which are the nodes from `count` to twice that."""
    deep = (hashes.view(np.int64) | 1 << 32) >> (32 - count.bit_length())
    return deep >> (deep >= 2 * count)


def _to_split(count: int, planned: int) -> Numbers:
    return np.arange(count, min(planned, 2 * count))


def _fields(blocks: Numbers) -> list[bytes]:
    fields: list[bytes] = blocks.astype(">u4").view("V4").tolist()
    return fields


def _halves(postings: Packed) -> NDArray[np.uint32]:
    """The rest of each, and its hash."""
    return postings.view("<u4").reshape(-1, 2).T


def _article_number(low: NDArray[np.uint32]) -> NDArray[np.integer]:
    return low >> _TIME_BITS & refs.LAST_NUMBER


def _postings(blocks: Iterable[bytes]) -> Packed:
    return np.frombuffer(b"".join(blocks), "<u8")
