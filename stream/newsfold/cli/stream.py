"""Commands that run and repair the stream."""

import typer

app = typer.Typer()
