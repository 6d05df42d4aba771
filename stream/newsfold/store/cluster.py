"""Tables on a Redis Cluster: each is split by field over shards, and one small journal is the commit point.

A commit is one guarded write of a new version, with the whole change, to the journal. Each shard then applies its
part, only from the version that the entry names, and takes the new one. Whoever finds a shard behind finishes that
work, so a writer's death loses nothing. No commit starts until all shards have the last, so one entry is enough.
A shard that has another version, and no entry to lead it on, has lost data: the store then reads as empty.
"""

import time
from binascii import crc_hqx
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any
from zlib import crc32

from msgspec import msgpack

from newsfold.store.backend import Snapshot, pages, pairs
from newsfold.store.commands import (
    ANY_HOLDER,
    LEASE,
    VERSION,
    empty_write,
    guarded,
    guarded_steps,
    in_parts,
    new_version,
)
from newsfold.store.node import Node, RedisCommand
from newsfold.store.protocol import Change, Part, Wanted
from newsfold.store.router import Router
from newsfold.store.url import Address

SHARDS = 24
"""Stored indexes depend on it. It divides evenly among 2, 3, 4, 6, 8 or 12 nodes."""

_SLOTS = 16_384
_COMMIT_POINT = SHARDS
"""The group of the version, the lease and the journal. It shares the first shard's slot."""
_JOURNAL, _TABLES = "#journal", "#tables"
_WRITER_SECONDS = 0.1
"""How long a reader leaves an entry to its writer."""

JournalEntry = list[tuple[bytes, Change]]
"""For each shard, the version that it must have, and its part of the change."""


def _slot(tag: int) -> int:
    return crc_hqx(b"%d" % tag, 0) % _SLOTS


