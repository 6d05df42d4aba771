"""The released engine on Redis, timed by its own benchmark in a process of its own."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.workload import Workload
from dev import released
from dev.redis_server import Redis

_PROGRAM = """
import json, pathlib, sys
from benchmarks.engine import run_on_redis
from benchmarks.workload import Workload
from dev.redis_server import Redis

workload, redis = Workload(pathlib.Path(sys.argv[1]), None), Redis(pathlib.Path(), int(sys.argv[2]))
run = run_on_redis(workload, redis)
print(json.dumps([run.rate, run.redis.bytes]))
"""


class ReleasedRun(NamedTuple):
    rate: float
    bytes: float


def run_released(workload: Workload, redis: Redis, folder: Path) -> ReleasedRun:
    articles = folder / "released.jsonl"
    articles.write_bytes(b"\n".join(workload.payloads))
    command = [sys.executable, "-c", _PROGRAM, str(articles), str(redis.port)]
    printed = subprocess.check_output(command, cwd=released.checkout(), env=released.environment())
    return ReleasedRun(*json.loads(printed))
