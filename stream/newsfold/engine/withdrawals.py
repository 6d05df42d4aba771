"""Says which versions a withdrawal takes down, and whose place a delivered copy takes afterwards. Pure."""

from collections.abc import Iterable, Sequence

from newsfold.index.entry import Entry
from newsfold.index.items import Kinship
from newsfold.index.keys import digest
from newsfold.index.pages import is_shared
from newsfold.index.versions import Version
from newsfold.index.view import View
from newsfold.intake.urls import link_kind
from newsfold.match.cards import outlet_of


def taken_by(withdrawal: Entry, view: View) -> dict[bytes, list[Version]]:
    """For each link that the withdrawal names, the versions that it takes down."""
    taken = {}
    for name in named_links(withdrawal, view):
        own = _page_named(withdrawal, view.all_versions(name))
        taken[name] = [each for each in own if each.withdrawn or not each.came_after(withdrawal)]
    return taken


def named_links(withdrawal: Entry, view: View) -> list[bytes]:
    """An id also names an article that has a URL. With no source, all that have it must be from one outlet."""
    article = withdrawal.article
    if article.url:
        return [withdrawal.page]
    source, found = outlet_of(article.source, None), view.with_id(article.id)
    if view.pages[own := digest("event", article.id)]:
        # An article with no id and no URL is a page of its own each time that it is sent.
        twins = [
            twin.page for each in found for twin in view.with_id(each.card.id) if twin.card.outlet == each.card.outlet
        ]
        return list(dict.fromkeys([own, *twins]))
    links = {
        each.page: each.card.outlet
        for each in found
        if each.card.event_id.hex() == article.id
        or (article.is_row and not source and each.lane == withdrawal.arrival.lane)
        or source in (each.card.outlet, outlet_of(each.card.source, None))
    }
    is_sure = bool(source) or len(set(links.values())) == 1
    return list(dict.fromkeys([withdrawal.page, *(links if is_sure else ())]))


def withdrawal_answered_by(entry: Entry, view: View, matched_clusters: Iterable[bytes]) -> bytes:
    """The event id of the withdrawal whose replacement this delivered entry takes over from. Empty if there is none.

    That is so if the entry repeats a member of the withdrawn cluster, or is a new text of the replacement's own page.
    """
    page, known = view.pages[entry.page], view.texts[entry.digest] if entry.digest else None
    for version in reversed(page.versions_for(entry)) if page else ():
        if version.trace and (stand_in := view.stand_in(view.current(version.trace).kept.event_id)):
            is_its_page = stand_in.event_id == version.trace.article.event_id
            if is_its_page or version.has_text_of(entry):
                return stand_in.withdrawal
    clusters = [*([view.current(known.trace).kept.event_id] if known else []), *matched_clusters]
    return next((stand_in.withdrawal for each in clusters if (stand_in := view.stand_in(each))), b"")


def _page_named(withdrawal: Entry, versions: Sequence[Version]) -> list[Version]:
    """Of a link's versions, those of the one page that the withdrawal names."""
    item = withdrawal.item
    if withdrawal.article.is_row and item.id:  # a row that has got another key is still there
        versions = [each for each in versions if each.item.id in (0, item.id)]
    shared, link = is_shared(versions), link_kind(withdrawal.article.url)
    if named := [each for each in versions if _is_named(withdrawal, each, on_shared_link=shared)]:
        return _whole_page(named, versions)
    if not item.is_named:
        return [] if shared and link != "article" else list(versions)
    others = (Kinship.NEIGHBOURS, Kinship.OTHER_ID) if link == "list" else (Kinship.NEIGHBOURS,)
    return [] if shared else [each for each in versions if each.kinship(withdrawal) not in others]


def _is_named(withdrawal: Entry, version: Version, *, on_shared_link: bool) -> bool:
    """By its id, its event id or its anchor."""
    if version.trace and version.trace.article.event_id.hex() == withdrawal.article.id:
        return True
    if on_shared_link and not version.item.is_named:  # its id was made from the link, so its neighbours have it too
        return False
    kinship, anchor = version.kinship(withdrawal), withdrawal.item.anchor
    return kinship is Kinship.SAME or (kinship is Kinship.UNKNOWN and 0 < anchor == version.item.anchor)


def _whole_page(named: list[Version], versions: Sequence[Version]) -> list[Version]:
    """The named versions, those that they revised or were revised by, and the other forms of all these."""
    numbers = {each.number for each in named}
    for each in versions:
        numbers |= {each.replaced_by} if each.number in numbers else set()
    for each in reversed(versions):
        numbers |= {each.number} if each.replaced_by and each.replaced_by in numbers else set()
    chain = [each for each in versions if each.number in numbers]
    items, titles = {each.item for each in chain}, {each.outlines[0] for each in chain}

    def is_other_form(version: Version) -> bool:
        kinships = {version.item.kinship(item) for item in items}
        is_own_article = version.was_delivered and version.outlines[0] not in titles
        return Kinship.SAME in kinships or (Kinship.UNKNOWN in kinships and not is_own_article)

    return [each for each in versions if each.number in numbers or is_other_form(each)]
