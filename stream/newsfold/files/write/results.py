"""Where the verdicts go: events on standard output, or the user's rows with our columns in a file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import msgspec

from newsfold.errors import NewsfoldError
from newsfold.events import Event
from newsfold.files.read.inputs import STANDARD_STREAM
from newsfold.files.write.destinations import replacing
from newsfold.files.write.writers import WRITERS
from newsfold.printing import printable_json

UserRow = dict[str, Any]


class _Ours(NamedTuple):
    id: str
    verdict: str
    reason: str
    duplicate_of: str | None
    related_to: str | None
    match_title: str | None
    score: float | None
    cluster_id: str
    center_id: str
    story_id: str
    event_id: str

    @classmethod
    def of(cls, event: Event) -> "_Ours":
        derived = {"match_title": event.match and event.match.title, "score": event.scores and event.scores.match}
        values: list[Any] = [derived[name] if name in derived else getattr(event, name) for name in cls._fields]
        return cls(*values)


@contextmanager
def open_results(output: Path) -> Iterator[Callable[[UserRow, Event], None]]:
    """Gives a function that takes each row with its event. A file is written when the block ends well."""
    if output == STANDARD_STREAM:
        yield _print_event
        sys.stdout.buffer.flush()
        return
    if (write := WRITERS.get(output.suffix.lower())) is None:
        raise NewsfoldError(f"the output's name must end in one of {', '.join(WRITERS)}")
    with TemporaryFile(dir=output.resolve().parent) as disk:
        table = _Table(disk)
        yield table.add
        with replacing(output) as draft:
            write(draft, table.columns(), table)


def _print_event(_record: UserRow, event: Event) -> None:
    sys.stdout.buffer.write(printable_json(event) + b"\n")


class _Table:
    """Its columns are known only after its last row, so the rows wait on disk."""

    def __init__(self, disk: IO[bytes]) -> None:
        self._disk = disk
        self._theirs: dict[str, None] = {}
        self._ids_differ = False

    def add(self, record: UserRow, event: Event) -> None:
        self._theirs |= dict.fromkeys(record)
        self._ids_differ |= str(record.get("id")) != event.id
        self._disk.write(msgspec.json.encode([record, _Ours.of(event)]) + b"\n")

    def columns(self) -> list[str]:
        return [*self._theirs, *self._our_names().values()]

    def __iter__(self) -> Iterator[UserRow]:
        names = self._our_names()
        self._disk.seek(0)
        for line in self._disk:
            record, values = msgspec.json.decode(line)
            ours = _Ours(*values)
            yield record | {column: getattr(ours, name) for name, column in names.items()}

    def _our_names(self) -> dict[str, str]:
        """A name that the user has taken stays theirs. Their `id` needs no second column if it is the one we use."""
        names = {}
        for name in _Ours._fields:
            if name != "id" or self._ids_differ:
                names[name] = name
                while names[name] in self._theirs:
                    names[name] = f"newsfold_{names[name]}"
        return names
