"""Produces articles to the input topic."""

from collections.abc import Iterable, Mapping
from typing import Any

from confluent_kafka import KafkaError, Message
from msgspec import json

from newsfold.errors import NewsfoldError
from newsfold.kafka.clients import kafka_errors, make_producer
from newsfold.kafka.topics import ensure_topics
from newsfold.settings import Servers


def send_records(settings: Servers, records: Iterable[Mapping[str, Any]]) -> int:
    """Gives how many the broker has confirmed, which is all of them unless it raises."""
    topic = settings.topics.raw
    ensure_topics(settings, [topic])
    failures: list[KafkaError] = []

    def note(error: KafkaError | None, _: Message) -> None:
        if error:
            failures.append(error)

    options = {"message.timeout.ms": 60_000, "batch.size": 262_144, "queue.buffering.max.kbytes": 32_768}
    sent = 0
    with kafka_errors(settings):
        producer = make_producer(settings, options, {"on_delivery": note})
        try:
            for record in records:
                value = json.encode(record)
                try:
                    producer.produce(topic, value)
                except BufferError:
                    producer.flush()
                    producer.produce(topic, value)
                sent += 1
                producer.poll(0)
                if failures:
                    break
        finally:
            producer.flush()
    if failures:
        raise NewsfoldError(
            f"Kafka at {settings.kafka} took {sent - len(failures)} articles and then failed: {failures[0].str()}"
        )
    return sent
