"""Labels: for a sampled article, how it stands to a few earlier ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from newsfold.article import Article
from newsfold.errors import NewsfoldError

Letter = Literal["C", "C?", "S", "S?", "R", "R?", "D", "D?"]
"""A copy, the same report, a related report or a different one. A question mark marks a doubt."""
Truth = Literal["duplicate", "related", "new"]

_FORM = 'Each line is like {"id": "b", "label": "duplicate|related|new", "earlier": {"a": "C|S|R|D"}}'


class _Row(msgspec.Struct):
    id: str | int
    label: Truth
    earlier: dict[str, Letter] = {}
    correction: bool = False


class Label(NamedTuple):
    """Articles go by their place in the stream."""

    article: int
    truth: Truth
    earlier: dict[int, Letter]
    correction: bool = False
    """An editor has overruled the verdict, so training must not take it for noise."""


class Stream(NamedTuple):
    name: str
    articles: Sequence[Article]
    labels: Sequence[Label]


def read_labels(paths: Iterable[Path], articles: Sequence[Article]) -> list[Label]:
    """In stream order. Of two labels for one article, the later counts."""
    uses = Counter(article.id for article in articles)
    places = {article.id: place for place, article in enumerate(articles)}

    def place(id: str) -> int:
        if uses[id] != 1:
            raise ValueError(f"{uses[id] or 'no'} articles in the stream have the id {id!r}")
        return places[id]

    labels: dict[int, Label] = {}
    for path in paths:
        for number, line in _lines(path):
            try:
                row = msgspec.json.decode(line, type=_Row)
                letters = {place(id): letter for id, letter in row.earlier.items()}
                label = Label(place(str(row.id)), row.label, letters, row.correction)
                if any(earlier >= label.article for earlier in label.earlier):
                    raise ValueError(f"an article under `earlier` does not come before {row.id!r} in the stream")
            except ValueError as error:
                raise NewsfoldError(f"{path}, line {number}: {error}\n{_FORM}") from None
            labels[label.article] = label
    return [labels[article] for article in sorted(labels)]


def _lines(path: Path) -> list[tuple[int, str]]:
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise NewsfoldError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise NewsfoldError(f"{path}: labels must be JSON Lines in UTF-8") from None
    if not text.strip():
        raise NewsfoldError(f"{path}: holds no labels")
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
