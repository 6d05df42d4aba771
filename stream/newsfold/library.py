"""newsfold as a library: articles as dicts in, events out. It needs no server and reads no variable or file."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from newsfold.article import Arrival, Origin
from newsfold.engine.run import Run, arrive
from newsfold.errors import NewsfoldError, Unusable
from newsfold.events import Event
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings
from newsfold.settings.judging import Keep
from newsfold.store.memory import MemoryStore

RawArticle = Mapping[str, Any]


def dedupe(
    articles: Iterable[RawArticle],
    settings: Settings | None = None,
    *,
    history: Iterable[RawArticle] = (),
    keep: Keep = "first",
) -> list[Event]:
    """One event for each article, in order. `history` holds articles already delivered, which get no event.

    `keep` chooses the member of each cluster that survives. An unusable article raises `Unusable`, which names it.
    """
    if keep not in get_args(Keep):
        raise NewsfoldError(f"keep must be first, center or latest, not {keep!r}")
    settings = settings or Settings()
    reader = ArticleReader(settings)
    delivered, new = _read_all(reader, history, "history"), _read_all(reader, articles, "articles")
    run = Run(settings, MemoryStore())
    run.remember(delivered)
    return list(run.judge(new, keep))


class Deduplicator:
    """Judges articles as they come, against those that it was given before. For one thread at a time."""

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self._reader = ArticleReader(settings)
        self._run = Run(settings, MemoryStore())
        self._count = 0

    def add(self, article: RawArticle) -> Event:
        return self.add_many([article])[0]

    def add_many(self, articles: Iterable[RawArticle]) -> list[Event]:
        """Much quicker than one at a time. If one article is unusable, none is added."""
        arrivals = _read_all(self._reader, articles, "articles", rows_before=self._count)
        self._count += len(arrivals)
        return list(self._run.judge(arrivals))


def _read_all(reader: ArticleReader, records: Iterable[RawArticle], lane: str, rows_before: int = 0) -> list[Arrival]:
    arrivals = []
    received = time.time()
    for index, record in enumerate(records):
        try:
            if not isinstance(record, Mapping):
                raise Unusable("not_object", f"an article is a dict, not {type(record).__name__}")
            article = reader.read(record)
        except Unusable as error:
            raise Unusable(error.cause, f"{lane}[{index}]: {error}") from None
        row = rows_before + index + 1
        arrivals.append(arrive(article, Origin(row=row), lane, row, received))
    return arrivals
