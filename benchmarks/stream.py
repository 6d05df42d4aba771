"""The whole path, from Kafka to Kafka, through real worker processes."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
from confluent_kafka import Message, Producer

from benchmarks.engine import SETTINGS, batches
from benchmarks.meter import empty
from benchmarks.workload import Workload
from dev import released
from dev.chat_server import StandInModel
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD, Pipeline
from dev.redis_server import Redis
from dev.topics import open_reader, partitions_of, record_of
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError
from newsfold.settings import Settings

PARTITIONS = Settings().partitions


class StreamRun(NamedTuple):
    rate: float
    cpu_seconds: float
    """Of all workers, for one article."""


class Stream:
    """Warm workers, and a producer that is already connected."""

    def __init__(self, pipeline: Pipeline, workload: Workload, workers: int, *, of_release: bool) -> None:
        self._pipeline, self._workload = pipeline, workload
        self._producer = Producer(pipeline.client_config | {"message.max.bytes": 4 << 20})
        self._sent = 0
        pipeline.create_topics(PARTITIONS)
        command, env = (released.COMMAND, released.import_path(released.LATEST)) if of_release else ((NEWSFOLD,), {})
        started = [pipeline.start_worker(command=(*command, "worker"), env=env) for _ in range(workers)]
        self._workers = [psutil.Process(each.pid) for each in started]
        wait_until(lambda: pipeline.members() == [PARTITIONS // workers] * workers, "the workers to share the input")
        for _ in range(3):  # the broker's compiler needs more than the workers do
            self._push(workload.warm_up())

    def throughput(self) -> StreamRun:
        """From the first message produced, all at once, to the last offset committed."""
        started, cpu_started = time.perf_counter(), self._cpu_seconds()
        self._push(self._workload.payloads)
        count = len(self._workload)
        return StreamRun(count / (time.perf_counter() - started), (self._cpu_seconds() - cpu_started) / count)

    def latencies(self, rate: float, seconds: float = 20) -> list[float]:
        """Seconds from producing each article, at a steady rate, until a read_committed consumer has its event."""
        pipeline, topics = self._pipeline, self._pipeline.topics
        payloads = self._workload.payloads[: max(round(rate * seconds), 1)]
        outputs = partitions_of(pipeline.admin, [topics.unique, topics.duplicate])
        warm_up = self._sent
        heard: list[tuple[float, Message]] = []
        with closing(open_reader(pipeline.kafka.address, outputs)) as consumer:

            def listen() -> int:
                message = consumer.poll(0.001)
                batch = [message, *consumer.consume(500, 0)] if message is not None else []
                heard.extend((time.time(), each) for each in batch if not each.error())
                return len(heard)

            wait_until(lambda: listen() >= warm_up, "the warm-up's events")
            started = time.monotonic()
            while listen() < warm_up + len(payloads):
                elapsed = time.monotonic() - started
                self._send(payloads[self._sent - warm_up : int(elapsed * rate) + 1])
                if elapsed > seconds + 120:
                    raise NewsfoldError(f"only {len(heard) - warm_up} of {len(payloads)} articles came through")
        produced = {(record.partition, record.offset): record.timestamp for record in pipeline.read(topics.raw)}
        origins = ((moment, record_of(message).json()["origin"]) for moment, message in heard[warm_up:])
        return [moment - produced[origin["partition"], origin["offset"]] for moment, origin in origins]

    def memory(self, times: int) -> list[tuple[int, int]]:
        """The articles judged so far and the worker's resident bytes, over `times` as many as the workload has."""
        readings = []
        for number, batch in enumerate(batches(self._workload.payloads)):
            start = number * SETTINGS.batch_size * (times - 1)
            self._push([*self._workload.crowd(start, start + len(batch) * (times - 1)), *batch])
            readings.append((self._sent, self._workers[0].memory_info().rss))
        return readings

    def _send(self, payloads: Sequence[bytes]) -> None:
        for payload in payloads:
            self._producer.produce(self._pipeline.topics.raw, payload, partition=self._sent % PARTITIONS)
            self._sent += 1
            if self._sent % 50_000 == 0:  # or the client's queue fills up
                self._producer.flush()

    def _push(self, payloads: Sequence[bytes]) -> None:
        self._send(payloads)
        self._producer.flush()
        self._pipeline.wait_until_done(timeout=120 + len(payloads) / 20, longest_pause=0.05)

    def _cpu_seconds(self) -> float:
        return sum(times.user + times.system for times in (worker.cpu_times() for worker in self._workers))


@contextmanager
def open_stream(
    kafka: Kafka,
    redis: Redis,
    folder: Path,
    workload: Workload,
    workers: int = 1,
    *,
    of_release: bool = False,
    model: StandInModel | None = None,
) -> Iterator[Stream]:
    empty(redis)
    with Pipeline(kafka, redis, folder) as pipeline:
        pipeline.env |= model.env if model else {}
        yield Stream(pipeline, workload, workers, of_release=of_release)
    pipeline.delete_topics()
