"""From a table's rows of cells to records, for delimited text and spreadsheets alike."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from newsfold.errors import Unusable
from newsfold.files.read.streams import BadFile, Row
from newsfold.files.write.writers import CELL_CHARACTERS, FORMULA
from newsfold.intake.names import find_fields, is_usable, list_names
from newsfold.intake.vocabulary import fold

HEADER_WITHIN = 30
"""Rows that are not blank."""
_CONTINUATION = re.compile(r"(.+) \(\d+\)")


class Cells(NamedTuple):
    place: str
    values: Sequence[Any] | Unusable


class Header(NamedTuple):
    known: int
    """How many of our fields it has."""
    width: int
    row: int


class NoTextColumn(BadFile):
    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(
            f"no column looks like a title or a body. Its columns are: {list_names(names)}. Name yours with "
            "--field title=NAME and --field body=NAME or, if the file has no header, all of them with --columns"
        )


def find_header(rows: Sequence[Sequence[Any]], chosen: Mapping[str, str]) -> Header | None:
    """The row that names most of our fields, a text among them. Rows above it are the table's title and notes."""
    headers = []
    for number, values in enumerate(rows):
        fields = find_fields([str(value) for value in values], chosen)
        if is_usable(fields):
            headers.append(Header(len(fields.keys() - {"other_date"}), len(values), number))
    return max(headers, key=lambda header: header.known, default=None)


def read_table(table: Iterable[Cells], chosen: Mapping[str, str], columns: Sequence[str]) -> Iterator[Row]:
    rows = (row for row in table if isinstance(row.values, Unusable) or not all(map(_is_blank, row.values)))
    start = list(islice(rows, HEADER_WITHIN))
    if not start:
        return
    header = columns
    opening = [() if isinstance(row.values, Unusable) else row.values for row in start]
    if not columns or _repeats(columns, opening[0]):  # our own output, as the history of a file with no header
        if (found := find_header(opening, chosen)) is None:
            raise NoTextColumn(map(str, max(opening, key=lambda values: sum(not _is_blank(cell) for cell in values))))
        header, start = opening[found.row], start[found.row + 1 :]
    elif not is_usable(find_fields(columns, chosen)):
        raise NoTextColumn(columns)
    names = distinct_names(header)
    is_ours = {"cluster_id", "center_id", "story_id", "event_id"} <= set(names)
    for place, values in chain(start, rows):
        if isinstance(values, Unusable):
            yield Row(place, values)
        elif not _repeats(header, values):
            record = _record(names, header, values)
            yield Row(place, _as_it_was(record) if is_ours and isinstance(record, dict) else record)


def _record(names: list[str], header: Sequence[Any], values: Sequence[Any]) -> dict[str, Any] | Unusable:
    if not all(map(_is_blank, values[len(names) :])):
        return Unusable("bad_row", f"{len(values)} cells for {len(names)} columns: is a separator not in quotes?")
    if len(values) == 1 and len(names) > 2:
        return Unusable("bad_row", f"1 cell for {len(names)} columns: is it a note, or a line break not in quotes?")
    cells = zip(names, header, chain(values, [""] * len(names)), strict=False)
    return {name: value for name, given, value in cells if not (_is_blank(given) and _is_blank(value))}


def _as_it_was(record: dict[str, Any]) -> dict[str, Any]:
    """Undoes what our writers do to a cell: the quote before a formula, and the cuts in a long text."""
    whole: dict[str, Any] = {}
    was_full = False
    for name, value in record.items():
        text = value if isinstance(value, str) else ""
        if (continued := _CONTINUATION.fullmatch(name)) and continued[1] in whole and (was_full or value == ""):
            if text:
                whole[continued[1]] += text
        else:
            whole[name] = text[1:] if text.startswith("'") and FORMULA.match(text, 1) else value
        was_full = len(text) in (CELL_CHARACTERS, CELL_CHARACTERS // 2)
    return whole


def _repeats(header: Sequence[Any], values: Sequence[Any]) -> bool:
    """A crawler that appends to its file writes the header again."""
    pairs = zip(header, values, strict=False)
    return len(values) >= len(header) and all(fold(str(name)) == fold(str(value)) for name, value in pairs)


def distinct_names(header: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column_{number}"
        names[f"{name}_{number}" if name in names else name] = None
    return list(names)


def _is_blank(value: Any) -> bool:
    return isinstance(value, str) and (not value or value.isspace())
