"""From a file's bytes to its lines, without seeking or reading far ahead, and what every format makes of them."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple, TextIO

from newsfold.errors import NewsfoldError, Unusable

HEAD_BYTES = 1 << 20
LONGEST_LINE = 16 << 20
_MOST_GROWTH, _FREE_BYTES = 100, 15 << 20  # news text grows four or five times when it is unzipped

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp949", "gb18030", "cp1252"]
_UNDECODABLE = "\udcff"  # no decoder gives this for valid bytes
codecs.register_error("newsfold.mark", lambda error: (_UNDECODABLE, error.end))


class Row(NamedTuple):
    place: str
    """Where a person finds it in the file, such as `line 12`."""
    content: dict[str, Any] | Unusable


class BadFile(NewsfoldError):
    """A file, or the rest of it, cannot be read. The message does not name it."""


class _Rewound(io.RawIOBase):
    """A stream whose start was already read. Standard input cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest
        self.given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        self.given += len(chunk)
        return len(chunk)


def peek(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    """The start of a stream, and a stream that still begins there."""
    head = stream.read(HEAD_BYTES)
    return head, io.BufferedReader(_Rewound(head, stream))


class Unzipped(io.RawIOBase):
    """Ends where the data is damaged, since a crawler that was killed leaves good rows before that."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._packed = _Rewound(b"", stream)
        self._file = gzip.GzipFile(fileobj=self._packed, mode="rb")
        self.damaged = False
        self.limited = True
        """Whether its growth is."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            if self.limited and not self.damaged:
                require_usual_growth(self._packed.given, self._file.tell())
            return 0 if self.damaged else self._file.readinto1(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self.damaged = True
            return 0


def require_usual_growth(packed: int, unpacked: int, most_growth: int = _MOST_GROWTH) -> None:
    """A small file must not take all the memory."""
    if unpacked > max(_FREE_BYTES, most_growth * packed):
        raise BadFile(
            f"unzipped, it is larger than the limit of {most_growth:,} times its size. Save it as JSON Lines or CSV, "
            "which have no such limit"
        )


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
        raise BadFile("a binary file, or text in an unknown encoding. If it is text, name that with --encoding")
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
