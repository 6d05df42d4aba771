"""Reads Parquet. One value that Python cannot hold costs only itself, or its row."""

import shutil
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Any

import pyarrow
from pyarrow import types
from pyarrow.parquet import ParquetFile

from newsfold.errors import Unusable
from newsfold.files.read.parquet_size import BATCH_BYTES, require_small
from newsfold.files.read.streams import BadFile, Row
from newsfold.files.read.tables import distinct_names

_MOST_ROWS_IN_A_BATCH = 256
_NOT_UTF8 = Unusable("not_utf8", "has a string that is not UTF-8")


def read_parquet(stream: IO[bytes]) -> Iterator[Row]:
    with TemporaryFile() as copy:  # its table of contents is at its end, and a pipe cannot seek
        shutil.copyfileobj(stream, copy)
        try:
            size = require_small(copy, copy.tell())
            for number, record in enumerate(_records(ParquetFile(copy, coerce_int96_timestamp_unit="us"), size), 1):
                yield Row(f"row {number}", record)
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise BadFile(f"not Parquet that can be read ({error})") from None


def _records(file: Any, size: int) -> Iterator[dict[str, Any] | Unusable]:
    names = distinct_names(file.schema_arrow.names)
    in_utc = {column.path.partition(".")[0] for column in file.schema if column.physical_type == "INT96"}  # Spark's
    kinds = [_python_type(field.type, "UTC" if field.name in in_utc else None) for field in file.schema_arrow]
    rows = min(_MOST_ROWS_IN_A_BATCH, 1 + file.metadata.num_rows * BATCH_BYTES // (1 + size))
    for batch in file.iter_batches(batch_size=rows, use_threads=False):
        columns = [_values(column, kind) for column, kind in zip(batch.columns, kinds, strict=True)]
        for values in zip(*columns, strict=True):
            yield _NOT_UTF8 if any(value is _NOT_UTF8 for value in values) else dict(zip(names, values, strict=True))


def _python_type(kind: Any, default_zone: str | None) -> Any:
    """Gives the nearest type that Python has: with no nanoseconds, and no time zone that this machine lacks."""
    if types.is_timestamp(kind):  # with a zone, the number is in UTC, whatever the zone's name
        zone = default_zone if kind.tz is None else kind.tz if _is_known(kind.tz) else "UTC"
        return pyarrow.timestamp("us" if kind.unit == "ns" else kind.unit, zone)
    if types.is_time64(kind):
        return pyarrow.time64("us")
    if types.is_duration(kind) and kind.unit == "ns":
        return pyarrow.duration("us")
    if types.is_struct(kind):
        return pyarrow.struct([field.with_type(_python_type(field.type, default_zone)) for field in kind])
    if types.is_map(kind):
        return pyarrow.map_(kind.key_type, _python_type(kind.item_type, default_zone))
    if types.is_list(kind) or types.is_large_list(kind):
        inner = _python_type(kind.value_type, default_zone)
        return kind if inner == kind.value_type else pyarrow.large_list(inner)
    return kind


def _is_known(zone: str) -> bool:
    try:
        pyarrow.scalar(0, pyarrow.timestamp("s", zone)).as_py()
    except (ValueError, LookupError, OSError):
        return False
    return True


def _values(column: Any, kind: Any) -> list[Any]:
    if column.type != kind:
        column = column.cast(kind, safe=False)
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError):
        return [_value(scalar) for scalar in column]


def _value(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return _NOT_UTF8
    except (ValueError, OverflowError):  # as text, it is an unusable date like any other
        return f"{scalar.type} out of range: {getattr(scalar, 'value', '')}"
