"""Records of one kind, wherever they are stored: read when first wanted, and written back when changed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

from newsfold.index import layout
from newsfold.index.records import encode
from newsfold.store.protocol import Change, Store

K = TypeVar("K", int, bytes)
T = TypeVar("T")


class Records(dict[K, T | None], ABC):
    """It holds those that were asked for so far, with None where the store has none."""

    def __init__(self, store: Store, kind: str, decode: Callable[[bytes], T]) -> None:
        self.store = store
        self._kind, self._decode = kind, decode
        self._changed: dict[K, int] = {}

    def __missing__(self, key: K) -> T | None:
        """It takes a round trip, so `fetch` many at once first."""
        fetch((self, [key]))
        return self[key]

    get = dict.__getitem__  # type: ignore[assignment]  # so that it reads too

    def put(self, key: K, record: T, part: int) -> None:
        """Store it in this slice or generation. It is encoded last, so it may still be changed."""
        self[key], self._changed[key] = record, part

    @abstractmethod
    def ask(self, keys: Iterable[K]) -> dict[str, list[bytes]]:
        """What to read for those that are not known yet."""

    @abstractmethod
    def load(self, name: str, found: dict[bytes, bytes]) -> None: ...

    @abstractmethod
    def write(self, change: Change) -> None: ...


class ByRef(Records[int, T]):
    """Each is in its article's slice. `cache` outlives the batch, so it is only for records that are never changed."""

    def __init__(
        self, store: Store, kind: str, decode: Callable[[bytes], T], slices: Collection[int], cache: dict[int, T] | None
    ) -> None:
        super().__init__(store, kind, decode)
        self._slices, self._cache = slices, cache

    def ask(self, keys: Iterable[int]) -> dict[str, list[bytes]]:
        cache = self._cache or {}
        fields: dict[int, list[bytes]] = {}
        for ref in set(keys).difference(self):
            part = ref >> layout.NUMBER_BITS
            if part not in self._slices:
                self[ref] = None
            elif ref in cache:
                self[ref] = cache[ref] = cache.pop(ref)  # now the most recently used
            else:
                self[ref] = None
                fields.setdefault(part, []).append(_field(ref))
        return {layout.table(self._kind, part): wanted for part, wanted in fields.items()}

    def load(self, name: str, found: dict[bytes, bytes]) -> None:
        first = int(name.partition(":")[2]) << layout.NUMBER_BITS
        records = {first + int.from_bytes(field): self._decode(value) for field, value in found.items()}
        self.update(records)
        if self._cache is not None:
            self._cache |= records

    def write(self, change: Change) -> None:
        for ref, part in self._changed.items():
            change.table(layout.table(self._kind, part))[_field(ref)] = encode(self[ref])

    def cache_written(self) -> None:
        if self._cache is not None:
            self._cache.update((ref, record) for ref in self._changed if (record := self[ref]))


class ByName(Records[bytes, T]):
    """Each is in one of several tables. One that is put in another moves there."""

    def __init__(self, store: Store, kind: str, decode: Callable[[bytes], T], parts: Iterable[int]) -> None:
        super().__init__(store, kind, decode)
        self.names = [layout.table(kind, part) for part in parts]
        self._found_in: dict[bytes, str] = {}

    def ask(self, keys: Iterable[bytes]) -> dict[str, list[bytes]]:
        unknown = list(set(keys).difference(self))
        self.update(dict.fromkeys(unknown))
        return dict.fromkeys(self.names, unknown) if unknown else {}

    def load(self, name: str, found: dict[bytes, bytes]) -> None:
        self.update(zip(found, map(self._decode, found.values()), strict=True))
        self._found_in |= dict.fromkeys(found, name)

    def write(self, change: Change) -> None:
        names = {part: layout.table(self._kind, part) for part in set(self._changed.values())}
        for key, part in self._changed.items():
            change.table(names[part])[key] = encode(self[key])
            if (old := self._found_in.get(key, names[part])) != names[part]:
                change.table(old)[key] = b""


def fetch(*wanted: tuple[Records[Any, Any], Iterable[Any]]) -> None:
    """Read records of several kinds in one round trip."""
    asked = [(records, records.ask(keys)) for records, keys in wanted]
    fields = {name: own for _, tables in asked for name, own in tables.items()}
    found = wanted[0][0].store.read(fields) if fields else {}
    for records, tables in asked:
        for name in tables:
            records.load(name, found[name])


def _field(ref: int) -> bytes:
    return (ref & layout.LAST_NUMBER).to_bytes(3)
