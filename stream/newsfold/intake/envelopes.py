"""Takes a database row out of what Kafka Connect and Debezium put around it."""

from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from newsfold.errors import Unusable
from newsfold.intake.names import fields_of
from newsfold.intake.payload import as_record, parse_json
from newsfold.intake.values import plain_record

DELETED_ROW = "__deleted"
"""How Debezium marks a delete when it flattens its own events."""

_EPOCH = datetime(1970, 1, 1)
_DAY_TYPES = ("io.debezium.time.Date", "org.apache.kafka.connect.data.Date")
_TIME_TYPES = {  # nanoseconds in each one's unit
    "io.debezium.time.Timestamp": 10**6,
    "io.debezium.time.MicroTimestamp": 10**3,
    "io.debezium.time.NanoTimestamp": 1,
}
_MOST_DAYS = 100_000
_UNAVAILABLE = "__debezium_unavailable_value"  # a long PostgreSQL value that an update did not change
_PARTS = ("payload.", "after.", "before.")


def is_envelope(record: Mapping[str, Any]) -> bool:
    return _is_connect(record) or _is_change(record)


def unwrap(record: dict[str, Any], chosen: Mapping[str, str], *, has_zone: bool) -> dict[str, Any]:
    """The row in an envelope, or any other record as it is. So too if the user's `field` leads into the envelope.

    A timestamp from a column with no zone is UTC, unless the user `has_zone` for it.
    """
    if not is_envelope(record) or any(theirs.startswith(_PARTS) for theirs in chosen.values()):
        return record
    schema = None
    if _is_connect(record):
        if record["payload"] is None:
            raise Unusable("tombstone", "the envelope has no payload")
        schema, record = record["schema"], _row(record["payload"])
    if _is_change(record):
        record, schema = _changed_row(record), _field_schemas(schema).get("after")
    types = _field_schemas(schema) or {  # without a schema, a day is still a count of days, and no spreadsheet's
        path[0]: {"name": _DAY_TYPES[0]}
        for path in fields_of(record, chosen).get("published_at", ())
        if isinstance(record[path[0]], int) and 0 < record[path[0]] < _MOST_DAYS
    }
    return {name: _typed(value, types.get(name, {}), has_zone) for name, value in record.items()}


def _is_connect(record: Mapping[str, Any]) -> bool:
    return "payload" in record and "schema" in record and len(record) == 2


def _is_change(record: Mapping[str, Any]) -> bool:
    return record.get("op") in ("c", "u", "r", "d") and ("after" in record or "before" in record)


def _changed_row(change: Mapping[str, Any]) -> dict[str, Any]:
    before = _row(change.get("before") or {})
    row = before | {DELETED_ROW: True} if change["op"] == "d" else _row(change.get("after") or {})
    known = {name: value for name, value in before.items() if value != _UNAVAILABLE}
    return {name: known.get(name) if value == _UNAVAILABLE else value for name, value in row.items()}


def _row(value: Any) -> dict[str, Any]:
    """MongoDB's connectors write a document as JSON text."""
    return plain_record(as_record(parse_json(value))) if isinstance(value, str) else as_record(value)


def _field_schemas(schema: Any) -> dict[str, Any]:
    fields = schema.get("fields") if isinstance(schema, dict) else None
    return {str(it.get("field")): it for it in fields if isinstance(it, dict)} if isinstance(fields, list) else {}


def _typed(value: Any, schema: Mapping[str, Any], has_zone: bool) -> Any:
    """A value that does not suit its type stays as it is."""
    kind = schema.get("name")
    with suppress(ArithmeticError, LookupError, TypeError, ValueError):
        if kind in _DAY_TYPES:
            return (_EPOCH + timedelta(days=value)).date().isoformat()
        if kind in _TIME_TYPES and isinstance(value, int):
            moment = _EPOCH + timedelta(microseconds=value * _TIME_TYPES[kind] // 1000)
            return moment.isoformat() + ("" if has_zone else "Z")
        if kind == "org.apache.kafka.connect.data.Decimal":
            digits = int.from_bytes(b64decode(value, validate=True), signed=True)
            return str(Decimal(f"{digits}e{-int(schema['parameters']['scale'])}"))
    return value
