"""Gives a database's update the body that it left out, as PostgreSQL does with a long column that did not change."""

from collections.abc import Sequence

from msgspec.structs import replace

from newsfold.article import Arrival, Article, kept_body
from newsfold.index.entry import Entry
from newsfold.index.inspect import open_view
from newsfold.index.items import Kinship
from newsfold.index.keys import page_name
from newsfold.index.view import View
from newsfold.intake.urls import is_home_page, link_kind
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
    bodies: dict[tuple[str | None, str], str] = {}
    for arrival in arrivals:
        article = arrival.article
        names = [(arrival.lane, article.id), *([(article.url, article.title)] if _has_own_link(article) else [])]
        if article.body_left_out:
            in_batch = next((bodies[name] for name in names if name in bodies), None)
            article = replace(article, body=_stored_body(arrival, view) if in_batch is None else in_batch)
        if not article.deleted:
            bodies |= dict.fromkeys(names, kept_body(article))
        filled.append(replace(arrival, article=article))
    return filled


def _has_own_link(article: Article) -> bool:
    return bool(article.url and not is_home_page(article.url) and link_kind(article.url) != "list")


def _links(arrival: Arrival, view: View) -> list[bytes]:
    """The row's link, and those that it had before, newest first. A new headline often brings a new link."""
    earlier = [each.page for each in reversed(view.with_id(arrival.article.id)) if each.lane == arrival.lane]
    return [*earlier, page_name(arrival.article, arrival.event_id)]


def _stored_body(arrival: Arrival, view: View | None) -> str:
    """That of the row with this id or, since a row's key can change, of the one with this link and title."""
    entry = Entry(arrival, None)
    versions = [each for name in _links(arrival, view) for each in reversed(view.page(name).versions)] if view else []
    own = [each for each in versions if each.item == entry.item or each.kinship(entry) is Kinship.SAME]
    own += [each for each in versions if each.has_title_of(entry) and _has_own_link(entry.article)]
    return next((each.body for each in own if each.packed_body), "")
