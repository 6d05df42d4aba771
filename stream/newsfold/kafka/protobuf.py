"""Makes message classes from a Protobuf schema in Schema Registry, so that no generated code is needed."""

from base64 import b64decode
from collections.abc import Callable
from functools import cache
from io import BytesIO
from typing import Any

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer
from confluent_kafka.schema_registry.serde import SchemaId
from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.json_format import MessageToDict
from google.protobuf.message_factory import GetMessageClass


def protobuf_decoder(client: SchemaRegistryClient, schema: Schema) -> Callable[[bytes], Any]:
    """`schema` is in the registry's serialized form."""
    pool = descriptor_pool.DescriptorPool()
    added: set[str] = set()

    def add(name: str, source: Schema | None) -> None:
        if source:
            file = FileDescriptorProto.FromString(b64decode(source.schema_str or ""))
        else:  # a well-known type, which importing the deserializer has loaded
            file = FileDescriptorProto.FromString(descriptor_pool.Default().FindFileByName(name).serialized_pb)
        references = {reference.name: reference for reference in (source and source.references) or ()}
        for dependency in file.dependency:
            if dependency not in added:
                added.add(dependency)
                to = references.get(dependency)
                found = client.get_version(to.subject or "", to.version or 0, True, "serialized") if to else None
                add(dependency, found.schema if found else None)
        file.name = name
        pool.Add(file)

    add("default", schema)

    @cache
    def deserializer(first: int, *nested: int) -> Any:
        described = FileDescriptorProto.FromString(b64decode(schema.schema_str or "")).message_type[first]
        descriptor = pool.FindFileByName("default").message_types_by_name[described.name]
        for index in nested:
            descriptor = descriptor.nested_types[index]
        return ProtobufDeserializer(GetMessageClass(descriptor))

    def decode(value: bytes) -> Any:
        frame = SchemaId("PROTOBUF")
        frame.from_bytes(BytesIO(value))
        message = deserializer(*frame.message_indexes or [0])(value)
        return MessageToDict(message, preserving_proto_field_name=True, descriptor_pool=pool)

    return decode
