"""The `newsfold` command. Each module here imports the heavy parts inside its commands, so that --help is quick."""

import os
import sys
from typing import Annotated

import typer

from newsfold.cli import accuracy, corrections, explanations, files, labels, operations, rebuild, stream
from newsfold.errors import NewsfoldError

app = typer.Typer(
    help="Tell which news articles are new, which repeat an earlier report and which follow one up.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _module in (files, stream, corrections, rebuild, explanations, operations, labels, accuracy):
    app.add_typer(_module.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("newsfold", version("newsfold"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


def main() -> None:
    # The matrices are small: a BLAS thread pool only spins, and takes a core from the next worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except NewsfoldError as error:
        sys.exit(f"newsfold: {error}")
