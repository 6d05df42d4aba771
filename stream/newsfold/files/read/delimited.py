"""Reads CSV and TSV, whatever the separator."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from newsfold.errors import Unusable
from newsfold.files.read.streams import LONGEST_LINE, Row, require_decoded
from newsfold.files.read.tables import HEADER_WITHIN, Cells, find_header, read_table
from newsfold.intake.limits import MAX_BYTES, too_large
from newsfold.intake.names import TEXTS, find_fields

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"  # in a file of one column, a comma is just a comma
_SPACED_NAMES = re.compile(r'"[^"]*"(?: "[^"]*")+\s*')  # as R's write.table has them by default
_ESCAPE = re.compile(r'\\([\\"])')


class _Dialect(NamedTuple):
    separator: str
    spaced: bool = False
    """Typed as `a, b, c`."""


def read_delimited(
    head: Sequence[str], lines: Iterable[str], chosen: Mapping[str, str], columns: Sequence[str]
) -> Iterator[Row]:
    """`head` is a copy of the first lines, by which the separator is told."""
    csv.field_size_limit(LONGEST_LINE // 2)
    separators = " " if head and _SPACED_NAMES.fullmatch(head[0]) else _SEPARATORS
    openings = {separator: _opening(head, separator) for separator in separators}
    dialect = _by_width(openings, len(columns)) if columns else _by_header(openings, chosen)
    if any('\\"' in line for line in head) and _faults(map(_unescape, head), dialect) < _faults(head, dialect):
        head, lines = list(map(_unescape, head)), map(_unescape, lines)
    if not columns and _has_row_names(head, dialect.separator):
        lines = iter(lines)
        lines = chain([dialect.separator + next(lines)], lines)
    return read_table(_split(lines, dialect), chosen, columns)


def _unescape(line: str) -> str:
    """The csv module's `escapechar` would also take the backslash from `\\N` and `C:\\news`."""
    return _ESCAPE.sub(lambda escape: '""' if escape[1] == '"' else escape[1], line)


def _faults(lines: Iterable[str], dialect: _Dialect) -> int:
    """How often the rules of quoting are broken."""
    reader, faults = _reader(lines, dialect), 0
    while True:
        try:
            deque(reader, maxlen=0)
        except csv.Error:
            faults += 1
        else:
            return faults


def _has_row_names(head: Sequence[str], separator: str) -> bool:
    """R numbers its rows in a first column that the header leaves out.

    Between commas and with no quotes, one cell too many is more likely a comma in the text. Under a first name that
    suits a number, it is more likely the last name that is missing.
    """
    header, *rows = _opening(head, separator) or [()]
    return (
        all(len(row) == len(header) + 1 and row[0].isdigit() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and find_fields(header[:1], {}).keys() <= {*TEXTS, "source", "url"}
        and any(row[-1].strip() for row in rows)
        and (separator == "\t" or head[0].startswith('"'))
    )


def _opening(head: Sequence[str], separator: str) -> list[Sequence[str]]:
    rows = (row.values for row in _split(head, _Dialect(separator)))
    return list(islice((row for row in rows if not isinstance(row, Unusable) and any(row)), HEADER_WITHIN))


def _by_width(openings: Mapping[str, list[Sequence[str]]], width: int) -> _Dialect:
    """The separator that gives as many cells as there are columns or, failing that, any cells most often."""

    def fit(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in openings[separator]]
        return widths.count(width), len(widths) - widths.count(1)

    return _Dialect(max(openings, key=fit) if width > 1 else _NO_SEPARATOR)


def _by_header(openings: Mapping[str, list[Sequence[str]]], chosen: Mapping[str, str]) -> _Dialect:
    """The separator that gives the best header."""
    headers = {separator: header for separator, rows in openings.items() if (header := find_header(rows, chosen))}
    if not headers:
        return _Dialect(max(openings, key=lambda separator: sum(len(row) > 1 for row in openings[separator])))
    separator = max(headers, key=lambda separator: (headers[separator].known, headers[separator].width))
    names = openings[separator][headers[separator].row]
    if len(names) == 1:
        return _Dialect(_NO_SEPARATOR)
    return _Dialect(separator, spaced=all(name.startswith(" ") for name in names[1:]))


class _Feed:
    """Lines for the csv module, which can be taken back when an open quote has swallowed the rows after it."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._returned: deque[str] = deque()
        self.taken: list[str] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self.taken.append(self._returned.popleft() if self._returned else next(self._lines))
        return self.taken[-1]

    def keep_first_only(self) -> None:
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def _reader(lines: Iterable[str], dialect: _Dialect) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.spaced, strict=True)


def _split(lines: Iterable[str], dialect: _Dialect) -> Iterator[Cells]:
    feed = _Feed(lines)
    reader = _reader(feed, dialect)
    line, width, broken = 1, 0, False
    while True:
        values: Sequence[str] | Unusable
        try:
            values = next(reader)
        except StopIteration:
            return
        except csv.Error:
            feed.keep_first_only()
            values = _split_unquoted(feed.taken[0], dialect.separator, width)
        if isinstance(values, Unusable):
            broken = True
        elif broken and 0 < len(values) < width:
            values = Unusable("bad_row", "seems to be the rest of the broken row above")
        elif values:
            width, broken = len(values), False
            values = _checked(values)
        yield Cells(f"line {line}", values)
        line += len(feed.taken)
        feed.taken.clear()


def _split_unquoted(line: str, separator: str, width: int) -> Sequence[str] | Unusable:
    """Many crawlers just join their cells, and many headlines start with a quotation."""
    if len(line) > MAX_BYTES:
        return too_large()
    values = line.rstrip("\r\n").split(separator)
    if len(values) >= width and (separator == "\t" or all(map(_is_prose, values))):
        return values
    return Unusable("bad_row", "a quote is not closed, or one inside a quoted cell is not doubled")


def _is_prose(cell: str) -> bool:
    """Not a quoted cell, whole or cut: a quotation at its start ends before the cell does."""
    return not cell.startswith('"') or ('"' in cell[1:] and not cell.endswith('"'))


def _checked(values: Sequence[str]) -> Sequence[str] | Unusable:
    try:
        require_decoded("".join(values))
    except Unusable as error:
        return error
    return values
