"""The library against the fastest MinHash indexes in memory, on word pairs of whole articles. They verify nothing."""

from collections.abc import Sequence
from itertools import pairwise
from time import perf_counter
from typing import NamedTuple

import mmh3
from datasketch import MinHash, MinHashLSH
from msgspec import json
from rensa import RMinHash, RMinHashLSH

import newsfold
from benchmarks.baseline import PERMUTATIONS, THRESHOLD
from benchmarks.workload import Workload


class PeersRun(NamedTuple):
    rate: float
    """That of newsfold's library."""
    datasketch: float
    rensa: float


def run_peers(workload: Workload) -> PeersRun:
    records = list(map(json.decode, workload.payloads))
    texts = [f"{article.title} {article.body}" for article in workload.articles]
    newsfold.dedupe(records[:10])
    rates = []
    for run in (lambda: newsfold.dedupe(records), lambda: _datasketch(texts), lambda: _rensa(texts)):
        started = perf_counter()
        run()
        rates.append(len(texts) / (perf_counter() - started))
    return PeersRun(*rates)


def _pairs(text: str) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(text.split())] or [text]


def _datasketch(texts: Sequence[str]) -> None:
    index = MinHashLSH(threshold=THRESHOLD, num_perm=PERMUTATIONS)
    sketches = MinHash.generator(map(_pairs, texts), num_perm=PERMUTATIONS, hashfunc=lambda x: mmh3.hash(x, 0, False))
    for number, sketch in enumerate(sketches):
        index.query(sketch)
        index.insert(number, sketch)


def _rensa(texts: Sequence[str]) -> None:
    index = RMinHashLSH(THRESHOLD, PERMUTATIONS, 32)
    for number, text in enumerate(texts):
        sketch = RMinHash(PERMUTATIONS, 1)
        sketch.update(_pairs(text))
        index.query(sketch)
        index.insert(number, sketch)
