"""Tells a file's format by its content, and gives its rows."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import IO, Literal

from newsfold.errors import Unusable
from newsfold.files.read.decoding import detect_encoding, open_text, read_lines
from newsfold.files.read.delimited import read_delimited
from newsfold.files.read.jsons import read_json_document, read_json_lines
from newsfold.files.read.rows import BadFile, Row
from newsfold.files.read.sheets import read_workbook
from newsfold.files.read.streams import Unzipped, peek

_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARRAY = re.compile(r"\s*\[\s*(?:\{|\]\s*$)")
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
    else:
        encoding = encoding or detect_encoding(head)
        try:
            opening = list(read_lines(open_text(io.BytesIO(head), encoding)))
        except UnicodeError as error:
            raise BadFile(f"not {encoding}: {error}") from None
        text = open_text(stream, encoding)
        match _format_of("".join(opening), PurePath(name.lower().removesuffix(".gz")).suffix):
            case "lines":
                yield from read_json_lines(read_lines(text), chosen)
            case "document":
                yield from read_json_document(text.read().removeprefix("\ufeff"), chosen)
            case "table":
                yield from read_delimited(opening, read_lines(text), chosen, columns)
    if unzipped.damaged:
        yield Row("the end", Unusable("bad_row", "the gzip data is damaged or cut short, and the rest is lost"))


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
