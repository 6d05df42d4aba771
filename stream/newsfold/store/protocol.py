"""A store is named tables of byte fields, with one kind of write: all or nothing, and only if nobody wrote first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from msgspec import Struct

from newsfold.errors import Unreachable

Wanted = Mapping[str, Sequence[bytes]]
"""The fields to read from each table."""

Found = dict[str, dict[bytes, bytes]]
"""For each wanted table, those of the wanted fields that exist."""


class StoreFull(Unreachable):
    """The store has no room for a write. `drop` still works."""


class Change(Struct):
    """Whole tables to drop, and then fields to set. An empty value deletes its field."""

    drop: list[str] = []
    put: dict[str, dict[bytes, bytes]] = {}

    def table(self, name: str) -> dict[bytes, bytes]:
        return self.put.setdefault(name, {})


class Store(Protocol):
    """One client's handle on a store, for one thread. `begin`, `read` and `commit` each take one round trip."""

    @property
    def spare(self) -> int:
        """A slice that the stream has left behind stays until this many articles in a row went elsewhere."""

    @property
    def disturbed(self) -> bool:
        """The last read saw another client's commit or lease, so `commit` will fail."""

    def begin(self, wanted: Wanted) -> Found:
        """Read, and start watching for other clients' commits."""

    def read(self, wanted: Wanted) -> Found: ...

    def commit(self, change: Change) -> bool:
        """Apply the whole change, unless another client has committed or held the lease since `begin`."""

    def lease(self) -> AbstractContextManager[None]:
        """Wait for a short turn in which other clients' commits fail. Only progress depends on it, never safety."""

    def drop(self, tables: Iterable[str]) -> None:
        """Delete whole tables at once, with no guard. It works when the store is full, and has made room on return."""

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        """Every field of a table with its value. Slow."""

    def tables(self) -> list[str]:
        """The name of every table. Slow."""
