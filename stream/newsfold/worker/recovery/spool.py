"""Published events in a temporary file: each once, in the order in which they were admitted."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct, json, structs

from newsfold.corrections import decode_corrected
from newsfold.engine.reenter import is_resent
from newsfold.engine.restore import Published, entry_of
from newsfold.errors import NewsfoldError
from newsfold.events import Event, Withdrawal, decode_event, decode_withdrawal

_MEGABYTE = 1 << 20
_BATCH_BYTES = 8 << 20
_NEED_THEIR_TEXT = ("withdrawn_page", "older_version")
_ROWS = "SELECT rowid, sequence, time, produced, size, repeats FROM events"
_DECODERS: dict[str, Callable[[bytes], Published]] = {
    "Event": decode_event,
    "Withdrawal": decode_withdrawal,
    "Corrected": decode_corrected,
}
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


class Listing(Struct, gc=False):
    """What is known of an event without reading it."""

    number: int
    sequence: int
    time: int
    produced: int
    size: int
    repeats: str | None
    """For a re-crawl, the event id of the version that it repeats."""


class Stored(NamedTuple):
    value: bytes
    kind: str
    """The name of its class."""
    raw: bytes | None
    """For a re-crawl that is stored without its body, the hash of its text."""
    checksums: str

    def decode(self) -> Published:
        return _DECODERS[self.kind](self.value)


class Spool:
    """A month of events need not fit in memory."""

    def __init__(self) -> None:
        self.bytes = 0
        self.lanes: dict[str, tuple[int, int]] = {}
        """The last offset of each, and that event's sequence number."""
        self._database = sqlite3.connect("")  # on disk, and gone when it is closed
        self._database.executescript(
            """
            PRAGMA page_size = 16384;
            PRAGMA journal_mode = OFF;
            CREATE TABLE events (id TEXT UNIQUE, sequence, rank, time, produced, size, repeats, match, story);
            CREATE INDEX in_order ON events (sequence, rank);
            CREATE TABLE texts (value, kind, raw, checksums);
            CREATE TABLE reserve (zeros);
            """
        )

    def __len__(self) -> int:
        return int(self._run("SELECT count(*) FROM events").fetchone()[0])

    def __contains__(self, event_id: str) -> bool:
        return self._run("SELECT 1 FROM events WHERE id = ?", event_id).fetchone() is not None

    def add(self, result: Published, value: bytes, rank: int = 0, checksums: str = "") -> None:
        """`rank` orders those with one sequence number. Most of a feed's traffic is re-crawls, which need no body."""
        filing, event = result.filing, result if isinstance(result, Event) else None
        match = event.match.event_id if event and event.match else None
        repeats = raw = None
        if event and event.compared and is_resent(event) and event.rule not in _NEED_THEIR_TEXT:
            repeats = event.compared.event_id
            if repeats in self:
                raw, value = entry_of(event, None).raw, json.encode(structs.replace(event, body="", extra={}))
        rank += event is not None and event.verdict == "duplicate"
        row = result.event_id, filing.sequence, rank, filing.time, filing.produced, len(value), repeats, match
        added = self._run("INSERT OR IGNORE INTO events VALUES (?,?,?,?,?,?,?,?,?)", *row, event and event.story_id)
        if added.rowcount:
            query = "INSERT OR REPLACE INTO texts (rowid, value, kind, raw, checksums) VALUES (?,?,?,?,?)"
            self._run(query, added.lastrowid, value, type(result).__name__, raw, checksums)
            self.bytes += len(value)
            last = result.origin.offset or 0, filing.sequence
            self.lanes[filing.lane] = max(last, self.lanes.get(filing.lane, last))

    def reserve(self) -> None:
        """Take a tenth more space, and more than SQLite's cache, for the events that are still to come."""
        for _ in range(4 + self.bytes // 10 // _MEGABYTE):
            self._run("INSERT INTO reserve VALUES (zeroblob(?))", _MEGABYTE)
        self._run("COMMIT")
        self._run("DELETE FROM reserve")

    def remove(self, event_id: str) -> None:
        self._run("DELETE FROM events WHERE id = ?", event_id)

    def orphans(self) -> Iterator[Event]:
        """In order, the events whose kept article or whose story's first article is not here."""
        condition = "match NOT IN (SELECT id FROM events) OR story NOT IN (SELECT id FROM events)"
        return map(decode_event, self._values(condition))

    def withdrawals(self) -> Iterator[Withdrawal]:
        return map(decode_withdrawal, self._values("story IS NULL AND kind = ?", "Withdrawal"))

    def story(self, story_id: str) -> Iterator[Event]:
        """Its events in order, but for re-crawls. Slow."""
        return map(decode_event, self._values("story = ? AND repeats IS NULL", story_id))

    def batches(self, size: int) -> Iterator[list[Listing]]:
        batch: list[Listing] = []
        length = 0
        for columns in self._database.execute(f"{_ROWS} ORDER BY sequence, rank"):
            batch.append(row := Listing(*columns))
            length += row.size
            if len(batch) == size or length > _BATCH_BYTES:
                yield batch
                batch, length = [], 0
        if batch:
            yield batch

    def latest(self, count: int) -> list[Listing]:
        rows = self._database.execute(f"{_ROWS} ORDER BY sequence DESC, rank DESC LIMIT ?", (count,))
        return [Listing(*columns) for columns in rows][::-1]

    def read(self, rows: Sequence[Listing]) -> list[Stored]:
        query, execute = "SELECT * FROM texts WHERE rowid = ?", self._database.execute
        return [Stored(*execute(query, (row.number,)).fetchone()) for row in rows]

    @contextmanager
    def naming_lack_of_space(self, consequence: str = "") -> Iterator[None]:
        """A read may find it too, as it writes changed pages out."""
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _NO_ROOM:
                raise
            raise NewsfoldError(
                f"a rebuild ran out of temporary space after {self.bytes / 1e6:,.0f} MB of events ({error}). "
                f"Set TMPDIR to a folder with room for the verdict topics, uncompressed.{consequence}"
            ) from None

    def close(self) -> None:
        self._database.close()

    def _values(self, condition: str, *values: str) -> Iterator[bytes]:
        query = f"SELECT value FROM events CROSS JOIN texts ON texts.rowid = events.rowid WHERE {condition}"
        return (value for (value,) in self._database.execute(f"{query} ORDER BY sequence, rank", values))

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._database.execute(statement, values)
