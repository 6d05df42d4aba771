"""From the bytes of a Kafka value, or the text of a JSON row, to a record."""

import json
import math
import sys
from typing import Any

import msgspec

from newsfold.errors import Unusable
from newsfold.intake.limits import MAX_BYTES, too_deep, too_large

CAUSES = (
    "tombstone",
    "too_large",
    "avro_or_protobuf",
    "not_utf8",
    "not_json",
    "not_object",
    "too_deep",
    "no_text",
    "no_page",
)

_REGISTRY_MAGIC = b"\x00"
_REGISTRY_HEADER = 5  # the magic byte and a schema id
_AVRO_MAGIC = b"Obj\x01"
_FLOAT_DIGITS = 17
_KINDS = {list: "an array", str: "a string", bool: "true or false", type(None): "null"}


def decode_payload(value: bytes | None) -> dict[str, Any]:
    """The JSON object in a Kafka value, bare or in Schema Registry's framing. Raises only `Unusable`."""
    if value is None:
        raise Unusable("tombstone", "the message has no value")
    if len(value) > MAX_BYTES:
        raise too_large()
    if value.startswith(_REGISTRY_MAGIC) and len(value) > _REGISTRY_HEADER:
        value = value[_REGISTRY_HEADER:]
        if not value.lstrip().removeprefix(b"{").lstrip().startswith((b'"', b"}")):
            raise Unusable("avro_or_protobuf", "Avro or Protobuf in Schema Registry's framing: set schema_registry")
    elif value.startswith(_AVRO_MAGIC):
        raise Unusable("avro_or_protobuf", "an Avro container, which is not read")
    return as_record(parse_json(value))


def as_record(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Unusable("not_object", f"{_KINDS.get(type(value), 'a number')}, where an object was expected")
    return value


def parse_json(document: bytes | str) -> Any:
    """Also reads what crawlers write and the standard forbids: NaN, lone surrogates and raw control characters."""
    try:
        return _STRICT.decode(document)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return _parse_leniently(document)


def _parse_leniently(document: bytes | str) -> Any:
    try:
        text = document if isinstance(document, str) else document.decode("utf-8-sig", "surrogatepass")
        return LENIENT.decode(text)
    except UnicodeDecodeError as error:
        raise Unusable("not_utf8", f"not JSON in UTF-8: byte {error.start} is no character") from None
    except json.JSONDecodeError as error:
        raise not_json(error) from None
    except RecursionError:
        raise too_deep() from None


def not_json(error: json.JSONDecodeError) -> Unusable:
    problem = error.msg.removesuffix(" at").lower()
    line = f"line {error.lineno}, " if error.lineno > 1 else ""
    return Unusable("not_json", f"not JSON: {problem} at {line}column {error.colno}")


def _fraction(literal: str) -> float | str:
    """A number that a float cannot hold stays text, so that it keeps every digit."""
    digits = literal.lower().partition("e")[0].replace(".", "").strip("-0")
    number = float(literal)
    return number if len(digits) <= _FLOAT_DIGITS and math.isfinite(number) else literal


def _integer(literal: str) -> int | str:
    return int(literal) if len(literal) < sys.int_info.default_max_str_digits else literal


_STRICT = msgspec.json.Decoder(float_hook=_fraction)
LENIENT = json.JSONDecoder(parse_float=_fraction, parse_int=_integer, strict=False)
