"""Every measurement of one run. Only those that are wanted are taken, and servers start only if one needs them."""

import subprocess
import sys
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from benchmarks.baseline import BaselineRun, run_baseline
from benchmarks.cluster import ClusterRun, run_on_cluster
from benchmarks.crowding import CrowdedRun, run_crowded
from benchmarks.engine import EngineRun, RedisRun, run_in_memory, run_on_redis
from benchmarks.peers import PeersRun, run_peers
from benchmarks.posting import PostingRun, run_posting
from benchmarks.rebuild import RebuildRun, in_one_window, run_rebuilds
from benchmarks.released import BothRates, ReleasedRun, run_archive, run_one_at_a_time, run_released
from benchmarks.runs import Runs
from benchmarks.stream import Stream, StreamRun, open_stream
from benchmarks.workload import Workload
from dev.chat_server import StandInModel
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD
from dev.redis_cluster import RedisCluster
from dev.redis_server import Redis

CROWDING = 10
TRICKLE = 10
"""Articles a second, as a real feed may send them."""
_ARCHIVE = 60_000


class Measurements:
    def __init__(
        self, workload: Workload, folder: Path, servers: ExitStack, crowd: int | None, rebuilt: int | None
    ) -> None:
        self.rebuilt = rebuilt or CROWDING * len(workload)
        self.workload, self.crowd = workload, crowd or (CROWDING - 1) * len(workload)
        self._folder, self._servers = folder, servers
        self.baseline = Runs[BaselineRun](lambda: run_baseline(workload, self._redis))
        self.released = Runs[ReleasedRun](lambda: run_released(workload, self._redis, folder))
        self.one_at_a_time = Runs[BothRates](lambda: run_one_at_a_time(workload, folder))
        self.peers = Runs[PeersRun](lambda: run_peers(workload))
        self.on_redis = Runs[RedisRun](lambda: run_on_redis(workload, self._redis))
        self.one_worker = Runs[StreamRun](lambda: self._throughput(1))
        self.two_workers = Runs[StreamRun](lambda: self._throughput(2))
        self.posting = Runs[PostingRun](lambda: run_posting(self._kafka, self._redis, folder, workload))
        self.in_memory = Runs[EngineRun](lambda: run_in_memory(workload))
        self.on_cluster = Runs[ClusterRun](lambda: run_on_cluster(workload, self._cluster, self._redis))

    def take_rounds(self, parts: Collection[str], rounds: int) -> None:
        """A machine's speed drifts, so the two sides of each ratio are timed one straight after the other."""
        users: dict[Runs[Any], set[str]] = {
            self.baseline: {"baseline"},
            self.peers: {"peers"},
            self.released: {"released"},
            self.on_redis: {"engine", "redis", "released", "resends", "baseline", "stream"},
            self.one_at_a_time: {"single"},
            self.one_worker: {"stream", "latency", "workers"},
            self.two_workers: {"workers"},
            self.posting: {"http"},
            self.in_memory: {"engine"},
            self.on_cluster: {"cluster"},
        }
        wanted = [runs for runs, names in users.items() if not names.isdisjoint(parts)]
        for number in range(rounds if wanted else 0):
            _announce(f"rates, round {number + 1} of {rounds}")
            for runs in wanted:
                runs.take()

    def has(self, name: str) -> bool:
        return bool(vars(self).get(name))

    @cached_property
    def latencies(self) -> list[float]:
        rate = self.one_worker.median.rate / 5
        _announce("latency")
        with self._stream() as stream:
            return stream.latencies(rate)

    def llm_latencies(self, rate: float, answer_seconds: float) -> tuple[list[float], int]:
        """With a stand-in for a language model. Also gives how many questions it was asked."""
        _announce("latency with a language model")
        with (
            StandInModel() as model,
            open_stream(self._kafka, self._redis, self._folder, self.workload, model=model) as stream,
        ):
            model.seconds, model.questions = answer_seconds, []
            return stream.latencies(rate), len(model.questions)

    def trickle_latencies(self) -> tuple[list[float], list[float]]:
        """Ours and the release's. The broker gets quicker as it runs, so each goes first once."""
        _announce(f"latency at {TRICKLE} articles a second")
        found: dict[bool, list[float]] = {False: [], True: []}
        for of_release in (False, True, True, False):
            with self._stream(of_release=of_release) as stream:
                found[of_release] += stream.latencies(TRICKLE, seconds=10)
        return found[False], found[True]

    def archive(self) -> tuple[int, BothRates]:
        """The number of articles, and the rates."""
        size = min(_ARCHIVE, CROWDING * len(self.workload))
        _announce(f"dedupe on {size:,} articles")
        return size, run_archive(in_one_window(self.workload, size), size, self._folder)

    @cached_property
    def crowding(self) -> tuple[CrowdedRun, CrowdedRun]:
        """Without the crowd, and with it."""
        _announce("a crowded window")
        return run_crowded(self.workload, self._redis, self.crowd)

    @cached_property
    def memory(self) -> list[tuple[int, int]]:
        _announce("a worker's memory")
        with self._stream() as stream:
            return stream.memory(CROWDING)

    def rebuilds(self, articles: Iterable[list[bytes]]) -> tuple[RebuildRun, RebuildRun]:
        _announce("a rebuild")
        return run_rebuilds(articles, self._kafka, self._redis, self._folder)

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
    def _cluster(self) -> RedisCluster:
        return self._servers.enter_context(RedisCluster(self._folder / "cluster"))

    @cached_property
    def _kafka(self) -> Kafka:
        return self._servers.enter_context(Kafka(self._folder / "kafka"))

    def _stream(self, workers: int = 1, *, of_release: bool = False) -> AbstractContextManager[Stream]:
        return open_stream(self._kafka, self._redis, self._folder, self.workload, workers, of_release=of_release)

    def _throughput(self, workers: int) -> StreamRun:
        with self._stream(workers) as stream:
            return stream.throughput()


def _announce(what: str) -> None:
    print(f"Measuring {what}", file=sys.stderr, flush=True)
