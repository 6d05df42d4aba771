"""Finds the articles in a JSON object that holds many: an API's envelope, a feed, or a table."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from newsfold.errors import Unusable
from newsfold.files.read.tables import distinct_names
from newsfold.intake.envelopes import is_envelope
from newsfold.intake.names import TEXTS, fields_of, follow, has_text, is_usable
from newsfold.intake.values import has_words

_DEPTH = 5
USUAL_LIST = re.compile(
    "items?|entry|entries|content|articles|news|data|list|results|hits|documents|docs|records", re.I
)
"""Names decide only what the shape leaves open, such as a list that is empty or broken."""
_LIST_OF_A_FEED = re.compile("items|entries|articles|features|messages|posts", re.IGNORECASE)
"""Under a bare title, even an empty list of such a name shows that the title is a feed's."""
OWN_LIST = re.compile(
    """relat | similar | recommend | link | image | img | photo | video | media | attach | comment | repl | section
     | paragraph | author | tag | categor | 관련 | 사진 | 이미지 | 댓글 | 相关 | 图片 | 评论""",
    re.IGNORECASE | re.VERBOSE,
)
"""In the name of a list that belongs to one article."""


def unpack(value: Any, chosen: Mapping[str, str], depth: int = _DEPTH) -> list[Any] | None:
    """The rows that a value holds, or None if it is a single row itself. A row may be an `Unusable`."""
    if not (depth and isinstance(value, dict) and not {list, dict}.isdisjoint(map(type, value.values()))):
        return None
    if is_envelope(value):
        return None
    for read in (_from_split, _from_columns):
        if (rows := read(value, chosen)) is not None:
            return rows
    return _from_envelope(value, chosen, depth)


def without_wrapper(value: Any, chosen: Mapping[str, str], depth: int = _DEPTH) -> Any:
    """Many APIs put each record in an object with no text, as in `{"kind": "post", "data": {"title": …}}`.

    Gives the record with the wrapper's other fields, or any other value as it is.
    """
    if not (depth and isinstance(value, dict) and dict in map(type, value.values())):
        return value
    if is_usable(fields_of(value, chosen)) or is_envelope(value):
        return value
    followed = {theirs.partition(".")[0] for theirs in chosen.values()}
    free = (name for name in value if name not in followed and not OWN_LIST.search(name))
    inner = {name: without_wrapper(value[name], chosen, depth - 1) for name in free}
    records = [name for name in inner if has_text(fields := _filled(inner[name], chosen)) and len(fields) > 1]
    if len(records) != 1:
        return value
    return {name: part for name, part in value.items() if name != records[0]} | inner[records[0]]


def _filled(value: Any, chosen: Mapping[str, str]) -> set[str]:
    """The fields of ours in which an object has something."""
    if not isinstance(value, dict):
        return set()
    fields = fields_of(value, chosen).items()
    return {kind for kind, paths in fields if any(has_words(follow(value, path)) for path in paths)}


def _from_envelope(value: dict[str, Any], chosen: Mapping[str, str], depth: int) -> list[Any] | None:
    """The articles in all of an envelope's lists. In doubt it is one row, which at worst is reported as unusable."""
    own = _filled(value, chosen)
    if _is_whole(own) or _is_blank_article(value, own, chosen):
        return None
    if not has_text(own) and _is_keyed(value, chosen):
        return [_indexed(key, row) for key, row in value.items()]
    lists = {name: rows for name, inner in value.items() if (rows := _rows_in(inner, chosen, depth - 1)) is not None}
    usual = [name for name in lists if USUAL_LIST.fullmatch(name) or isinstance(value[name], dict)]
    wrapped = [inner for name, inner in value.items() if name not in lists and _is_whole(_filled(inner, chosen))]

    found = _article_lists(lists, usual, chosen, own, has_article=bool(wrapped))
    if found:
        return wrapped + [row for name in found for row in lists[name]]
    if _is_bare_title(own) and any(_LIST_OF_A_FEED.fullmatch(name) and not rows for name, rows in lists.items()):
        return []
    is_empty_page = usual and not (own & {*TEXTS, "url"} or wrapped)
    return [row for name in usual for row in lists[name]] if is_empty_page else None


