"""Chooses, among the places where a record may have one of our fields, the one whose value is best."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import MAXYEAR, datetime, time, tzinfo
from itertools import chain
from typing import Any

from msgspec import Struct

from newsfold.intake.dates import is_clock, needs_order, parse_date
from newsfold.intake.markup import decode_markup
from newsfold.intake.names import Path, fields_of, follow
from newsfold.intake.values import is_placeholder, text_of
from newsfold.settings.reading import DateOrder

SEPARATORS = {"title": " ", "body": "\n", "html": "\n", "summary": "\n"}
"""Between paragraphs, in markup or in a list."""

_LITERAL = ("title", "region")  # a film may be called None, and NA is North America
_ADDRESS = re.compile(r"\s*+(?:https?://|www\.)[!-~]++\s*+")
_CUT_OFF = re.compile(r"(?:\.\.\.|…|\[\+\d+ chars)\]?\s*$")
_TRUE = ("true", "t", "yes", "y", "1", "1.0", "withdrawn")
_LONGEST_TEASER = 300
_SHORTEST_GUESS, _EARLIEST_GUESS = len("20240401"), 2000  # a duration, too, can be read as a serial number or an epoch


class FieldValue(Struct, frozen=True):
    text: str = ""
    path: Path = ()


_NOTHING = FieldValue()


class Fields:
    """Our fields in one record, and what is left of it."""

    def __init__(self, record: Mapping[str, Any], chosen: Mapping[str, str]) -> None:
        self.extra = dict(record)
        self._record, self._chosen = record, chosen
        self._paths = fields_of(record, chosen)

    def first(self, kind: str) -> FieldValue:
        for path in self._paths.get(kind, ()):
            if found := self._at(kind, path):
                return found
        return _NOTHING

    def body(self) -> FieldValue:
        """A full text wins over a summary, whichever has the better name. A link to the text is no text."""
        texts = self._texts("body")
        if (best := next(texts, None)) is None:
            return next(chain(self._texts("html"), self._texts("summary")), _NOTHING)
        if "body" not in self._chosen:
            for other in chain(texts, self._texts("html")):
                if _is_fuller(other.text, best.text):
                    best = other
        return best

    def body_among(self, names: Collection[str]) -> str:
        """The one of these fields, which have no value here, that would be the body if it had one. Empty if none."""
        for kind in ("body", "html", "summary") if names else ():
            for path in self._paths.get(kind, ()):
                if path[0] in names:
                    return path[0]
                if self._at(kind, path):
                    return ""
        return ""

    def date(self, zone: Callable[[], tzinfo], order: DateOrder | None) -> datetime | None:
        """The first that can be read, with the time of day from another field if it has none itself."""
        dates = [found for path in self._paths.get("published_at", ()) if (found := self._at("published_at", path))]
        for found in dates:
            if moment := parse_date(found.text, zone, order, self.first("crawled_at").text):
                self.take(found)
                if len(dates) == 1:
                    return moment
                return self._with_clock(moment, [other for other in dates if other is not found], zone)
            if "published_at" in self._chosen or needs_order(found.text):  # the user must hear of it
                return None
        for path in self._paths.get("other_date", ()):
            text = (self._at("other_date", path) or _NOTHING).text
            moment = parse_date(text, zone, order) if len(text) >= _SHORTEST_GUESS else None
            if moment and moment.year >= _EARLIEST_GUESS:
                return moment
        return None

    def edited(self, zone: Callable[[], tzinfo], order: DateOrder | None) -> datetime | None:
        for path in self._paths.get("updated_at", ()):
            if (text := text_of(follow(self._record, path))) and (moment := parse_date(text, zone, order)):
                return moment
        return None

    def is_deleted(self) -> bool:
        paths = self._paths.get("deleted", ())
        return bool(paths) and any(str(follow(self._record, path)).strip().lower() in _TRUE for path in paths)

    def take(self, found: FieldValue) -> None:
        """The article has all of this field, so `extra` need not."""
        if found.path and not isinstance(self.extra.get(found.path[0]), (dict, list)):
            self.extra.pop(found.path[0], None)

    def _with_clock(self, moment: datetime, others: list[FieldValue], zone: Callable[[], tzinfo]) -> datetime:
        clock = next((other for other in others if is_clock(other.text)), None)
        if clock and moment.year < MAXYEAR and (day := moment.astimezone(zone())).time() == time.min:
            timed = parse_date(f"{day.date()} {clock.text}", zone)
            if timed:
                self.take(clock)
                return timed
        return moment

    def _texts(self, kind: str) -> Iterator[FieldValue]:
        for path in self._paths.get(kind, ()):
            if (found := self._at(kind, path)) and not _ADDRESS.fullmatch(found.text):
                yield found

    def _at(self, kind: str, path: Path) -> FieldValue | None:
        value = follow(self._record, path)
        text = value if type(value) is str else text_of(value, SEPARATORS.get(kind, ", "))
        if text and not text.isspace():
            return FieldValue(text, path) if kind in _LITERAL or not is_placeholder(text) else None
        if len(path) == 1 and (value is None or isinstance(value, str)):
            self.extra.pop(path[0], None)  # an empty cell and a missing field are the same
        return None


def _is_fuller(text: str, than: str) -> bool:
    """Length alone never overrules the names: the longer text may be a notice that every page has."""
    shorter, longer = decode_markup(than).strip(), decode_markup(text)
    if _CUT_OFF.search(shorter[-30:]):
        return len(longer) > len(shorter)
    return len(shorter) <= min(_LONGEST_TEASER, len(longer) // 2) and shorter in longer
