"""The command that turns corrections into labels."""

from pathlib import Path
from typing import Annotated

import typer

from newsfold.cli.flags import with_settings
from newsfold.errors import NewsfoldError
from newsfold.settings import Servers, Settings

app = typer.Typer()


@app.command()
@with_settings(Servers)
def labels(
    settings: Settings,
    stream: Annotated[Path, typer.Argument(help="The file to write the articles to.")] = Path("released-stream.jsonl"),
    labels: Annotated[Path, typer.Argument(help="The file to write their labels to.")] = Path("released-labels.jsonl"),
) -> None:
    """Write the editors' corrections as a stream and labels, so that `train` learns from them."""
    from shlex import join

    from msgspec import json

    from newsfold.files.summary import counted
    from newsfold.files.write.destinations import replacing, require_writable
    from newsfold.worker.labels import read_lessons

    for path in (stream, labels):
        if path.suffix.lower() != ".jsonl" or stream.resolve() == labels.resolve():
            raise NewsfoldError("name two files that end in .jsonl: one for the articles, and one for the labels")
        require_writable(path, [])
    lessons = read_lessons(settings)
    left_out = "the other article has the very same text, is withdrawn, has left Kafka, or there is none"
    if not lessons.corrections:
        raise NewsfoldError(f"no correction can be learnt from: {left_out}")
    for path, rows in ((stream, lessons.stream), (labels, lessons.labels)):
        with replacing(path) as draft:
            draft.write_bytes(json.Encoder().encode_lines(rows))
    articles, corrections = counted(len(lessons.stream), "article"), counted(lessons.corrections, "correction")
    print(f"Wrote {articles}, with labels for {corrections}.")
    if lessons.unlearnable:
        print(f"Left out {counted(lessons.unlearnable, 'correction')}: {left_out}.")
    print(f"Next: {join(['newsfold', 'train', str(stream), str(labels)])}")
