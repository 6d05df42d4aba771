"""The records of one kind that a batch has read, and those that it will write back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

from newsfold.index import layout
from newsfold.index.records import encode
from newsfold.match.refs import NOWHERE, Ref, number_of, ref_at, slice_of
from newsfold.store.protocol import Change, Store

K = TypeVar("K", Ref, bytes)
T = TypeVar("T")


class Records(dict[K, T | None], ABC):
    """A plain dictionary of the records that `read` has fetched, with None for those that the store lacks.

    Looking up a key never goes to the store. A key that was not read raises `KeyError`.
    """

    def __init__(self, kind: str, decode: Callable[[bytes], T]) -> None:
        self._kind, self._decode = kind, decode
        self._changed: dict[K, int] = {}

    def put(self, key: K, record: T, part: int) -> None:
        """Store the record in this slice or generation. It is encoded last, so it may still be changed."""
        self[key], self._changed[key] = record, part

    def changed(self) -> dict[K, T]:
        """The records that were put."""
        return {key: record for key in self._changed if (record := self[key])}

    @abstractmethod
    def ask(self, keys: list[K]) -> dict[str, list[bytes]]:
        """The fields to fetch from each table for these new keys."""

    @abstractmethod
    def load(self, table: str, found: dict[bytes, bytes]) -> None:
        """Take in what was fetched from one table."""

    @abstractmethod
    def write(self, change: Change) -> None:
        """Add the records that were put to the change."""


class ByRef(Records[Ref, T]):
    """Records that stand in their article's slice. The `cache` outlives the batch."""

    def __init__(
        self, kind: str, decode: Callable[[bytes], T], slices: Collection[int], cache: dict[Ref, T] | None = None
    ) -> None:
        super().__init__(kind, decode)
        self._slices, self._cache = slices, cache
        self[NOWHERE] = None

    def ask(self, keys: list[Ref]) -> dict[str, list[bytes]]:
        cache = self._cache or {}
        fields: dict[int, list[bytes]] = {}
        for ref in keys:
            if (slice_id := slice_of(ref)) not in self._slices:
                self[ref] = None
            elif ref in cache:
                self[ref] = cache[ref] = cache.pop(ref)  # it is now the most recently used
            else:
                self[ref] = None
                fields.setdefault(slice_id, []).append(_field(ref))
        return {layout.table(self._kind, slice_id): wanted for slice_id, wanted in fields.items()}

    def load(self, table: str, found: dict[bytes, bytes]) -> None:
        slice_id = layout.part_of(table)
        records = {ref_at(slice_id, int.from_bytes(field)): self._decode(value) for field, value in found.items()}
        self.update(records)
        if self._cache is not None:
            self._cache |= records

    def write(self, change: Change) -> None:
        for ref, slice_id in self._changed.items():
            change.table(layout.table(self._kind, slice_id))[_field(ref)] = encode(self[ref])

    def cache_written(self) -> None:
        """Call this once the change is committed."""
        if self._cache is not None:
            self._cache.update((ref, record) for ref in self._changed if (record := self[ref]))


class ByName(Records[bytes, T]):
    """Records that may stand in any of several tables. A record that is put in another table moves there."""

    def __init__(self, kind: str, decode: Callable[[bytes], T], parts: Iterable[int]) -> None:
        super().__init__(kind, decode)
        self.tables = [layout.table(kind, part) for part in parts]
        self._found_in: dict[bytes, str] = {}

    def ask(self, keys: list[bytes]) -> dict[str, list[bytes]]:
        self.update(dict.fromkeys(keys))
        return dict.fromkeys(self.tables, keys)

    def load(self, table: str, found: dict[bytes, bytes]) -> None:
        self.update(zip(found, map(self._decode, found.values()), strict=True))
        self._found_in |= dict.fromkeys(found, table)

    def write(self, change: Change) -> None:
        tables = {part: layout.table(self._kind, part) for part in set(self._changed.values())}
        for key, part in self._changed.items():
            change.table(tables[part])[key] = encode(self[key])
            if (old := self._found_in.get(key, tables[part])) != tables[part]:
                change.table(old)[key] = b""


def read(store: Store, wanted: Iterable[tuple[Records[Any, Any], Iterable[Any]]]) -> None:
    """Fetch records of several kinds in one round trip. If all were read before, the store is not asked."""
    unread = ((records, {key for key in keys if key not in records}) for records, keys in wanted if keys)
    asked = [(records, records.ask(list(keys))) for records, keys in unread if keys]
    if fields := {table: own for _, tables in asked for table, own in tables.items()}:
        found = store.read(fields)
        for records, tables in asked:
            for table in tables:
                records.load(table, found[table])


def _field(ref: Ref) -> bytes:
    return number_of(ref).to_bytes(3)
