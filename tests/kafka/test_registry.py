"""Confluent's real serializers and client, against a stand-in for Schema Registry's REST API."""

import json
import sys
from datetime import UTC, datetime

import pytest
from confluent_kafka import Producer
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf import descriptor_pool, timestamp_pb2
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.message_factory import GetMessageClass

from dev.articles import make_articles
from dev.pipeline import encode
from dev.process import free_port
from dev.registry_server import BY_TOPIC, CONTEXT, StandInRegistry
from dev.waiting import wait_until
from newsfold.errors import MissingExtra, NewsfoldError, Unusable
from newsfold.intake.reader import ArticleReader
from newsfold.kafka.registry import Registry, RegistryUnreachable
from newsfold.settings import Settings
from tests.faults.promise import wait_for_log, with_copies
from tests.ops.observing import get, start_worker

NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.fixture
def registry():
    with StandInRegistry() as running:
        yield running


def read(registry, value):
    return ArticleReader(Settings()).read(Registry(registry.url).decode(value))


def test_json_avro_and_protobuf_get_the_same_verdicts(make_pipeline, registry):
    pipelines = []
    for serialize in (encode, *registry.serializers().values()):
        pipelines.append(pipeline := make_pipeline(partitions=1))
        pipeline.produce(map(serialize, with_copies(5)))
        pipeline.start_worker(env={"NEWSFOLD_SCHEMA_REGISTRY": registry.url})
    fields = ("id", "verdict", "reason", "duplicate_of", "scores", "title", "body", "url", "published_at")
    found = []
    for pipeline in pipelines:
        pipeline.wait_until_done()
        found.append([[event[name] for name in fields] for event in pipeline.events()])
    assert len(found[0]) == 15
    assert sorted(found[0]) == sorted(found[1]) == sorted(found[2])


def test_a_worker_waits_for_the_registry_and_shows_no_password(pipeline, registry):
    [article] = make_articles(1)
    pipeline.produce([registry.serializers()["Avro"](article)])
    registry.status = 503
    worker, url = start_worker(pipeline, "--log-level", "debug", "--schema-registry", registry.url)
    wait_for_log(worker, "waiting: Schema Registry at http://127.0.0.1")
    assert get(f"{url}/readyz").text == "waiting for registry\n"
    assert pipeline.lag() == 1
    registry.status = None
    assert wait_until(pipeline.events, "the verdict")[0]["body"] == article["body"]
    assert pipeline.read(pipeline.topics.dead_letter) == []
    assert "s3cret" not in worker.output


def test_only_the_message_can_be_blamed_for_a_dead_letter(registry):
    values = [serialize({"title": "A headline"}) for serialize in registry.serializers().values()]
    for value in (values[0][:8], values[1][:9], values[1][:5] + b"\x02\x08", b"\x00\x00\x00\x09\x09 no such schema"):
        with pytest.raises(Unusable) as refusal:
            read(registry, value)
        assert refusal.value.cause == "avro_or_protobuf"
    with pytest.raises(RegistryUnreachable):
        Registry(f"http://127.0.0.1:{free_port()}").decode(values[0])
    with pytest.raises(NewsfoldError, match="refused the user or the password"):
        Registry(registry.url.replace("s3cret", "wrong")).decode(values[0])
    for registry.status in (404, 429, 500):
        with pytest.raises(RegistryUnreachable):
            read(registry, values[1])


@pytest.mark.parametrize("value", [b"\x00\xff\xff\xff\xff a stray value", b"\x01 a stray value with no schema"])
def test_a_plain_404_is_a_dead_letter_while_the_registry_otherwise_answers(registry, value):
    registry.has_guids = False
    with pytest.raises(Unusable, match="has no schema"):
        read(registry, value)
    registry.status = 404
    with pytest.raises(RegistryUnreachable, match="HTTP 404"):
        read(registry, value)


def test_a_registry_that_comes_back_between_two_requests_costs_no_article(registry, monkeypatch):
    value, ask = registry.serializers()["Avro"]({"title": "A headline"}), SchemaRegistryClient.get_subjects

    def come_back(client, **options):
        registry.status = None
        return ask(client, **options)

    registry.status = 404
    monkeypatch.setattr(SchemaRegistryClient, "get_subjects", come_back)
    assert read(registry, value).title == "A headline"


