"""Writes a table as JSON, CSV, a spreadsheet or Parquet. No cell can become a formula."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import msgspec

from newsfold.errors import MissingExtra, NewsfoldError
from newsfold.intake.values import plain_value

Rows = Iterable[dict[str, Any]]
"""It can be gone through more than once."""
Types = Mapping[str, type | None]
"""The columns in order, with the type of each that is ours."""
Writer = Callable[[Path, Types, Rows], None]

FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NUMBER = re.compile(r"[+-]?[\d.,]+")
CELL_CHARACTERS = 32_767
_GROUP_ROWS = 5_000
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384
_SHEET_EXACT_BELOW = 10**11  # a longer number is shown with an exponent, and soon loses digits


def _write_json_lines(path: Path, _columns: Types, rows: Rows) -> None:
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def _write_json_array(path: Path, _columns: Types, rows: Rows) -> None:
    with path.open("wb") as file:
        file.write(b"[")
        file.writelines((b",\n" if number else b"\n") + msgspec.json.encode(row) for number, row in enumerate(rows))
        file.write(b"\n]\n")


def _write_delimited(path: Path, columns: Types, rows: Rows, *, separator: str) -> None:
    """Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)


def _inert(value: Any) -> str:
    text = _as_text(value)
    is_number = isinstance(value, int | float) or _NUMBER.fullmatch(text)
    return f"'{text}" if FORMULA.match(text) and not is_number else text


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):  # our sentences
        return "\n".join(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return "" if value is None else msgspec.json.encode(value).decode()


def _write_workbook(path: Path, columns: Types, rows: Rows) -> None:
    """Text longer than a cell can hold goes on in further columns."""
    import xlsxwriter

    widths, height = dict.fromkeys(columns, 1), 1
    for row in rows:
        height += 1
        for column, value in row.items():
            if value and (width := len(_pieces(value))) > widths[column]:
                widths[column] = width
    header = [f"{column} ({n + 1})" if n else column for column in columns for n in range(widths[column])]
    starts = dict(zip(widths, accumulate(widths.values(), initial=0), strict=False))
    if height > _SHEET_ROWS or len(header) > _SHEET_COLUMNS:
        raise NewsfoldError("the result has more rows or columns than a spreadsheet holds: write .csv or .jsonl")
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as workbook:
            sheet = workbook.add_worksheet("articles")
            sheet.add_write_handler(str, _write_text)
            sheet.set_column(0, len(header) - 1, 24)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, height - 1, len(header) - 1)
            sheet.write_row(0, 0, [name[:CELL_CHARACTERS] for name in header], workbook.add_format({"bold": True}))
            for number, row in enumerate(rows, 1):
                for column, start in starts.items():
                    if (value := row.get(column)) is not None:
                        sheet.write_row(number, start, _pieces(value))
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError behind it


def _pieces(value: Any) -> list[Any]:
    if isinstance(value, (int, float)) and abs(value) < _SHEET_EXACT_BELOW:
        return [value]
    text = _as_text(value)
    if len(text) <= CELL_CHARACTERS // 2:
        return [text] if text else []
    size = CELL_CHARACTERS if max(text) <= "\uffff" else CELL_CHARACTERS // 2  # an emoji counts twice
    return [text[start : start + size] for start in range(0, len(text), size)]


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """XlsxWriter would otherwise make formulas and links, and copy `<r>…</r>` into the sheet as its own XML."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, *style)


def _write_parquet(path: Path, columns: Types, rows: Rows) -> None:
    """A column of the user's has the type that all its values fit, and is text if there is none."""
    import pyarrow.parquet

    known = {str: pyarrow.string(), float: pyarrow.float64(), int: pyarrow.int64()}
    known |= {tuple: pyarrow.list_(pyarrow.string()), datetime: pyarrow.timestamp("us", "UTC")}
    types = {column: known[kind] if kind else pyarrow.null() for column, kind in columns.items()}
    for group in _groups(rows):
        for column in (column for column, kind in columns.items() if kind is None):
            types[column] = _common_type(types[column], [row.get(column) for row in group])
    schema = pyarrow.schema(
        {name: pyarrow.string() if kind == pyarrow.null() else kind for name, kind in types.items()}
    )
    with pyarrow.parquet.ParquetWriter(path, schema) as file:
        for group in _groups(rows):
            cells = {column: [row.get(column) for row in group] for column in columns}
            for column in (field.name for field in schema if field.type == pyarrow.string()):
                cells[column] = [None if cell is None else _as_text(plain_value(cell)) for cell in cells[column]]
            file.write_table(pyarrow.table(cells, schema=schema))


def _common_type(earlier: Any, values: list[Any]) -> Any:
    import pyarrow

    kinds = set(map(type, values)) - {type(None)}
    if str not in kinds and (len(kinds) < 2 or kinds == {int, float}):
        with suppress(pyarrow.ArrowException, ValueError, TypeError, OverflowError):
            schemas = [pyarrow.schema({"": kind}) for kind in (earlier, pyarrow.array(values).type)]
            common = pyarrow.unify_schemas(schemas, promote_options="permissive").types[0]
            if "struct<>" not in str(common):  # which Parquet cannot hold
                return common
    return pyarrow.string()


def _groups(rows: Rows) -> Iterator[list[dict[str, Any]]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, _GROUP_ROWS)), [])


JSON_WRITERS: dict[str, Writer] = {
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json_array,
}
_WRITERS: dict[str, Writer] = JSON_WRITERS | {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}


def writer_for(path: Path) -> Writer:
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise NewsfoldError(f"an output's name must end in one of {', '.join(_WRITERS)}")
    if write is _write_parquet and not find_spec("pyarrow"):
        raise MissingExtra("Parquet", "parquet")
    return write
