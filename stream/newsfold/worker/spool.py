"""Published events in a temporary file: each once, in the order in which they were admitted."""

import sqlite3
from collections.abc import Iterator

from newsfold.events import Event, decode_event


class Spool:
    """A month of events need not fit in memory."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # on disk, and gone when it is closed
        self._database.executescript(
            """
            PRAGMA journal_mode = OFF;
            CREATE TABLE events (id TEXT PRIMARY KEY, place INTEGER, time INTEGER, lane TEXT, offset INTEGER,
                                 cluster TEXT, value BLOB);
            CREATE INDEX by_place ON events (place);
            CREATE INDEX by_lane ON events (lane, place, time, offset);
            """
        )

    def add(self, event: Event, value: bytes) -> None:
        place = 2 * event.filing.sequence + (event.verdict == "duplicate")
        row = event.event_id, place, event.filing.time, event.filing.lane, event.origin.offset, event.cluster_id, value
        self._database.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def get(self, event_id: str) -> Event | None:
        row = self._database.execute("SELECT value FROM events WHERE id = ?", (event_id,)).fetchone()
        return decode_event(row[0]) if row else None

    def orphans(self) -> Iterator[Event]:
        """The duplicates whose kept article is not here."""
        query = "SELECT value FROM events WHERE cluster NOT IN (SELECT id FROM events) ORDER BY place"
        return (decode_event(value) for (value,) in self._database.execute(query))

    def remove(self, event_id: str) -> None:
        self._database.execute("DELETE FROM events WHERE id = ?", (event_id,))

    def last_offsets(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT lane, max(offset) FROM events GROUP BY lane"))

    def last_times(self, count: int, lane: str | None = None) -> list[int]:
        """Those of the latest events, in one lane or in all, oldest first."""
        where, values = ("WHERE lane = ?", [lane]) if lane else ("", [])
        query = f"SELECT time FROM events {where} ORDER BY place DESC LIMIT ?"
        return [time for (time,) in self._database.execute(query, [*values, count])][::-1]

    def batches(self, size: int, most_bytes: int = 8 * 1024 * 1024) -> Iterator[list[Event]]:
        batch: list[Event] = []
        length = 0
        for (value,) in self._database.execute("SELECT value FROM events ORDER BY place"):
            batch.append(decode_event(value))
            length += len(value)
            if len(batch) == size or length > most_bytes:
                yield batch
                batch, length = [], 0
        if batch:
            yield batch

    def close(self) -> None:
        self._database.close()
