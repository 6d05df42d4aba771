"""What a team would build instead: datasketch's MinHashLSH on its Redis storage, on titles, with no verification."""

from time import perf_counter
from typing import NamedTuple

import mmh3
from datasketch import MinHash, MinHashLSH

from benchmarks.meter import RedisCost, RedisMeter, empty
from benchmarks.workload import Workload
from dev.redis_server import Redis

PERMUTATIONS = 128
THRESHOLD = 0.5
_MOST_ARTICLES = 3_000


class BaselineRun(NamedTuple):
    rate: float
    redis: RedisCost


def run_baseline(workload: Workload, redis: Redis) -> BaselineRun:
    """A look-up and an insert for each article. Sketches are made datasketch's quickest way."""
    titles = [article.title or article.body[:80] for article in workload.articles[:_MOST_ARTICLES]]
    empty(redis)
    storage = {"type": "redis", "basename": b"baseline", "redis": {"host": "127.0.0.1", "port": redis.port}}
    index = MinHashLSH(threshold=THRESHOLD, num_perm=PERMUTATIONS, storage_config=storage)
    meter = RedisMeter(redis)
    started = perf_counter()
    sketches = MinHash.generator(map(_trigrams, titles), num_perm=PERMUTATIONS, hashfunc=_hash)
    for number, sketch in enumerate(sketches):
        index.query(sketch)
        index.insert(str(number).encode(), sketch)
    return BaselineRun(len(titles) / (perf_counter() - started), meter.cost(len(titles)))


def _trigrams(title: str) -> list[bytes]:
    return [title[start : start + 3].encode() for start in range(max(len(title) - 2, 1))]


def _hash(data: bytes) -> int:
    return mmh3.hash(data, signed=False)
