"""Tells which events belong to withdrawn pages, and takes their text out of what is shown. Kafka still holds it.

Each function takes `erased`: the event ids that `erased_by` gives for every withdrawal so far.
"""

from collections.abc import Container

from msgspec.structs import replace

from newsfold.events import Compared, Event, Match, Pick, Withdrawal

_RULES_OF_WITHDRAWN_PAGES = ("withdrawn_page", "withdrawn_text")


def erased_by(withdrawal: Withdrawal) -> list[str]:
    """The event ids whose text must no longer be shown. A repeat that an editor folded keeps its text."""
    return [] if withdrawal.reason == "repeat" else withdrawal.event_ids


def version_id(event: Event) -> str:
    """The event id of the page's version that has this event's text. For a re-crawl, that is an earlier event."""
    repeated = event.compared or event.match
    return repeated.event_id if repeated and event.reason == "recrawl" else event.event_id


def is_withdrawn(event: Event, erased: Container[str]) -> bool:
    """It is a withdrawn version of a page, or a re-crawl of one."""
    return event.rule in _RULES_OF_WITHDRAWN_PAGES or event.event_id in erased or version_id(event) in erased


def without_withdrawn_text(event: Event, erased: Container[str]) -> Event:
    """The event with no text of a withdrawn page: neither its own, nor a title that it quotes."""
    if is_withdrawn(event, erased):
        event = replace(event, title="", body="", url=None, extra={}, adds=[])
    if event.match and event.match.event_id in erased:
        event = replace(event, match=Match(event.match.event_id, None, None))
    if event.compared and event.compared.event_id in erased:
        event = replace(event, compared=Compared(event.compared.event_id, event.compared.id, None))
    return event


def unless_withdrawn(pick: Pick | None, erased: Container[str]) -> Pick | None:
    return None if pick and pick.event_id in erased else pick
