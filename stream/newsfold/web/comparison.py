"""An article beside the one that it repeats or follows up. Pure."""

from msgspec import Struct, structs

from newsfold.events import Event
from newsfold.web.differences import MarkedText, mark_differences

LONGEST_TEXT = 20_000


class Side(Struct):
    event: Event
    """Without its title, its body and its extra fields."""
    title: list[MarkedText]
    body: list[MarkedText]
    cut: bool


class SideBySide(Struct):
    article: Side
    match: Side | None


def compare(event: Event, match: Event | None) -> SideBySide:
    other = match or event
    titles = mark_differences(event.title[:LONGEST_TEXT], other.title[:LONGEST_TEXT])
    bodies = mark_differences(event.body[:LONGEST_TEXT], other.body[:LONGEST_TEXT])
    return SideBySide(_side(event, titles[0], bodies[0]), _side(match, titles[1], bodies[1]) if match else None)


def _side(event: Event, title: list[MarkedText], body: list[MarkedText]) -> Side:
    cut = max(len(event.title), len(event.body)) > LONGEST_TEXT
    return Side(structs.replace(event, title="", body="", extra={}), title, body, cut)
