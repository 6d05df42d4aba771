"""Gives a database's update the body that it left out, as PostgreSQL does with a long column that did not change."""

from collections.abc import Sequence

from msgspec.structs import replace

from newsfold.article import Arrival, kept_body
from newsfold.index.inspect import open_view
from newsfold.index.items import Item, Kinship
from newsfold.index.keys import page_name
from newsfold.index.view import View
from newsfold.store.protocol import Store


def with_bodies(arrivals: Sequence[Arrival], store: Store) -> Sequence[Arrival]:
    """A row's changes come in one lane, in order, so no other worker changes its body before this batch is admitted."""
    lacking = [each for each in arrivals if each.article.body_left_out]
    if not lacking:
        return arrivals
    if view := open_view(store):
        view.read_ids([each.article.id for each in lacking])
        view.read(pages=[name for each in lacking for name in _links(each, view)])

    filled: list[Arrival] = []
    bodies: dict[tuple[str, str], str] = {}
    for arrival in arrivals:
        article, row = arrival.article, (arrival.lane, arrival.article.id)
        if not article.body_left_out:
            bodies[row] = kept_body(article)
        elif view and row not in bodies:
            bodies[row] = _stored_body(arrival, view)
        whole = replace(article, body=bodies.get(row, "")) if article.body_left_out else article
        filled.append(replace(arrival, article=whole))
    return filled


def _links(arrival: Arrival, view: View) -> list[bytes]:
    """The row's link, and those that it had before, newest first. A new headline often brings a new link."""
    earlier = [each.page for each in reversed(view.with_id(arrival.article.id)) if each.lane == arrival.lane]
    return [*earlier, page_name(arrival.article, arrival.event_id)]


def _stored_body(arrival: Arrival, view: View) -> str:
    item = Item.of(arrival.article)
    versions = (version for name in _links(arrival, view) for version in reversed(view.page(name).versions))
    own = (each for each in versions if each.item == item or each.item.kinship(item) is Kinship.SAME)
    return next((each.body for each in own if each.packed_body), "")
