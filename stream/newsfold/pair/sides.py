"""Sets an article beside the one that its scores are against, and marks how they differ."""

from collections.abc import Mapping

from msgspec import Struct, structs

from newsfold.article import Article
from newsfold.events import Event
from newsfold.pair.contrast import Contrast, contrast
from newsfold.pair.differences import MarkedText, mark_differences
from newsfold.pair.wording import why
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.text.analyzers import make_analyzers

LONGEST_TEXT = 20_000


class Side(Struct):
    event: Event
    """Without its title, its body and its extra fields."""
    title: list[MarkedText]
    body: list[MarkedText]
    cut: bool

    @property
    def is_withdrawn(self) -> bool:
        """Every other article has some text."""
        return not (self.title or self.body)

    @property
    def is_whole(self) -> bool:
        """All of its text is here, so we can say what it lacks."""
        return not (self.is_withdrawn or self.cut)


class SideBySide(Struct):
    article: Side
    why: str
    compared: Side | None = None
    """The article that the scores, the marks, the names and the numbers are about."""
    match: Side | None = None
    """The kept article of that one's cluster, which is often the same."""
    names: Contrast | None = None
    numbers: Contrast | None = None
    """Both are null unless the whole text of each article is here."""


def others_of(event: Event) -> list[str]:
    """The event ids of the article that it was compared with, and then of its match if that is another."""
    return list(dict.fromkeys(each.event_id for each in (event.compared, event.match) if each))


class Pairing:
    """For one thread at a time."""

    def __init__(self, settings: Settings) -> None:
        self._analyzers = make_analyzers(settings)
        self.threshold = make_scorer(settings).policy.duplicate

    def __call__(self, event: Event, others: Mapping[str, Event]) -> SideBySide:
        """`others` holds as many of `others_of(event)` as are to be had."""
        named = [others.get(event_id) for event_id in others_of(event)] or [None]
        compared, match = named[0], named[-1]
        article, other = _sides(event, compared or event)
        pair = SideBySide(article, why(event, self.threshold), other if compared else None)
        if match:
            pair.match = other if match is compared else _sides(event, match)[1]
        if compared and article.is_whole and other.is_whole:
            pair.names, pair.numbers = contrast(_article(event), _article(compared), self._analyzers)
        return pair


def _article(event: Event) -> Article:
    return Article(id=event.id, title=event.title, body=event.body, source=event.source, url=event.url)


def _sides(event: Event, other: Event) -> tuple[Side, Side]:
    if event is not other and not all(each.title or each.body for each in (event, other)):
        return _sides(event, event)[0], _sides(other, other)[0]  # nothing differs from a withdrawn text
    titles = mark_differences(event.title[:LONGEST_TEXT], other.title[:LONGEST_TEXT])
    bodies = mark_differences(event.body[:LONGEST_TEXT], other.body[:LONGEST_TEXT])
    return _side(event, titles[0], bodies[0]), _side(other, titles[1], bodies[1])


def _side(event: Event, title: list[MarkedText], body: list[MarkedText]) -> Side:
    cut = max(len(event.title), len(event.body)) > LONGEST_TEXT
    return Side(structs.replace(event, title="", body="", extra={}), title, body, cut)
