"""From a file's bytes to its lines, without reading more than its start ahead."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, TextIO

from newsfold.errors import Unusable
from newsfold.files.read.rows import BadFile
from newsfold.files.read.streams import HEAD_BYTES

LONGEST_LINE = 16 << 20

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp949", "gb18030", "cp1252"]
_UNDECODABLE = "\udcff"  # no decoder gives this for valid bytes
codecs.register_error("newsfold.mark", lambda error: (_UNDECODABLE, error.end))


def detect_encoding(head: bytes) -> str:
    """A few damaged characters do not make a UTF-8 file something else: they cost only their rows."""
    text = head.decode(errors="replace")
    damaged = text.count("\ufffd") - head.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if 2 * damaged <= beyond_ascii and b"\n\0" not in head and b"\0\n" not in head:
        return "utf_8"
    from charset_normalizer import from_bytes

    if len(head) == HEAD_BYTES and b"\0" not in head:
        head = head[: head.rfind(b"\n") + 1] or head  # the last character may be cut
    if (best := from_bytes(head, cp_isolation=_ENCODINGS).best()) is None:
        raise BadFile("not text in an encoding that can be recognised. If it is text, name one with --encoding")
    return best.encoding


def open_text(stream: IO[bytes], encoding: str) -> TextIO:
    return io.TextIOWrapper(stream, encoding=encoding, errors="newsfold.mark", newline="")


def read_lines(text: TextIO) -> Iterator[str]:
    """A line too long to hold is cut, and is then still far past the limit for a row."""
    while line := text.readline(LONGEST_LINE):
        rest = line
        while len(rest) == LONGEST_LINE and not rest.endswith(("\n", "\r")):
            rest = text.readline(LONGEST_LINE)
        yield line.removeprefix("\ufeff")  # files joined with cat have a mark each


def require_decoded(text: str) -> None:
    if _UNDECODABLE in text:
        raise Unusable("not_utf8", "has bytes that are not in the file's encoding. If many rows do, give --encoding")
