"""Commands that read files of articles."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from newsfold.cli.flags import with_settings
from newsfold.errors import NewsfoldError
from newsfold.printing import printable
from newsfold.settings import Judging, Llm, Methods, Reading, Scoring, Servers, Settings
from newsfold.settings.judging import Keep, Only

app = typer.Typer()

BAD_ROWS = 3
BROKEN_PIPE = 141  # as a shell reports SIGPIPE

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="JSON Lines, JSON, CSV, TSV, xlsx, Parquet, RSS or Atom. - is standard input."),
]
Encoding = Annotated[
    str | None,
    typer.Option(help="The files' encoding, such as cp949, if it is not recognised.", rich_help_panel=Reading.__doc__),
]
Columns = Annotated[
    str | None,
    typer.Option(metavar="A,B,C", help="The columns of a table that has no header.", rich_help_panel=Reading.__doc__),
]


@app.command()
@with_settings(Reading, Judging, Scoring, Llm, Methods)
def dedupe(
    settings: Settings,
    files: Files = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write your columns and ours to a .jsonl, .csv, .xlsx or .parquet file."),
    ] = None,
    only: Annotated[
        Only | None,
        typer.Option(metavar="WHICH", help="Write only the kept, current, unique, related or duplicate articles."),
    ] = None,
    keep: Annotated[
        Keep, typer.Option(help="Which article to keep among its duplicates. earliest goes by date.")
    ] = "first",
    history: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A file of articles already delivered, which are not written again."),
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write an .html page of the clusters and stories.")] = None,
    stories: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each story, with its best article.")
    ] = None,
    redis: Annotated[
        str | None, typer.Option(metavar="URL", help="Remember between runs, in this Redis. Only this flag does.")
    ] = None,
    name: Annotated[str, typer.Option(help="The prefix of the Redis keys. A worker's is refused.")] = "files",
    only_count: Annotated[
        bool,
        typer.Option(
            "--count-questions",
            help="Only say how many questions a language model would be asked.",
            rich_help_panel=Llm.__doc__,
        ),
    ] = False,
    encoding: Encoding = None,
    columns: Columns = None,
) -> None:
    """Judge the articles in files, with no servers: one event a line, in input order."""
    from newsfold.files.dedupe import Job, count_questions, dedupe_files
    from newsfold.files.read.inputs import STANDARD_STREAM, Inputs
    from newsfold.files.terminal import open_terminal
    from newsfold.garbage import collect_less_often

    collect_less_often()
    settings = replace(settings, name=name)
    output = output or STANDARD_STREAM
    job = Job(
        files=_given(files),
        history=history or [],
        output=output,
        report=report,
        stories=stories,
        only=only,
        keep=keep,
        redis=redis,
    )
    try:
        with open_terminal(prints_events=output == STANDARD_STREAM) as terminal:
            inputs = Inputs(settings, terminal, encoding, columns)
            if only_count:
                print(count_questions(settings, job, inputs))
                return
            dedupe_files(settings, job, inputs)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails too
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(BROKEN_PIPE) from None
        raise NewsfoldError(f"cannot write the result: {error.strerror or error}") from None
    written = [f"Wrote {path}." for path in (output, stories, report) if path not in (None, STANDARD_STREAM)]
    lines = [inputs.summary.describe_verdicts(), *inputs.summary.notes(), *written]
    _close(map(printable, lines), inputs.summary.bad_rows)


@app.command()
@with_settings(Reading, Servers)
def send(settings: Settings, files: Files = None, encoding: Encoding = None, columns: Columns = None) -> None:
    """Produce the articles in files to the input topic."""
    from newsfold.files.read.inputs import Inputs
    from newsfold.files.summary import counted
    from newsfold.files.terminal import open_terminal
    from newsfold.intake.reader import with_instructions
    from newsfold.kafka.send import send_records

    with open_terminal() as terminal:
        inputs = Inputs(settings, terminal, encoding, columns)
        entries = inputs.read(_given(files))
        sent = send_records(settings, (with_instructions(entry.message, settings) for entry in entries))
    lines = [f"Sent {counted(sent, 'article')} to {settings.topics.raw}.", *inputs.summary.notes()]
    _close(map(printable, lines), inputs.summary.bad_rows)


def _given(files: list[Path] | None) -> list[Path]:
    if not files and sys.stdin.isatty():
        raise typer.BadParameter("name a file, or pipe one in", param_hint="FILE")
    return files or [Path("-")]


def _close(lines: Iterable[str], bad_rows: int) -> None:
    print(*lines, sep="\n", file=sys.stderr)
    if bad_rows:
        raise typer.Exit(BAD_ROWS)
