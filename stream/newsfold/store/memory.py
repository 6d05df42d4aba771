"""The store of `newsfold dedupe` and the library: dictionaries in this process."""

from contextlib import AbstractContextManager, nullcontext

from newsfold.store.protocol import Change, Found, Wanted


class MemoryStore:
    """It has one client, so no commit ever fails.

    Files are often out of date order, and sparing more articles than Redis does keeps them comparable.
    """

    disturbed = False

    def __init__(self, spare: int = 20_000) -> None:
        self.spare = spare
        self._tables: dict[str, dict[bytes, bytes]] = {}

    def read(self, wanted: Wanted) -> Found:
        found: Found = {}
        for name, fields in wanted.items():
            table = self._tables.get(name, {})
            found[name] = {field: table[field] for field in fields if field in table}
        return found

    def begin(self, wanted: Wanted) -> Found:
        return self.read(wanted)

    def commit(self, change: Change) -> bool:
        for name in change.drop:
            self._tables.pop(name, None)
        for name, fields in change.put.items():
            if fields:
                self._tables.setdefault(name, {}).update(fields)
        return True

    def lease(self) -> AbstractContextManager[None]:
        return nullcontext()

    def tables(self) -> list[str]:
        return list(self._tables)
