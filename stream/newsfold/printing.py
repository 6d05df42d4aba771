"""Keeps a crawler's text from forging a line or steering a terminal."""

import re

import msgspec

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_C1_CONTROL = re.compile(rb"\xc2([\x80-\x9f])")


def printable(text: str) -> str:
    """The text with its control characters spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_json(value: object) -> bytes:
    """JSON need not escape U+0080 to U+009F, but a terminal obeys them as it does an escape sequence."""
    return _C1_CONTROL.sub(lambda found: b"\\u%04x" % found[1][0], msgspec.json.encode(value))
