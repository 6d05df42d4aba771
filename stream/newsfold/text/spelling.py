"""One spelling for a number or a headline's abbreviation, so that `six` meets `6` and `美` meets `미국`."""

import re
from functools import cache

from newsfold.text.language import Language, any_of, vocabulary

_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_SPACED = re.compile(r" \.(?<=\d \.) (?=\d)| ,(?<=\d ,) (?=\d{3}(?!\d))")
_SHORT = 400
"""Some feeds put spaces around all the punctuation of their titles and summaries."""
_MIDDLE_DOT = re.compile(r"·(?<=\d.)(?=\d)")
_UNITS = {"十": 10, "百": 100, "千": 1000}


def _numbered(language: Language, entry: str, step: int = 1) -> dict[str, int]:
    places = enumerate(vocabulary(language).numbers[entry].split(), 1)
    return {word: step * place for place, words in places for word in words.split("/") if word != "-"}


def _counted(language: Language) -> str:
    return any_of(vocabulary(language).numbers["counted"].split())


_EN_ONES, _EN_TENS = _numbered("en", "ones"), _numbered("en", "tens", 10)
_EN = _EN_ONES | _EN_TENS | {"zero": 0}
_EN_WORDS = any_of(form(word) for word in sorted(_EN) for form in (str.lower, str.title, str.upper))
_EN_NUMBER = re.compile(rf" (?=[zotfsendZOTFSEND])({_EN_WORDS})\b(?:(?<=ty|TY)[- ]((?i:{any_of(_EN_ONES)}))\b)?")
_EN_UNITS = vocabulary("en").abbreviations
_EN_MONEY = re.compile(r"(\$[\d.]+)([MBmb])\b")
_EN_FIGURE = re.compile(
    rf"([0-9][0-9.]*+)(?=-[1357]/| ?[%bBmMpP]|(?<=\.0)|(?<=\.\d0)|(?<=\.\d\d0))"
    rf"(?:-([1357])/([248])\b)?(?: ?((?i:{any_of(_EN_UNITS)}))(?![a-z]))?"
)

_KO_ONES, _KO_TENS, _KO_DAYS = _numbered("ko", "ones"), _numbered("ko", "tens", 10), _numbered("ko", "days")
_KO_WORDS = _KO_ONES | _KO_TENS | _KO_DAYS
_KO_NUMBER = re.compile(
    rf" (?=[{''.join(word[0] for word in _KO_WORDS)}])(?={any_of(_KO_WORDS)})(?:({any_of(_KO_DAYS)})"
    rf"|(?!한[번달]|세대|세곳)({any_of(_KO_TENS)})?({any_of(_KO_ONES)})? ?(?<! {{2}})(?={_counted('ko')}))"
)
_KO_MIXED = re.compile(r"천(?<=\d천)(?:(\d)백)?(\d{1,3}(?![\d.]))?")
_KO_SPELLED = vocabulary("ko").abbreviations
_KO_HANJA = re.compile(f"[{''.join(_KO_SPELLED)}]")

_ZH_DIGITS = _numbered("zh", "ones") | {"零": 0}
_ZH_NUMBER = re.compile(
    rf"[{''.join(_numbered('zh', 'ones'))}十][{''.join(_ZH_DIGITS | _UNITS)}]{{0,8}}(?=[多余]?(?:{_counted('zh')}))"
)


def in_digits(text: str, language: Language) -> str:
    """Write numbers in digits, with no thousands separator."""
    text = _THOUSANDS.sub("", _SPACED.sub(lambda found: found[0].strip(), text) if len(text) < _SHORT else text)
    if language == "ko":
        text = _MIDDLE_DOT.sub(".", text.replace("\u119e", "·"))  # 5·18 is also written 5.18
        return _KO_MIXED.sub(_korean_thousands, _KO_NUMBER.sub(_korean, f" {text}"))[1:]
    if language == "zh":
        return _ZH_NUMBER.sub(_chinese, text)
    if language == "en":
        text = _EN_MONEY.sub(lambda found: f"{found[1]} {_EN_UNITS[found[2].lower() + 'ln']}", text)
        return _EN_FIGURE.sub(_english_figure, _EN_NUMBER.sub(_english, f" {text}"))[1:]
    return text


def in_hangul(title: str) -> str:
    """Spell out the Hanja and the arrows of a Korean headline."""
    return _KO_HANJA.sub(lambda found: _KO_SPELLED[found[0]], title)


def in_simplified(text: str) -> str:
    """Chinese in Simplified characters, one for one."""
    pattern, simplified = _traditional()
    return pattern.sub(lambda found: simplified[found[0]], text)


@cache
def _traditional() -> tuple[re.Pattern[str], dict[str, str]]:
    """OpenCC is asked once about each character: converting every article takes it far longer."""
    from opencc import OpenCC

    characters = list(map(chr, range(ord("一"), ord("鿿") + 1)))
    converted = OpenCC("t2s").convert(" ".join(characters)).split(" ")
    simplified = {
        old: new for old, new in zip(characters, converted, strict=True) if old != new and "一" <= new <= "鿿"
    }
    return re.compile(f"[{''.join(simplified)}]"), simplified


def _english(found: re.Match[str]) -> str:
    return f" {sum(_EN[word.lower()] for word in found.groups() if word)}"


def _english_figure(found: re.Match[str]) -> str:
    """12.50 and 12-1/2 are both 12.5, and a unit is written out."""
    figure, part, whole, unit = found.groups()
    if part:
        figure += str(int(part) / int(whole)).removeprefix("0")
    elif figure[-1] == "0" and figure.count(".") == 1:
        figure = figure.rstrip("0").removesuffix(".")
    return f"{figure} {_EN_UNITS[unit.lower()]}" if unit else figure


def _korean(found: re.Match[str]) -> str:
    days, tens, ones = found.groups()
    if days:
        return f" {_KO_DAYS[days]}일"
    return f" {_KO_TENS.get(tens, 0) + _KO_ONES.get(ones, 0)}" if tens or ones else found[0]


def _korean_thousands(found: re.Match[str]) -> str:
    """What follows the first digit of 5천, 5천2백 or 5천202."""
    return f"{100 * int(found[1] or 0) + int(found[2] or 0):03}"


def _chinese(found: re.Match[str]) -> str:
    total = digits = 0
    for character in found[0]:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        else:
            digits = 10 * digits + _ZH_DIGITS[character]
    return str(total + digits)
