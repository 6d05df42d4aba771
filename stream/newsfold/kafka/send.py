"""Produces articles to the input topic."""

from collections.abc import Iterable, Mapping
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message
from msgspec import json

from newsfold.errors import NewsfoldError
from newsfold.kafka.clients import FORBIDDEN, kafka_errors, make_admin, make_producer, refusals
from newsfold.kafka.topics import create_missing
from newsfold.settings import Servers


def send_records(settings: Servers, records: Iterable[Mapping[str, Any]]) -> int:
    """Gives how many the broker has confirmed, which is all of them unless it raises."""
    topic = settings.topics.raw
    failures: list[KafkaError] = []

    def note(error: KafkaError | None, _: Message) -> None:
        if error:
            failures.append(error)

    options = {"message.timeout.ms": 60_000, "batch.size": 262_144, "queue.buffering.max.kbytes": 32_768}
    sent = 0
    with kafka_errors(settings), refusals(f"Write on the topic {topic}"):
        create_missing(make_admin(settings), settings, [topic])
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
        if failures and failures[0].code() in FORBIDDEN:
            raise KafkaException(failures[0])
    if failures:
        raise NewsfoldError(
            f"Kafka at {settings.kafka} took {sent - len(failures)} articles and then failed: {failures[0].str()}"
        )
    return sent
