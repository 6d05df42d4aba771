"""Reads a table that JSON holds by its columns, as pandas and a crawler's parallel lists do."""

from collections.abc import Mapping
from typing import Any

from newsfold.errors import Unusable
from newsfold.files.read.tables import distinct_names
from newsfold.intake.names import TEXTS, fields_of, has_text
from newsfold.intake.values import has_words


def from_split(value: dict[str, Any], chosen: Mapping[str, str]) -> list[Any] | None:
    """`{"columns": [names], "data": [[cells], …]}`"""
    names, rows = value.get("columns"), value.get("data")
    if not (isinstance(names, list) and isinstance(rows, list)) or has_text(fields_of(value, chosen)):
        return None
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return None
    header = distinct_names(names)
    return [dict(zip(header, row, strict=True)) for row in rows]


def from_columns(value: dict[str, Any], chosen: Mapping[str, str]) -> list[Any] | None:
    """`{"title": […], "body": […]}`, or with `{"0": …, "1": …}` for each list."""
    paths = {kind: found[0] for kind, found in fields_of(value, chosen).items()}
    fields = {kind: value[path[0]] for kind, path in paths.items() if len(path) == 1}
    columns = {kind: keys for kind, cells in fields.items() if (keys := _keys(cells)) is not None}
    texts = [kind for kind in TEXTS if kind in paths]
    if not texts or not all(kind in columns and _holds_texts(fields[kind]) for kind in texts):
        return None
    rows = columns[texts[0]]
    uneven = [paths[kind][0] for kind, keys in columns.items() if keys != rows]
    has_company = len(columns) - len(uneven) > 1
    if isinstance(fields[texts[0]], dict):
        is_table = has_company or all(map(str.isdigit, rows))
    else:  # Scrapy, too, gives each field of one article as a list, but its title in two pieces at most
        is_one_page = any(kind in fields and kind not in columns for kind in ("id", "url"))
        is_table = (len(rows) > 2 and "title" in texts) or (len(rows) > 1 and has_company and not is_one_page)
    if not (is_table and rows):
        return None
    if uneven:
        return [Unusable("bad_row", f"{', '.join(uneven)} and {paths[texts[0]][0]} differ in length")]
    names = {name for name, cells in value.items() if _keys(cells) == rows}
    return [
        indexed(key, {name: cells[key] if name in names else cells for name, cells in value.items()}) for key in rows
    ]


def indexed(key: int | str, row: dict[str, Any]) -> dict[str, Any]:
    return {"index": key} | row if isinstance(key, str) else row


def _keys(cells: Any) -> list[Any] | None:
    """None for one value, or an object around one."""
    if isinstance(cells, list):
        return list(range(len(cells)))
    return list(cells) if isinstance(cells, dict) and not has_words(cells) else None


def _holds_texts(cells: list[Any] | dict[str, Any]) -> bool:
    """And not objects, which may be articles themselves."""
    return not any(isinstance(cell, dict) for cell in (cells.values() if isinstance(cells, dict) else cells))
