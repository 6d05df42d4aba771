"""What is shown of an article in other articles' events, and which of several articles is the one to show."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from newsfold.events import Mention, Pick
from newsfold.match.refs import Ref

_HOST = re.compile(r"(?:\w+:)?(?://)?(?:www\.)?([^/?#:]*)", re.IGNORECASE)


class Card(Struct, array_like=True, frozen=True, gc=False):
    """An article's names. Cards are the only place where the index holds a title or a URL."""

    ref: Ref
    """Where the article is stored."""
    event_id: bytes
    id: str
    title: str = ""
    url: str | None = None
    source: str | None = None
    is_whole: bool = False
    """A full report, and no caption, flash or teaser."""
    withdrawn: bool = False
    published_at: datetime | None = None

    @property
    def outlet(self) -> str:
        return outlet_of(self.source, self.url)

    @property
    def outlet_name(self) -> str:
        """Its outlet, as readers are shown it."""
        return self.source.strip() if self.source else _host(self.url)

    def blank(self) -> "Card":
        """What is left of it after a withdrawal."""
        return Card(self.ref, self.event_id, self.id, withdrawn=True)

    def mention(self) -> Mention:
        return Mention(self.event_id.hex(), self.id, self.title, self.url)

    def pick(self) -> Pick:
        return Pick(self.event_id.hex(), self.id, self.title, self.url, self.source, self.published_at)


def outlet_of(source: str | None, url: str | None) -> str:
    """The source or, without one, the URL's host."""
    return source.strip().casefold() if source else _host(url)


class Rank(NamedTuple):
    """How good an article is to show. Higher is better, field by field."""

    is_allowed: bool
    """Its source is not an avoided one."""
    is_whole: bool
    preference: int


class Sources:
    """The user's preferred and avoided sources. Each name is a `source` or a URL's host."""

    def __init__(self, preferred: Sequence[str] = (), avoided: Sequence[str] = ()) -> None:
        self._places = {name: place for place, name in enumerate(_plain(reversed(preferred)), 1)}
        self.avoided = set(_plain(avoided))

    def avoids(self, card: Card) -> bool:
        return bool(self.avoided) and not self.avoided.isdisjoint(_names(card))

    def may_hide(self, kept: Card, outlet: str) -> bool:
        return not self.avoids(kept) or kept.outlet == outlet

    def rank(self, card: Card) -> Rank:
        place = max(self._places.get(name, 0) for name in _names(card)) if self._places else 0
        return Rank(not self.avoids(card), card.is_whole, place)


def _plain(names: Iterable[str]) -> list[str]:
    return [name.strip().casefold().removeprefix("www.") for name in names if name.strip()]


def _names(card: Card) -> list[str]:
    """Its source, its host, and each domain that the host is in."""
    parts = _host(card.url).split(".")
    return [card.outlet.removeprefix("www."), *(".".join(parts[start:]) for start in range(len(parts) - 1))]


def _host(url: str | None) -> str:
    found = _HOST.match(url.strip()) if url else None
    return found[1].casefold() if found else ""
