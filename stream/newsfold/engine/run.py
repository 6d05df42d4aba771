"""Feeds a finite run of articles to the engine, in batches."""

import time
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from newsfold.article import Arrival, Article, Origin, make_event_id
from newsfold.engine.ahead import PreparedTexts, prepare_ahead
from newsfold.engine.batch import Engine, Judged
from newsfold.engine.by_date import order_by_date
from newsfold.engine.migration.convert import upgrade
from newsfold.engine.survivors import Texts, choose_survivors
from newsfold.events import Event, Mention, Result, StoryState
from newsfold.index.inspect import read_story_state
from newsfold.llm.advisers import Adviser, patient_adviser
from newsfold.llm.usage import Usage
from newsfold.settings import Settings
from newsfold.settings.judging import CHOSEN_AT_THE_END, Keep
from newsfold.store.protocol import Store

_BATCH_CHARACTERS = 8_000_000  # so that a batch of huge articles takes no more memory than any other
_HASHED = Article.__struct_fields__[: Article.__struct_fields__.index("updated_at")]
"""The fields that make a row's event id. Stored indexes depend on them."""


def arrive(article: Article, origin: Origin, lane: str, position: int, received: float) -> Arrival:
    event_id = make_event_id(lane, position, msgspec.json.encode({name: getattr(article, name) for name in _HASHED}))
    return Arrival(article=article, origin=origin, event_id=event_id, received=received, lane=lane, position=position)


class Run:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        *,
        keep: Keep = "first",
        endless: bool = False,
        adviser: Adviser | None = None,
        use_cores: bool = False,
        with_stories: bool = False,
    ) -> None:
        """Only an `endless` run forgets as it goes. Any other compares its articles in whatever order they come.

        Only a run `with_stories` has `stories`.
        With `use_cores`, a long run starts other processes. A library call must not do that in its caller's program.
        """
        self._use_cores, self._with_stories = use_cores, with_stories
        self._adviser = adviser or patient_adviser(settings)
        self._engine = Engine(settings, store, self._adviser, with_states=with_stories or keep in CHOSEN_AT_THE_END)
        upgrade(self._engine)
        self._batch_size, self._keep, self._endless = settings.batch_size, keep, endless
        self._articles: dict[str, Article] = {}
        self._stories: dict[str, StoryState] = {}
        self._merged_into: dict[str, str] = {}
        self._begun: set[str] = set()
        """The ids of the stories that began in this run."""
        self.too_old = 0
        """How many of the judged articles were too old to compare."""
        self.llm_usage = Usage()

    def remember(self, history: Iterable[Arrival]) -> None:
        """Enter articles that were already delivered. No language model is asked about them."""
        self._engine.adviser = None
        for batch, prepared in self._prepared_batches(history):
            self._judge(batch, prepared)
        self._engine.adviser = self._adviser

    def results(self, arrivals: Iterable[Arrival]) -> Iterator[Result]:
        """One result for each arrival, in order. Any `keep` but the first must wait for the last article.

        A result has the story that its article joined. Later articles may merge that story: see `with_final_story`.
        """
        if self._endless:
            self._merged_into.clear()
        if self._keep == "earliest":
            yield from self._results_by_date(list(arrivals))
        elif self._keep in CHOSEN_AT_THE_END:
            yield from self._results_with_survivors(arrivals)
        else:
            for judged in self._judge_all(arrivals):
                yield from judged.results

    def with_final_story(self, result: Result) -> Result:
        if isinstance(result, Event) and result.story_id in self._merged_into:
            return replace(result, story_id=self.final_story(result.story_id))
        return result

    def final_story(self, story_id: str) -> str:
        """The id that the story has after the merges so far."""
        while story_id in self._merged_into:
            story_id = self._merged_into[story_id]
        return story_id

    def stories(self) -> list[StoryState]:
        """Those that the judged articles changed, as they now stand.

        A merged story is among them only if it is from an earlier run, since no result of this run has its id.
        """
        return [each for each in self._stories.values() if not (each.merged_into and each.story_id in self._begun)]

    def story(self, story_id: str) -> StoryState | None:
        """As the index has it. The id of a merged story gives the story that took it in."""
        index = self._engine.index
        return read_story_state(index.store, index.sources, story_id)

    def finish(self) -> None:
        """Leave what was learnt in the store, for the next run, and evict what that will not need."""
        self._engine.judge([], now=time.time())
        self._engine.flush()

    def _results_by_date(self, arrivals: list[Arrival]) -> list[Result]:
        order = order_by_date(arrivals, time.time())
        results = (result for judged in self._judge_all(arrivals[row] for row in order) for result in judged.results)
        by_row = dict(zip(order, results, strict=True))
        return [by_row[row] for row in range(len(arrivals))]

    def _results_with_survivors(self, arrivals: Iterable[Arrival]) -> list[Result]:
        results: list[Result] = []
        centers: dict[str, Mention] = {}
        for judged in self._judge_all(arrivals):
            results += judged.results
            centers |= {cluster.cluster_id: cluster.center for cluster in judged.clusters}
        texts = Texts(self._articles, self._engine.scorer)
        return choose_survivors(results, centers, self._keep, self._engine.index.sources, texts)

    def _judge_all(self, arrivals: Iterable[Arrival]) -> Iterator[Judged]:
        for batch, prepared in self._prepared_batches(arrivals):
            judged = self._judge(batch, prepared)
            self.too_old += judged.too_old
            if judged.llm:
                self.llm_usage = self.llm_usage.plus(judged.llm)
            if self._with_stories:
                self._stories |= {story.story_id: story for story in judged.stories}
            yield judged

    def _judge(self, batch: list[Arrival], prepared: PreparedTexts) -> Judged:
        if self._keep in CHOSEN_AT_THE_END:  # a survivor is scored again, and that takes the texts
            self._articles |= {arrival.event_id: arrival.article for arrival in batch}
        judged = self._engine.judge(batch, now=time.time(), evict=self._endless, prepared=prepared)
        self._merged_into |= {id: event.story_id for event in judged.events for id in event.filing.merged}
        if self._with_stories:
            self._begun.update(each.event_id for each in judged.results if each.verdict == "unique")
        return judged

    def _prepared_batches(self, arrivals: Iterable[Arrival]) -> Iterator[tuple[list[Arrival], PreparedTexts]]:
        batches = self._batches(arrivals)
        return prepare_ahead(batches, self._engine.settings) if self._use_cores else ((each, {}) for each in batches)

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
