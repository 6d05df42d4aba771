"""Where the results go: standard output, or a file that appears whole or not at all, and never in an input's place."""

import os
import pickle
import secrets
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from newsfold.errors import NewsfoldError
from newsfold.events import Event, Result, StoryState
from newsfold.files.read.inputs import STANDARD_STREAM, ArticleRow
from newsfold.files.write.writers import JSON_WRITERS, writer_for
from newsfold.output import COLUMNS, STORY_COLUMNS, cells_of, column_names, story_cells
from newsfold.printing import printable, printable_json

_STDIN, _STDOUT = 0, 1


@contextmanager
def open_results(output: Path, gone: set[str] | None) -> Iterator[Callable[[ArticleRow, Result], object]]:
    """Gives a function that takes each row with its result. A file is written when the block ends well.

    With `gone`, nothing is written before then, and the event ids that it then holds are left out.
    """
    if output == STANDARD_STREAM:
        out = sys.stdout.buffer
        if gone is None:
            yield lambda _, result: out.write(printable_json(result) + b"\n")
        else:
            with TemporaryFile() as disk:
                yield lambda _, result: pickle.dump((result.event_id, printable_json(result) + b"\n"), disk)
                out.writelines(_waiting(disk, gone))
        out.flush()
        return
    write = writer_for(output)
    with TemporaryFile(dir=output.resolve().parent) as disk:
        table = _Table(disk, set() if gone is None else gone, is_typed=output.suffix.lower() == ".parquet")
        yield table.add
        with replacing(output) as draft:
            write(draft, table.columns(), table)


def write_stories(output: Path, stories: Sequence[StoryState]) -> None:
    """JSON has them as a worker publishes them. A table has a column for each field of the best and latest article."""
    as_row = msgspec.to_builtins if output.suffix.lower() in JSON_WRITERS else story_cells
    with replacing(output) as draft:
        writer_for(output)(draft, STORY_COLUMNS, list(map(as_row, stories)))


class _Table:
    """Its columns are known only after its last row, so the rows wait on disk."""

    def __init__(self, disk: IO[bytes], gone: set[str], *, is_typed: bool) -> None:
        self._disk, self._gone, self._is_typed = disk, gone, is_typed
        self._theirs: dict[str, type | None] = {}
        self._ids_differ = False

    def add(self, entry: ArticleRow, result: Result) -> None:
        record = dict(zip(entry.record, entry.typed.values(), strict=True)) if self._is_typed else entry.record
        if entry.article.body_left_out and isinstance(result, Event):
            record = record | {entry.article.body_left_out: result.body}
        self._theirs |= dict.fromkeys(record)
        self._ids_differ |= str(record.get("id")) != result.id
        pickle.dump((result.event_id, (record, cells_of(result))), self._disk)

    def columns(self) -> dict[str, type | None]:
        return self._theirs | {column: COLUMNS[name] for name, column in self._our_names().items()}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        names = self._our_names()
        for record, cells in _waiting(self._disk, self._gone):
            yield record | {column: cells[name] for name, column in names.items()}

    def _our_names(self) -> dict[str, str]:
        return column_names(COLUMNS, self._theirs, ids_differ=self._ids_differ)


def _waiting(disk: IO[bytes], gone: set[str]) -> Iterator[Any]:
    """What this run has put in its own nameless file."""
    disk.seek(0)
    with suppress(EOFError):
        while True:
            event_id, value = pickle.load(disk)
            if event_id not in gone:
                yield value


def require_writable(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse before the work is done, not after."""
    written = _status(output, _STDOUT)
    if written and stat.S_ISREG(written.st_mode):
        for path in inputs:
            if (read := _status(path, _STDIN)) and os.path.samestat(read, written):
                raise NewsfoldError(printable(f"{path} is an input of this run: write the result to another file"))
    if output == STANDARD_STREAM:
        return
    if written and not stat.S_ISREG(written.st_mode):
        raise NewsfoldError(printable(f"cannot write {output}: it is not a plain file"))
    if not os.access(output.resolve().parent, os.W_OK):
        raise NewsfoldError(printable(f"cannot write {output}: its folder is missing or read-only"))


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """A path to write to, which takes the output's place if all goes well."""
    target = output.resolve()
    draft = target.with_name(f".newsfold-{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(stat.S_IMODE(target.stat().st_mode) | stat.S_IWUSR if target.exists() else 0o666)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _status(path: Path, descriptor: int) -> os.stat_result | None:
    with suppress(OSError):
        return os.fstat(descriptor) if path == STANDARD_STREAM else path.stat()
    return None
