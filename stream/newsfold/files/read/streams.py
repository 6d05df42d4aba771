"""Streams of bytes that can be looked into, and unzipped, without seeking."""

import gzip
import io
import zlib
from typing import IO, Any

HEAD_BYTES = 1 << 20


class _Rewound(io.RawIOBase):
    """A stream whose start was already read. Standard input cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)


def peek(stream: IO[bytes]) -> tuple[bytes, IO[bytes]]:
    """The start of a stream, and a stream that still begins there."""
    head = stream.read(HEAD_BYTES)
    return head, io.BufferedReader(_Rewound(head, stream))


class Unzipped(io.RawIOBase):
    """Ends where the data is damaged, since a crawler that was killed leaves good rows before that."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._file = gzip.GzipFile(fileobj=stream, mode="rb")
        self.damaged = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return 0 if self.damaged else self._file.readinto1(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            self.damaged = True
            return 0
