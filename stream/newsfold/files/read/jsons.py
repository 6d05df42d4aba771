"""Reads JSON Lines and JSON documents, and what is sound in a broken one."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

from newsfold.errors import Unusable
from newsfold.files.read.layouts import OWN_LIST, USUAL_LIST, is_dated_text, unpack, without_wrapper
from newsfold.files.read.streams import Row, require_decoded
from newsfold.intake.limits import MAX_BYTES, too_deep, too_large
from newsfold.intake.names import fields_of
from newsfold.intake.payload import LENIENT, as_record, not_json, parse_json

_LIST_OF_OBJECTS = re.compile(r'"([^"\\\n]{1,100})"\s*:\s*\[\s*(?=\{)')
_NAME = re.compile(r'"([^"\\\n]{1,100})"\s*:')
_OPENING = 2_000
"""The characters at the start of a list in which to look for a title."""
_INDENT = 80
_AHEAD = 4 * MAX_BYTES
"""The characters of an array that are held beyond the element being read."""
_BETWEEN_ROWS = re.compile(r"(?:[\s,\ufeff\]]++|\[(?=\s*[{\]]))*+")  # appending to an array file gives `][`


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


def read_json_document(file: TextIO, chosen: Mapping[str, str]) -> Iterator[Row]:
    """Takes an array one element at a time, so that a broken or unfinished one costs only itself.

    So too the list in an envelope that cannot be parsed whole.
    """
    text = file.read(2 * _AHEAD).removeprefix("\ufeff")
    is_array, in_envelope = text.lstrip().startswith("["), False
    if not is_array:
        text += file.read()
    line, counted, item, has_more = 1, 0, 0, is_array
    untold: Row | None = None
    position = len(text) - len(text.lstrip().removeprefix("["))
    while (position := _skip(text, position)) < len(text) or has_more:
        if has_more and len(text) - position < _AHEAD:
            line += text.count("\n", counted, position)
            counted = min(position, _INDENT)
            has_more = bool(more := file.read(_AHEAD))
            text, position = text[position - counted :] + more, counted
            continue
        if in_envelope and text[position] in '}"':  # its list has ended, and another may follow
            following = text.find("\n{", position) + 1 or len(text)
            listed = _next_list(text, position, following, chosen)
            position, in_envelope = listed or following, listed is not None
            if untold and not in_envelope:
                yield untold
                untold = None
            continue
        line += text.count("\n", counted, position)
        counted, item = position, item + 1
        place = f"line {line}" if line >= item else f"line {line}, item {item}"
        try:
            value, end = LENIENT.raw_decode(text, position)
            require_decoded(text[position:end])
        except (json.JSONDecodeError, RecursionError, Unusable) as error:
            bad, sibling = Row(place, _as_unusable(error, line, position)), _next_sibling(text, position)
            if has_more and sibling == len(text):
                bad = Row(place, too_large())
            if not (is_array or in_envelope) and (listed := _next_list(text, position, sibling, chosen)):
                position, item, in_envelope, untold = listed, item - 1, True, bad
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


def _next_list(text: str, start: int, end: int, chosen: Mapping[str, str]) -> int | None:
    """Where the first article of a broken envelope's next list starts."""
    for listed in _LIST_OF_OBJECTS.finditer(text, start, end + 1):
        if USUAL_LIST.fullmatch(listed[1]):
            return listed.end()
        fields = fields_of(dict.fromkeys(_NAME.findall(text, listed.end(), listed.end() + _OPENING)), chosen)
        if not OWN_LIST.search(listed[1]) and ("title" in fields or is_dated_text(fields.keys())):
            return listed.end()
    return None


def _next_sibling(text: str, position: int) -> int:
    """Where the next object starts: on a line with the same indent or, in a file of one line, after `},`."""
    before = text[max(position - _INDENT, 0) : position].rpartition("\n")[2]
    pattern = r"\}\s*,\s*(?=\{)" if before.strip() else rf"\n{before}(?=\{{)"
    found = re.compile(pattern).search(text, position)
    return found.end() if found else len(text)


def _as_unusable(error: Exception, line: int, position: int) -> Unusable:
    if isinstance(error, json.JSONDecodeError):
        error.lineno = line + error.doc.count("\n", position, error.pos)
        return not_json(error)
    return error if isinstance(error, Unusable) else too_deep()


def _rows(value: Any, place: str, chosen: Mapping[str, str]) -> Iterator[Row]:
    items = unpack(value, chosen)
    if items is None:
        yield _row(without_wrapper(value, chosen), place)
    else:
        yield from (_row(item, f"{place}, item {number}") for number, item in enumerate(items, 1))


def _row(value: Any, place: str) -> Row:
    try:
        return Row(place, value if isinstance(value, Unusable) else as_record(value))
    except Unusable as error:
        return Row(place, error)
