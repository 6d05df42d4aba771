"""A text in a few bytes that tell whether another text is the same, or is its start. No word can be read from them."""

from itertools import accumulate, takewhile
from zlib import crc32

_HEADER = 7
_STOPS = list(accumulate(range(48), lambda stop, _: stop * 13 // 10, initial=16))
"""An outline is the text's length and checksum, and then one byte of the checksum up to each of these."""


def outline(text: str) -> bytes:
    data = text.encode()
    marks, checksum, start = bytearray(), 0, 0
    for stop in _STOPS:
        if stop > len(data):
            break
        checksum, start = crc32(data[start:stop], checksum), stop
        marks.append(checksum & 0xFF)
    return len(data).to_bytes(3) + crc32(data[start:], checksum).to_bytes(4) + marks


def length(outlined: bytes) -> int:
    """In bytes."""
    return int.from_bytes(outlined[:3])


def is_start(short: bytes, long: bytes) -> bool:
    """The last quarter of `short`, or less, goes unchecked."""
    return len(short) > _HEADER and length(short) < length(long) and long.startswith(short[_HEADER:], _HEADER)


def shared_start(first: bytes, second: bytes) -> int:
    """At least this many bytes are the same at the start of both."""
    marks = zip(_STOPS, first[_HEADER:], second[_HEADER:], strict=False)
    return max((stop for stop, *_ in takewhile(lambda mark: mark[1] == mark[2], marks)), default=0)
