"""Works out how large a Parquet file is when it is unpacked, without unpacking much of it at once."""

from collections.abc import Iterator
from typing import IO, Any

from pyarrow import compute, types
from pyarrow.parquet import ParquetFile

from newsfold.files.read.streams import require_usual_growth

BATCH_BYTES = 32 << 20

_MOST_GROWTH = 1_000  # Parquet keeps a repeated text once, and a crawl may have each page hundreds of times
_ROW_BYTES, _VALUE_BYTES = 100, 8  # what even an empty one takes
_SHARED_STARTS = "DELTA_BYTE_ARRAY"


def require_small(source: IO[bytes], packed: int) -> int:
    """Gives the unpacked size in bytes, or raises `BadFile` as soon as that passes the limit."""
    unpacked = 0
    for size in _sizes(source):
        unpacked += size
        require_usual_growth(packed, unpacked, _MOST_GROWTH)
    return unpacked


def _sizes(source: IO[bytes]) -> Iterator[int]:
    """First come the sizes that the table of contents tells, so that what is read afterwards is known to fit."""
    contents = ParquetFile(source).metadata
    texts = []
    for group in range(contents.num_row_groups):
        yield contents.row_group(group).num_rows * _ROW_BYTES
        for column in range(contents.num_columns):
            chunk = contents.row_group(group).column(column)
            yield chunk.total_uncompressed_size
            yield chunk.num_values * max(_VALUE_BYTES, contents.schema.column(column).length)
            if chunk.physical_type == "BYTE_ARRAY":
                texts.append((group, chunk))
    for group, chunk in texts:
        path = chunk.path_in_schema
        if _SHARED_STARTS in chunk.encodings:
            file = ParquetFile(source, metadata=contents)
            rows = 1 + BATCH_BYTES // (1 + chunk.total_uncompressed_size)  # no text is longer than its whole chunk
        elif chunk.has_dictionary_page:
            file = ParquetFile(source, metadata=contents, read_dictionary=[path])
            rows = 1 + chunk.num_values
        else:
            continue
        for batch in file.iter_batches(rows, [group], [path], use_threads=False):
            yield from map(_text_bytes, batch.columns)


def _text_bytes(array: Any) -> int:
    """Counts each text in a dictionary as often as it is used."""
    kind = array.type
    if types.is_dictionary(kind):
        return int(compute.sum(compute.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if types.is_struct(kind):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if types.is_nested(kind) else int(array.nbytes)
