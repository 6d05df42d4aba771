"""The same work by this version and by the latest release, each in a process of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from benchmarks.workload import Workload
from dev import ROOT, released
from dev.redis_server import Redis

_ENGINE = """
import json, pathlib, sys
from benchmarks.engine import run_on_redis
from benchmarks.workload import Workload
from dev.redis_server import Redis

workload, redis = Workload(pathlib.Path(sys.argv[1]), None), Redis(pathlib.Path(), int(sys.argv[2]))
run = run_on_redis(workload, redis)
print(json.dumps([run.rate, run.redis.bytes]))
"""
_ONE_AT_A_TIME = """
import json, sys, time
import newsfold

articles = [json.loads(line) for line in open(sys.argv[1], "rb")]
first_timed = len(articles) * 2 // 3
deduplicator = newsfold.Deduplicator()
deduplicator.add_many(articles[:first_timed])
started = time.perf_counter()
for article in articles[first_timed:]:
    deduplicator.add(article)
print((len(articles) - first_timed) / (time.perf_counter() - started))
"""
_ONE_AT_A_TIME_ARTICLES = 3_000


class ReleasedRun(NamedTuple):
    rate: float
    bytes: float


class BothRates(NamedTuple):
    """Articles a second."""

    rate: float
    released_rate: float


def run_released(workload: Workload, redis: Redis, folder: Path) -> ReleasedRun:
    """The released engine on Redis, timed by its own benchmark."""
    return ReleasedRun(*_printed_by(_ENGINE, _saved([workload.payloads], folder), str(redis.port), of_release=True))


def run_one_at_a_time(workload: Workload, folder: Path) -> BothRates:
    """`Deduplicator.add`, after twice as many articles have filled the index."""
    file = _saved([workload.payloads[:_ONE_AT_A_TIME_ARTICLES]], folder)
    return BothRates(*(_printed_by(_ONE_AT_A_TIME, file, of_release=of_release) for of_release in (False, True)))


def run_archive(articles: Iterable[list[bytes]], size: int, folder: Path) -> BothRates:
    """`newsfold dedupe` on one file, by the clock, from the command's start to its end."""
    command = [*released.COMMAND, "dedupe", _saved(articles, folder)]

    def rate(*, of_release: bool) -> float:
        started = perf_counter()
        quiet = subprocess.DEVNULL
        subprocess.run(command, env=_environment(of_release), cwd=folder, stdout=quiet, stderr=quiet, check=True)
        return size / (perf_counter() - started)

    return BothRates(rate(of_release=False), rate(of_release=True))


def _saved(articles: Iterable[list[bytes]], folder: Path) -> str:
    path = folder / "articles.jsonl"
    with path.open("wb") as file:
        file.writelines(payload + b"\n" for some in articles for payload in some)
    return str(path)


def _printed_by(program: str, *arguments: str, of_release: bool) -> Any:
    folder = released.checkout(released.LATEST) if of_release else ROOT
    command = [sys.executable, "-W", "ignore", "-c", program, *arguments]
    return json.loads(subprocess.check_output(command, cwd=folder, env=_environment(of_release)))


def _environment(of_release: bool) -> dict[str, str]:
    return released.environment(released.LATEST) if of_release else dict(os.environ)
