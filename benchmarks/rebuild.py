"""`newsfold rebuild`, against the release's on the same topics."""

import resource
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.meter import empty
from benchmarks.workload import Workload
from dev import released
from dev.articles import START
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD, Pipeline
from dev.redis_server import Redis

_AT_ONCE = 5_000
_DAYS = 30


class RebuildRun(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of all its processes."""


def in_one_window(workload: Workload, size: int) -> Iterator[list[bytes]]:
    """The workload, filled up to `size` with distinct articles of its own dates."""
    yield workload.payloads[:size]
    for start in range(0, missing := size - len(workload), _AT_ONCE):
        yield workload.crowd(start, min(start + _AT_ONCE, missing))


def over_a_month(workload: Workload, size: int) -> Iterator[list[bytes]]:
    """Distinct articles, as the topics of a steady stream hold them. Most have left the window."""
    for day in range(_DAYS):
        yield workload.crowd(size * day // _DAYS, size * (day + 1) // _DAYS, START + timedelta(days=day))


def run_rebuilds(
    articles: Iterable[list[bytes]], kafka: Kafka, redis: Redis, folder: Path
) -> tuple[RebuildRun, RebuildRun]:
    """Ours and the release's."""
    empty(redis)
    with Pipeline(kafka, redis, folder) as pipeline:
        pipeline.create_topics(pipeline.settings.partitions)
        worker = pipeline.start_worker()
        size = sum(len(pipeline.produce(some)) for some in articles)
        pipeline.wait_until_done(timeout=120 + size / 20)
        worker.stop()

        def timed(command: Sequence[str], env: Mapping[str, str]) -> RebuildRun:
            empty(redis)
            started, cpu_started = time.perf_counter(), _cpu_seconds()
            subprocess.run([*command, "rebuild"], env=env, cwd=folder, check=True, capture_output=True)
            return RebuildRun(time.perf_counter() - started, _cpu_seconds() - cpu_started)

        runs = (
            timed([NEWSFOLD], pipeline.env),
            timed(released.COMMAND, pipeline.env | released.import_path(released.LATEST)),
        )
    pipeline.delete_topics()
    return runs


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
