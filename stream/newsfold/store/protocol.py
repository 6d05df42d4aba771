"""A store is named tables of byte fields, with one kind of write: all or nothing, and only if nobody wrote first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import compress
from typing import NamedTuple, Protocol

from msgspec import Struct

from newsfold.errors import Unreachable

HEAD = "head"
"""The one table that a full store still lets a commit write to. It must not grow."""

Wanted = Mapping[str, Sequence[bytes]]
"""The fields to read from each table."""

Found = dict[str, dict[bytes, bytes]]
"""For each wanted table, those of the wanted fields that exist."""


class Part(NamedTuple):
    """Some of the wanted fields of a table, each with its value or None."""

    table: str
    fields: Sequence[bytes]
    values: Sequence[bytes | None]

    def present(self) -> Iterator[tuple[bytes, bytes]]:
        return compress(zip(self.fields, self.values, strict=True), self.values)  # type: ignore[arg-type]


def gathered(wanted: Wanted, parts: Iterable[Part]) -> Found:
    found: Found = {name: {} for name in wanted}
    for part in parts:
        found[part.table].update(part.present())
    return found


class StoreFull(Unreachable):
    """The store has no room for a commit, and has applied none of it. Everything but `commit` still works."""


class Change(Struct):
    """Whole tables to drop, and then fields to set. An empty value deletes its field."""

    drop: list[str] = []
    put: dict[str, dict[bytes, bytes]] = {}

    def table(self, name: str) -> dict[bytes, bytes]:
        return self.put.setdefault(name, {})

    @property
    def needs_room(self) -> bool:
        return any(any(fields.values()) for name, fields in self.put.items() if name != HEAD)


class Store(Protocol):
    """One client's handle on a store, for one thread. A store that has lost a part of its data is empty.

    `begin`, `read` and `stream` each take one round trip. So does `commit`, but on a cluster it takes four.
    """

    @property
    def spare(self) -> int:
        """A slice that the stream has left behind stays until this many articles in a row went elsewhere."""

    @property
    def disturbed(self) -> bool:
        """The last read saw another client's commit or lease, so `commit` will fail."""

    def begin(self, wanted: Wanted) -> Found:
        """Read, and start watching for other clients' commits."""

    def read(self, wanted: Wanted) -> Found: ...

    def stream(self, wanted: Wanted) -> Iterable[Part]:
        """A read that goes on while the caller works. Take all its parts before any other call, or `commit` fails."""

    def commit(self, change: Change) -> bool:
        """Apply the whole change, unless another client has committed since `begin`, or holds the lease."""

    def lease(self) -> AbstractContextManager[None]:
        """Wait for a short turn in which other clients' commits fail. Only progress depends on it, never safety."""

    def drop(self, tables: Iterable[str]) -> None:
        """Delete whole tables, and free their memory, whoever holds the lease. Every client must then `begin` again."""

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        """Every field of a table, once, with its value. Slow."""

    def tables(self) -> list[str]:
        """The name of every table. Slow."""
