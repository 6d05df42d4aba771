"""`newsfold rebuild`, against the release's on the same topics."""

import resource
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.meter import empty
from benchmarks.workload import Workload
from dev import released
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD, Pipeline
from dev.redis_server import Redis

_AT_ONCE = 5_000


class RebuildRun(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of all its processes."""


def run_rebuilds(
    workload: Workload, kafka: Kafka, redis: Redis, folder: Path, size: int
) -> tuple[RebuildRun, RebuildRun]:
    """Ours and the release's. The workload is filled up to `size` with distinct articles, so all are in the window."""
    empty(redis)
    with Pipeline(kafka, redis, folder) as pipeline:
        pipeline.create_topics(pipeline.settings.partitions)
        worker = pipeline.start_worker()
        pipeline.produce(workload.payloads[:size])
        for start in range(0, missing := size - len(workload), _AT_ONCE):
            pipeline.produce(workload.crowd(start, min(start + _AT_ONCE, missing)))
        pipeline.wait_until_done(timeout=120 + size / 20)
        worker.stop()

        def timed(command: Sequence[str], env: Mapping[str, str]) -> RebuildRun:
            empty(redis)
            started, cpu_started = time.perf_counter(), _cpu_seconds()
            subprocess.run([*command, "rebuild"], env=env, cwd=folder, check=True, capture_output=True)
            return RebuildRun(time.perf_counter() - started, _cpu_seconds() - cpu_started)

        runs = timed([NEWSFOLD], pipeline.env), timed(released.COMMAND, pipeline.env | released.import_path())
    pipeline.delete_topics()
    return runs


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
