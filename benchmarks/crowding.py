"""What becomes of the rate and of candidate recall when the window holds many more distinct articles."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.engine import SETTINGS, Driver, batches
from benchmarks.meter import empty
from benchmarks.nearness import Wording
from benchmarks.workload import Workload
from dev.redis_server import Redis
from newsfold.match.scorer import Fingerprint, Pairs, Scorer
from newsfold.store.redis import RedisStore
from newsfold.text.clean import Text


class CrowdedRun(NamedTuple):
    rate: float
    recall: float | None
    """Of the articles with near ones in earlier batches only, the share that was scored against one of those."""
    sample: int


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

    def candidates(self) -> dict[Wording, set[Wording | None]]:
        found = defaultdict(set)
        for pairs in self._pairs:
            for new, earlier in zip(pairs.new, pairs.earlier, strict=True):
                found[self._wordings[pairs.packed[new]]].add(self._wordings.get(pairs.packed[earlier]))
        return found


def run_crowded(workload: Workload, redis: Redis, near: dict[Wording, set[Wording]], times: int) -> CrowdedRun:
    """Before each batch of the workload come `times` - 1 batches of other articles, which are not measured."""
    empty(redis)
    with closing(RedisStore(redis.url, SETTINGS.name)) as store:
        driver = Driver(store, workload)
        watcher = _Watcher(driver.engine.scorer)
        for number, batch in enumerate(batches(workload.payloads)):
            start = number * SETTINGS.batch_size
            driver.feed(workload.crowd(start, start + len(batch), times - 1))
            with patch.object(driver.engine, "scorer", watcher):
                driver.measure(batch)
    candidates = watcher.candidates()
    found = sum(not partners.isdisjoint(candidates.get(wording, ())) for wording, partners in near.items())
    return CrowdedRun(driver.result().rate, found / len(near) if near else None, len(near))
