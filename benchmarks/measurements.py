"""Every measurement of one run. Each is taken when first asked for, and servers start only if one needs them."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import TypeVar

from benchmarks.baseline import BaselineRun, run_baseline
from benchmarks.crowding import CrowdedRun, run_crowded
from benchmarks.engine import EngineRun, RedisRun, run_in_memory, run_on_redis
from benchmarks.nearness import find_near
from benchmarks.stream import Stream, StreamRun, open_stream
from benchmarks.workload import Workload
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD
from dev.redis_server import Redis

T = TypeVar("T")

CROWDING = 10


class Measurements:
    def __init__(self, workload: Workload, folder: Path, servers: ExitStack, repeats: int) -> None:
        self.workload = workload
        self._folder, self._servers, self._repeats = folder, servers, repeats

    def has(self, name: str) -> bool:
        return name in vars(self)

    @cached_property
    def baseline(self) -> BaselineRun:
        return self._median("the baseline", lambda: run_baseline(self.workload, self._redis), lambda run: run.rate)

    @cached_property
    def on_redis(self) -> RedisRun:
        return self._median(
            "the engine on Redis", lambda: run_on_redis(self.workload, self._redis), lambda run: run.engine.rate
        )

    @cached_property
    def in_memory(self) -> EngineRun:
        return self._median("the engine in memory", lambda: run_in_memory(self.workload), lambda run: run.rate)

    @cached_property
    def one_worker(self) -> StreamRun:
        return self._median("one worker", lambda: self._throughput(1), lambda run: run.rate)

    @cached_property
    def two_workers(self) -> StreamRun:
        return self._median("two workers", lambda: self._throughput(2), lambda run: run.cpu_seconds)

    @cached_property
    def latencies(self) -> list[float]:
        rate = self.one_worker.rate / 5
        _announce("latency")
        with self._stream() as stream:
            return stream.latencies(rate)

    @cached_property
    def crowding(self) -> tuple[CrowdedRun, CrowdedRun]:
        """Without the crowd, and with it."""
        _announce("a crowded window")
        near = find_near(self.workload)
        return run_crowded(self.workload, self._redis, near, 1), run_crowded(self.workload, self._redis, near, CROWDING)

    @cached_property
    def memory(self) -> list[tuple[int, int]]:
        _announce("a worker's memory")
        with self._stream() as stream:
            return stream.memory(CROWDING)

    @cached_property
    def help_seconds(self) -> float:
        times = []
        for _ in range(7):
            started = perf_counter()
            subprocess.run([NEWSFOLD, "--help"], capture_output=True, check=True)
            times.append(perf_counter() - started)
        return median(times)

    @cached_property
    def _redis(self) -> Redis:
        return self._servers.enter_context(Redis(self._folder / "redis"))

    @cached_property
    def _kafka(self) -> Kafka:
        return self._servers.enter_context(Kafka(self._folder / "kafka"))

    def _stream(self, workers: int = 1) -> AbstractContextManager[Stream]:
        return open_stream(self._kafka, self._redis, self._folder, self.workload, workers)

    def _throughput(self, workers: int) -> StreamRun:
        with self._stream(workers) as stream:
            return stream.throughput()

    def _median(self, what: str, measure: Callable[[], T], figure: Callable[[T], float]) -> T:
        _announce(what)
        return sorted((measure() for _ in range(self._repeats)), key=figure)[self._repeats // 2]


def _announce(what: str) -> None:
    print(f"Measuring {what}", file=sys.stderr, flush=True)
