"""Reads spreadsheets."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from newsfold.files.read.rows import BadFile, Row
from newsfold.files.read.tables import Cells, NoTextColumn, read_table

_EXACT_BELOW = 2**53


def read_workbook(content: bytes, chosen: Mapping[str, str], columns: Sequence[str]) -> Iterator[Row]:
    """Every visible sheet that has a text column. The others are covers and notes."""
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
