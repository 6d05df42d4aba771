"""What `newsfold dedupe` does: files in, verdicts out."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from newsfold.article import Arrival, Origin
from newsfold.engine.run import Run, arrive
from newsfold.errors import NewsfoldError
from newsfold.events import Event, Result
from newsfold.files.read.inputs import STANDARD_STREAM, ArticleRow, Inputs
from newsfold.files.summary import counted
from newsfold.files.write.destinations import open_results, require_writable, write_stories
from newsfold.files.write.report import Report
from newsfold.files.write.writers import writer_for
from newsfold.index.inspect import read_head
from newsfold.llm.advisers import CountingAdviser, patient_adviser
from newsfold.output import Selection, biggest_first
from newsfold.settings import Settings
from newsfold.settings.judging import CHOSEN_AT_THE_END, Keep, Only
from newsfold.store.memory import MemoryStore
from newsfold.store.protocol import Store


@dataclass(frozen=True, kw_only=True)
class Job:
    files: Sequence[Path]
    output: Path
    history: Sequence[Path] = ()
    report: Path | None = None
    stories: Path | None = None
    only: Only | None = None
    keep: Keep = "first"
    redis: str | None = None

    def __post_init__(self) -> None:
        if self.redis and self.keep in CHOSEN_AT_THE_END:
            raise NewsfoldError(
                f"--keep {self.keep} cannot go with --redis, which remembers each cluster's first article as the "
                "delivered one. Use --history instead"
            )
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise NewsfoldError("the report's name must end in .html")
        if [*self.files, *self.history].count(STANDARD_STREAM) > 1:
            raise NewsfoldError("standard input can be read only once")
        if self.stories:
            writer_for(self.stories)
            if self.stories.resolve() == self.output.resolve():
                raise NewsfoldError("--stories and --output must name two files")
        for output in filter(None, (self.output, self.report, self.stories)):
            require_writable(output, [*self.files, *self.history])


def dedupe_files(settings: Settings, job: Job, inputs: Inputs) -> None:
    """Fills in `inputs.summary` as it goes."""
    entries, history = inputs.read(job.files), inputs.read(job.history, counted=False)
    summary, began = inputs.summary, time.time()
    adviser = patient_adviser(settings, inputs.terminal.count_answers)
    selection = Selection(job.only)
    this_run: set[str] = set()
    with _open_store(job.redis, settings.name) as store:
        run = Run(settings, store, keep=job.keep, adviser=adviser, use_cores=True, with_stories=bool(job.stories))
        report = Report(settings, run.final_story)
        run.remember(_arrival(entry, began) for entry in history)
        with open_results(job.output, selection, run.final_story) as write:
            for entry, result in _judge(run, entries, began):
                summary.count_result(result)
                if job.redis:
                    this_run.add(result.event_id)
                    summary.seen_before += _was_seen_before(result, this_run)
                is_silent = isinstance(result, Event) and result.reason == "recrawl" and not settings.publish_recrawls
                if selection.note(result) and not is_silent:
                    write(entry, result)
                if job.report:
                    report.add(result)
            stories = biggest_first(run.stories())
            summary.too_old, summary.keeps_first = run.too_old, job.keep == "first"
            summary.llm_usage = run.llm_usage if adviser else None
            run.finish()
    if job.stories:
        write_stories(job.stories, stories)
    if job.report:
        report.write(job.report, summary, [path.name for path in job.files])


def count_questions(settings: Settings, job: Job, inputs: Inputs) -> str:
    """Says what a language model would be asked about the files. It sends nothing and writes nothing."""
    if job.redis:
        raise NewsfoldError("--count-questions cannot go with --redis, which would remember the articles as delivered")
    run, began = Run(settings, MemoryStore(), keep=job.keep, adviser=CountingAdviser()), time.time()
    run.remember(_arrival(entry, began) for entry in inputs.read(job.history, counted=False))
    articles = sum(1 for _ in run.results(_arrival(entry, began) for entry in inputs.read(job.files)))
    return (
        f"{counted(articles, 'article')} would take about {counted(run.llm_usage.questions, 'question')} "
        f"and {run.llm_usage.input_tokens:,} input tokens. Nothing was sent."
    )


def _judge(run: Run, entries: Iterable[ArticleRow], began: float) -> Iterator[tuple[ArticleRow, Result]]:
    waiting: deque[ArticleRow] = deque()

    def arrivals() -> Iterator[Arrival]:
        for entry in entries:
            waiting.append(entry)
            yield _arrival(entry, began)

    return ((waiting.popleft(), result) for result in run.results(arrivals()))


def _arrival(entry: ArticleRow, received: float) -> Arrival:
    return arrive(entry.article, Origin(file=entry.file, row=entry.row), entry.file, entry.row, received)


def _was_seen_before(result: Result, this_run: set[str]) -> bool:
    """It is a duplicate of what was delivered before this run."""
    return result.verdict == "duplicate" and not (result.match and result.match.event_id in this_run)


@contextmanager
def _open_store(redis: str | None, name: str) -> Iterator[Store]:
    if redis is None:
        yield MemoryStore()
        return
    from newsfold.store.redis import RedisStore

    with closing(RedisStore(redis, name)) as store:
        head = read_head(store)
        if head and (head.marks or head.rebuild_beat is not None):  # only a stream's index follows partitions
            raise NewsfoldError(
                f"the index {name!r} in Redis belongs to a worker. The articles of a file are never published, "
                "so there they would hide their later copies from readers. Give another --name"
            )
        yield store
