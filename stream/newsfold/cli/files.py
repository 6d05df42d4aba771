"""Commands that read files of articles."""

import typer

app = typer.Typer()
