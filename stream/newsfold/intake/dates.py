"""Reads the dates that crawlers write. Neither the clock nor the machine's zone ever counts."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from email.utils import parsedate_to_datetime
from functools import lru_cache

from newsfold.settings.reading import DateOrder

_LONGEST = 100  # characters; dateparser's time grows with the length
_EARLIEST_YEAR = 1800  # year 1 is how Go and .NET write "no date"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNITS_A_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 16: 10**6, 19: 10**9}  # by the number of digits

_NUMBER = re.compile(r"(\d+)(\.\d+)?", re.ASCII)
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6})?")
_TO_THE_HOUR = re.compile(r"(20\d\d(?:0[1-9]|1[0-2])[0-3]\d)([0-2]\d)")  # as an epoch, it would be after 2033
_ARRAY = re.compile(r"\[?(\d{4}(?:, ?\d\d?){2,5})(?:, ?\d{1,9})?\]?", re.ASCII)  # as Jackson writes a LocalDateTime
_RFC_822 = re.compile(r"(?:\w{3}, )?\d\d? \w{3} \d{2,4} \d\d:\d\d(?::\d\d)? (?:[+-]\d{4}|GMT|UTC?|Z)")
_POST_DATE = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} \d{4}")  # Twitter and Weibo
_YEAR_UNSURE = re.compile(r"(?<![\d./:-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_TIME = r"""(?P<before>오전|오후|새벽|아침|낮|저녁|밤|上午|下午|凌晨|早上|中午|傍晚|晚上|[AP]M)? \ ?
    (?P<hour>\d\d?) \ ?(?:[:시时点]\ ?(?P<minute>\d\d?)|[시时点]) (?:\ ?[:분分]\ ?(?P<second>\d\d?))? (?:\.\d+)?
    [분分초秒]? (?: \ ?(?P<after>[AP])\.?M\.? )?
    (?: (?:,?\ |\ ?\()? (?P<zone>(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|(?-i:[Zz]|[A-Z]{2,4}T|ET|UTC)\b) \)? )?"""
_BETWEEN = r"(?:[ T,|·]|-\ )*"
_CLOCK = re.compile(rf"(?<![\d:]) {_TIME} {_BETWEEN} $", re.VERBOSE | re.IGNORECASE)
# As Korean and Chinese sites print it, often between a label and a second date: "입력 2023.11.24. 오후 4:49 수정 …".
_YEAR_FIRST = re.compile(
    r"""(?<!\d) (?P<year>\d{4}) \ ?[-./년年]\ ? (?P<month>\d\d?) \ ?[-./월月]\ ? (?P<day>\d\d?) (?!\d) \ ?[.일日]?
        (?: \ ?(?:\(\w{1,3}\)|\w요일|星期\w|周\w) )?"""
    f"(?: {_BETWEEN} {_TIME} )?",
    re.VERBOSE | re.IGNORECASE,
)
_LABEL = re.compile(r"^(?:\w+ )?(?:published|updated|posted|modified|created)(?: on| at)?[ :-]*", re.IGNORECASE)
_FIRST_HOURS = {
    "오후": 12,
    "下午": 12,
    "PM": 12,
    "P": 12,
    "낮": 9,
    "中午": 9,
    "저녁": 12,
    "傍晚": 12,
    "밤": 18,
    "晚上": 15,
}
"""Where the twelve hours begin that a word may mean. Midnight, for the others."""
_CHINA_STANDARD_TIME = re.compile(r" ?\bCST\b")


def parse_date(
    text: str, zone: Callable[[], tzinfo], order: DateOrder | None = None, crawled_at: str = ""
) -> datetime | None:
    """The moment in UTC, or None. `zone` is asked only if the text names none. "3시간 전" counts from `crawled_at`."""
    if len(text) > _LONGEST:
        return None
    try:
        if "CST" in text and str(zone()) == "Asia/Shanghai":
            text = _CHINA_STANDARD_TIME.sub("", text)
        moment = _read(text.strip(), order)
        if moment is None and (base := crawled_at and parse_date(crawled_at, zone, order)):
            moment = _read_relative(text, base.astimezone(zone()).replace(tzinfo=None))
        if moment is None or moment.year < _EARLIEST_YEAR:
            return None
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone())).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def needs_order(text: str) -> bool:
    return not _YEAR_FIRST.search(text) and bool(_YEAR_UNSURE.search(text))


def is_clock(text: str) -> bool:
    """A time of day with no date."""
    return _CLOCK.match(text.strip()) is not None


@lru_cache(maxsize=8192)  # a feed sends the same dates again and again
def _read(text: str, order: DateOrder | None) -> datetime | None:
    if number := _NUMBER.fullmatch(text):
        return _read_number(number[1], float(number[2] or 0))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if array := _ARRAY.fullmatch(text):
        year, month, day, hour, minute, second, *_ = *map(int, array[1].split(",")), 0, 0, 0
        return datetime(year, month, day, hour, minute, second)
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if _RFC_822.fullmatch(text) or _POST_DATE.fullmatch(text):
        moment = parsedate_to_datetime(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if needs_order(text) and (unsure := _YEAR_UNSURE.search(text)):
        text = text[: unsure.start()] + _put_year_first(unsure, order) + text[unsure.end() :]
    if parts := _YEAR_FIRST.search(text):
        return _assemble(parts, parts if parts["hour"] else _CLOCK.search(text[: parts.start()]) or parts)
    text = _LABEL.sub("", text)
    return _read_words(text) if re.search(r"\d{4}|\d\d?[ -][A-Za-z]{3}[ -]\d\d", text) else None


def _read_number(digits: str, fraction: float) -> datetime | None:
    if compact := _COMPACT.fullmatch(digits) or _TO_THE_HOUR.fullmatch(digits):
        return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
    if len(digits) in _UNITS_A_SECOND:
        return _EPOCH + timedelta(seconds=(int(digits) + fraction) / _UNITS_A_SECOND[len(digits)])
    if len(digits) == 5:  # a spreadsheet's count of days
        return _SPREADSHEET_EPOCH + timedelta(days=int(digits), seconds=round(fraction * 86400))
    return None


def _put_year_first(found: re.Match[str], order: DateOrder | None) -> str:
    """Never a guess: without an order, the numbers must allow only one date."""
    first, _, second, third = found.groups()
    readings = {"dmy": (third, second, first), "mdy": (third, first, second)}
    if len(third) == 2:
        readings["ymd"] = (first, second, third)
    dates = set()
    for reading in [readings[order]] if order in readings else readings.values():
        with suppress(ValueError):
            dates.add(datetime.strptime(" ".join(reading), "%Y %m %d" if len(third) == 4 else "%y %m %d").date())
    if len(dates) != 1:
        raise ValueError("not one date")
    return dates.pop().isoformat()


def _assemble(date: re.Match[str], time: re.Match[str]) -> datetime:
    year, month, day = (int(date[name]) for name in ("year", "month", "day"))
    hour, minute, second = (int(time[name] or 0) for name in ("hour", "minute", "second"))
    if hour > 24:
        raise ValueError("no such hour")
    if hour <= 12 and (word := time["before"] or time["after"]):
        first = _FIRST_HOURS.get(word.upper(), 0)
        hour = first + (hour - first) % 12
    zone = _named_zone(time["zone"]) if time["zone"] else None
    return datetime(year, month, day, 0, minute, second, tzinfo=zone) + timedelta(hours=hour)


@lru_cache(maxsize=64)
def _named_zone(name: str) -> tzinfo | None:
    moment = _read_words(f"1 January 2000 00:00 {name.upper()}")
    return moment.tzinfo if moment else None


def _read_words(text: str) -> datetime | None:
    return _ask_dateparser(text, PARSERS=["absolute-time"], STRICT_PARSING=True, RELATIVE_BASE=_SPREADSHEET_EPOCH)


def _read_relative(text: str, base: datetime) -> datetime | None:
    """dateparser keeps every set of settings that it has seen, so it always counts from one base."""
    fixed = datetime(2001, 1, 1, 12, 34, 56, 789)
    moment = _ask_dateparser(re.sub("(?<!오)전", " 전", text), PARSERS=["relative-time"], RELATIVE_BASE=fixed)
    if moment is None:
        return None
    moment = moment.replace(tzinfo=None)
    if moment.microsecond == fixed.microsecond:
        return base + (moment - fixed)
    return datetime.combine(base.date() + (moment.date() - fixed.date()), moment.time())  # "어제 16:49"


def _ask_dateparser(text: str, **settings: object) -> datetime | None:
    import dateparser  # takes half a second, and most streams never need it

    moment: datetime | None = dateparser.parse(text, languages=["en", "ko", "zh"], settings=settings)
    return moment
