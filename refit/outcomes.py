"""Made-up short items that tell an outcome, or the same news in other words. Real labels hold few of these."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from newsfold.article import Article
from newsfold.text.clean import Text, clean

_FOLDER = Path(__file__).with_name("made_up")


class MadeUp(NamedTuple):
    new: Text
    earlier: Text
    letter: Literal["R", "S"]


def made_up_pairs() -> Iterator[MadeUp]:
    for path in sorted(_FOLDER.glob("*.txt")):
        _comment, *stories = path.read_text("utf-8").strip().split("\n\n")
        for first, *others in map(str.splitlines, stories):
            yield from (MadeUp(_text(line[2:]), _text(first), "R" if line[0] == "R" else "S") for line in others)


def _text(line: str) -> Text:
    title, body = line.split(" | ")
    return clean(Article(id="", title=title, body=body))
