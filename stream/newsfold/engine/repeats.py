"""Tells the two kinds of repeat that need no scores: a re-crawl of a page, and an exact copy of a text. Pure."""

from newsfold.index.entry import Entry
from newsfold.index.pages import Repeat
from newsfold.index.records import KnownText
from newsfold.index.timeline import believable_date
from newsfold.index.view import View
from newsfold.match.cards import outlet_of

_NOTICE_BYTES = 500
"""A text that is shorter than this may be an alert or a notice, which is news again each time that it is issued."""


def repeat_of(entry: Entry, view: View) -> Repeat | None:
    """The version of its page that the entry repeats, if it tells readers nothing."""
    page = view.pages[entry.page]
    repeat = page.repeated_by(entry, view.stands) if page else None
    return None if repeat and repeat.version and repeat.version.is_delivery_of(entry) else repeat


def original_of(entry: Entry, view: View, window: int, now: float) -> KnownText | None:
    """The article that the entry is an exact copy of, if that article may hide it."""
    known = view.texts[entry.digest] if entry.digest else None
    if known is None or not view.stands(known.trace) or known.trace.kept.event_id == entry.event_id:
        return None
    if view.sources.avoided:
        outlet, kept = outlet_of(entry.article.source, entry.article.url), view.card(known.trace.kept.ref)
        may_hide = view.sources.may_hide(kept, outlet) if kept else known.avoided in ("", outlet)
        if not may_hide:
            return None
    return None if is_issued_again(entry, known.time, window, now) else known


def is_issued_again(entry: Entry, first_time: int, window: int, now: float) -> bool:
    """The entry is a short notice, dated more than a window after the first article with its text."""
    date = believable_date(entry.arrival, now)
    is_much_later = bool(date and first_time and date - first_time > window)
    return is_much_later and len(entry.text.body.encode()) < _NOTICE_BYTES


def is_replay_of_kept(entry: Entry, view: View) -> bool:
    """The entry was delivered once, and its verdict is evicted. It meets its own page or text, and must stay kept."""
    known = view.texts[entry.digest] if entry.digest else None
    page = view.pages[entry.page]
    if known and known.trace.kept.event_id == entry.event_id:
        return True
    return page is not None and any(version.is_delivery_of(entry) for version in page.versions)
