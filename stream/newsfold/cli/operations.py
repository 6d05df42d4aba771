"""Commands for operators."""

import typer

app = typer.Typer()
