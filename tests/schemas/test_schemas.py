"""The schemas and docs/events.md describe what a real worker publishes."""

import json
import re
from typing import get_args

import jsonschema
import pytest
import yaml

from dev import ROOT
from dev.stage import SAMPLE, UNUSABLE, read_sample
from newsfold.events import ClusterState, Event, Reason, StoryState, Withdrawal
from newsfold.intake.payload import CAUSES
from newsfold.kafka.corrections import NOT_A_CORRECTION
from newsfold.settings import Settings
from newsfold.worker.processor import ENGINE_ERROR

SCHEMAS = ROOT / "schemas"
ASYNCAPI = yaml.safe_load((SCHEMAS / "asyncapi.yaml").read_text(encoding="utf-8"))
PAGE = (ROOT / "docs/events.md").read_text(encoding="utf-8")
ODD_ARTICLES = [
    {"title": "<b>제목만</b> 있는 기사", "tags": [1]},
    {"deleted": True, "url": "https://tessaly.example/news/101"},
    {"id": 7, "body": "A body alone.", "published_at": 1e9},
]


def schema(name):
    return json.loads((SCHEMAS / f"{name}.schema.json").read_text(encoding="utf-8"))


def resolve(node):
    """Follow an AsyncAPI reference, within the document or to a file beside it."""
    if "$ref" not in node:
        return node
    if not node["$ref"].startswith("#"):
        return schema(node["$ref"].removesuffix(".schema.json"))
    target = ASYNCAPI
    for step in node["$ref"].split("/")[1:]:
        target = target[step]
    return target


def validate_all(instances, against):
    jsonschema.Draft7Validator.check_schema(against)
    validator = jsonschema.Draft7Validator(against)
    assert instances
    for instance in instances:
        validator.validate(instance)


def test_every_topic_holds_what_asyncapi_says(pipeline):
    pipeline.produce(read_sample() + ODD_ARTICLES, partition=0)
    usable = pipeline.read(pipeline.topics.raw)
    pipeline.produce(UNUSABLE)
    pipeline.start_worker()
    pipeline.wait_until_done()
    released = pipeline.run("release", pipeline.events(pipeline.topics.duplicate)[0]["event_id"])
    assert released.returncode == 0, released.stderr

    for role, topic in pipeline.topics._asdict().items():
        [message] = map(resolve, ASYNCAPI["channels"][role]["messages"].values())
        records = usable if role == "raw" else pipeline.read(topic)
        if "payload" in message:
            validate_all([record.json() for record in records], resolve(message["payload"]))
        if "headers" in message:
            validate_all([record.headers for record in records], resolve(message["headers"]))
        if "bindings" in message:
            [field] = re.findall(r"\w+_id", message["bindings"]["kafka"]["key"]["description"])
            assert all(record.key.decode() == record.json()[field] for record in records)


def test_dedupe_writes_the_same_events(pipeline):
    lines = pipeline.run("dedupe", str(SAMPLE)).stdout.splitlines()
    validate_all([json.loads(line) for line in lines], schema("verdict"))


def test_the_example_fits_and_a_contradiction_does_not():
    example = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
    validate_all([example], schema("verdict"))
    with pytest.raises(jsonschema.ValidationError):
        validate_all([example | {"duplicate_of": None}], schema("verdict"))
    with pytest.raises(jsonschema.ValidationError):
        validate_all([{"title": " ", "url": "https://news.example/1"}], schema("article"))


@pytest.mark.parametrize(
    ("name", "struct"),
    [("verdict", Event), ("cluster", ClusterState), ("story", StoryState), ("withdrawal", Withdrawal)],
)
def test_every_field_is_described(name, struct):
    assert set(schema(name)["properties"]) == set(struct.__struct_fields__)
    assert [field for field in struct.__struct_fields__ if f"`{field}`" not in PAGE] == []


def test_every_reason_cause_and_topic_is_described():
    reasons, causes, topics = {*get_args(Reason)}, {*CAUSES, NOT_A_CORRECTION, ENGINE_ERROR}, Settings().topics
    assert set(schema("verdict")["properties"]["reason"]["examples"]) == reasons
    assert set(schema("dead-letter-headers")["properties"]["cause"]["examples"]) == causes
    assert {role: channel["address"] for role, channel in ASYNCAPI["channels"].items()} == topics._asdict()
    assert [word for word in (*reasons, *causes, *topics) if f"`{word}`" not in PAGE] == []
