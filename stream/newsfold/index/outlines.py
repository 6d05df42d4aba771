"""A text in a few bytes that tell whether another text is the same, or is its start. No word can be read from them.

An outline is the text's length and checksum, and then one byte of the checksum up to each stop. The stops are the ends
of the first sentences, and a ladder of lengths that are each 40% more than the last.
"""

from bisect import bisect
from itertools import accumulate
from zlib import crc32

_HEADER = 7
_LADDER = list(accumulate(range(36), lambda stop, _: stop * 14 // 10, initial=16))
_STOP, _ASIAN_STOP = b".", "。".encode()
_SENTENCES = 12


def outline(data: bytes) -> bytes:
    sentences = (data.replace(_ASIAN_STOP, b"  .") if _ASIAN_STOP[0] in data else data).split(_STOP, _SENTENCES)[:-1]
    stops = [*_LADDER[: bisect(_LADDER, len(data))], *accumulate([len(each) + 1 for each in sentences])]
    marks, checksum, start = [], 0, 0
    for stop in sorted(stops):
        checksum, start = crc32(data[start:stop], checksum), stop
        marks.append(checksum & 0xFF)
    return len(data).to_bytes(3) + crc32(data[start:], checksum).to_bytes(4) + bytes(marks)


def length(outlined: bytes) -> int:
    """In bytes."""
    return int.from_bytes(outlined[:3])


def is_start(short: bytes, long: bytes) -> bool:
    """What follows the last stop of `short` goes unchecked."""
    return len(short) > _HEADER and length(short) < length(long) and long.startswith(short[_HEADER:], _HEADER)


def start_alike(first: bytes, second: bytes) -> bool:
    """They agree up to more than half of the stops of the first."""
    half = (len(first) + _HEADER) // 2 + 1
    return len(first) > _HEADER and first[_HEADER:half] == second[_HEADER:half]