_TAGS = [next(tag for tag in count() if _slot(tag) * SHARDS // _SLOTS == shard) for shard in range(SHARDS)]
"""Their slots are evenly spread, and so the shards are among nodes that have equal ranges."""


class ClusterBackend:
    def __init__(self, seeds: Iterable[Address], name: str) -> None:
        self.prefix = f"{name}:{{{_TAGS[0]}}}#commit:"
        self._prefixes = [f"{name}:{{{tag}}}:" for tag in _TAGS]
        self._router = Router(seeds, dict(enumerate(map(_slot, [*_TAGS, _TAGS[0]]))))
        self._lost = False
        """At the last `begin`."""

    @property
    def round_trips(self) -> int:
        return self._router.round_trips

    def call(self, *commands: RedisCommand) -> list[Any]:
        return self._router.run({_COMMIT_POINT: commands})[_COMMIT_POINT]

    def nodes(self) -> list[Node]:
        self._versions()  # finds out whether slots have moved
        return list(dict.fromkeys(self._router.owners().values()))

    def try_write(self) -> None:
        self._versions(room=True)

    def read(self, wanted: Wanted) -> Snapshot:
        reading, lost = self._read(wanted)
        return reading if lost == self._lost else reading._replace(version=None)

    def begin(self, wanted: Wanted, token: bytes) -> Snapshot:
        reading, self._lost = self._read(wanted)
        return reading

    def commit(self, change: Change, version: bytes, token: bytes) -> bool:
        # 1. See that every shard is still there, and has room: what is committed must be applied, room or not.
        before = self._versions(room=change.needs_room)
        if self._lost:
            change = Change([*change.drop, *self._listed()], change.put)
        elif set(before) != {version}:
            return False
        # 2. Commit.
        entry, after = list(zip(before, _split_change(change), strict=True)), new_version()
        record = Change(put={_JOURNAL: {after: msgpack.encode(entry), version: b""}})
        if not self.call(guarded(self.prefix, record, version, after, token))[0]:
            return False
        # 3. Apply.
        self._apply(entry, after)
        return True

    def drop(self, tables: list[str]) -> None:
        version = None
        while version is None or not self.commit(Change(drop=tables), version, ANY_HOLDER):
            version = self.begin({}, b"").version

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        if not self._is_lost():
            for shard in range(SHARDS):
                yield from self._scan_shard(shard, table)

    def tables(self) -> list[str]:
        if self._is_lost():
            return []
        names = self._listed()
        exist = self._router.run({n: [("EXISTS", each + name) for name in names] for n, each in self._shards()})
        return [name for name, *counts in zip(names, *exist.values(), strict=True) if any(counts)]

    def close(self) -> None:
        self._router.close()

    def _shards(self) -> Iterator[tuple[int, str]]:
        return enumerate(self._prefixes)

    def _read(self, wanted: Wanted) -> tuple[Snapshot, bool]:
        """Also tells whether the store is lost."""
        for _ in range(2):
            reading, version = self._read_once(wanted)
            if reading.version is not None:
                break
            if self._is_lost():
                return Snapshot([], version, reading.holder), True
        return reading, False

    def _read_once(self, wanted: Wanted) -> tuple[Snapshot, bytes]:
        groups: dict[int, list[RedisCommand]] = {
            _COMMIT_POINT: [("GET", self.prefix + VERSION), ("GET", self.prefix + LEASE)],
            **{shard: [("GET", prefix + VERSION)] for shard, prefix in self._shards()},
        }
        asked: list[list[tuple[str, Sequence[bytes]]]] = [[] for _ in range(SHARDS)]
        splits = {id(fields): fields for fields in wanted.values() if fields}  # many tables are asked the same fields
        parts = {key: _split(fields) for key, fields in splits.items()}
        for name, fields in wanted.items():
            for shard, part in enumerate(parts.get(id(fields), ())):
                for some in in_parts(part):
                    groups[shard].append(("HMGET", self._prefixes[shard] + name, *some))
                    asked[shard].append((name, some))
        replies = self._router.run(groups)
        version, holder = replies.pop(_COMMIT_POINT)
        found = [
            Part(name, part, values)
            for shard, (_, *tables) in replies.items()
            for (name, part), values in zip(asked[shard], tables, strict=True)
        ]
        whole = all(each[0] == version for each in replies.values())
        return Snapshot(found, (version or b"") if whole else None, holder), version or b""

    def _versions(self, *, room: bool = False) -> list[bytes]:
        """Those of the shards. With `room`, raises if one of them takes no writes."""
        groups: dict[int, list[RedisCommand]] = {n: [("GET", prefix + VERSION)] for n, prefix in self._shards()}
        if room:
            for shard, prefix in self._shards():
                groups[shard].append(empty_write(prefix))
        replies = self._router.run(groups)
        return [replies[shard][0] or b"" for shard in range(SHARDS)]

    def _is_lost(self) -> bool:
        """If it is not, every shard has everything that was committed before this call."""
        ask, journal = ("GET", self.prefix + VERSION), self.prefix + _JOURNAL
        version = self.call(ask)[0] or b""
        patience = time.monotonic() + _WRITER_SECONDS
        while self.call(("HEXISTS", journal, version))[0]:
            if time.monotonic() < patience:
                time.sleep(0.002)
            elif packed := self.call(("HGET", journal, version))[0]:
                self._apply(msgpack.decode(packed, type=JournalEntry), version)
        # A later commit has found the shards whole, or has emptied them.
        return set(self._versions()) != {version} and (self.call(ask)[0] or b"") == version

    def _apply(self, entry: JournalEntry, version: bytes) -> None:
        self._router.run(
            {n: guarded_steps(self._prefixes[n], change, before, version) for n, (before, change) in enumerate(entry)}
        )
        self.call(("HDEL", self.prefix + _JOURNAL, version))

    def _listed(self) -> list[str]:
        """The tables that any shard was given and has not dropped. SCAN could miss those of a moving slot."""
        listed = self._router.run({shard: [("HKEYS", prefix + _TABLES)] for shard, prefix in self._shards()})
        return list({name.decode() for [names] in listed.values() for name in names})

    def _scan_shard(self, shard: int, table: str) -> Iterator[tuple[bytes, bytes]]:
        def ask(cursor: bytes) -> Any:
            page = self._router.run({shard: [("HSCAN", self._prefixes[shard] + table, cursor, "COUNT", 1000)]})
            owners.add(self._router.owners()[shard])
            return page[shard][0]

        owners: set[Node] = set()
        while len(owners) != 1:  # a cursor means nothing to another node, so start again if the slot has moved
            owners.clear()
            for page in pages(ask):
                yield from pairs(page)


def _split(fields: Sequence[bytes]) -> list[list[bytes]]:
    parts: list[list[bytes]] = [[] for _ in range(SHARDS)]
    for field in fields:
        parts[crc32(field) % SHARDS].append(field)
    return parts


def _split_change(change: Change) -> list[Change]:
    """Each part also keeps its shard's list of tables."""
    changes = [Change(change.drop, {_TABLES: {name.encode(): b"" for name in change.drop}}) for _ in range(SHARDS)]
    for name, fields in change.put.items():
        parts: list[dict[bytes, bytes]] = [{} for _ in range(SHARDS)]
        for field, value in fields.items():
            parts[crc32(field) % SHARDS][field] = value
        for each, part in zip(changes, parts, strict=True):
            if part:
                each.put[name] = part
                each.put[_TABLES][name.encode()] = b"1"
    return changes
