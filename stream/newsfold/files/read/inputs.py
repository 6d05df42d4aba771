"""The articles in a run's files. Every row that is not one is reported on the way."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from newsfold.article import Article
from newsfold.errors import NewsfoldError, Unusable
from newsfold.files.read.formats import read_rows
from newsfold.files.read.streams import BadFile, Row
from newsfold.files.read.tables import NoTextColumn
from newsfold.files.summary import Summary
from newsfold.files.terminal import Terminal
from newsfold.intake.envelopes import is_envelope, unwrap
from newsfold.intake.limits import MAX_BYTES, too_large
from newsfold.intake.names import fields_of, is_usable
from newsfold.intake.reader import ArticleReader, Removed
from newsfold.intake.values import plain_record
from newsfold.printing import printable
from newsfold.settings import Settings

STANDARD_STREAM = Path("-")

_PATIENCE = 1000  # rows with no text field at the start of a file


class ArticleRow(NamedTuple):
    """A row that is an article."""

    file: str
    row: int
    """Its number among the file's rows, from 1. The header and blank rows do not count."""
    record: dict[str, Any]
    article: Article
    typed: dict[str, Any]
    """The record before it was made plain, with the dates and decimals of a spreadsheet or of Parquet."""
    message: dict[str, Any]
    """What `send` produces: the record as the file has it, in its envelope if it has one."""


class Inputs:
    def __init__(self, settings: Settings, terminal: Terminal, encoding: str | None, columns: str | None) -> None:
        self.summary = Summary(settings)
        self.terminal = terminal
        self._reader = ArticleReader(settings)
        self._chosen, self._has_zone = settings.field, settings.timezone is not None
        self._encoding = _known_encoding(encoding)
        self._columns = [name.strip() for name in columns.split(",")] if columns else []
        self._names: set[str] = set()

    def read(self, paths: Sequence[Path], *, counted: bool = True) -> Iterator[ArticleRow]:
        """Refuses a missing file at once, and reads on demand. The summary counts only `counted` articles."""
        for path in paths:
            if path != STANDARD_STREAM and (path.is_dir() or not path.exists()):
                raise NewsfoldError(printable(f"{path}: {'a folder, not a file' if path.is_dir() else 'no such file'}"))
        named = [(path, self._name(path)) for path in paths]
        return (entry for path, name in named for entry in self._read_file(path, name, counted))

    def _name(self, path: Path) -> str:
        """Without its folder, so that a run from another folder is a replay. No two files in a run share a name."""
        name = base = "stdin" if path == STANDARD_STREAM else path.name.encode(errors="replace").decode()
        copies = 1
        while name in self._names:
            copies += 1
            name = f"{base} ({copies})"
        self._names.add(name)
        return name

    def _read_file(self, path: Path, name: str, counted: bool) -> Iterator[ArticleRow]:
        shown = name if path == STANDARD_STREAM else str(path)
        try:
            with _open(path) as stream:
                rows = read_rows(self.terminal.watch(stream, name), name, self._encoding, self._chosen, self._columns)
                for number, (place, content) in enumerate(self._require_text_field(rows), 1):
                    try:
                        entry = self._entry(name, number, content)
                    except Removed:
                        self.summary.removed += counted
                        continue
                    except Unusable as error:
                        self.summary.bad_rows += 1
                        self.terminal.say(f"{shown}: {place}: {error} ({error.cause})")
                        continue
                    self.summary.note_gaps(shown, entry.article)
                    if counted:
                        self.summary.count_article(entry.record, entry.article, f"{shown}, {place}")
                        self.terminal.count(self.summary.articles)
                    yield entry
        except BadFile as error:
            raise NewsfoldError(printable(f"{shown}: {error}")) from None
        except OSError as error:
            raise NewsfoldError(printable(f"{shown}: {error.strerror or error}")) from None

    def _entry(self, file: str, row: int, content: dict[str, Any] | Unusable) -> ArticleRow:
        if isinstance(content, Unusable):
            raise content
        record = message = plain_record(content)
        if len(msgspec.json.encode(message)) > MAX_BYTES:
            raise too_large()
        article = self._reader.read_plain(message)
        if article.is_row:  # the row is what belongs in a table of results
            record = content = unwrap(message, self._chosen, has_zone=self._has_zone).values
        return ArticleRow(file, row, record, article, content, message)

    def _require_text_field(self, rows: Iterable[Row]) -> Iterator[Row]:
        """JSON has no header to refuse, so its first rows stand for one."""
        rows = iter(rows)
        held: list[Row] = []
        names: dict[str, None] = {}
        for row in rows:
            held.append(row)
            if isinstance(row.content, dict):
                names |= dict.fromkeys(row.content)
                if is_envelope(row.content) or is_usable(fields_of(row.content, self._chosen)):
                    names = {}
                    break
            if len(held) == _PATIENCE:
                break
        if names:
            raise NoTextColumn(names)
        yield from held
        yield from rows


def _open(path: Path) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb")


def _known_encoding(encoding: str | None) -> str | None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise NewsfoldError(f"--encoding takes a name such as utf-8, cp949 or gb18030, not {encoding!r}") from None
    return encoding
