"""Turns the names that an editor gives into a request. A name that fits no article, or several, is refused here."""

import re
from collections.abc import Collection

from newsfold.article import Article, is_event_id
from newsfold.corrections import Correction, PageNames, Request
from newsfold.engine.regroup import find_article
from newsfold.engine.release import answer_release, release_id
from newsfold.engine.restore import entry_of
from newsfold.errors import NewsfoldError
from newsfold.events import Event, Withdrawal
from newsfold.index.head import Rebuilding
from newsfold.index.inspect import look_up, open_view
from newsfold.index.keys import page_name
from newsfold.index.pages import is_shared
from newsfold.index.view import View
from newsfold.intake.urls import anchor_of
from newsfold.kafka.viewer import Viewer, decoded
from newsfold.store.protocol import Store
from newsfold.withdrawn import erased_by, is_withdrawn, version_id
from newsfold.worker.lookup import find_events, scan_events

_URL = re.compile(r"https?://\S", re.IGNORECASE)

_Found = tuple[bytes, str, PageNames]
"""An article's page, its event id and its own names."""


class Naming:
    """A name is an id, an event id or a URL."""

    def __init__(self, viewer: Viewer, store: Store) -> None:
        self._viewer, self._store, self._settings = viewer, store, viewer.settings

    def request(self, correction: Correction) -> Request:
        correction.require_complete()
        action = correction.action
        name, story, into = (each and each.strip() for each in (correction.id, correction.story_id, correction.into))
        if not name:
            return Request(Correction(action, story_id=self._story(story), into=self._story(into)))
        if action == "withdraw":
            return Request(Correction(action, name), page=self._page(name))
        if action == "release":
            dropped = self._to_release(name)
            return Request(Correction(action, dropped.event_id), dropped=dropped)
        article = self._article(name)
        if action == "fold" and into:
            folding = Correction(action, version_id(article), into=version_id(self._article(into)))
            return Request(folding, page=PageNames(article.id, article.url, article.source))
        return Request(Correction(action, version_id(article), into=self._story(into)))

    def _events(self, name: str) -> list[Event]:
        """Oldest first."""
        if events := [each.event for each in find_events(self._viewer, self._store, self._settings, name)]:
            return events
        raise NewsfoldError(f"no article on the verdict topics has the id or URL {name!r}")

    def _article(self, name: str) -> Event:
        """The latest version of the one page that has this name."""
        events = [finding.event for finding in look_up(self._store, name)] or self._events(name)
        view = self._view()
        latest = {_identity(view, _page_of(each), each.event_id, each.id): each for each in events}
        _require_one(name, "pages", [event.event_id for event in latest.values()])
        return events[-1]

    def _story(self, name: str | None) -> str | None:
        """A story is named by its id, or by any of its articles."""
        if name is None or (is_event_id(name) and all(f.event.id != name for f in look_up(self._store, name))):
            return name
        event = self._article(name)
        article = find_article(self._view(), version_id(event))
        return article.story_id.hex() if article else event.story_id

    def _view(self) -> View:
        view = open_view(self._store)
        if view is None:
            raise NewsfoldError("there is no index in Redis: start a worker first")
        if view.head.rebuild_beat is not None or view.head.is_old:
            raise Rebuilding
        return view

    def _to_release(self, name: str) -> Event:
        """Of the articles with this name, the one that readers lack. If they lack none, the latest that they have."""
        events = self._events(name)
        if all(event.rule == "same_page" for event in events) and version_id(events[-1]) != name:
            return self._to_release(version_id(events[-1]))
        view = self._view()
        versions = [event for event in events if event.rule != "same_page"]
        erased = set() if all(_has_page(view, event) for event in versions) else self._erased(versions)
        answered = [(event, answer_release(view, event)) for event in versions if not is_withdrawn(event, erased)]
        standing = [event for event, answer in answered if answer.outcome != "refused"]
        if not standing:
            raise NewsfoldError(f"the page of {name!r} was withdrawn, so it cannot be released")
        had = [event for event, answer in answered if answer.outcome == "unchanged" and not event.released_from]
        delivered = {(_page_of(event), event.id): event.filing.sequence for event in had}
        lacking = {
            (_page_of(event), event.title, event.body): event
            for event, answer in answered
            if answer.outcome == "done" and self._earlier_release(view, event) is None
            if event.filing.sequence > delivered.get((_page_of(event), event.id), -1)  # or readers have a later text
        }
        _require_one(name, "different dropped articles", [event.event_id for event in lacking.values()])
        return next(iter(lacking.values()), None) or self._earlier_release(view, standing[-1]) or standing[-1]

    def _earlier_release(self, view: View, dropped: Event) -> Event | None:
        """One that the index has forgotten, along with the page."""
        found = [] if _has_page(view, dropped) else scan_events(self._viewer, self._settings, [release_id(dropped)])
        return found[0].event if found else None

    def _erased(self, events: Collection[Event]) -> set[str]:
        """The withdrawn event ids, by Kafka. It may remember a page for longer than the index does."""
        viewer, erased = self._viewer, set()
        extents = viewer.extents(viewer.partitions([self._settings.topics.withdrawn]))
        for withdrawal in decoded(viewer.read(extents), Withdrawal):
            erased.update(erased_by(withdrawal))
            if not withdrawal.event_ids:  # the index had forgotten the page by then
                erased.update(each.event_id for each in events if _page_of(each).hex() in withdrawal.filing.pages)
        return erased

    def _page(self, name: str) -> PageNames:
        """A URL need not be known: readers may hold articles that are older than the index."""
        view = open_view(self._store)
        if view and _names_one_page(view, name):
            return PageNames(url=name)
        pages: dict[tuple[bytes, str], PageNames] = {}
        for page, event_id, names in (_in_index(view, name) if view else []) or self._in_kafka(name):
            identity = _identity(view, page, event_id, names.id or "")
            pages[identity] = _sufficient(names, page, event_id, by_event_id=identity[1] == event_id)
        _require_one(name, "pages", [shared or names.url or names.id or "" for (_, shared), names in pages.items()])
        if not (pages or _URL.match(name)):
            raise NewsfoldError(f"no article on the verdict topics has the id {name!r}, so nothing was withdrawn")
        return next(iter(pages.values()), PageNames(url=name))

    def _in_kafka(self, name: str) -> list[_Found]:
        return [
            (_page_of(event), event.released_from or event.event_id, PageNames(event.id, event.url, event.source))
            for event, *_ in scan_events(self._viewer, self._settings, [name])
        ]


