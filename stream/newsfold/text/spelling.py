"""One spelling for a number or a headline's abbreviation, so that `six` meets `6` and `美` meets `미국`."""

import re
from decimal import Decimal
from functools import cache, lru_cache

from newsfold.text.language import Language, any_of, any_word, vocabulary

_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_SPACED = re.compile(r" \.(?<=\d \.) (?=\d)| ,(?<=\d ,) (?=\d{3}(?!\d))")
_SHORT = 400
"""Some feeds put spaces around all the punctuation of their titles and summaries."""
_MIDDLE_DOT = re.compile(r"·(?<=\d.)(?=\d)")
_UNITS = {"十": 10, "百": 100, "千": 1000}
_DECIMALS = re.compile(r"\.(?<=\d\.)(?<!\b(?:19|20)\d\d\.)(?<!\.\d\.)(?<!\.\d\d\.)(\d*?)0+(?![\d일日月]|\.\d)")
"""Zeros at the end of a fraction. In a date, such as 2024.10, they count."""
_MYRIADS = {"ko": {"조": 10**12, "억": 10**8, "만": 10**4}, "zh": {"万亿": 10**12, "亿": 10**8, "万": 10**4}}
_FIGURE = r"\d{1,16}(?:\.\d{1,8})?"
_BEFORE_MORE = r"(?: (?=\d+[억만]|\d{4}(?!년)))?"
_AMOUNT = re.compile(
    r"(?=[1-9]\d{4}|\d[\d.]*+[조억만万亿])(?<![\d.A-Za-z])"
    + "".join(f"(?:{_FIGURE}(?:{unit}){_BEFORE_MORE})?" for unit in ("조|万亿", "[억亿]", "[만万]"))
    + rf"(?:{_FIGURE})?(?![\d.]*\d)(?<=[\d조억만万亿])"
)
_MAY_HAVE_AMOUNTS = re.compile(r"[0-9](?<![\d.A-Za-z]\d)(?=\d{4}|[\d.]*+[조억만万亿])[\d. 조억만万亿년]*+")
"""It starts with a plain digit, so `re` finds it several times faster than it finds an `_AMOUNT`."""
_REMEMBERED_AMOUNTS = 4096
_AMOUNT_PART = re.compile(rf"({_FIGURE})(万亿|[조억만万亿])?")
_SPACE_AT_HAN = re.compile(r" (?:(?<=\d )(?=[一-鿿])|(?<=[一-鿿] )(?=\d))")


def _numbered(language: Language, entry: str, step: int = 1) -> dict[str, int]:
    places = enumerate(vocabulary(language).numbers[entry].split(), 1)
    return {word: step * place for place, words in places for word in words.split("/") if word != "-"}


def _counted(language: Language) -> str:
    return any_of(vocabulary(language).numbers["counted"].split())


_EN_ONES, _EN_TENS = _numbered("en", "ones"), _numbered("en", "tens", 10)
_EN = _EN_ONES | _EN_TENS | {"zero": 0}
_EN_WORDS = any_word(form(word) for word in _EN for form in (str.lower, str.title, str.upper))
_EN_NUMBER = re.compile(rf" (?=[zotfsendZOTFSEND])({_EN_WORDS})\b(?:(?<=ty|TY)[- ]((?i:{any_of(_EN_ONES)}))\b)?")
_EN_UNITS = vocabulary("en").abbreviations
_EN_MONEY = re.compile(r"(\$[\d.]+)([MBmb])\b")
_EN_MILLIONS = re.compile(r"(?<![\w.-])[1-9]\d{2,7}0000(?![\w-]|\.\d)")
_EN_FIGURE = re.compile(
    rf"([0-9][0-9.]*+)(?=-[1357]/| ?[%bBmMpP])"
    rf"(?:-([1357])/([248])\b)?(?: ?((?i:{any_of(_EN_UNITS)}))(?![a-z]))?"
)

_KO_ONES, _KO_TENS, _KO_DAYS = _numbered("ko", "ones"), _numbered("ko", "tens", 10), _numbered("ko", "days")
_KO_WORDS = _KO_ONES | _KO_TENS | _KO_DAYS
_KO_NUMBER = re.compile(
    rf" (?=[{''.join(word[0] for word in _KO_WORDS)}])(?={any_word(_KO_WORDS)})(?:({any_of(_KO_DAYS)})"
    rf"|(?!한[번달]|세대|세곳)({any_of(_KO_TENS)})?({any_of(_KO_ONES)})? ?(?<! {{2}})(?={_counted('ko')}))"
)
_KO_MIXED = re.compile(r"천(?<=\d천)(?:(\d)백)?(\d{1,3}(?![\d.]))?")
_KO_SPELLED = vocabulary("ko").abbreviations
_KO_HANJA = re.compile(f"[{''.join(_KO_SPELLED)}]")

