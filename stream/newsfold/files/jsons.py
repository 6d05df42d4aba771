"""Reads JSON Lines, JSON arrays, and the envelopes that APIs put around them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from newsfold.errors import Unusable
from newsfold.files.decoding import require_decoded
from newsfold.files.rows import Row
from newsfold.intake.limits import MAX_BYTES, too_deep, too_large
from newsfold.intake.names import find_fields, has_text
from newsfold.intake.payload import LENIENT, as_record, not_json, parse_json

_ENVELOPES = ("items", "articles", "data", "results", "documents", "docs", "records", "news", "response")
_ENVELOPE_DEPTH = 3
_ENVELOPED_LIST = re.compile(rf'"(?:{"|".join(_ENVELOPES)})"\s*:\s*\[\s*(?=\{{)', re.IGNORECASE)
_BETWEEN_ROWS = re.compile(r"(?:[\s,\ufeff\]]|\[(?=\s*[{\]]))*")  # appending to an array file gives `][`


def read_json_lines(lines: Iterable[str], chosen: Mapping[str, str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            if len(line) > MAX_BYTES + len("\r\n"):
                raise too_large()
            require_decoded(line)
            value = parse_json(line.rstrip("\r\n").removesuffix(","))
        except Unusable as error:
            yield Row(f"line {number}", error)
        else:
            yield from _rows(value, f"line {number}", chosen)


def read_json_document(text: str, chosen: Mapping[str, str]) -> Iterator[Row]:
    """Takes an array one element at a time, so that a broken or unfinished one costs only itself.

    So too the list in an envelope that cannot be parsed whole.
    """
    line, counted, item = 1, 0, 0
    is_array, in_envelope = text.lstrip().startswith("["), False
    untold: Row | None = None
    position = len(text) - len(text.lstrip().removeprefix("["))
    while (position := _skip(text, position)) < len(text):
        if in_envelope and text[position] in '}"':  # its list has ended, and another may follow
            listed = _ENVELOPED_LIST.search(text, position)
            position = listed.end() if listed else len(text)
            continue
        line += text.count("\n", counted, position)
        counted, item = position, item + 1
        place = f"line {line}" if line >= item else f"line {line}, item {item}"
        try:
            value, end = LENIENT.raw_decode(text, position)
            require_decoded(text[position:end])
        except (json.JSONDecodeError, RecursionError, Unusable) as error:
            bad, sibling = Row(place, _as_unusable(error)), _next_sibling(text, position)
            if not (is_array or in_envelope) and (listed := _ENVELOPED_LIST.search(text, position, sibling + 1)):
                position, item, in_envelope, untold = listed.end(), item - 1, True, bad
            else:
                position, untold = sibling, None
                yield bad
        else:
            yield from _rows(value, place, chosen)
            position = end
    if untold:  # the fault lay in no article
        yield untold


def _skip(text: str, position: int) -> int:
    between = _BETWEEN_ROWS.match(text, position)
    return between.end() if between else position


def _next_sibling(text: str, position: int) -> int:
    """Where the next object starts: on a line with the same indent or, in a file of one line, after `},`."""
    before = text[max(position - 80, 0) : position].rpartition("\n")[2]
    pattern = r"\}\s*,\s*(?=\{)" if before.strip() else rf"\n{before}(?=\{{)"
    found = re.compile(pattern).search(text, position)
    return found.end() if found else len(text)


def _as_unusable(error: Exception) -> Unusable:
    if isinstance(error, json.JSONDecodeError):
        return not_json(error)
    return error if isinstance(error, Unusable) else too_deep()


def _rows(value: Any, place: str, chosen: Mapping[str, str]) -> Iterator[Row]:
    items = _unwrap(value, chosen, _ENVELOPE_DEPTH)
    if items is None:
        yield _row(value, place)
    else:
        yield from (_row(item, f"{place}, item {number}") for number, item in enumerate(items, 1))


def _row(value: Any, place: str) -> Row:
    try:
        return Row(place, as_record(value))
    except Unusable as error:
        return Row(place, error)


def _unwrap(value: Any, chosen: Mapping[str, str], depth: int) -> list[Any] | None:
    """The articles in all of an envelope's lists. An article that has a list of its own is not one."""
    if not (depth and isinstance(value, dict)):
        return None
    parts = [inner for name, inner in value.items() if isinstance(inner, list | dict) and name.lower() in _ENVELOPES]
    if not parts or _is_article(value, chosen):
        return None
    unwrapped = (inner if isinstance(inner, list) else _unwrap(inner, chosen, depth - 1) for inner in parts)
    lists = [items for items in unwrapped if items is not None]
    with_articles = [items for items in lists if any(_has_text(item, chosen) for item in items)]
    return list(chain.from_iterable(with_articles or lists)) if lists else None


def _has_text(item: Any, chosen: Mapping[str, str]) -> bool:
    return isinstance(item, dict) and has_text(find_fields(list(item), chosen))


def _is_article(value: dict[str, Any], chosen: Mapping[str, str]) -> bool:
    """A feed has a title and a description too, but beside `items` that have their own."""
    fields = find_fields(list(value), chosen)
    items = value.get("items")
    if items and isinstance(items, list) and _has_text(items[0], chosen):
        return any(path != ("description",) for path in fields.get("body", []))
    return has_text(fields)
