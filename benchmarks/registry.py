"""Avro and Protobuf against JSON, through all that a worker does to a message but for Kafka and Redis themselves."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import json, to_builtins

from benchmarks.engine import SETTINGS, batches
from dev.registry_server import StandInRegistry
from newsfold.article import Article, Origin
from newsfold.engine.batch import Engine
from newsfold.errors import NewsfoldError
from newsfold.settings import Settings
from newsfold.settings.reading import OUR_FIELDS
from newsfold.store.memory import MemoryStore
from newsfold.worker.processor import Processor


def shares_of_json(articles: Sequence[Article]) -> Iterator[tuple[str, float]]:
    """Each format's rate as a share of JSON's, in CPU time."""
    records = [
        {name: value for name, value in to_builtins(article).items() if name in OUR_FIELDS and value}
        for article in articles
    ]
    with StandInRegistry() as registry:
        settings = replace(SETTINGS, schema_registry=registry.url)
        plain = [json.encode(record) for record in records]
        _seconds(settings, plain)  # so that every timed run finds the same caches
        for name, serialize in registry.serializers().items():
            values = [serialize(record) for record in records]
            yield name, _seconds(settings, plain) / _seconds(settings, values)


def _seconds(settings: Settings, values: Sequence[bytes]) -> float:
    processor = Processor(Engine(settings, MemoryStore()), dict.fromkeys(settings.outputs, settings.max_message_bytes))
    started, offset = time.process_time(), 0
    for batch in batches(values):
        messages = [
            processor.open(Origin(offset=offset + number), "input", time.time(), None, value)
            for number, value in enumerate(batch)
        ]
        offset += len(batch)
        outcome = processor.judge(messages, time.time(), None, {})
        if outcome.refused:
            raise NewsfoldError(f"a message was refused: {outcome.refused[0][1]}")
        list(processor.records(outcome))
    return time.process_time() - started
