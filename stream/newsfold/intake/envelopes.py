"""Takes a database row out of what Kafka Connect and Debezium put around it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from newsfold.errors import Unusable
from newsfold.intake.columns import count_days, field_schemas, is_unavailable, typed_values
from newsfold.intake.payload import as_record, parse_json
from newsfold.intake.values import plain_record, plain_value

DELETED_ROW = "__deleted"
"""How Debezium marks a delete when it flattens its own events."""

_FLATTENED_MARKS = frozenset((DELETED_ROW, "__op"))
_PARTS = ("payload.", "after.", "before.")


class Unwrapped(NamedTuple):
    values: dict[str, Any]
    is_row: bool = False
    """It came from a database's change log."""
    left_out: tuple[str, ...] = ()
    """The columns that an update did not change and did not send. Their values are None."""


def is_envelope(record: Mapping[str, Any]) -> bool:
    return _is_connect(record) or _is_change(record)


def unwrap(record: dict[str, Any], chosen: Mapping[str, str], *, has_zone: bool) -> Unwrapped:
    """Gives the row in an envelope. Any other record stays whole, and so does an envelope that `chosen` leads into.

    A timestamp from a column with no zone is UTC, unless the user `has_zone` for it.
    """
    is_wrapped = is_envelope(record) and not any(theirs.startswith(_PARTS) for theirs in chosen.values())
    row, types = _open(record) if is_wrapped else (record, {})
    left_out = tuple(name for name, value in row.items() if is_unavailable(value))
    if left_out:
        row = row | dict.fromkeys(left_out)
    if row.get("__op") == "d":
        row = row | {DELETED_ROW: True}
    is_row = is_wrapped or bool(left_out) or not _FLATTENED_MARKS.isdisjoint(row)
    values = typed_values(row, types, has_zone=has_zone) if types else count_days(row, chosen, is_row=is_row)
    return Unwrapped(values, is_row, left_out)


def key_columns(key: dict[str, Any]) -> dict[str, Any]:
    """Gives the primary key in a change's Kafka key."""
    columns = unwrap(plain_record(key), {}, has_zone=False).values
    document_id = columns.get("id")
    if isinstance(document_id, str) and document_id.startswith(("{", '"')):  # MongoDB's connector writes it as JSON
        return {"id": plain_value(parse_json(document_id))}
    return columns


def _is_connect(record: Mapping[str, Any]) -> bool:
    return "payload" in record and "schema" in record and len(record) == 2


def _is_change(record: Mapping[str, Any]) -> bool:
    if "after" in record or "before" in record:
        return record.get("op") in ("c", "u", "r", "d")
    # A MongoDB delete has neither row, and Protobuf leaves out fields that are null.
    return record.get("op") == "d" and "source" in record and "ts_ms" in record


def _open(envelope: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Gives the row, and the schema of each column that has one."""
    record, schema = envelope, None
    if _is_connect(envelope):
        if envelope["payload"] is None:
            raise Unusable("tombstone", "the envelope has no payload")
        record, schema = _row(envelope["payload"]), envelope["schema"]
    if _is_change(record):
        record, schema = _changed_row(record), field_schemas(schema).get("after")
    return record, field_schemas(schema)


def _changed_row(change: Mapping[str, Any]) -> dict[str, Any]:
    """A column that an update left out has the value from before the update, if the change tells that."""
    before = _row(change.get("before") or {})
    if change["op"] == "d":
        return before | {DELETED_ROW: True}
    after = _row(change.get("after") or {})
    return {name: (before.get(name) or value) if is_unavailable(value) else value for name, value in after.items()}


def _row(value: Any) -> dict[str, Any]:
    """MongoDB's connectors write a document as JSON text."""
    return plain_record(as_record(parse_json(value))) if isinstance(value, str) else as_record(value)
