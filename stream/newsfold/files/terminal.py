"""What a run shows on standard error: messages always, and a progress bar on a terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO, cast

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from newsfold.printing import printable


class Terminal:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._task = progress.add_task("", total=None, count="")
        self._answers = progress.add_task("The language model", total=None, count="", visible=False)

    def say(self, message: str) -> None:
        print(printable(message), file=sys.stderr)

    def watch(self, stream: IO[bytes], name: str) -> IO[bytes]:
        """The same stream, moving the bar as it is read. A pipe has no size, and only its articles are counted."""
        size = os.fstat(stream.fileno()).st_size if stream.seekable() else 0
        self._progress.remove_task(self._task)
        self._task = self._progress.add_task(printable(name), total=size or None, count="")
        return self._progress.wrap_file(cast(BinaryIO, stream), task_id=self._task) if size else stream

    def count(self, articles: int) -> None:
        if articles % 100 == 0:
            self._progress.update(self._task, count=f"{articles:,} articles")

    def count_answers(self, answered: int, asked: int) -> None:
        """The questions come a batch at a time, so the second number grows too."""
        count = f"{answered:,} of {asked:,} questions"
        self._progress.update(self._answers, completed=answered, total=asked, count=count, visible=True)


@contextmanager
def open_terminal(*, prints_events: bool = False) -> Iterator[Terminal]:
    """Events printed on the terminal would run through the bar, and show the progress well enough."""
    shown = sys.stderr.isatty() and not (prints_events and sys.stdout.isatty())
    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not shown,
    )
    with progress:
        yield Terminal(progress)
