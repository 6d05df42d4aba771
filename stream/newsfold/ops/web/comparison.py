"""An article beside the one that it repeats or follows up. Pure."""

from msgspec import Struct, structs

from newsfold.events import Event
from newsfold.ops.web.differences import Passage, mark_differences

LONGEST_TEXT = 20_000


class Side(Struct):
    event: Event
    """Without its title, its body and its extra fields."""
    title: list[Passage]
    body: list[Passage]
    cut: bool


class Comparison(Struct):
    article: Side
    match: Side | None


def compare(event: Event, match: Event | None) -> Comparison:
    other = match or event
    titles = mark_differences(event.title[:LONGEST_TEXT], other.title[:LONGEST_TEXT])
    bodies = mark_differences(event.body[:LONGEST_TEXT], other.body[:LONGEST_TEXT])
    return Comparison(_side(event, titles[0], bodies[0]), _side(match, titles[1], bodies[1]) if match else None)


def _side(event: Event, title: list[Passage], body: list[Passage]) -> Side:
    cut = max(len(event.title), len(event.body)) > LONGEST_TEXT
    return Side(structs.replace(event, title="", body="", extra={}), title, body, cut)
