"""Commands that say why."""

import typer

app = typer.Typer()
