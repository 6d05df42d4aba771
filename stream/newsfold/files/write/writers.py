"""Writes a table as JSON, CSV or a spreadsheet. No cell can become a formula."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from newsfold.errors import NewsfoldError

Rows = Iterable[dict[str, Any]]
"""It can be gone through more than once."""

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NUMBER = re.compile(r"[+-]?[\d.,]+")
_CELL_CHARACTERS = 32_767
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
_SHEET_EXACT_BELOW = 10**11  # a longer number is shown with an exponent, and soon loses digits


def _write_json_lines(path: Path, _columns: Sequence[str], rows: Rows) -> None:
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def _write_json_array(path: Path, _columns: Sequence[str], rows: Rows) -> None:
    with path.open("wb") as file:
        file.write(b"[")
        file.writelines((b",\n" if number else b"\n") + msgspec.json.encode(row) for number, row in enumerate(rows))
        file.write(b"\n]\n")


def _write_delimited(path: Path, columns: Sequence[str], rows: Rows, *, separator: str) -> None:
    """Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)


def _inert(value: Any) -> str:
    text = _as_text(value)
    is_number = isinstance(value, int | float) or _NUMBER.fullmatch(text)
    return f"'{text}" if _FORMULA.match(text) and not is_number else text


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else msgspec.json.encode(value).decode()


def _write_workbook(path: Path, columns: Sequence[str], rows: Rows) -> None:
    """Text longer than a cell can hold goes on in further columns."""
    import xlsxwriter

    widths, height = Counter(columns), 1
    for row in rows:
        height += 1
        widths |= {column: len(_pieces(value)) for column, value in row.items()}
    header = [f"{column} ({n + 1})" if n else column for column in columns for n in range(widths[column])]
    if height > _SHEET_ROWS or len(header) > _SHEET_COLUMNS:
        raise NewsfoldError("the result has more rows or columns than a spreadsheet holds: write .csv or .jsonl")
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as workbook:
            sheet = workbook.add_worksheet("articles")
            sheet.add_write_handler(str, _write_text)
            sheet.set_column(0, len(header) - 1, 24)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, height - 1, len(header) - 1)
            sheet.write_row(0, 0, [name[:_CELL_CHARACTERS] for name in header], workbook.add_format({"bold": True}))
            for number, row in enumerate(rows, 1):
                cells = [_pieces(row.get(column), widths[column]) for column in columns]
                sheet.write_row(number, 0, [piece for pieces in cells for piece in pieces])
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError behind it


def _pieces(value: Any, at_least: int = 1) -> list[Any]:
    if isinstance(value, int | float) and abs(value) < _SHEET_EXACT_BELOW:
        pieces: list[Any] = [value]
    else:
        text = _as_text(value)
        size = _CELL_CHARACTERS if max(text, default="") <= "\uffff" else _CELL_CHARACTERS // 2  # an emoji counts twice
        pieces = [text[start : start + size] for start in range(0, len(text), size)]
    return pieces + [None] * (at_least - len(pieces))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """XlsxWriter would otherwise make formulas and links, and copy `<r>…</r>` into the sheet as its own XML."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, *style)


WRITERS: dict[str, Callable[[Path, Sequence[str], Rows], None]] = {
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json_array,
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".xlsx": _write_workbook,
}
