"""Withdraws a page. The request goes through the input topic, so a worker handles it under the usual guarantees."""

import re
import time
from contextlib import closing, suppress
from typing import Any

from msgspec import DecodeError

from newsfold.article import Article
from newsfold.engine.restore import entry_of
from newsfold.errors import NewsfoldError
from newsfold.events import Withdrawal, decode_withdrawal
from newsfold.index.inspect import open_view
from newsfold.index.keys import page_name
from newsfold.intake.reader import with_instructions
from newsfold.kafka.send import send_records
from newsfold.kafka.viewer import Viewer
from newsfold.settings import Reading, Servers
from newsfold.store.protocol import Store
from newsfold.worker.lookup import FETCH_BYTES, scan_events

_URL = re.compile(r"https?://\S", re.IGNORECASE)


class Unanswered(NewsfoldError):
    """The request is on the input topic, and a worker will get to it."""


def withdraw(settings: Servers, store: Store, name: str, *, wait: float = 30) -> Withdrawal:
    """`name` is an id, an event id or a URL. The withdrawal of a URL that is not known has no `event_ids`."""
    with closing(Viewer(settings, fetch_bytes=FETCH_BYTES)) as viewer:
        request = _request(viewer, settings, store, name.strip()) | {"deleted": True}
        topics = [settings.topics.withdrawn]
        read = viewer.extents(viewer.partitions(topics))
        own_names = Reading(field={field: field for field in request})  # whatever the workers' `field` setting is
        send_records(settings, [with_instructions(request, own_names)])
        deadline = time.monotonic() + wait
        while True:
            extents = viewer.extents(viewer.partitions(topics))
            unread = {at: range(read[at].stop if at in read else 0, extent.stop) for at, extent in extents.items()}
            for message in viewer.read(unread):
                with suppress(DecodeError):
                    if _answers(withdrawal := decode_withdrawal(message.value() or b""), request):
                        return withdrawal
            if time.monotonic() >= deadline:
                raise Unanswered(
                    f"no worker answered within {wait:g} s. The request waits on {settings.topics.raw}, and "
                    "the page is withdrawn when a worker gets to it. `newsfold status` shows the workers and their lag"
                )
            read = extents
            time.sleep(0.1)


def _request(viewer: Viewer, settings: Servers, store: Store, name: str) -> dict[str, Any]:
    """The fields that name one page."""
    pages: dict[bytes, tuple[str, dict[str, Any]]] = {}
    if view := open_view(store):
        view.read(pages=[page := page_name(Article(id="", url=name), "")])
        if view.page(page).versions:
            return {"url": name}
        view.read_ids([name])
        for article in view.with_id(name):
            card = article.card
            pages[article.page] = card.event_id.hex(), _names(article.page, card.id, card.url, card.source)
    for event, *_ in () if pages else scan_events(viewer, settings, [name]):
        page = entry_of(event, None).page
        pages[page] = event.released_from or event.event_id, _names(page, event.id, event.url, event.source)
    if len(pages) > 1:
        choices = ", ".join(names.get("url", event_id) for event_id, names in pages.values())
        raise NewsfoldError(f"{len(pages)} pages have the id {name!r}, and none was withdrawn. Name one of {choices}")
    for event_id, names in pages.values():
        return names or {"id": event_id}
    if not _URL.match(name):
        raise NewsfoldError(f"no article on the verdict topics has the id {name!r}, so nothing was withdrawn")
    return {"url": name}


def _names(page: bytes, id: str, url: str | None, source: str | None) -> dict[str, Any]:
    """Empty where they would name another page, as for an article whose id was made from its text."""
    if page_name(Article(id=id, url=url, source=source), "") != page:
        return {}
    return {field: value for field, value in (("id", id), ("url", url), ("source", source)) if value}


def _answers(withdrawal: Withdrawal, request: dict[str, Any]) -> bool:
    return all(getattr(withdrawal, field) == request[field] for field in ("id", "url", "source") if field in request)
