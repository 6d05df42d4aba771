"""What `RedisStore` needs from one Redis or from a cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from newsfold.store.node import Node, RedisCommand
from newsfold.store.protocol import Change, Part, Wanted


class Snapshot(NamedTuple):
    parts: Iterable[Part]
    """They may still be on their way."""
    version: bytes | None
    """Empty before the first commit, and None if the reading has parts of two versions."""
    holder: bytes | None
    """The token in the lease."""


class Backend(Protocol):
    prefix: str
    """That of the version's and the lease's keys."""

    @property
    def round_trips(self) -> int: ...

    def call(self, *commands: RedisCommand) -> list[Any]:
        """Run commands where the version and the lease are."""

    def nodes(self) -> list[Node]:
        """Those that hold the tables."""

    def try_write(self) -> None:
        """Give each node a write that changes nothing."""

    def read(self, wanted: Wanted) -> Snapshot: ...

    def begin(self, wanted: Wanted, token: bytes) -> Snapshot:
        """The token is this client's lease, or empty."""

    def commit(self, change: Change, version: bytes, token: bytes) -> bool:
        """Called at most once after each `begin`, with the version that it gave."""

    def drop(self, tables: list[str]) -> None: ...

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        """It may give a field twice."""

    def tables(self) -> list[str]: ...

    def close(self) -> None: ...


def pages(ask: Callable[[bytes], Any]) -> Iterator[list[bytes]]:
    """The answers to one of Redis's SCAN commands, which `ask` runs with a cursor."""
    cursor = None
    while cursor != b"0":
        cursor, page = ask(cursor or b"0")
        yield page


def pairs(page: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    return zip(page[::2], page[1::2], strict=True)
