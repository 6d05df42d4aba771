"""A stand-in for Schema Registry: the few calls of its REST API that serializers and deserializers make."""

import json
import re
import threading
from base64 import b64encode
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qs, quote, unquote
from uuid import UUID

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass

from newsfold.settings.reading import OUR_FIELDS

Serializer = Callable[[Mapping[str, Any]], bytes]

BY_TOPIC: dict[str, Any] = {"subject.name.strategy.type": "TOPIC"}
CONTEXT = SerializationContext("articles", MessageField.VALUE)


class StandInRegistry:
    """While `status` is set, it answers every call with that. Without `has_guids` it is like an older registry."""

    def __init__(self, password: str = "s3cret/p@ss") -> None:
        self.status: int | None = None
        self.has_guids = True
        self._schemas: list[dict[str, Any]] = []
        login = "Basic " + b64encode(f"reader:{password}".encode()).decode()
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                status = registry.status or (401 if self.headers["Authorization"] != login else None)
                answer = {"error_code": status, "message": "no"} if status else registry._answer(self.path, body)
                self.send_response(status or (404 if "error_code" in answer else 200))
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            def do_POST(self) -> None:
                self.do_GET()

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://reader:{quote(password, safe='')}@{address}"
        self.client = SchemaRegistryClient({"url": f"http://{address}", "basic.auth.user.info": f"reader:{password}"})

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def serializers(self) -> dict[str, Serializer]:
        """Confluent's own, for articles whose fields are all text."""
        fields = [{"name": name, "type": ["null", "string"], "default": None} for name in OUR_FIELDS]
        schema = json.dumps({"type": "record", "name": "Article", "fields": fields})
        avro = AvroSerializer(self.client, schema, conf=BY_TOPIC)
        file = FileDescriptorProto(name="article.proto", syntax="proto3")
        described = file.message_type.add(name="Article")
        for number, name in enumerate(OUR_FIELDS, 1):
            described.field.add(name=name, number=number, type=FieldDescriptorProto.TYPE_STRING)
        pool = descriptor_pool.DescriptorPool()
        pool.Add(file)
        message = GetMessageClass(pool.FindMessageTypeByName("Article"))
        protobuf = ProtobufSerializer(message, self.client, BY_TOPIC)
        return {
            "Avro": lambda record: avro(dict(record), CONTEXT) or b"",
            "Protobuf": lambda record: protobuf(ParseDict(record, message()), CONTEXT) or b"",
        }

    def _answer(self, url: str, body: bytes) -> Any:
        path, _, query = url.partition("?")
        if path == "/subjects":
            return [schema["subject"] for schema in self._schemas]
        kind, name, *rest = map(unquote, re.sub("^/(schemas/)?", "", path).split("/"))
        if (kind == "guids" and not self.has_guids) or (kind == "ids" and int(name) >= 2**31):
            return {"error_code": 404, "message": "HTTP 404 Not Found"}
        if body:
            sent = json.loads(body) | {"subject": name, "version": 1}
            if known := [each for each in self._schemas if sent.items() <= each.items()]:
                return known[0]
            id = len(self._schemas) + 1
            self._schemas.append(sent | {"id": id, "guid": str(UUID(int=id))})
            return self._schemas[-1]
        for schema in self._schemas:
            if str(schema[kind.removesuffix("s")]) == name and rest in ([], ["versions", "1"]):
                as_text = schema.get("schemaType") == "PROTOBUF" and parse_qs(query).get("format") != ["serialized"]
                return schema | {"schema": 'syntax = "proto3";'} if as_text else schema
        return {"error_code": 40403, "message": "Schema not found"}