def _article_lists(
    lists: Mapping[str, list[Any]], usual: list[str], chosen: Mapping[str, str], own: set[str], *, has_article: bool
) -> list[str]:
    """Those that show the object to be an envelope, and then any others whose rows have a title and a little more."""
    fields = {name: [_filled(row, chosen) for row in rows] for name, rows in lists.items()}
    free = [name for name in lists if not OWN_LIST.search(name)]

    def having(names: Iterable[str], test: Callable[[set[str]], bool]) -> set[str]:
        return {name for name in names if any(map(test, fields[name]))}

    is_titled = has_text(own)
    sure = having(usual, (lambda row: "title" in row) if is_titled else has_text)
    sure |= having(free if is_titled or has_article else lists, _is_whole)
    if not (sure or is_titled or has_article):
        sure = having(free, lambda row: "title" in row or is_dated_text(row))
    elif not sure and _is_bare_title(own):
        sure = having(free, is_dated_text)
    likely = having(free, lambda row: "title" in row and bool(row & {"url", "summary"}))
    return [name for name in lists if name in sure | likely] if sure else []


def _rows_in(inner: Any, chosen: Mapping[str, str], depth: int) -> list[Any] | None:
    if not isinstance(inner, list):
        return unpack(inner, chosen, depth)
    unpacked = ((item, unpack(item, chosen, depth)) for item in inner)
    return [row for item, rows in unpacked for row in ([without_wrapper(item, chosen)] if rows is None else rows)]


def _is_whole(fields: set[str]) -> bool:
    return "title" in fields and bool(fields & {"body", "html"})


def is_dated_text(fields: Set[str]) -> bool:
    """A post or an alert has a text and a date. A link or a paragraph has no date."""
    return bool(fields & {"body", "html", "summary"}) and bool(fields & {"published_at", "other_date"})


def _is_bare_title(fields: set[str]) -> bool:
    return "title" in fields and not fields & {"id", "url", "body", "html", "summary"}


def _is_keyed(value: dict[str, Any], chosen: Mapping[str, str]) -> bool:
    """`{"0": article, "1": article}`, or by any other keys if every one is an article."""
    if not all(isinstance(row, dict) for row in value.values()):
        return False
    texts = [has_text(_filled(row, chosen)) for row in value.values()]
    return any(texts) if all(map(str.isdigit, value)) else len(texts) > 1 and all(texts)


def _is_blank_article(value: dict[str, Any], own: set[str], chosen: Mapping[str, str]) -> bool:
    """It must be reported, and neither vanish nor give way to its comments."""
    fields = fields_of(value, chosen)
    texts = (follow(value, path) for kind in ("title", "body") for path in fields.get(kind, []))
    return not has_text(own) and any(not isinstance(text, list | dict) for text in texts)


def _from_split(value: dict[str, Any], chosen: Mapping[str, str]) -> list[Any] | None:
    """`{"columns": [names], "data": [[cells], …]}`"""
    names, rows = value.get("columns"), value.get("data")
    if not (isinstance(names, list) and isinstance(rows, list)) or has_text(fields_of(value, chosen)):
        return None
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return None
    header = distinct_names(names)
    return [dict(zip(header, row, strict=True)) for row in rows]


def _from_columns(value: dict[str, Any], chosen: Mapping[str, str]) -> list[Any] | None:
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
        _indexed(key, {name: cells[key] if name in names else cells for name, cells in value.items()}) for key in rows
    ]


def _indexed(key: int | str, row: dict[str, Any]) -> dict[str, Any]:
    return {"index": key} | row if isinstance(key, str) else row


def _keys(cells: Any) -> list[Any] | None:
    """None for one value, or an object around one."""
    if isinstance(cells, list):
        return list(range(len(cells)))
    return list(cells) if isinstance(cells, dict) and not has_words(cells) else None


def _holds_texts(cells: list[Any] | dict[str, Any]) -> bool:
    """And not objects, which may be articles themselves."""
    return not any(isinstance(cell, dict) for cell in (cells.values() if isinstance(cells, dict) else cells))
