"""Where the results go: standard output, or a file that appears whole or not at all, and never in an input's place."""

import os
import pickle
import secrets
import stat
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import starmap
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
def open_results(
    output: Path, wanted: Container[str], final_story: Callable[[str], str]
) -> Iterator[Callable[[ArticleRow, Result], object]]:
    """Gives a function that takes each row with its result. They are written when the block ends well.

    By then, later rows may have merged a result's story, or taken its event id out of those that are `wanted`.
    """
    with TemporaryFile(dir=None if output == STANDARD_STREAM else output.resolve().parent) as disk:
        spool = _Spool(disk, wanted, final_story)
        if output == STANDARD_STREAM:
            yield lambda _, result: spool.add(result, printable_json(result) + b"\n")
            sys.stdout.buffer.writelines(starmap(_line_with_story, spool))
            sys.stdout.buffer.flush()
        else:
            write, table = writer_for(output), _Table(spool, is_typed=output.suffix.lower() == ".parquet")
            yield table.add
            with replacing(output) as draft:
                write(draft, table.columns(), table)


def write_stories(output: Path, stories: Sequence[StoryState]) -> None:
    """JSON has them as a worker publishes them. A table has a column for each field of the best and latest article."""
    as_row = msgspec.to_builtins if output.suffix.lower() in JSON_WRITERS else story_cells
    with replacing(output) as draft:
        writer_for(output)(draft, STORY_COLUMNS, list(map(as_row, stories)))


class _Spool:
    """What is to be written for each result. It waits in this run's own nameless file, and not in memory."""

    def __init__(self, disk: IO[bytes], wanted: Container[str], final_story: Callable[[str], str]) -> None:
        self._disk, self._wanted, self._final_story = disk, wanted, final_story

    def add(self, result: Result, value: object) -> None:
        pickle.dump((result.event_id, result.story_id if isinstance(result, Event) else None, value), self._disk)

    def __iter__(self) -> Iterator[tuple[Any, str | None]]:
        """Each value, with its story's new id if that story was merged."""
        self._disk.seek(0)
        with suppress(EOFError):
            while True:
                event_id, story_id, value = pickle.load(self._disk)
                if event_id in self._wanted:
                    final = story_id and self._final_story(story_id)
                    yield value, None if final == story_id else final


def _line_with_story(line: bytes, merged_into: str | None) -> bytes:
    if merged_into is None:
        return line
    fields = msgspec.json.decode(line, type=dict[str, msgspec.Raw])
    return printable_json(fields | {"story_id": merged_into}) + b"\n"


class _Table:
    """Its columns are known only after its last row."""

    def __init__(self, spool: _Spool, *, is_typed: bool) -> None:
        self._spool, self._is_typed = spool, is_typed
        self._theirs: dict[str, type | None] = {}
        self._ids_differ = False

    def add(self, entry: ArticleRow, result: Result) -> None:
        record = dict(zip(entry.record, entry.typed.values(), strict=True)) if self._is_typed else entry.record
        if entry.article.body_left_out and isinstance(result, Event):
            record = record | {entry.article.body_left_out: result.body}
        self._theirs |= dict.fromkeys(record)
        self._ids_differ |= str(record.get("id")) != result.id
        self._spool.add(result, (record, cells_of(result)))

    def columns(self) -> dict[str, type | None]:
        return self._theirs | {column: COLUMNS[name] for name, column in self._our_names().items()}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        names = self._our_names()
        for (record, cells), merged_into in self._spool:
            cells["story_id"] = merged_into or cells["story_id"]
            yield record | {column: cells[name] for name, column in names.items()}

    def _our_names(self) -> dict[str, str]:
        return column_names(COLUMNS, self._theirs, ids_differ=self._ids_differ)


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
