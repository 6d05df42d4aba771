"""The same articles over HTTP, through a real `newsfold serve` and worker."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from time import perf_counter
from typing import NamedTuple
from uuid import uuid4

from benchmarks.formats import dedupe_file
from benchmarks.meter import empty
from benchmarks.stream import PARTITIONS
from benchmarks.workload import Workload
from dev.kafka_server import Kafka
from dev.pipeline import NEWSFOLD, Pipeline
from dev.redis_server import Redis
from newsfold.errors import NewsfoldError

_REQUEST = 1_000
_PATHS = ("/v1/articles?wait=300", "/v1/dedupe")


class PostingRun(NamedTuple):
    rate: float
    """Of POST /v1/articles."""
    batch_rate: float
    """Of POST /v1/dedupe."""
    file_rate: float
    """Of JSON Lines in and out."""


def run_posting(kafka: Kafka, redis: Redis, folder: Path, workload: Workload) -> PostingRun:
    """One client, which waits for each answer before it sends the next request."""
    empty(redis)
    lines, output = folder / "posted.jsonl", folder / "verdicts.jsonl"
    lines.write_bytes(b"\n".join(workload.payloads))
    with Pipeline(kafka, redis, folder) as pipeline:
        pipeline.create_topics(PARTITIONS)
        pipeline.start_worker()
        address = pipeline.start([NEWSFOLD, "serve", "--port", "0"]).wait_for_output(r"Serving at http://(\S+)/")[1]
        for path in _PATHS:
            _post(address, path, workload.warm_up())
        dedupe_file(lines, output)
        ways = [partial(_post, address, path, workload.payloads) for path in _PATHS]
        rates: list[float] = []
        for way in reversed((*ways, partial(dedupe_file, lines, output))):  # serve is busy for a while after the posts
            started = perf_counter()
            way()
            rates.insert(0, len(workload) / (perf_counter() - started))
    pipeline.delete_topics()
    return PostingRun(*rates)


def _post(address: str, path: str, payloads: Sequence[bytes]) -> None:
    with closing(HTTPConnection(address)) as connection:
        for start in range(0, len(payloads), _REQUEST):
            headers = {"Content-Type": "application/json", "Idempotency-Key": uuid4().hex}
            connection.request("POST", path, b"[%s]" % b",".join(payloads[start : start + _REQUEST]), headers)
            answer = connection.getresponse()
            body = answer.read()
            if answer.status != 200 or b'{"pending":' in body:
                raise NewsfoldError(f"{path} gave no verdicts: {body[:200]!r}")
