"""The SQLite file in which `serve` keeps what it has read. Kafka is the truth, so the file can always be made anew."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zlib import crc32

import apsw
from fastapi import HTTPException
from msgspec import MsgspecError, json

from newsfold.errors import NewsfoldError

Condition = tuple[str, Sequence[Any]]
"""A part of a WHERE clause, and the values of its question marks."""

_SCHEMA = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
_APPLICATION_ID = int.from_bytes(b"nfld")
_FEW_ROWS = 30_000
"""So many can be gathered from an index in about 50 ms."""
_SETUP = "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32768"


class Database:
    """Without a path it is a temporary file, which the system removes however the process ends."""

    def __init__(self, path: Path | None, limit: int) -> None:
        self.limit = limit
        """The most rows on each shelf."""
        self._path = path / "serve.sqlite" if path and path.is_dir() else path
        self._layout = crc32(f"{_SCHEMA} {version('newsfold')} {limit}".encode()) >> 1
        self._lock = threading.RLock()
        with self._worded_errors():
            self._open()

    @contextmanager
    def transaction(self) -> Iterator["Database"]:
        """One thread at a time uses the database, and only inside this block."""
        with self._lock, self._worded_errors():
            if self._path and not self._path.exists():
                self.clear()
            with self._connection:
                yield self

    def run(self, sql: str, *values: Any) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        """None if there is no row."""
        return next(iter(self.column(sql, *values)), None)

    def size(self, shelf: str) -> int:
        return int(self.value("SELECT size FROM shelves WHERE shelf = ?", shelf))

    def are_few(self, tables: str, conditions: Sequence[Condition]) -> bool:
        """A few rows are quickest found first. Many are soon met when a list is walked in its own order."""
        where, values = all_of(conditions)
        return not self.run(f"SELECT 1 FROM {tables} WHERE {where} LIMIT 1 OFFSET {_FEW_ROWS}", *values)

    def page(
        self, columns: str, tables: str, conditions: Sequence[Condition], order: str, after: str | None, limit: int
    ) -> tuple[list[Any], str | None]:
        """Rows in falling `order`, and the `after` of the next page.

        `after` holds the last row's values for that order, so it still works when the row has left the list.
        """
        keys = order.split(", ")
        if after:
            conditions = [*conditions, (f"({order}) < ({', '.join('?' * len(keys))})", _keys_in(after, len(keys)))]
        where, values = all_of(conditions)
        query = f"SELECT {order}, {columns} FROM {tables} WHERE {where} ORDER BY {' DESC, '.join(keys)} DESC LIMIT ?"
        rows = self.run(query, *values, limit + 1)
        last = "_".join(map(str, rows[limit - 1][: len(keys)])) if len(rows) > limit else None
        return [row[len(keys) :] for row in rows[:limit]], last

    def clear(self) -> None:
        with self._lock, self._worded_errors():
            self._connection.close()
            if self._path:
                self._path.unlink(missing_ok=True)
            self._open()

    def _open(self) -> None:
        if self._path:
            self._path.touch(mode=0o600)
        self._connection = apsw.Connection(str(self._path or ""))
        if not self.value("SELECT count(*) FROM sqlite_schema"):
            marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {self._layout}"
            self.run(f"BEGIN; {_SCHEMA}; {marks}; COMMIT")
        elif self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise NewsfoldError(f"{self._path} is another program's database. Give serve_data a new file's name")
        elif self.value("PRAGMA user_version") != self._layout:
            self.clear()
        # The lock keeps a second server out. The journal is emptied at each commit, as it may hold erased text.
        self.run(f"{_SETUP}; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = TRUNCATE; BEGIN EXCLUSIVE; COMMIT")

    @contextmanager
    def _worded_errors(self) -> Iterator[None]:
        name = self._path or "the temporary file of serve"
        try:
            yield
        except apsw.BusyError:
            raise NewsfoldError(f"{name} is in use. Give each server its own serve_data") from None
        except (apsw.NotADBError, apsw.CorruptError):
            raise NewsfoldError(f"{name} is damaged or is not a file of serve. Delete it, or name another") from None
        except (apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError, OSError) as error:
            raise NewsfoldError(f"cannot write {name}: {error}") from None


def all_of(conditions: Sequence[Condition]) -> Condition:
    return " AND ".join(f"({sql})" for sql, _ in conditions) or "1", [v for _, values in conditions for v in values]


def given(tests: Mapping[str, Any]) -> list[Condition]:
    """The conditions, such as `{"date <": 7}`, that have a value."""
    return [(f"{test} ?", [value]) for test, value in tests.items() if value not in (None, "")]


def wrong_after() -> HTTPException:
    return HTTPException(422, "after: it must be the `next` of an earlier page of the same list")


def _keys_in(after: str, count: int) -> list[float]:
    try:
        keys = json.decode(f"[{after.replace('_', ',')}]", type=list[float])
    except MsgspecError:
        keys = []
    if len(keys) != count:
        raise wrong_after()
    return keys
