"""Makes a record's values safe to publish, and finds the text in them."""

import math
import re
import sys
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from newsfold.intake.limits import MAX_DEPTH, too_deep

_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_INTEGER = 10 ** (sys.int_info.default_max_str_digits - 1)
_WRAPPED = ("name", "rendered", "value", "main", "text", "#text", "$oid", "$date", "$numberLong")
_SENTENCE_ENDS = tuple('.!?…。！？"”')
_PLACEHOLDER = re.compile(
    r"""[\s<\[(\#]*
        (?: null | none | nil | undefined | nan | nat | n/?a | \\N | removed | deleted | [-.]*
          | (?:내용|본문)?\ ?없음 | [원전본]문\ ?보기 | 暂?无(?:内容|正文)? | only\ available\ in\ [a-z\ ]+\ plans?
          | Element\ body\ at\ 0x\w+ )
        [\s>\])]*""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_PLACEHOLDER = 80


def plain_record(record: Mapping[Any, Any], depth: int = 1) -> dict[str, Any]:
    """A copy that can be written as JSON in UTF-8. A lone surrogate becomes U+FFFD, and NaN null."""
    copy: dict[str, Any] = {}
    for given, value in record.items():
        name = given if type(given) is str and given.isascii() else _encodable(str(given))
        if name in copy:
            name = f"{name}_{len(copy)}"
        copy[name] = value if type(value) is str and value.isascii() else plain_value(value, depth)
    return copy


def text_of(value: object, separator: str = ", ") -> str:
    """The text in a plain value: a string, a number, a list of paragraphs, or an object around one of these."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        pieces = [text for part in value if (text := text_of(part, separator))]
        return ("" if _is_styled_text(value, pieces) else separator).join(pieces)
    if isinstance(value, dict):
        return next((text_of(value[name], separator) for name in _WRAPPED if name in value), "")
    if value is None or isinstance(value, bool):
        return ""
    return str(value).removesuffix(".0")


def _is_styled_text(parts: list[Any], pieces: list[str]) -> bool:
    """In `["Fire at ", {"type": "bold", "text": "Dale"}]`, the pieces are parts of one sentence, and no paragraphs."""
    is_mixed = any(isinstance(part, str) for part in parts) and any(
        isinstance(part, dict) and part.get("text") for part in parts
    )
    return is_mixed and not all(piece.endswith(_SENTENCE_ENDS) for piece in pieces[:-1])


def has_words(value: object) -> bool:
    try:
        return bool(text_of(value))
    except RecursionError:  # the reader refuses it
        return True


def is_placeholder(text: str) -> bool:
    """What a database, pandas, R or a feed writes where it has no value, or the caption of a link to it."""
    return len(text) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(text) is not None


def plain_value(value: Any, depth: int = 1) -> Any:
    if type(value) is str:
        return _encodable(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) < _LONGEST_INTEGER else str(Decimal(value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping | list | tuple | set):
        if depth >= MAX_DEPTH:
            raise too_deep()
        if isinstance(value, Mapping):
            return plain_record(value, depth + 1)
        return [plain_value(part, depth + 1) for part in value]
    return _from_python(value, depth)


def _from_python(value: Any, depth: int) -> Any:
    """What only a library caller or a spreadsheet can give."""
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas's missing values
        return None
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if type(value).__name__ == "datetime64":  # in nanoseconds, `tolist` gives a number, which would be read as UTC
        value = value.astype("datetime64[us]")
    if hasattr(value, "tolist") and depth < MAX_DEPTH:  # NumPy's numbers and arrays
        return plain_value(value.tolist(), depth + 1)
    return _encodable(str(value))


def _encodable(text: str) -> str:
    if not text.isascii():
        try:
            text.encode("utf-32")  # the quickest test for a surrogate
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text
