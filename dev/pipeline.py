"""One name's topics and worker processes, on a local Kafka and Redis."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from confluent_kafka import KafkaError, KafkaException, Message, Producer
from confluent_kafka.admin import AdminClient

from dev import ROOT
from dev.kafka_server import Kafka
from dev.process import Process
from dev.redis_cluster import RedisCluster
from dev.redis_server import Redis
from dev.topics import Record, end_offsets, partitions_of, read_to_end
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError, Unreachable
from newsfold.kafka.topics import create_missing
from newsfold.kafka.viewer import Viewer
from newsfold.settings import Settings

NEWSFOLD = str(Path(sys.executable).with_name("newsfold"))

Payload = Mapping[str, Any] | bytes | None
"""An article, the raw bytes of a message, or a tombstone."""


class Pipeline:
    """Its processes see none of the user's settings, and end with it."""

    def __init__(self, kafka: Kafka, redis: Redis | RedisCluster, directory: Path, *, name: str | None = None) -> None:
        self.kafka, self.redis, self.directory = kafka, redis, directory
        self.name = name or f"t{uuid4().hex[:10]}"
        self.settings = Settings(kafka=kafka.address, redis=redis.url, name=self.name)
        self.topics = self.settings.topics
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("NEWSFOLD_")}
        self.env |= {"NEWSFOLD_KAFKA": kafka.address, "NEWSFOLD_REDIS": redis.url, "NEWSFOLD_NAME": self.name}
        self.env |= {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"}
        self.processes: list[Process] = []
        self.workers: list[Process] = []
        self.client_config: dict[str, Any] = {"bootstrap.servers": kafka.address, "log_level": 0}
        self.admin = AdminClient(self.client_config)
        self._viewer = Viewer(self.settings)
        self._turns = count()

    def create_topics(self, partitions: int) -> None:
        """Make the topics as a worker with this `partitions` setting would."""
        settings = replace(self.settings, partitions=partitions)
        create_missing(self.admin, settings, [self.topics.raw, settings.corrections, *settings.outputs])
        wait_until(self._answers, "the topics' leaders and the group's coordinator")

    def _answers(self) -> bool:
        """A broker lists a topic before it leads it, and makes its coordinator only when first asked."""
        try:
            self._viewer.committed(end_offsets(self.admin, [*self.topics]))
        except (KafkaException, Unreachable):
            return False
        return True

    def start(self, command: Sequence[str], *, env: Mapping[str, str] | None = None) -> Process:
        """Start any command with this pipeline's NEWSFOLD_* variables."""
        log = self.directory / f"{self.name}-{len(self.processes)}.log"
        self.processes.append(Process(command, log, env={**self.env, **(env or {})}, cwd=self.directory))
        return self.processes[-1]

    def start_worker(
        self, *flags: str, env: Mapping[str, str] | None = None, command: Sequence[str] = (NEWSFOLD, "worker")
    ) -> Process:
        self.workers.append(self.start([*command, *flags], env=env))
        return self.workers[-1]

    def run(
        self, *arguments: str, env: Mapping[str, str] | None = None, timeout: float | None = 120
    ) -> subprocess.CompletedProcess[str]:
        """Run a `newsfold` command to its end."""
        return subprocess.run(
            [NEWSFOLD, *arguments],
            env={**self.env, **(env or {})},
            cwd=self.directory,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    def produce(
        self, payloads: Iterable[Payload], *, partition: int | None = None, timestamp: float = 0, topic: str = ""
    ) -> list[tuple[int, int]]:
        """Send to one partition of an input topic, or to each in turn. Returns each one's partition and offset.

        A `timestamp` must be within the topic's retention, or Kafka deletes the messages at any moment.
        """
        topic = topic or self.topics.raw
        partitions = len(partitions_of(self.admin, [topic]))
        producer = Producer(self.client_config | {"enable.idempotence": True, "message.max.bytes": 64 << 20})
        positions: dict[int, tuple[int, int]] = {}
        errors: list[KafkaError] = []
        for number, payload in enumerate(payloads):

            def delivered(error: KafkaError | None, message: Message, number: int = number) -> None:
                if error:
                    errors.append(error)
                positions[number] = (message.partition() or 0, message.offset() or 0)

            producer.produce(
                topic,
                encode(payload),
                partition=next(self._turns) % partitions if partition is None else partition,
                timestamp=round(timestamp * 1000),
                on_delivery=delivered,
            )
            if number % 10_000 == 9_999:
                producer.flush()
        producer.flush()
        if errors:
            raise KafkaException(errors[0])
        return [positions[number] for number in sorted(positions)]

    def read(self, *topics: str, isolation: str = "read_committed") -> list[Record]:
        """What a consumer finds in these topics now."""
        return list(read_to_end(self.kafka.address, partitions_of(self.admin, [*topics]), isolation))

    def events(self, *topics: str) -> list[dict[str, Any]]:
        """The events in these topics. By default, every verdict: those in the unique and the duplicate topic."""
        return [record.json() for record in self.read(*topics or (self.topics.unique, self.topics.duplicate))]

    def members(self) -> list[int]:
        """How many partitions of articles each member of the workers' group has."""
        group = self.settings.group
        try:
            description = self.admin.describe_consumer_groups([group], request_timeout=30)[group].result()
        except KafkaException:  # a new broker has no coordinator yet
            return []
        held = (member.assignment.topic_partitions for member in description.members)
        return [sum(each.topic != self.settings.corrections for each in partitions) for partitions in held]

    def lag(self) -> int:
        """How many input offsets the group has not committed."""
        ends = end_offsets(self.admin, [self.topics.raw, self.settings.corrections])
        committed = self._viewer.committed(ends)
        return sum(max(end - max(committed[partition], 0), 0) for partition, end in ends.items())

    def wait_until_done(self, timeout: float = 120, longest_pause: float = 0.25) -> None:
        """Wait until the group has committed all input, and no open transaction hides any output."""
        wait_until(self._done, "the workers to commit all input", timeout=timeout, longest_pause=longest_pause)

    def _done(self) -> bool:
        stopped = bool(self.workers) and not any(worker.running for worker in self.workers)
        try:
            if not self.lag():
                topics = [*self.topics, self.settings.corrected]
                return end_offsets(self.admin, topics) == end_offsets(self.admin, topics, stable=True)
        except (KafkaException, Unreachable):  # the broker is starting, or electing leaders for new topics
            return False
        if stopped:
            raise NewsfoldError(f"every worker has stopped. The last one said:\n{self.workers[-1].tail()}")
        return False

    def delete_topics(self) -> None:
        for deleted in self.admin.delete_topics(
            [self.topics.raw, self.settings.requests, self.settings.corrections, *self.settings.outputs]
        ).values():
            deleted.exception()  # a topic that was never made is as good as deleted

    def delete_keys(self) -> None:
        with self.redis.client() as client:
            for key in client.scan_iter(f"*{self.name}*", count=10_000):
                client.unlink(key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
        self._viewer.close()


def encode(payload: Payload) -> bytes | None:
    if not isinstance(payload, Mapping):
        return payload
    # A lone surrogate becomes the escape that JSON has for it.
    return json.dumps(payload, ensure_ascii=False).encode(errors="backslashreplace")
