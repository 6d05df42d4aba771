"""Chooses, among the places where a record may have one of our fields, the one whose value is best."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import MAXYEAR, datetime, time, tzinfo
from itertools import chain
from typing import Any, NamedTuple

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
_TRUE = ("true", "t", "yes", "y", "1", "1.0")
_LONGEST_TEASER = 300
_SHORTEST_GUESS, _EARLIEST_GUESS = len("20240401"), 2000  # a duration, too, can be read as a serial number or an epoch


class FieldValue(NamedTuple):
    text: str = ""
    path: Path = ()


class Fields:
    """Our fields in one record, and what is left of it."""

    def __init__(self, record: Mapping[str, Any], chosen: Mapping[str, str]) -> None:
        self.extra = dict(record)
        self._record, self._chosen = record, chosen
        self._paths = fields_of(record, chosen)

    def first(self, kind: str) -> FieldValue:
        return next(self._all(kind), FieldValue()) if kind in self._paths else FieldValue()

    def body(self) -> FieldValue:
        """A full text wins over a summary, whichever has the better name. A link to the text is no text."""
        texts = self._texts("body")
        if (best := next(texts, None)) is None:
            return next(chain(self._texts("html"), self._texts("summary")), FieldValue())
        if "body" not in self._chosen:
            for other in chain(texts, self._texts("html")):
                if _is_fuller(other.text, best.text):
                    best = other
        return best

    def date(self, zone: Callable[[], tzinfo], order: DateOrder | None) -> datetime | None:
        """The first that can be read, with the time of day from another field if it has none itself."""
        dates = list(self._all("published_at"))
        for found in dates:
            if moment := parse_date(found.text, zone, order, self.first("crawled_at").text):
                self.take(found)
                return self._with_clock(moment, [other for other in dates if other is not found], zone)
            if "published_at" in self._chosen or needs_order(found.text):  # the user must hear of it
                return None
        for found in self._all("other_date"):
            moment = parse_date(found.text, zone, order) if len(found.text) >= _SHORTEST_GUESS else None
            if moment and moment.year >= _EARLIEST_GUESS:
                return moment
        return None

    def edited(self, zone: Callable[[], tzinfo], order: DateOrder | None) -> datetime | None:
        moments = (parse_date(text_of(value), zone, order) for value in self._values("updated_at") if value)
        return next(filter(None, moments), None)

    def is_deleted(self) -> bool:
        return any(str(value).strip().lower() in _TRUE for value in self._values("deleted"))

    def take(self, found: FieldValue) -> None:
        """The article has all of this field, so `extra` need not."""
        if found.path and not isinstance(self.extra.get(found.path[0]), dict | list):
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
        return (found for found in self._all(kind) if not _ADDRESS.fullmatch(found.text))

    def _values(self, kind: str) -> list[Any]:
        return [follow(self._record, path) for path in self._paths.get(kind, ())]

    def _all(self, kind: str) -> Iterator[FieldValue]:
        for path in self._paths.get(kind, ()):
            value = follow(self._record, path)
            text = text_of(value, SEPARATORS.get(kind, ", "))
            if text and not text.isspace():
                if kind in _LITERAL or not is_placeholder(text):
                    yield FieldValue(text, path)
            elif len(path) == 1 and (value is None or isinstance(value, str)):
                self.extra.pop(path[0], None)  # an empty cell and a missing field are the same


def _is_fuller(text: str, than: str) -> bool:
    """Length alone never overrules the names: the longer text may be a notice that every page has."""
    shorter, longer = decode_markup(than).strip(), decode_markup(text)
    if _CUT_OFF.search(shorter[-30:]):
        return len(longer) > len(shorter)
    return len(shorter) <= min(_LONGEST_TEASER, len(longer) // 2) and shorter in longer
