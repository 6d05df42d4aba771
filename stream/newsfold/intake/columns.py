"""Reads the forms in which Kafka Connect and Debezium write a column's value."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from hashlib import md5
from typing import Any
from uuid import UUID

from newsfold.intake.names import fields_of

_EPOCH = datetime(1970, 1, 1)
_DAY_TYPES = ("io.debezium.time.Date", "org.apache.kafka.connect.data.Date")
_TIME_TYPES = {  # nanoseconds in each one's unit
    "io.debezium.time.Timestamp": 10**6,
    "io.debezium.time.MicroTimestamp": 10**3,
    "io.debezium.time.NanoTimestamp": 1,
}
_DAYS_IN_A_ROW = range(1, 100_000)
_DAYS_IN_ANY_RECORD = range(10_000, 25_569)
"""These are 1997 to 2039 as days since 1970. As a spreadsheet's serial numbers, they would all be before 1970."""

_MARKER = "__debezium_unavailable_value"
_MARKER_BYTES = _MARKER.encode()
_UNAVAILABLE_TEXTS = frozenset(
    (
        _MARKER,
        b64encode(_MARKER_BYTES).decode(),  # a binary column
        _MARKER_BYTES.hex(),
        json.dumps({_MARKER: _MARKER}, separators=(",", ":")),  # an hstore
        str(UUID(bytes=md5(_MARKER_BYTES, usedforsecurity=False).digest(), version=3)),  # in an array of UUIDs
    )
)
_LONGEST_UNAVAILABLE = max(map(len, _UNAVAILABLE_TEXTS))
_UNAVAILABLE_NUMBERS = list(_MARKER_BYTES)


def is_unavailable(value: Any) -> bool:
    """Tells Debezium's stand-in for a long PostgreSQL value that an update did not change."""
    if isinstance(value, str):
        return len(value) <= _LONGEST_UNAVAILABLE and value in _UNAVAILABLE_TEXTS
    if isinstance(value, list):
        return is_unavailable(value[0]) if len(value) == 1 else value == _UNAVAILABLE_NUMBERS
    return isinstance(value, dict) and _MARKER in value


def field_schemas(schema: Any) -> dict[str, Any]:
    fields = schema.get("fields") if isinstance(schema, dict) else None
    return {str(it.get("field")): it for it in fields if isinstance(it, dict)} if isinstance(fields, list) else {}


def typed_values(row: Mapping[str, Any], types: Mapping[str, Any], *, has_zone: bool) -> dict[str, Any]:
    """Gives the row with its dates, timestamps and decimals as text."""
    return {name: _typed(value, types.get(name, {}), has_zone) for name, value in row.items()}


def count_days(record: dict[str, Any], chosen: Mapping[str, str], *, is_row: bool) -> dict[str, Any]:
    """A DATE column is a count of days since 1970. With no schema, only its name and its size tell that."""
    days = _DAYS_IN_A_ROW if is_row else _DAYS_IN_ANY_RECORD
    counts = {name for name, value in record.items() if type(value) is int and value in days}
    if not counts:
        return record
    fields = fields_of(record, chosen)
    dates = {path[0] for kind in ("published_at", "updated_at") for path in fields.get(kind, ())}
    return record | {name: _day(record[name]) for name in counts & dates}


def _day(days: int) -> str:
    return (_EPOCH + timedelta(days=days)).date().isoformat()


def _typed(value: Any, schema: Mapping[str, Any], has_zone: bool) -> Any:
    """A value that does not suit its type stays as it is."""
    kind = schema.get("name")
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        if kind in _DAY_TYPES:
            return _day(value)
        if kind in _TIME_TYPES and isinstance(value, int):
            moment = _EPOCH + timedelta(microseconds=value * _TIME_TYPES[kind] // 1000)
            return moment.isoformat() + ("" if has_zone else "Z")
        if kind == "org.apache.kafka.connect.data.Decimal":
            digits = int.from_bytes(b64decode(value, validate=True), signed=True)
            return str(Decimal(f"{digits}e{-int(schema['parameters']['scale'])}"))
    return value
