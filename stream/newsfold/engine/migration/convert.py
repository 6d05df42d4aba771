"""Converts an index of format 1 where it stands, with no Kafka.

Each commit deletes the old records of what it enters. So it needs no room for both formats, and any number of
processes may begin it, or take it up again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import islice

import numpy as np
from msgspec import Struct, msgpack, structs

from newsfold.article import Origin
from newsfold.engine.batch import Engine
from newsfold.engine.migration.fingerprints import converted
from newsfold.engine.restore import Entered, Restored, commit_events, entry_of, write_postings
from newsfold.errors import NewsfoldError
from newsfold.events import Event, Filing, Match, Reason, Scores, Verdict
from newsfold.index import layout
from newsfold.index.buckets import Packed, salt_of
from newsfold.index.head import Head, Rebuilding
from newsfold.index.inspect import read_head
from newsfold.index.records import KnownText, Link, Trace, encode
from newsfold.match.refs import NOWHERE
from newsfold.match.scorer import Fingerprint
from newsfold.store.protocol import Change, Store

_OLD_TABLES = ("buckets", "fingerprints", "clusters", "rulings", "ids", "originals", "pending")
_AT_ONCE = 500
_LOW_32 = 0xFFFF_FFFF

_Names = defaultdict[str, list[str]]
_Field = tuple[str, bytes]


class _OldVerdict(Struct, array_like=True, gc=False):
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
    """Its slice, and 32 bits that count the articles."""


def upgrade(engine: Engine, idle: Callable[[], None] = lambda: None) -> bool:
    """Whether there was an index to convert. One that was made with other settings is refused."""
    index, store = engine.index, engine.index.store
    head = read_head(store)
    if head is None or not head.is_old:
        return False
    if head.rebuild_beat is not None:
        raise NewsfoldError("an older newsfold left this index half rebuilt: start a worker or run `newsfold rebuild`")
    head.require_shape(index.shape)
    store.drop(_names(store)["ids"])  # nothing needs them, and a full Redis then has room for the first commit
    _amend(engine, lambda _: Change())  # workers of the old version stop here, and the old tables stand still
    names = _names(store)

    unpublished = _unpublished(store, names)
    articles = _articles(engine, names, idle)
    with suppress(Rebuilding):  # another process has finished
        while batch := list(islice(articles, _AT_ONCE)):
            old_fields = {entry.event_id: old for (entry, _), old in batch}
            commit_events(engine, [pair for pair, _ in batch], head.epoch, partial(_replace, old_fields, unpublished))
            idle()
    for name in sorted(names["originals"]):
        texts = store.scan(name)
        while some := list(islice(texts, _AT_ONCE)):
            _amend(engine, partial(_texts, engine, name, some))
            idle()

    def finish(head: Head) -> Change:
        head.is_old, head.shape, head.converted_until = False, index.shape, max(head.generations, default=None)
        head.epoch += 1
        return Change(drop=[name for kind in _OLD_TABLES for name in names[kind]])

    _amend(engine, finish)
    return True


def _replace(old_fields: dict[bytes, list[_Field]], unpublished: set[str], entered: Entered) -> Change:
    """The change that enters some articles, and deletes their old records."""
    for entry in entered.entries:
        for table, field in old_fields[entry.event_id]:
            entered.draft.change.table(table)[field] = b""
    write_postings(entered)
    return entered.draft.finish(unpublished=[e for e in entered.entries if e.arrival.event_id in unpublished])


def _names(store: Store) -> _Names:
    names: _Names = defaultdict(list)
    for name in store.tables():
        names[name.partition(":")[0]].append(name)
    return names


def _unpublished(store: Store, names: _Names) -> set[str]:
    return {field.hex() for name in names["pending"] for field, _ in store.scan(name)}


def _amend(engine: Engine, edit: Callable[[Head], Change]) -> None:
    """Unless another process has finished."""

    def attempt() -> bool | None:
        head = engine.index.begin()
        return head is None or not head.is_old or engine.index.commit(head, edit(head)) or None

    engine.index.retry(attempt)


def _articles(engine: Engine, names: _Names, idle: Callable[[], None]) -> Iterator[tuple[Restored, list[_Field]]]:
    """In the order of their admission, as events with no body. Each has the old fields that no later one needs."""
    store, decode = engine.index.store, msgpack.Decoder(_OldVerdict).decode
    verdicts: dict[str, _OldVerdict] = {}
    done_with: defaultdict[str, list[_Field]] = defaultdict(list)
    for name in names["rulings"] + names["pending"]:
        for field, value in store.scan(name):
            verdicts[field.hex()] = decode(value)
            done_with[field.hex()].append((name, field))
        idle()
    urls: dict[str, str | None] = {}
    kept: dict[str, tuple[str | None, int]] = {}
    for name in names["clusters"]:
        for field, value in store.scan(name):
            members, _, _, _, (_, position), _, _, _, _, sources, _ = msgpack.decode(value)
            urls |= {member[0]: member[3] for member in members}
            kept[members[0][0]] = next(iter(sources), None), position
            done_with[members[-1][0]].append((name, field))
        idle()
    buckets = _OldBuckets(store, names["buckets"], idle)

    ordered = iter(sorted(verdicts.items(), key=lambda item: item[1].ref & _LOW_32))
    while some := list(islice(ordered, _AT_ONCE)):
        places = [(f"fingerprints:{old.ref >> 32}", (old.ref & _LOW_32).to_bytes(4)) for _, old in some]
        found = store.read({name: [field for own, field in places if own == name] for name in dict(places)})
        for (event_id, old), (name, field) in zip(some, places, strict=True):
            event = _event(event_id, old, urls.get(event_id), *kept.get(event_id, (None, 0)))
            entry = entry_of(event, None)
            entry.key, entry.is_whole = old.key, True
            if packed := found[name].get(field):
                own = buckets.of(old.ref) ^ np.uint64(salt_of(old.key))
                entry.fingerprint = converted(Fingerprint(own, packed, np.empty(0, np.uint32)), engine.scorer)
            yield (entry, event), [*done_with.pop(event_id), (name, field), *buckets.ending_at(old.ref)]


def _event(event_id: str, old: _OldVerdict, url: str | None, source: str | None, position: int) -> Event:
    shared = structs.asdict(old)
    del shared["kept_id"], shared["ref"]
    return Event(
        event_id=event_id,
        duplicate_of=old.kept_id if old.verdict == "duplicate" else None,
        related_to=old.kept_id if old.verdict == "related" else None,
        body="",
        url=url,
        source=source,
        category=None,
        region=None,
        published_at=datetime.fromtimestamp(old.filing.time, UTC),
        extra={},
        origin=Origin(offset=position),
        **shared,
    )


class _OldBuckets:
    """A field was a bucket's hash in six bytes, and its value three 32-bit numbers for each article."""

    def __init__(self, store: Store, names: list[str], idle: Callable[[], None]) -> None:
        self._names = names
        postings, ends = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)]
        fields, tables = [np.empty(0, "V6")], [np.empty(0, np.uint16)]
        for table, name in enumerate(names):
            scan = store.scan(name)
            while some := list(islice(scan, 100 * _AT_ONCE)):
                hashes = np.frombuffer(b"".join(field[:4] for field, _ in some), "<u4").astype(np.uint64)
                numbers = np.frombuffer(b"".join(value for _, value in some), "<u4")[1::3].astype(np.uint64)
                sizes = np.array([len(value) // 12 for _, value in some])
                postings.append(numbers << np.uint64(32) | np.repeat(hashes, sizes))
                ends.append(np.maximum.reduceat(numbers, np.cumsum(sizes) - sizes))
                fields.append(np.frombuffer(b"".join(field for field, _ in some), "V6"))
                tables.append(np.full(len(some), table, np.uint16))
                idle()
        self._postings, order = np.unique(np.concatenate(postings)), np.argsort(np.concatenate(ends))
        self._ends, self._fields, self._tables = (np.concatenate(each)[order] for each in (ends, fields, tables))

    def of(self, ref: int) -> Packed:
        first = (ref & _LOW_32) << 32
        start, end = np.searchsorted(self._postings, np.array([first, first + _LOW_32], np.uint64))
        return self._postings[start:end]

    def ending_at(self, ref: int) -> list[_Field]:
        """The fields whose newest article this is."""
        own = slice(*np.searchsorted(self._ends, np.array([ref & _LOW_32, (ref & _LOW_32) + 1], np.uint64)))
        return list(zip(map(self._names.__getitem__, self._tables[own]), self._fields[own].tolist(), strict=True))


def _texts(engine: Engine, name: str, texts: list[tuple[bytes, bytes]], head: Head) -> Change:
    """An old text was its cluster's ref, id and story's id, three more bytes, and then the kept article's id."""
    view, change = engine.index.view(head), Change()
    view.read(verdicts=[value[8:20] for _, value in texts])
    generation = layout.part_of(name)
    head.generations[generation] = head.sequence
    for digest, value in texts:
        stored = view.verdicts[value[8:20]]
        kept = Link(stored.ref if stored else NOWHERE, value[8:20], value[35:].decode())
        known = KnownText(Trace.of(kept, None, value[20:32]), stored.time if stored else generation * layout.GENERATION)
        change.table(layout.table(layout.TEXTS, generation))[digest] = encode(known)
        change.table(name)[digest] = b""
    return change
