"""Commands that measure and refit the scorer."""

import typer

app = typer.Typer()
