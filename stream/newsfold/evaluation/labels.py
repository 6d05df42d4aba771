"""Labels come in two forms: how an article stands to a few earlier ones, or which report and story it belongs to."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from newsfold.article import Article
from newsfold.errors import NewsfoldError

Letter = Literal["C", "C?", "S", "S?", "R", "R?", "D", "D?"]
"""A copy, the same report, a related report or a different one. A question mark marks a doubt."""
Truth = Literal["duplicate", "related", "new"]

_FORM = 'Each line is like {"id": "b", "label": "duplicate|related|new", "earlier": {"a": "C|S|R|D"}}'
_FORM += ', or like {"id": "b", "subject": "1", "story": "1.2", "report": "1.2.5"}'


class _Row(msgspec.Struct):
    id: str | int
    label: Truth | None = None
    earlier: dict[str, Letter] = {}
    correction: bool = False
    subject: str | int | None = None
    story: str | int | None = None
    report: str | int | None = None


class Label(NamedTuple):
    """Articles go by their place in the stream."""

    article: int
    truth: Truth
    earlier: dict[int, Letter]
    correction: bool = False
    """An editor has overruled the verdict, so training must not take it for noise."""


class Pile(NamedTuple):
    """Where an article was sorted to. Articles of one report tell the same main facts."""

    subject: Hashable
    story: Hashable
    report: Hashable


class Stream(NamedTuple):
    name: str
    articles: Sequence[Article]
    labels: Sequence[Label]
    piles: Mapping[int, Pile]
    """By the article's place in the stream."""


def labelled_stream(name: str, articles: Sequence[Article], paths: Iterable[Path]) -> Stream:
    """Read the labels, and put them in stream order. Of two labels for one article, the later counts."""
    uses = Counter(article.id for article in articles)
    places = {article.id: place for place, article in enumerate(articles)}

    def place(id: str) -> int:
        if uses[id] != 1:
            raise ValueError(f"{uses[id] or 'no'} articles in the stream have the id {id!r}")
        return places[id]

    labels: dict[int, Label] = {}
    piles: dict[int, Pile] = {}
    for path in paths:
        for number, line in _lines(path):
            try:
                row = msgspec.json.decode(line, type=_Row)
                article = place(str(row.id))
                if row.report is not None:
                    piles[article] = _pile(row)
                elif row.label is None:
                    raise ValueError("it has neither a `label` nor a `report`")
                if row.label:
                    letters = {place(id): letter for id, letter in row.earlier.items()}
                    if any(earlier >= article for earlier in letters):
                        raise ValueError(f"an article under `earlier` does not come before {row.id!r} in the stream")
                    labels[article] = Label(article, row.label, letters, row.correction)
            except ValueError as error:
                raise NewsfoldError(f"{path}, line {number}: {error}\n{_FORM}") from None
    return Stream(name, articles, [labels[article] for article in sorted(labels)], dict(sorted(piles.items())))


def _pile(row: _Row) -> Pile:
    """A report is named within its story, and a story within its subject. One that is left out is the level below."""
    report = row.subject, row.story, row.report
    story = report if row.story is None else (row.subject, row.story)
    return Pile(story if row.subject is None else row.subject, story, report)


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
