"""Finds the articles in a JSON object that holds many: an API's envelope, a feed, or a table as pandas writes it."""

import re
from collections.abc import Mapping
from typing import Any

from newsfold.errors import Unusable
from newsfold.intake.names import TEXTS, fields_of, follow, has_text
from newsfold.intake.values import text_of

_DEPTH = 5
_FEED_LISTS = ("items", "item", "entries", "entry")
USUAL_LISTS = (*_FEED_LISTS, "articles", "news", "data", "list", "results", "hits", "documents", "docs", "records")
"""Names decide only what the shape leaves open, such as a list that is empty or broken."""
OWN_LIST = re.compile(
    """relat | similar | recommend | link | image | img | photo | video | media | attach | comment | section | paragraph
     | author | tag | categor | 관련 | 사진 | 이미지 | 댓글 | 相关 | 图片 | 评论""",
    re.IGNORECASE | re.VERBOSE,
)
"""In the name of a list that belongs to one article."""

_IDENTITY = frozenset(("id", "url", "published_at"))
_FULL_TEXTS = frozenset(("body", "html"))


def unpack(value: Any, chosen: Mapping[str, str], depth: int = _DEPTH) -> list[Any] | None:
    """The rows that a value holds, or None if it is a single row itself. A row may be an `Unusable`."""
    if not (depth and isinstance(value, dict) and any(isinstance(inner, list | dict) for inner in value.values())):
        return None
    for read in (_from_split, _from_columns):
        if (rows := read(value, chosen)) is not None:
            return rows
    return _from_envelope(value, chosen, depth)


def filled(value: Any, chosen: Mapping[str, str]) -> set[str]:
    """The fields of ours in which an object has something."""
    if not isinstance(value, dict):
        return set()
    fields = fields_of(value, chosen).items()
    return {kind for kind, paths in fields if any(_has_words(follow(value, path)) for path in paths)}


def _has_words(value: Any) -> bool:
    try:
        return bool(text_of(value))
    except RecursionError:  # the reader refuses the row
        return True


def _from_split(value: dict[str, Any], chosen: Mapping[str, str]) -> list[Any] | None:
    """`{"columns": [names], "data": [[cells], …]}`"""
    names, rows = value.get("columns"), value.get("data")
    if not (isinstance(names, list) and isinstance(rows, list)) or has_text(fields_of(value, chosen)):
        return None
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return None
    return [dict(zip(map(str, names), row, strict=True)) for row in rows]


def _from_columns(value: dict[str, Any], chosen: Mapping[str, str]) -> list[Any] | None:
    """`{"title": […], "body": […]}`, or with `{"0": …, "1": …}` for each list.

    Scrapy, too, gives each field of one article as a list, but not several titles with as many bodies or links.
    """
    fields = fields_of(value, chosen)
    names = {kind: fields[kind][0][0] for kind in (*TEXTS, *_IDENTITY) if kind in fields}
    keys = {kind: _row_keys(value[name]) for kind, name in names.items()}
    if not all(keys.get(kind, True) for kind in ("title", "body", "id", "url")):
        return None
    keys = {kind: each for kind, each in keys.items() if each}
    if not has_text(keys):
        return None
    lead = next(iter(keys))
    rows = keys[lead]
    if any(each != rows for each in keys.values()):
        if lead == "title" and len(rows) > 1 and any(keys.get(kind) == rows for kind in _IDENTITY):
            return [Unusable("bad_row", f"the lists {', '.join(names[kind] for kind in keys)} differ in length")]
        return None
    if isinstance(value[names[lead]], list):
        is_table = len(rows) > 1 and (lead == "title" or len(keys) > 1)
    else:
        is_table = len(keys) > 1 or all(map(str.isdigit, rows))
    if not is_table:
        return None
    columns = {name for name, cells in value.items() if _keys(cells) == rows}
    return [
        _indexed(key, {name: cells[key] if name in columns else cells for name, cells in value.items()}) for key in rows
    ]


def _keys(cells: Any) -> list[Any]:
    if isinstance(cells, list):
        return list(range(len(cells)))
    return list(cells) if isinstance(cells, dict) else []


def _row_keys(cells: Any) -> list[Any]:
    """Empty for what is no column: one value, an object around one, or objects, which may be articles themselves."""
    keys = _keys(cells)
    if (isinstance(cells, dict) and _has_words(cells)) or any(isinstance(cells[key], dict) for key in keys):
        return []
    return keys


def _indexed(key: int | str, row: dict[str, Any]) -> dict[str, Any]:
    return {"index": key} | row if isinstance(key, str) else row


def _from_envelope(value: dict[str, Any], chosen: Mapping[str, str], depth: int) -> list[Any] | None:
    """The articles in all of an envelope's lists. An article that has a list of its own is not one."""
    own = filled(value, chosen)
    if own & _FULL_TEXTS:
        if "title" in own or not _body_is_articles(value, chosen):
            return None
        own -= _FULL_TEXTS
    is_record = has_text(own) or "url" in own
    lists = {
        name: rows
        for name, inner in value.items()
        if not (is_record and OWN_LIST.search(name)) and (rows := _rows_in(inner, chosen, depth - 1)) is not None
    }
    if found := [rows for name, rows in lists.items() if _are_articles(name, rows, own, chosen)]:
        return [row for rows in found for row in rows]
    if is_record:
        return None
    if all(has_text(filled(row, chosen)) for row in value.values()) and (len(value) > 1 or min(value).isdigit()):
        return [_indexed(key, row) for key, row in value.items()]
    usual = [rows for name, rows in lists.items() if name.lower() in USUAL_LISTS or isinstance(value[name], dict)]
    return [row for rows in usual for row in rows] if usual and not _is_blank_article(value, chosen) else None


def _rows_in(inner: Any, chosen: Mapping[str, str], depth: int) -> list[Any] | None:
    if not isinstance(inner, list):
        return unpack(inner, chosen, depth)
    unpacked = ((item, unpack(item, chosen, depth)) for item in inner)
    return [row for item, rows in unpacked for row in ([item] if rows is None else rows)]


def _body_is_articles(value: dict[str, Any], chosen: Mapping[str, str]) -> bool:
    """A page of results may be called `content`. Paragraphs have no titles."""
    bodies = (follow(value, path) for path in fields_of(value, chosen).get("body", []))
    return any(isinstance(body, list) and any("title" in filled(part, chosen) for part in body) for body in bodies)


def _are_articles(name: str, rows: list[Any], own: set[str], chosen: Mapping[str, str]) -> bool:
    """A wrapper may have a title and a description too, but its articles have more."""
    each = (filled(row, chosen) for row in rows)
    if not has_text(own) or name.lower() in _FEED_LISTS:
        return any(map(has_text, each))
    return any("title" in fields and _substance(fields) > _substance(own) for fields in each)


def _substance(fields: set[str]) -> int:
    return len(fields & _IDENTITY) + (3 if fields & _FULL_TEXTS else "summary" in fields)


def _is_blank_article(value: dict[str, Any], chosen: Mapping[str, str]) -> bool:
    """It must be reported, and not vanish as an envelope with no rows."""
    fields = fields_of(value, chosen)
    return any(not isinstance(follow(value, path), list | dict) for kind in TEXTS for path in fields.get(kind, []))
