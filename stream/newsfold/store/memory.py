"""The store of `newsfold dedupe` and the library: dictionaries in this process."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext

from newsfold.store.protocol import Change, Found, Part, Wanted, gathered


class MemoryStore:
    """It has one client, so no commit ever fails.

    Files are often out of date order, and sparing more articles than Redis does keeps them comparable.
    """

    disturbed = False

    def __init__(self, spare: int = 20_000) -> None:
        self.spare = spare
        self._tables: dict[str, dict[bytes, bytes]] = {}

    def read(self, wanted: Wanted) -> Found:
        return gathered(wanted, self.stream(wanted))

    def stream(self, wanted: Wanted) -> list[Part]:
        return [Part(name, some, list(map(self._tables.get(name, {}).get, some))) for name, some in wanted.items()]

    def begin(self, wanted: Wanted) -> Found:
        return self.read(wanted)

    def commit(self, change: Change) -> bool:
        self.drop(change.drop)
        for name, fields in change.put.items():
            table = self._tables.setdefault(name, {})
            table.update(fields)
            if not all(fields.values()):
                for field in [field for field, value in fields.items() if not value]:
                    del table[field]
            if not table:
                del self._tables[name]
        return True

    def lease(self) -> AbstractContextManager[None]:
        return nullcontext()

    def drop(self, tables: Iterable[str]) -> None:
        for name in tables:
            self._tables.pop(name, None)

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        return iter(list(self._tables.get(table, {}).items()))

    def tables(self) -> list[str]:
        return list(self._tables)