def test_json_is_still_read_bare_or_framed(registry):
    id = registry.client.register_schema("plain", Schema("{}", "JSON"))
    for frame in (b"", b"\x00" + id.to_bytes(4)):
        assert read(registry, frame + b'{"title": "A headline"}').title == "A headline"


def test_avro_times_and_a_schema_named_in_a_header(registry):
    moment = {"name": "published_at", "type": {"type": "long", "logicalType": "timestamp-millis"}}
    schema = json.dumps({"type": "record", "name": "A", "fields": [{"name": "title", "type": "string"}, moment]})
    serialize = AvroSerializer(
        registry.client, schema, conf=BY_TOPIC | {"schema.id.serializer": header_schema_id_serializer}
    )
    context = SerializationContext("articles", "value", [])
    value = serialize({"title": "A headline", "published_at": NOON}, context)
    assert read(registry, Registry.with_frame(value, context.headers)).published_at == NOON


def test_a_nested_protobuf_message_that_refers_to_other_files(registry):
    text, message = FieldDescriptorProto.TYPE_STRING, FieldDescriptorProto.TYPE_MESSAGE
    outlet = FileDescriptorProto(name="outlet.proto", syntax="proto3")
    outlet.message_type.add(name="Outlet").field.add(name="name", number=1, type=text)
    feed = FileDescriptorProto(
        name="feed.proto", syntax="proto3", dependency=["outlet.proto", timestamp_pb2.DESCRIPTOR.name]
    )
    feed.message_type.add(name="Other")
    item = feed.message_type.add(name="Feed").nested_type.add(name="Item")
    item.field.add(name="title", number=1, type=text)
    item.field.add(name="source", number=2, type=message, type_name=".Outlet")
    item.field.add(name="published_at", number=3, type=message, type_name=".google.protobuf.Timestamp")
    pool = descriptor_pool.DescriptorPool()
    for file in (FileDescriptorProto.FromString(timestamp_pb2.DESCRIPTOR.serialized_pb), outlet, feed):
        pool.Add(file)
    kind = GetMessageClass(pool.FindMessageTypeByName("Feed.Item"))
    sent = kind(title="A headline", source={"name": "The Daily"}, published_at={"seconds": int(NOON.timestamp())})
    article = read(registry, ProtobufSerializer(kind, registry.client, BY_TOPIC)(sent, CONTEXT))
    assert (article.title, article.source, article.published_at) == ("A headline", "The Daily", NOON)


def test_a_missing_extra_is_named_and_dead_letters_nothing(registry, monkeypatch):
    value = registry.serializers()["Protobuf"]({"title": "A headline"})
    monkeypatch.setitem(sys.modules, "newsfold.kafka.protobuf", None)
    with pytest.raises(MissingExtra, match=r"\[protobuf\]"):
        read(registry, value)


def test_the_tombstone_after_a_debezium_delete_is_no_dead_letter_even_across_a_restart(pipeline):
    [row] = make_articles(1)
    producer = Producer(pipeline.client_config)
    changes = [{"op": "c", "before": None, "after": row}, {"op": "d", "before": row, "after": None}]
    for messages in ([(b"1", change) for change in changes], [(b"1", None), (b"2", None)]):
        for key, change in messages:
            producer.produce(pipeline.topics.raw, encode(change), key, 0)
        producer.flush()
        worker = pipeline.start_worker()
        pipeline.wait_until_done()
        worker.stop()
    assert [withdrawal["url"] for withdrawal in pipeline.events(pipeline.topics.withdrawn)] == [row["url"]]
    assert [letter.key for letter in pipeline.read(pipeline.topics.dead_letter)] == [b"2"]


def test_a_mongodb_delete_with_no_document_withdraws_the_one_in_its_key(pipeline):
    document = {"_id": {"$oid": "5f1a"}, "title": "Bridge shut", "url": "https://dale.example/1"}
    key = encode({"id": json.dumps(document["_id"])})
    producer = Producer(pipeline.client_config)
    for change in ({"op": "c", "after": json.dumps(document)}, {"op": "d", "before": None, "after": None}, None):
        producer.produce(pipeline.topics.raw, encode(change), key, 0)
    producer.flush()
    pipeline.start_worker()
    pipeline.wait_until_done()
    [article], [withdrawal] = pipeline.events(pipeline.topics.unique), pipeline.events(pipeline.topics.withdrawn)
    assert withdrawal["event_ids"] == [article["event_id"]]
    assert pipeline.read(pipeline.topics.dead_letter) == []
