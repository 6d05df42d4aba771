"""Commands that run the stream."""

import json
from typing import Annotated

import typer

from newsfold.cli.flags import with_settings
from newsfold.errors import NewsfoldError
from newsfold.settings import Judging, Llm, Methods, Monitoring, Reading, Scoring, Servers, Settings

app = typer.Typer()

_PREVIEW = 100


@app.command()
@with_settings(Servers, Judging, Scoring, Llm, Methods, Reading, Monitoring)
def worker(settings: Settings) -> None:
    """Judge the articles on the input topics and publish their verdicts. Creates missing topics."""
    from newsfold.ops.logs import configure_logging
    from newsfold.worker.service import run_worker

    configure_logging(settings)
    run_worker(settings)


@app.command()
@with_settings(Servers)
def dead_letters(
    settings: Settings,
    cause: Annotated[str | None, typer.Option(help="Only those with this cause.")] = None,
    resend: Annotated[bool, typer.Option("--resend", help="Send them to their input topics again.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One object a line, with the bytes in base64.")] = False,
) -> None:
    """List the unusable messages that have not been sent again, or send them again."""
    from msgspec import to_builtins

    from newsfold.kafka.dead_letters import DeadLetters

    count = cut = 0
    with DeadLetters(settings) as letters:
        for letter in letters.resend(cause) if resend else letters.waiting(cause):
            count, cut = count + 1, cut + letter.truncated
            if as_json:
                print(json.dumps(to_builtins(letter._asdict())))
            else:  # repr, so that a crawler's control characters do not reach the terminal
                text = (letter.value or b"").decode(errors="replace")[:_PREVIEW]
                print(f"{letter.time:%F %T}  {letter.origin}  {letter.cause}  {letter.detail!r}  {text!r}")
    typer.echo(f"{count - cut} sent again" if resend else f"{count} dead letters", err=True)
    if resend and cut:
        raise NewsfoldError(f"{cut} were too large to keep whole, and were not sent. Their origins are listed above")