_KO_READINGS = {pair[0]: pair[1] for pair in vocabulary("ko").readings.split()}
_KO_BY_SOUND = str.maketrans(_KO_READINGS)
_KO_LONG_FORMS = {_KO_READINGS[hanja]: _KO_SPELLED[hanja] for hanja in "美中日北英獨與野檢"}
_KO_SHORT_FORM = re.compile(rf"""(?:^|(?<=[,.] )|(?<=[."“'‘]))([{"".join(_KO_LONG_FORMS)}])(?=[ ,·])""")
"""At the start of a clause. Elsewhere most of these syllables are other words."""

_ZH_DIGITS = _numbered("zh", "ones") | {"零": 0}
_ZH_NUMBER = re.compile(
    rf"[{''.join(_numbered('zh', 'ones'))}十][{''.join(_ZH_DIGITS | _UNITS)}]{{0,8}}(?=[多余]?(?:{_counted('zh')}))"
)


def in_digits(text: str, language: Language) -> str:
    """Write numbers in digits, with no thousands separator, and one way to write each amount."""
    text = _THOUSANDS.sub("", _SPACED.sub(lambda found: found[0].strip(), text) if len(text) < _SHORT else text)
    if language == "ko":
        text = _MIDDLE_DOT.sub(".", text.replace("\u119e", "·"))  # 5·18 is also written 5.18
        text = _in_myriads(_KO_MIXED.sub(_korean_thousands, _KO_NUMBER.sub(_korean, f" {text}"))[1:], language)
    elif language == "zh":
        text = _in_myriads(_SPACE_AT_HAN.sub("", _ZH_NUMBER.sub(_chinese, text)), language)
    elif language == "en":
        text = _EN_MONEY.sub(lambda found: f"{found[1]} {_EN_UNITS[found[2].lower() + 'ln']}", text)
        text = _EN_FIGURE.sub(_english_figure, _EN_NUMBER.sub(_english, f" {text}"))[1:]
        text = _EN_MILLIONS.sub(_english_millions, text) if "0000" in text else text
    return text if language == "other" else _DECIMALS.sub(lambda found: found[1] and f".{found[1]}", text)


def in_hangul(title: str) -> str:
    """Spell out the Hanja, the short forms and the arrows of a Korean headline."""
    title = _KO_SHORT_FORM.sub(lambda found: _KO_LONG_FORMS[found[1]], title)
    return _KO_HANJA.sub(lambda found: _KO_SPELLED[found[0]], title)


def as_read_aloud(title: str) -> str:
    """A Korean headline with the sound of each Hanja in its place, so that 韓美 meets 한미."""
    return title.translate(_KO_BY_SOUND)


def _in_myriads(text: str, language: Language) -> str:
    """Write each large amount as the language mostly does: 41250 is 4만1250 in Korean, and 4.125万 in Chinese."""
    return _MAY_HAVE_AMOUNTS.sub(lambda figures: _respelled(figures[0], language), text)


@lru_cache(_REMEMBERED_AMOUNTS)
def _respelled(figures: str, language: Language) -> str:
    return _AMOUNT.sub(lambda amount: _spelled(amount[0], language), figures)


def _spelled(amount: str, language: Language) -> str:
    units = _MYRIADS[language]
    rest = sum((Decimal(figure) * units.get(unit, 1) for figure, unit in _AMOUNT_PART.findall(amount)), Decimal())
    written = ""
    for unit, size in units.items():
        if rest >= size:
            count, rest = divmod(rest, size) if language == "ko" else (rest / size, Decimal())
            written += f"{count.normalize():f}{unit}"
    return f"{written}{rest.normalize():f}" if rest or not written else written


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
    """12-1/2 is 12.5, and a unit is written out."""
    figure, part, whole, unit = found.groups()
    if part:
        figure += str(int(part) / int(whole)).removeprefix("0")
    return f"{figure} {_EN_UNITS[unit.lower()]}" if unit else figure


def _english_millions(found: re.Match[str]) -> str:
    """1200000 is 1.2 million."""
    amount = Decimal(found[0])
    size, unit = (10**9, "billion") if amount >= 10**9 else (10**6, "million")
    return f"{(amount / size).normalize():f} {unit}"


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
