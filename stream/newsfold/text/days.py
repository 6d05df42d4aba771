"""The days that an article's opening speaks of. Two reports of one happening name the same day."""

import re

from newsfold.text.language import Language
from newsfold.text.passage import LEAD

_DAY_OF_MONTH = re.compile(r"(?<![\d.])([12]\d|3[01]|[1-9])[일日](?![간째])")
_ENGLISH = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "today", "yesterday")


def days_in(body: str, language: Language) -> int:
    """One bit for each day of the month or, in English, for each day's name."""
    opening = body[: 2 * LEAD[language]]
    if language in ("ko", "zh"):
        return sum({1 << int(day) for day in _DAY_OF_MONTH.findall(opening)})
    opening = opening.lower()
    return sum([1 << bit for bit, day in enumerate(_ENGLISH) if day in opening])
