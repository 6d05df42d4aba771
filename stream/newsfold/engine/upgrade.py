"""Converts an index of format 1. It needs no Kafka, and any number of processes may begin it, or take it up again."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from newsfold.article import Origin
from newsfold.engine.batch import Engine
from newsfold.engine.restore import enter_all, entry_of
from newsfold.events import Event, Filing, Match, Reason, Scores, Verdict
from newsfold.index import layout
from newsfold.index.buckets import salt_of
from newsfold.index.entry import Entry
from newsfold.index.head import Head
from newsfold.index.inspect import read_head
from newsfold.index.records import KnownText, Link, Trace, encode
from newsfold.index.tables import fetch
from newsfold.index.view import View
from newsfold.match.scorer import Fingerprint
from newsfold.store.protocol import Change, Store

_OLD_TABLES = ("buckets", "fingerprints", "clusters", "rulings", "ids", "originals", "pending")
_AT_ONCE = 500


class _OldVerdict(Struct, array_like=True):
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


def upgrade(engine: Engine, idle: Callable[[], None] = lambda: None) -> bool:
    """Whether there was an index to convert. One that was made with other settings is refused."""
    index, store = engine.index, engine.index.store
    head = read_head(store)
    if head is None or not head.is_old or head.rebuild_beat is not None:
        return False
    head.require_shape(index.shape)
    _amend(engine, lambda _: Change())  # workers of the old version stop here, and the old tables stand still
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name in store.tables():
        names[name.partition(":")[0]].append(name)

    unpublished = {field.hex() for name in names["pending"] for field, _ in store.scan(name)}
    articles = _articles(engine, names, idle)
    while (batch := list(islice(articles, _AT_ONCE))) and _is_old(store):
        entries, events = [entry for entry, _ in batch], [event for _, event in batch]
        enter_all(engine, entries, events, epoch=head.epoch, unpublished=unpublished, evict=False)
        idle()
    for name in sorted(names["originals"]):
        texts = store.scan(name)
        while some := list(islice(texts, 10 * _AT_ONCE)):
            _amend(engine, lambda head: _texts(engine, head, int(name.partition(":")[2]), some))  # noqa: B023
            idle()

    def finish(head: Head) -> Change:
        head.is_old, head.shape, head.released_until = False, index.shape, max(head.generations, default=None)
        return Change(drop=[name for kind in _OLD_TABLES for name in names[kind]])

    _amend(engine, finish)
    return True


def _is_old(store: Store) -> bool:
    head = read_head(store)
    return bool(head and head.is_old)


def _amend(engine: Engine, edit: Callable[[Head], Change]) -> None:
    """Unless another process has finished."""

    def attempt() -> bool | None:
        head = engine.index.begin()
        return bool(head and head.is_old) and head is not None and (engine.index.commit(head, edit(head)) or None)

    engine.index.retry(attempt)


def _articles(engine: Engine, names: dict[str, list[str]], idle: Callable[[], None]) -> Iterator[tuple[Entry, Event]]:
    """In the order of their admission, as events with no body."""
    store, decode = engine.index.store, msgpack.Decoder(_OldVerdict).decode
    verdicts = {
        field.hex(): decode(value) for name in names["rulings"] + names["pending"] for field, value in store.scan(name)
    }
    urls: dict[str, str | None] = {}
    kept: dict[str, tuple[str | None, int]] = {}
    for name in names["clusters"]:
        idle()
        for _, value in store.scan(name):
            members, _, _, _, (_, position), _, _, _, _, sources, _ = msgpack.decode(value)
            urls |= {member[0]: member[3] for member in members}
            kept[members[0][0]] = next(iter(sources), None), position
    buckets = _buckets(store, names["buckets"], idle)

    ordered = iter(sorted(verdicts.items(), key=lambda item: (item[1].filing.sequence, item[1].verdict == "duplicate")))
    while some := list(islice(ordered, _AT_ONCE)):
        places = [(f"fingerprints:{old.ref >> 32}", (old.ref & 0xFFFF_FFFF).to_bytes(4)) for _, old in some]
        found = store.read({name: [field for own, field in places if own == name] for name in dict(places)})
        for (event_id, old), (name, field) in zip(some, places, strict=True):
            source, position = kept.get(event_id, (None, 0))
            event = _event(event_id, old, urls.get(event_id), source, position)
            entry = entry_of(event, None)
            entry.key, entry.news = old.key, entry.news._replace(is_whole=True)
            if packed := found[name].get(field):
                own = buckets(old.ref) ^ np.uint64(salt_of(old.key))
                entry.fingerprint = Fingerprint(own, engine.scorer.upgrade(packed), np.empty(0, np.uint32))
            yield entry, event


def _event(event_id: str, old: _OldVerdict, url: str | None, source: str | None, position: int) -> Event:
    shared = (
        "id",
        "title",
        "key",
        "verdict",
        "reason",
        "match",
        "scores",
        "cluster_id",
        "center_id",
        "story_id",
        "filing",
    )
    return Event(
        event_id=event_id,
        duplicate_of=old.kept_id if old.verdict == "duplicate" else None,
        related_to=old.kept_id if old.verdict == "related" else None,
        body="",
        url=url,
        source=source,
        category=None,
        region=None,
        published_at=None,
        extra={},
        origin=Origin(offset=position),
        **{name: getattr(old, name) for name in shared},
    )


def _buckets(store: Store, names: list[str], idle: Callable[[], None]) -> Callable[[int], NDArray[np.uint64]]:
    """Gives the buckets of an old ref. A field was a bucket's hash, and its value 12 bytes for each article."""
    parts = [np.empty(0, np.uint64)]
    for name in names:
        fields = store.scan(name)
        while some := list(islice(fields, 100 * _AT_ONCE)):
            hashes = np.frombuffer(b"".join(field[:4] for field, _ in some), "<u4").astype(np.uint64)
            numbers = np.frombuffer(b"".join(value for _, value in some), "<u4")[1::3].astype(np.uint64)
            parts.append(numbers << np.uint64(32) | np.repeat(hashes, [len(value) // 12 for _, value in some]))
            idle()
    postings = np.unique(np.concatenate(parts))

    def of(ref: int) -> NDArray[np.uint64]:
        first = (ref & 0xFFFF_FFFF) << 32
        start, end = np.searchsorted(postings, np.array([first, first + (1 << 32) - 1], np.uint64))
        return postings[start:end]

    return of


def _texts(engine: Engine, head: Head, generation: int, texts: list[tuple[bytes, bytes]]) -> Change:
    """An old text was its cluster's ref, id and story's id, three more bytes, and then the kept article's id."""
    view, change = View(engine.index.store, head, engine.index.sources), Change()
    fetch((view.verdicts, [value[8:20] for _, value in texts]))
    head.generations[generation] = head.sequence
    for digest, value in texts:
        stored = view.verdicts.get(value[8:20])
        kept = Link(stored.ref if stored else 0, value[8:20], value[35:].decode())
        known = KnownText(Trace.of(kept, None, value[20:32]), stored.time if stored else generation * layout.GENERATION)
        change.table(layout.table(layout.TEXTS, generation))[digest] = encode(known)
    return change
