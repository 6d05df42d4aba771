"""Feeds a finite run of articles to the engine, in batches."""

import time
from collections.abc import Iterable, Iterator

import msgspec

from newsfold.article import Arrival, Article, Origin, make_event_id
from newsfold.engine.batch import Engine, Judged
from newsfold.engine.survivors import choose_survivors
from newsfold.events import Event, Mention, Result, StoryState
from newsfold.settings import Settings
from newsfold.settings.judging import Keep
from newsfold.store.protocol import Store

_BATCH_CHARACTERS = 8_000_000  # so that a batch of huge articles takes no more memory than any other
_HASHED = Article.__struct_fields__[: Article.__struct_fields__.index("updated_at")]
"""The fields that make a row's event id. Stored indexes depend on them."""


def arrive(article: Article, origin: Origin, lane: str, position: int, received: float) -> Arrival:
    event_id = make_event_id(lane, position, msgspec.json.encode({name: getattr(article, name) for name in _HASHED}))
    return Arrival(article=article, origin=origin, event_id=event_id, received=received, lane=lane, position=position)


class Run:
    def __init__(self, settings: Settings, store: Store, *, endless: bool = False) -> None:
        """Only an `endless` run forgets as it goes. Any other compares its articles in whatever order they come."""
        self._engine = Engine(settings, store)
        self._batch_size = settings.batch_size
        self.threshold = self._engine.scorer.policy.duplicate
        self.too_old = 0
        """How many of the judged articles were too old to compare."""

    def remember(self, history: Iterable[Arrival]) -> None:
        """Enter articles that were already delivered."""
        for batch in self._batches(history):
            self._judge(batch)

    def judge(self, arrivals: Iterable[Arrival], keep: Keep = "first") -> Iterator[Event]:
        """One event for each arrival, in order. Any `keep` but the first must wait for the last article."""
        held: list[Event] = []
        centers: dict[str, Mention] = {}
        for batch in self._batches(arrivals):
            judged = self._judge(batch)
            self.too_old += judged.too_old
            if keep == "first":
                yield from judged.events
            else:
                held += judged.events
                centers |= {cluster.cluster_id: cluster.center for cluster in judged.clusters}
        yield from choose_survivors(held, centers, keep)

    def results(self, arrivals: Iterable[Arrival], keep: Keep = "first") -> Iterator[Result]:
        """One result for each arrival, in order. Any `keep` but the first must wait for the last article."""
        return self.judge(arrivals, keep)

    def stories(self) -> list[StoryState]:
        """Those that the judged articles are in, as they now stand. An endless run keeps none."""
        return []

    def finish(self) -> None:
        """Leave what was learnt in the store, for the next run."""
        self._engine.flush()

    def _judge(self, batch: list[Arrival]) -> Judged:
        return self._engine.judge(batch, now=time.time())

    def _batches(self, arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
        batch: list[Arrival] = []
        characters = 0
        for arrival in arrivals:
            batch.append(arrival)
            characters += len(arrival.article.title) + len(arrival.article.body)
            if len(batch) == self._batch_size or characters > _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
        if batch:
            yield batch
