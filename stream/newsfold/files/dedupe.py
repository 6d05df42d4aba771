"""What `newsfold dedupe` does: files in, verdicts out."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from newsfold.article import Arrival, Origin
from newsfold.engine.run import Run, arrive
from newsfold.errors import NewsfoldError
from newsfold.events import Event
from newsfold.files.read.inputs import STANDARD_STREAM, ArticleRow, Inputs
from newsfold.files.write.destinations import require_writable
from newsfold.files.write.report import Report
from newsfold.files.write.results import open_results
from newsfold.settings import Settings
from newsfold.settings.judging import Keep, Only
from newsfold.store.memory import MemoryStore
from newsfold.store.protocol import Store


@dataclass(frozen=True, kw_only=True)
class Job:
    files: Sequence[Path]
    history: Sequence[Path]
    output: Path
    report: Path | None
    only: Only | None
    keep: Keep
    redis: str | None

    def __post_init__(self) -> None:
        if self.redis and self.keep != "first":
            raise NewsfoldError(
                f"--keep {self.keep} cannot go with --redis, which remembers each cluster's first article as the "
                "delivered one. Use --history instead"
            )
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise NewsfoldError("the report's name must end in .html")
        if [*self.files, *self.history].count(STANDARD_STREAM) > 1:
            raise NewsfoldError("standard input can be read only once")
        for output in filter(None, (self.output, self.report)):
            require_writable(output, [*self.files, *self.history])


def dedupe_files(settings: Settings, job: Job, inputs: Inputs) -> None:
    """Fills in `inputs.summary` as it goes."""
    entries, history = inputs.read(job.files), inputs.read(job.history, counted=False)
    summary, began = inputs.summary, time.time()
    with open_results(job.output) as write, _open_store(job.redis, settings.name) as store:
        run = Run(settings, store)
        report = Report(run.threshold)
        run.remember(_arrival(entry, began) for entry in history)
        for record, event in _judge(run, entries, job.keep, began):
            summary.verdicts[event.verdict] += 1
            if _is_wanted(event, job.only):
                write(record, event)
            if job.report:
                report.add(event)
        summary.too_old = run.too_old
        run.finish()
    if job.report:
        report.write(job.report, summary, [path.name for path in job.files])


def _judge(run: Run, entries: Iterable[ArticleRow], keep: Keep, began: float) -> Iterator[tuple[dict[str, Any], Event]]:
    waiting: deque[dict[str, Any]] = deque()

    def arrivals() -> Iterator[Arrival]:
        for entry in entries:
            waiting.append(entry.record)
            yield _arrival(entry, began)

    for event in run.judge(arrivals(), keep):
        yield waiting.popleft(), event


def _arrival(entry: ArticleRow, received: float) -> Arrival:
    return arrive(entry.article, Origin(file=entry.file, row=entry.row), entry.file, entry.row, received)


def _is_wanted(event: Event, only: Only | None) -> bool:
    return event.verdict != "duplicate" if only == "kept" else only in (None, event.verdict)


def _open_store(redis: str | None, name: str) -> AbstractContextManager[Store]:
    if redis is None:
        return nullcontext(MemoryStore())
    from newsfold.store.redis import RedisStore

    return closing(RedisStore(redis, name))