def _names_one_page(view: View, url: str) -> bool:
    view.read(pages=[page := page_name(Article(id="", url=url), "")])
    versions = view.page(page).versions
    return bool(versions) and (bool(anchor_of(url)) or not is_shared(versions))


def _in_index(view: View, name: str) -> list[_Found]:
    """The articles with this id or event id, or on this link."""
    view.read(pages=[page := page_name(Article(id="", url=name), "")])
    refs = [each.trace.article.ref for each in view.page(page).versions if each.trace]
    view.read(articles=refs)
    view.read_ids([name])
    articles = [*view.with_id(name), *filter(None, map(view.articles.get, refs))]
    return [(a.page, a.card.event_id.hex(), PageNames(a.card.id, a.card.url, a.card.source)) for a in articles]


def _require_one(name: str, things: str, choices: Collection[str]) -> None:
    if len(choices) > 1:
        why = f"{len(choices)} {things} have the id or URL {name!r}, so nothing was done"
        raise NewsfoldError(f"{why}. Name one of {', '.join(choices)}")


def _page_of(event: Event) -> bytes:
    return entry_of(event, None).page


def _has_page(view: View, event: Event) -> bool:
    view.read(pages=[_page_of(event)])
    return bool(view.page(_page_of(event)).versions)


def _identity(view: View | None, page: bytes, event_id: str, id: str) -> tuple[bytes, str]:
    """What tells an article's page from all others. On a shared link that takes its id, or else its event id."""
    if view is None:
        return page, ""
    view.read(pages=[page])
    if not is_shared(view.page(page).versions):
        return page, ""
    version = view.page(page).version_of(bytes.fromhex(event_id))
    return page, id if version and version.item.id else event_id


def _sufficient(names: PageNames, page: bytes, event_id: str, *, by_event_id: bool) -> PageNames:
    """The event id stands in where the article's own names would name another page, or several."""
    if page_name(Article(id=names.id or "", url=names.url, source=names.source), "") != page:
        return PageNames(event_id)
    return PageNames(event_id, names.url, names.source) if by_event_id else names
