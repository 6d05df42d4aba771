"""newsfold as a library: dicts or a frame in, verdicts out. It needs no server and reads no variable or file."""

import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_args, overload

from newsfold.article import Arrival, Origin
from newsfold.engine.run import Run, arrive
from newsfold.errors import NewsfoldError, Unusable
from newsfold.events import Result, StoryState
from newsfold.frames import Frame, FrameColumns, open_frame
from newsfold.intake.reader import ArticleReader
from newsfold.llm.advisers import Adviser
from newsfold.output import (
    COLUMNS,
    STORY_COLUMNS,
    Selection,
    biggest_first,
    cells_of,
    column_names,
    story_cells,
)
from newsfold.settings import Settings
from newsfold.settings.judging import Keep, Only
from newsfold.store.memory import MemoryStore

Articles = Iterable[Mapping[str, Any]]
AnyFrame = TypeVar("AnyFrame", bound=Frame)


class TooOldWarning(UserWarning):
    """A `Deduplicator` was given articles from a time that it has already forgotten."""


@overload
def dedupe(
    articles: AnyFrame,
    settings: Settings | None = None,
    *,
    history: Articles | Frame = (),
    keep: Keep = "first",
    only: Only | None = None,
) -> AnyFrame: ...
@overload
def dedupe(
    articles: Articles,
    settings: Settings | None = None,
    *,
    history: Articles | Frame = (),
    keep: Keep = "first",
    only: Only | None = None,
    skip_unusable: bool = False,
) -> list[Result]: ...
def dedupe(
    articles: Any,
    settings: Settings | None = None,
    *,
    history: Articles | Frame = (),
    keep: Keep = "first",
    only: Only | None = None,
    skip_unusable: bool = False,
) -> Any:
    """One result for each article, in order, or for a frame a copy with our columns.

    `history` holds articles already delivered, and `keep` chooses the member of each cluster that survives.
    An unusable dict raises `Unusable`, which names it. An unusable row of a frame is marked.
    """
    for name, value, allowed in (("keep", keep, get_args(Keep)), ("only", only or "kept", get_args(Only))):
        if value not in allowed:
            raise NewsfoldError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    frame = open_frame(articles)
    records = list(frame.records() if frame else articles)
    _, results = judge_records(records, settings, history, keep, strict=not (frame or skip_unusable))
    rows = _wanted_rows(results, only)
    if frame is None:
        return [results[row] for row in rows if not isinstance(results[row], Unusable)]
    return frame.extended(_our_columns(records, results, frame.names), rows)


@overload
def stories(articles: AnyFrame, settings: Settings | None = None, *, history: Articles | Frame = ()) -> AnyFrame: ...
@overload
def stories(
    articles: Articles, settings: Settings | None = None, *, history: Articles | Frame = (), skip_unusable: bool = False
) -> list[StoryState]: ...
def stories(
    articles: Any, settings: Settings | None = None, *, history: Articles | Frame = (), skip_unusable: bool = False
) -> Any:
    """The stories that the articles are in, those with most outlets first. For a frame, a frame of them."""
    frame = open_frame(articles)
    records = frame.records() if frame else articles
    run, _ = judge_records(records, settings, history, "first", strict=not (frame or skip_unusable), with_stories=True)
    found = biggest_first(run.stories())
    return frame.new(_by_column(list(map(story_cells, found)), STORY_COLUMNS)) if frame else found


class Deduplicator:
    """Judges articles as they come, against those that it was given before. For one thread at a time."""

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._reader = ArticleReader(settings)
        self._run = Run(settings, MemoryStore(), endless=True)
        self._count = 0

    def add(self, article: Mapping[str, Any]) -> Result:
        return self._add([article])[0]

    def add_many(self, articles: Articles | Frame) -> list[Result]:
        """Much quicker than one at a time. If one article is unusable, none is added."""
        return self._add(articles)

    def story(self, story_id: str) -> StoryState | None:
        """The story with this id as it now stands, or the one that took it in. None if it is not remembered."""
        return self._run.story(story_id)

    def _add(self, articles: Articles | Frame) -> list[Result]:
        arrivals = _usable(_read(self._reader, articles, "articles", strict=True, rows_before=self._count))
        self._count += len(arrivals)
        too_old = self._run.too_old
        results = list(map(self._run.with_final_story, list(self._run.results(arrivals))))
        if self._run.too_old > too_old:
            warnings.warn(
                "some articles are too old to compare with everything in their window, so repeats may be kept. "
                "Add articles in the order of their dates, widen the window, or give them all to newsfold.dedupe",
                TooOldWarning,
                stacklevel=3,
            )
        return results


def judge_records(
    articles: Articles,
    settings: Settings | None,
    history: Articles | Frame,
    keep: Keep,
    *,
    strict: bool,
    adviser: Adviser | None = None,
    with_stories: bool = False,
) -> tuple[Run, list[Result | Unusable]]:
    settings = settings or Settings()
    reader = ArticleReader(settings)
    delivered = _usable(_read(reader, history, "history", strict=strict and not open_frame(history)))
    rows = list(_read(reader, articles, "articles", strict=strict))
    run = Run(settings, MemoryStore(), keep=keep, adviser=adviser, with_stories=with_stories)
    run.remember(delivered)
    results = map(run.with_final_story, list(run.results(_usable(rows))))
    return run, [row if isinstance(row, Unusable) else next(results) for row in rows]


def _read(
    reader: ArticleReader, articles: Any, lane: str, *, strict: bool, rows_before: int = 0
) -> Iterator[Arrival | Unusable]:
    received = time.time()
    frame = open_frame(articles)
    for index, record in enumerate(frame.records() if frame else articles):
        row = rows_before + index + 1
        try:
            if not isinstance(record, Mapping):
                raise Unusable("not_object", f"an article is a dict, not {type(record).__name__}")
            yield arrive(reader.read(record), Origin(row=row), lane, row, received)
        except Unusable as error:
            if strict:
                raise Unusable(error.cause, f"{lane}[{index}]: {error}") from None
            yield error


def _usable(rows: Iterable[Arrival | Unusable]) -> list[Arrival]:
    return [row for row in rows if not isinstance(row, Unusable)]


def _wanted_rows(results: Sequence[Result | Unusable], only: Only | None) -> list[int]:
    """An unusable row always stays, so that a frame never loses one without a word."""
    selection = Selection(only)
    possible = [(row, each) for row, each in enumerate(results) if isinstance(each, Unusable) or selection.note(each)]
    return [row for row, each in possible if isinstance(each, Unusable) or each.event_id in selection]


def _our_columns(records: Articles, results: Sequence[Result | Unusable], theirs: Sequence[Any]) -> FrameColumns:
    rows = [
        {"verdict": "unusable", "reason": result.cause, "error": str(result)}
        if isinstance(result, Unusable)
        else cells_of(result)
        for result in results
    ]
    columns = _by_column(rows, COLUMNS | {"error": str})
    ids_differ = any(
        "id" in row and row["id"] != str(record.get("id")) for record, row in zip(records, rows, strict=True)
    )
    names = column_names(columns, theirs, ids_differ=ids_differ)
    return {column: columns[name] for name, column in names.items()}


def _by_column(rows: Sequence[Mapping[str, Any]], types: Mapping[str, type]) -> FrameColumns:
    return {
        name: (kind, [list(row.get(name, ())) if kind is tuple else row.get(name) for row in rows])
        for name, kind in types.items()
    }
