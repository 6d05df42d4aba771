"""Commands for operators."""

from typing import Annotated

import typer

from newsfold.cli.flags import with_settings
from newsfold.settings import Judging, Llm, Logs, Methods, Reading, Scoring, Servers, Serving, Settings

app = typer.Typer()

_MAX_LAG_HELP = "Exit with status 1 above this lag: a number of messages, as in 1000, or an age, as in 90s."


@app.command()
@with_settings(Servers)
def status(
    settings: Settings,
    watch: Annotated[bool, typer.Option("--watch", help="Report again every two seconds.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each report as one line of JSON.")] = False,
    max_lag: Annotated[str | None, typer.Option(metavar="LAG", help=_MAX_LAG_HELP)] = None,
) -> None:
    """Show lag, workers, rates and the index's size. It asks Kafka and Redis, so it needs no worker."""
    from newsfold.ops.report import LagLimit, report

    limit = None if max_lag is None else LagLimit.parse(max_lag)
    last = report(settings, watch=watch, as_json=as_json, limit=limit)
    if last.lag is None or last.index is None:
        raise typer.Exit(1)


@app.command()
@with_settings(Serving, Servers, Logs, Judging, Scoring, Llm, Methods, Reading)
def serve(settings: Settings) -> None:
    """Serve a web page that shows the pipeline, and an API that also judges batches of articles."""
    from newsfold.ops.logs import configure_logging
    from newsfold.web.server import run_server

    configure_logging(settings)
    run_server(settings)


@app.command()
@with_settings(Servers)
def diff(
    settings: Settings,
    other: Annotated[str, typer.Argument(metavar="NAME", help="The other pipeline's name.")],
    as_json: Annotated[bool, typer.Option("--json", help="One object a line.")] = False,
) -> None:
    """List the articles to which another pipeline on the same input gave a different verdict."""
    from newsfold.ops.diff import PipelineDiff
    from newsfold.printing import printable_json

    found, count = PipelineDiff(settings, other), 0
    for change in found.changes():
        count += 1
        if as_json:
            print(printable_json(change).decode())
        else:  # repr, so that a crawler's control characters do not reach the terminal
            print(
                f"{change.id!r}  {change.title[:100]!r}\n  {settings.name}: {change.ours}\n  {other}: {change.theirs}"
            )
    typer.echo(f"Verdicts differ on {count:,} of the {found.compared:,} articles that both have judged.", err=True)
