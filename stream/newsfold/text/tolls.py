"""How many dead an article tells of. A higher toll is news, however little else has changed."""

import re

from newsfold.text.language import Language

_HIGHEST = 0xFFFF
_FIGURE = r"(?<![\d.])(\d{1,6})"
_ENGLISH = re.compile(
    rf"{_FIGURE} (?:(?!and|injur|wound|hurt|year|month)[a-z]+ ){{0,3}}?(?:dead|killed|die[ds]?|deaths)\b"
    r"|(?:\bkill(?:s|ed|ing)|\btoll [a-z ]{0,30}?(?:to|at|hits|reaches))"
    r" (?:at least )?(\d{1,6})\b(?![-.,]\w| year)",
    re.IGNORECASE,
)
_PATTERNS = {
    "ko": re.compile(
        rf"{_FIGURE}여? ?명[이은도]? ?(?:모두 |전원 )?(?:사망|숨[져졌지진])|사망자?[^\d,.·…]{{0,6}}{_FIGURE}여? ?명"
    ),
    "zh": re.compile(
        rf"{_FIGURE}[余多]?(?:[人名][^\d,。、;]{{0,5}}?(?:死亡|遇难|身亡|丧生)|死)|(?:死亡|遇难)人数[^\d,。]{{0,5}}{_FIGURE}"
    ),
    "en": _ENGLISH,
    "other": _ENGLISH,
}


def toll_in(text: str, language: Language) -> int:
    """The highest that it gives, or 0. Its numbers are in digits."""
    return min(max((int("".join(found)) for found in _PATTERNS[language].findall(text)), default=0), _HIGHEST)
