"""Reads spreadsheets."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from newsfold.files.read.streams import HEAD_BYTES, BadFile, Row, require_usual_growth
from newsfold.files.read.tables import Cells, NoTextColumn, read_table

_EXACT_BELOW = 2**53
_MOST_EMPTY_CELLS = 5_000_000
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)??r=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*+(?<!/)>""")


def read_workbook(content: bytes, chosen: Mapping[str, str], columns: Sequence[str]) -> Iterator[Row]:
    """Every visible sheet that has a text column. The others are covers and notes."""
    _require_small(content)
    refusals = []
    read_any = False
    for name, table in _sheets(content):
        cells = (Cells(f"sheet {name}, row {number}", list(map(_cell, row))) for number, row in enumerate(table, 1))
        try:
            for row in read_table(cells, chosen, columns):
                read_any = True
                yield row
        except NoTextColumn as refusal:
            refusals.append((len(table), refusal))
    if refusals and not read_any:
        raise max(refusals, key=lambda refused: refused[0])[1]


def _sheets(content: bytes) -> Iterator[tuple[str, list[list[Any]]]]:
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                table = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                rows_above = table.start[0] if table.start else 0
                yield sheet.name, [[]] * rows_above + table.to_python()
    except CalamineError as error:
        raise BadFile(f"not a spreadsheet that can be read ({error})") from None


def _cell(value: Any) -> Any:
    """A spreadsheet has only floats, and 17.0 is the id 17."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_BELOW else value


def _require_small(content: bytes) -> None:
    """calamine holds every cell up to a sheet's last row and column, so one stray value can take gigabytes."""
    with suppress(BadZipFile, zlib.error, EOFError, RuntimeError), ZipFile(BytesIO(content)) as archive:
        require_usual_growth(len(content), sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    _require_compact(sheet)


def _require_compact(sheet: IO[bytes]) -> None:
    filled, last_row, last_column, rest = 0, 0, b"", b""
    while chunk := sheet.read(HEAD_BYTES):
        whole, _, rest = (rest + chunk).rpartition(b"<")
        rest = b"<" + rest[:1000]
        if cells := _FILLED_CELL.findall(whole):
            filled += len(cells)
            last_row = max(last_row, *map(int, {row for _, row in cells}))
            last_column = max({last_column, *(column for column, _ in cells)}, key=_column_number)
    if last_row * _column_number(last_column) - filled > max(_MOST_EMPTY_CELLS, 10 * filled):
        raise BadFile(
            f"a sheet has values as far as column {last_column.decode()} and row {last_row}, and so more empty cells "
            f"than the limit of {_MOST_EMPTY_CELLS:,}. Delete the stray values outside its table"
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
