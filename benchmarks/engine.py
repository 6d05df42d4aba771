"""The engine by itself, in this process, with default settings."""

import gc
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from typing import NamedTuple

from benchmarks.meter import RedisCost, RedisMeter, bytes_of_keys, empty
from benchmarks.workload import Workload, read
from dev.redis_server import Redis
from newsfold.article import Arrival, Origin, make_event_id
from newsfold.engine.batch import Engine
from newsfold.garbage import collect_less_often
from newsfold.index import layout
from newsfold.index.inspect import summarize
from newsfold.settings import Settings
from newsfold.store.memory import MemoryStore
from newsfold.store.protocol import Store
from newsfold.store.redis import RedisStore

SETTINGS = Settings(name="bench")


class EngineRun(NamedTuple):
    rate: float
    cpu_seconds: float
    """For one article, as are the stages."""
    stages: dict[str, float]
    """Reading the messages is among them, but is no part of the engine's rate."""


class RedisRun(NamedTuple):
    engine: EngineRun
    redis: RedisCost
    round_trips: list[int]
    """For each batch."""
    lasting_bytes: float
    resend_rate: float
    resend_bytes: float
    """For each article, when the whole file is sent again."""

    @property
    def rate(self) -> float:
        return self.engine.rate


class Driver:
    """Feeds messages to a warm engine, and adds up the time of those that are measured."""

    def __init__(self, store: Store, workload: Workload, date: datetime | None = None) -> None:
        self.engine = Engine(SETTINGS, store)
        self._position = 0
        self.reset()
        self.feed(workload.warm_up(date))

    def reset(self) -> None:
        self._measured = 0
        self._seconds = self._cpu_seconds = 0.0
        self._stages: defaultdict[str, float] = defaultdict(float)

    def feed(self, payloads: Sequence[bytes]) -> None:
        for batch in batches(payloads):
            self.engine.judge(self._arrivals(batch), now=time.time())

    def measure(self, batch: Sequence[bytes]) -> None:
        opened = time.perf_counter()
        arrivals = self._arrivals(batch)
        started, cpu_started = time.perf_counter(), time.process_time()
        judged = self.engine.judge(arrivals, now=time.time())
        self._seconds += time.perf_counter() - started
        self._cpu_seconds += time.process_time() - cpu_started
        self._measured += len(batch)
        for stage, seconds in {"read": started - opened, **judged.seconds}.items():
            self._stages[stage] += seconds

    def result(self) -> EngineRun:
        stages = {stage: seconds / self._measured for stage, seconds in self._stages.items()}
        return EngineRun(self._measured / self._seconds, self._cpu_seconds / self._measured, stages)

    def _arrivals(self, payloads: Sequence[bytes]) -> list[Arrival]:
        first, self._position = self._position, self._position + len(payloads)
        return [
            Arrival(
                article=read(payload),
                origin=Origin(row=position),
                event_id=make_event_id("bench", position, payload),
                received=time.time(),
                lane="bench",
                position=position,
            )
            for position, payload in enumerate(payloads, first)
        ]


def batches(payloads: Sequence[bytes]) -> list[Sequence[bytes]]:
    return [payloads[start : start + SETTINGS.batch_size] for start in range(0, len(payloads), SETTINGS.batch_size)]


@contextmanager
def collecting_as_a_worker() -> Iterator[None]:
    """Or the engine's time would include walks over the benchmark's own objects."""
    thresholds = gc.get_threshold()
    collect_less_often()
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*thresholds)


@collecting_as_a_worker()
def run_in_memory(workload: Workload) -> EngineRun:
    driver = Driver(MemoryStore(), workload)
    for batch in batches(workload.payloads):
        driver.measure(batch)
    return driver.result()


@collecting_as_a_worker()
def run_on_redis(workload: Workload, redis: Redis) -> RedisRun:
    empty(redis)
    with closing(RedisStore(redis.url, SETTINGS.name)) as store:
        driver = Driver(store, workload)
        lasting_before, meter = _lasting_bytes(redis), RedisMeter(redis)
        round_trips = []
        for batch in batches(workload.payloads):
            before = store.round_trips
            driver.measure(batch)
            round_trips.append(store.round_trips - before)
        driver.engine.flush()  # the term counts are part of the cost
        held = min(summarize(store).articles, len(workload))
        cost, run = meter.cost(len(workload)), driver.result()
        lasting = (_lasting_bytes(redis) - lasting_before) / len(workload)
        evicted = len(workload) - held  # of a file that is longer than the window
        cost = cost._replace(bytes=(cost.bytes * len(workload) - lasting * evicted) / held)

        meter = RedisMeter(redis)
        driver.reset()
        for batch in batches(workload.payloads):
            driver.measure(batch)
    return RedisRun(run, cost, round_trips, lasting, driver.result().rate, meter.cost(len(workload)).bytes)


def _lasting_bytes(redis: Redis) -> int:
    """Those of all that is left of an article once it leaves the window."""
    return sum(bytes_of_keys(redis, f"{SETTINGS.name}:{kind}:*") for kind in layout.GENERATION_TABLES)
