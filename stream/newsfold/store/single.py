"""Tables on one Redis: a hash for each, written with WATCH and MULTI."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from newsfold.store.backend import Snapshot, pages, pairs
from newsfold.store.commands import LEASE, VERSION, empty_write, guarded, in_parts, new_version, writes
from newsfold.store.node import Node, NotAllowed, RedisCommand, RedisFull
from newsfold.store.protocol import Change, Part, Wanted
from newsfold.store.sentinel import Sentinels


class SingleBackend:
    def __init__(self, node: Node, name: str, sentinels: Sentinels | None = None) -> None:
        self.prefix = f"{name}:"
        self.round_trips = 0
        self._node, self._sentinels = node, sentinels
        self._guards = (self.prefix + VERSION, self.prefix + LEASE)

    def call(self, *commands: RedisCommand) -> list[Any]:
        self.round_trips += 1
        return self.nodes()[0].call(*commands)

    def nodes(self) -> list[Node]:
        if self._sentinels:
            self._node = self._sentinels.follow(self._node)
        return [self._node]

    def try_write(self) -> None:
        self.call(empty_write(self.prefix))

    def read(self, wanted: Wanted, *first: RedisCommand) -> Snapshot:
        asked = [(name, some) for name, fields in wanted.items() for some in in_parts(fields)]
        reads = [("HMGET", self.prefix + name, *fields) for name, fields in asked]
        [node], head = self.nodes(), [*first, ("MGET", *self._guards)]
        self.round_trips += 1
        node.send([*head, *reads])
        version, holder = node.receive(head)[-1]
        parts = (Part(*each, *node.receive([read])) for each, read in zip(asked, reads, strict=True))
        return Snapshot(parts, version or b"", holder)

    def begin(self, wanted: Wanted, token: bytes) -> Snapshot:
        # The holder does not watch its own lease: one that ran out unchallenged must not fail the commit.
        watch = ("WATCH", *self._guards[: 1 if token else 2])
        # An empty transaction ends the last WATCH. It also shows that MULTI is allowed: else writes would be unguarded.
        reading = self.read(wanted, ("MULTI",), ("EXEC",), watch)
        self._node.watching = True
        return reading

    def commit(self, change: Change, version: bytes, token: bytes) -> bool:
        [node] = self.nodes()
        if not node.watching or node.unanswered:
            return False
        self.round_trips += 1
        commands = [*writes(self.prefix, change), ("SET", self.prefix + VERSION, new_version())]
        try:
            results = node.call(("MULTI",), *commands, ("EXEC",))[-1]
        except RedisFull:
            if not change.needs_room:  # a full Redis refuses every MULTI, but not every script
                with suppress(NotAllowed):
                    return bool(self.call(guarded(self.prefix, change, version, new_version(), token))[0])
            raise
        for result, command in zip(results or (), commands, strict=False):
            if isinstance(result, Exception):
                raise node.explain(result, command)
        return results is not None

    def drop(self, tables: list[str]) -> None:
        # Deleting the version fails other clients' commits, and needs no room.
        keys = [self.prefix + name for name in (VERSION, *tables)]
        with suppress(RedisFull):
            self.call(("DEL", *keys), ("SET", keys[0], new_version()))

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        [node] = self.nodes()
        for page in pages(lambda cursor: node.call(("HSCAN", self.prefix + table, cursor, "COUNT", 1000))[0]):
            yield from pairs(page)

    def tables(self) -> list[str]:
        [node] = self.nodes()
        found = pages(lambda cursor: node.call(("SCAN", cursor, "MATCH", f"{self.prefix}[^#]*", "COUNT", 1000))[0])
        return list({key.decode().removeprefix(self.prefix) for page in found for key in page})

    def close(self) -> None:
        self._node.close()
        if self._sentinels:
            self._sentinels.close()
