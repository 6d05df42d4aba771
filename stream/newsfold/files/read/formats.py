"""Tells a file's format by its content, and gives its rows."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import IO, Literal

from newsfold.errors import MissingExtra, Unusable
from newsfold.files.read.delimited import read_delimited
from newsfold.files.read.feeds import is_xml, read_feed
from newsfold.files.read.jsons import read_json_document, read_json_lines
from newsfold.files.read.streams import BadFile, Row, Unzipped, detect_encoding, open_text, peek, read_lines
from newsfold.files.read.workbooks import read_workbook

FORMATS = "JSON Lines, JSON, CSV, TSV, xlsx, Parquet, RSS and Atom"

_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1\x15"
_OTHER_FILES: dict[str, bytes | tuple[bytes, ...]] = {
    "a PDF file": b"%PDF-",
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"),
    "an SQLite database": b"SQLite format 3\0",
    "an Avro file": b"Obj\x01",
    "an Arrow or Feather file": b"ARROW1\0",
    "packed by another program than gzip": (b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a"),
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_ARRAY = re.compile(r"\s*\[\s*(?:\{|\]\s*$|.{10000})")  # no table starts with so long a line
_OBJECT = re.compile(r'\s*\{\s*["}]')
_OPEN_ENDED = re.compile(r"\s*\{(?:.*(?:\[|\{|[^}],))?[ \t]*[\r\n]")
_WHOLE_LINE = re.compile(r'^\{ ?".*\},?\s*$', re.MULTILINE)


def read_rows(
    stream: IO[bytes], name: str, encoding: str | None, chosen: Mapping[str, str], columns: Sequence[str]
) -> Iterator[Row]:
    """Raises `BadFile` if no row can be read. `chosen` is the `field` setting."""
    head, stream = peek(stream)
    unzipped = Unzipped(stream)
    if head.startswith(_GZIP):
        head, stream = peek(io.BufferedReader(unzipped))
    if head.startswith(_WORKBOOKS):
        yield from read_workbook(stream.read(), chosen, columns)
    elif head.startswith(_PARQUET):
        yield from _read_parquet(stream)
    elif not columns and is_xml(head):
        yield from read_feed(head, stream, encoding)
    else:
        encoding, opening = _decode_opening(head, encoding)
        kind = _format_of("".join(opening), PurePath(name.lower().removesuffix(".gz")).suffix)
        text, unzipped.limited = open_text(stream, encoding), kind == "document"
        match kind:
            case "lines":
                yield from read_json_lines(read_lines(text), chosen)
            case "document":
                yield from read_json_document(text, chosen)
            case "table":
                yield from read_delimited(opening, read_lines(text), chosen, columns)
    if unzipped.damaged:
        yield Row("the end", Unusable("bad_row", "the gzip data is damaged or cut short, and the rest is lost"))


def _read_parquet(stream: IO[bytes]) -> Iterator[Row]:
    try:
        from newsfold.files.read.parquet import read_parquet
    except ImportError:
        raise MissingExtra("Parquet", "parquet") from None
    return read_parquet(stream)


def _decode_opening(head: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The encoding and the first lines, unless the file is no text."""
    for kind, start in _OTHER_FILES.items():
        if head.startswith(start):
            raise BadFile(f"it is {kind}. newsfold reads {FORMATS}")
    encoding = encoding or detect_encoding(head)
    try:
        opening = list(read_lines(open_text(io.BytesIO(head), encoding)))
    except UnicodeError as error:
        raise BadFile(f"not {encoding}: {error}") from None
    first = opening[0][:1000] if opening else ""
    if len(_CONTROL.findall(first)) > len(first) / 10:
        raise BadFile(f"it is a binary file. newsfold reads {FORMATS}")
    return encoding, opening


def _format_of(opening: str, suffix: str) -> Literal["lines", "document", "table"]:
    """Names mislead, so the suffix only decides what the content leaves open."""
    named_lines = suffix in (".jsonl", ".ndjson", ".jl")
    if _ARRAY.match(opening):
        return "document"
    has_lines = named_lines or ("\n" in opening.strip() and _WHOLE_LINE.search(opening))
    if _OBJECT.match(opening) and (_OPEN_ENDED.match(opening) or not has_lines):
        return "document"
    if named_lines or (suffix not in (".csv", ".tsv") and _WHOLE_LINE.search(opening)):
        return "lines"
    return "document" if suffix == ".json" else "table"
