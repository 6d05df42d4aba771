"""A private Kafka, Redis and worker, for the length of a `with` block."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dev import ROOT
from dev.kafka_server import Kafka
from dev.pipeline import Payload, Pipeline
from dev.redis_server import Redis

SAMPLE = ROOT / "dev/sample.jsonl"
UNUSABLE: list[Payload] = [b"<html>502 Bad Gateway</html>", {"id": "garam-404", "url": "https://garam.example/gone"}]
"""What crawlers also send."""


def read_sample() -> list[Payload]:
    return [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]


@contextmanager
def private_pipeline() -> Iterator[Pipeline]:
    """Its input has one partition, so that articles are judged in the order in which they are sent."""
    print("Starting a private Kafka, Redis and worker", flush=True)
    with (
        TemporaryDirectory(prefix="newsfold-") as folder,
        Redis(Path(folder, "redis")) as redis,
        Kafka(Path(folder, "kafka")) as kafka,
        Pipeline(kafka, redis, Path(folder), name="news") as pipeline,
    ):
        pipeline.create_topics(partitions=1)
        pipeline.start_worker()
        yield pipeline
