"""What becomes of the rate and of candidate recall when the window holds many more distinct articles."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from unittest.mock import patch

from msgspec import json

from benchmarks.engine import SETTINGS, Driver, batches, collecting_as_a_worker
from benchmarks.meter import RedisMeter, empty
from benchmarks.nearness import Wording, find_near
from benchmarks.workload import Workload, read
from dev.articles import START
from dev.redis_server import Redis
from newsfold.match.scorer import Fingerprint, Pairs, Scorer
from newsfold.store.redis import RedisStore
from newsfold.text.clean import Text


class CrowdedRun(NamedTuple):
    rate: float
    recall: float | None
    """Of the later articles with near ones among the first, the share that was scored against one of those."""
    sample: int
    bytes: float
    """Redis's memory for an article of the crowded index."""


class _Watcher:
    """A scorer that notes which pairs it is given."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._wordings: dict[bytes, Wording] = {}
        self._pairs: list[Pairs] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scorer, name)

    def fingerprint(self, texts: Sequence[Text], *rest: Any) -> list[Fingerprint]:
        prints = self._scorer.fingerprint(texts, *rest)
        self._wordings.update((made.packed, (text.title, text.body)) for made, text in zip(prints, texts, strict=True))
        return prints

    def score(self, pairs: Pairs) -> Any:
        self._pairs.append(pairs)
        return self._scorer.score(pairs)

    def feed(self, driver: Driver, payloads: Sequence[bytes]) -> None:
        with patch.object(driver.engine, "scorer", self):
            driver.feed(payloads)

    def recall(self, near: dict[Wording, set[Wording]]) -> float | None:
        scored: defaultdict[Wording | None, set[Wording | None]] = defaultdict(set)
        for pairs in self._pairs:
            for new, earlier in zip(pairs.new, pairs.earlier, strict=True):
                scored[self._wordings.get(pairs.packed[new])].add(self._wordings.get(pairs.packed[earlier]))
        return sum(not partners.isdisjoint(scored[new]) for new, partners in near.items()) / len(near) if near else None


@collecting_as_a_worker()
def run_crowded(workload: Workload, redis: Redis, crowd: int) -> tuple[CrowdedRun, CrowdedRun]:
    """Without the crowd, and with it. Every third article comes 48 hours after the others, and only those are timed."""
    first, later = (
        [each for n, each in enumerate(workload.payloads) if (n % 3 == 2) == late] for late in (False, True)
    )
    first, later = _dated(first, START + timedelta(hours=24)), _dated(later, START + timedelta(hours=72))
    near = find_near(list(map(read, first)), list(map(read, later)))
    empty(redis)
    with closing(RedisStore(redis.url, "plain")) as plain, closing(RedisStore(redis.url, "crowded")) as crowded:
        drivers = [Driver(plain, workload, START), Driver(crowded, workload, START)]
        watchers, meter = [_Watcher(driver.engine.scorer) for driver in drivers], RedisMeter(redis)
        _pour(drivers[1], workload, range(crowd // 3), crowd)
        watchers[1].feed(drivers[1], first)
        _pour(drivers[1], workload, range(crowd // 3, crowd), crowd)
        size = meter.cost(crowd + len(first)).bytes
        watchers[0].feed(drivers[0], first)
        for batch in batches(later):
            for driver, watcher in zip(drivers, watchers, strict=True):
                with patch.object(driver.engine, "scorer", watcher):
                    driver.measure(batch)
    plain_run, crowded_run = (
        CrowdedRun(driver.result().rate, watcher.recall(near), len(near), size)
        for driver, watcher in zip(drivers, watchers, strict=True)
    )
    return plain_run, crowded_run


def _dated(payloads: Sequence[bytes], date: datetime) -> list[bytes]:
    fields = ("id", "title", "body", "url", "source")
    return [
        json.encode({name: getattr(each, name) for name in fields} | {"date": date}) for each in map(read, payloads)
    ]


def _pour(driver: Driver, workload: Workload, numbers: range, crowd: int) -> None:
    """The whole crowd is spread evenly over 72 hours."""
    for start in numbers[:: SETTINGS.batch_size]:
        published = START + timedelta(hours=72) * start / crowd
        driver.feed(workload.crowd(start, min(start + SETTINGS.batch_size, numbers.stop), published))
