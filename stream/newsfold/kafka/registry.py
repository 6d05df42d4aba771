"""Reads Avro and Protobuf values with the schemas that Schema Registry holds."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from uuid import UUID

from newsfold.errors import MissingExtra, NewsfoldError, Unreachable, Unusable
from newsfold.intake.limits import MAX_BYTES
from newsfold.intake.payload import as_record, decode_payload, parse_json

if TYPE_CHECKING:
    from confluent_kafka.schema_registry import Schema, SchemaRegistryClient

Decoder = Callable[[bytes], Any]
Headers = Mapping[str, Any] | Iterable[tuple[str, Any]]

_FRAME_BYTES = {b"\x00": 5, b"\x01": 17}
"""A magic byte, and then a schema's id or its GUID."""
_FRAME_HEADER = "__value_schema_id"
_NO_SUCH_SCHEMA = 40403
_REFUSALS_OF_AN_ID = (400, 404, 422)
"""What a registry may say of an id that it cannot parse. A proxy or a wrong URL may say the same of every request."""
_CAUSE = "avro_or_protobuf"


class RegistryUnreachable(Unreachable):
    pass


class _IdRefused(NewsfoldError):
    """Either the message or the registry is at fault."""


class Registry:
    """Asks for each schema once, when a message first names it."""

    def __init__(self, url: str) -> None:
        try:
            from confluent_kafka.schema_registry import SchemaRegistryClient
        except ImportError as error:
            raise MissingExtra("Schema Registry", "avro") from error
        login = re.search(r"(?<=://)(.*)@", url)
        self._address = url.replace(login[0], "") if login else url  # the HTTP client logs its URLs
        config: dict[str, Any] = {"url": self._address, "timeout": 5, "max.retries": 0}
        if login:
            user, _, password = login[1].partition(":")
            config["basic.auth.user.info"] = f"{unquote(user)}:{unquote(password)}"
        # A client remembers a schema in the first form that it got, and Protobuf's are needed in another.
        self._client, self._protobuf_client = SchemaRegistryClient(config), SchemaRegistryClient(config)
        self._decoders: dict[bytes, Decoder] = {}

    @staticmethod
    def with_frame(value: bytes | None, headers: Headers | None) -> bytes | None:
        """Newer serializers may name the schema in a header. In front of the value, a dead letter keeps it too."""
        frame = dict(headers or ()).get(_FRAME_HEADER)
        return frame + value if isinstance(frame, bytes) and value is not None else value

    def decode(self, value: bytes | None) -> dict[str, Any]:
        """Raises `Unusable` only where the message is at fault."""
        size = _FRAME_BYTES.get((value or b"")[:1])
        if not (value and size and size <= len(value) <= MAX_BYTES):
            return decode_payload(value)
        frame = value[:size]
        try:
            return self._decode_framed(frame, value)
        except _IdRefused:
            self._require_answers()
        try:
            return self._decode_framed(frame, value)  # the registry may have come back only just now
        except _IdRefused:
            raise _no_schema(frame) from None

    def _require_answers(self) -> None:
        try:
            self._client.get_subjects(limit=1)
        except Exception as error:
            raise self._failure(error) from None

    def _decode_framed(self, frame: bytes, value: bytes) -> dict[str, Any]:
        try:
            if frame not in self._decoders:
                self._decoders[frame] = self._make_decoder(frame)
            return as_record(self._decoders[frame](value))
        except NewsfoldError:
            raise
        except Exception as error:
            raise self._blame(error, frame) from None

    def _make_decoder(self, frame: bytes) -> Decoder:
        try:
            kind = _fetch(self._client, frame).schema_type or "AVRO"
        except Exception as error:
            raise self._blame(error, frame, was_asking=True) from None
        if kind == "JSON":
            return lambda value: parse_json(value[len(frame) :])
        try:
            if kind == "PROTOBUF":
                from newsfold.kafka.protobuf import protobuf_decoder

                return protobuf_decoder(self._protobuf_client, _fetch(self._protobuf_client, frame, "serialized"))
            from confluent_kafka.schema_registry.avro import AvroDeserializer
        except ImportError as error:
            raise MissingExtra(f"Reading {kind.title()}", kind.lower()) from error
        avro: Decoder = AvroDeserializer(self._client)
        return avro

    def _blame(self, error: Exception, frame: bytes, *, was_asking: bool = False) -> NewsfoldError:
        """A deserializer may ask for the schemas that one refers to, so the registry can fail at any step."""
        from confluent_kafka.schema_registry.error import SchemaRegistryError

        if isinstance(error, SchemaRegistryError):
            if error.error_code == _NO_SUCH_SCHEMA:
                return _no_schema(frame)
            return _IdRefused() if error.http_status_code in _REFUSALS_OF_AN_ID else self._failure(error)
        if was_asking or type(error).__module__.startswith("httpx"):
            return self._failure(error)
        return Unusable(_CAUSE, f"it cannot be read by schema {_id_of(frame)}: {type(error).__name__} {error}")

    def _failure(self, error: Exception) -> NewsfoldError:
        status = getattr(error, "http_status_code", None)
        if status in (401, 403):
            return NewsfoldError(f"Schema Registry at {self._address} refused the user or the password in its URL")
        if status:
            return RegistryUnreachable(f"Schema Registry at {self._address} answers with HTTP {status}")
        return RegistryUnreachable(f"cannot use Schema Registry at {self._address}: {error}")


def _no_schema(frame: bytes) -> Unusable:
    return Unusable(_CAUSE, f"Schema Registry has no schema {_id_of(frame)}")


def _id_of(frame: bytes) -> int | str:
    return str(UUID(bytes=frame[1:])) if frame[0] else int.from_bytes(frame[1:])


def _fetch(client: "SchemaRegistryClient", frame: bytes, form: str | None = None) -> "Schema":
    id = _id_of(frame)
    return client.get_schema(id, fmt=form) if isinstance(id, int) else client.get_schema_by_guid(id, form)
