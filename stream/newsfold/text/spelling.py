"""One spelling for a number or a headline's abbreviation, so that `six` meets `6` and `美` meets `미국`."""

import re
from functools import cache

from newsfold.text.language import Language

_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_MIDDLE_DOT = re.compile(r"[·ㆍ\u119e](?<=\d.)(?=\d)")
_UNITS = {"十": 10, "百": 100, "千": 1000}


def _numbered(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * place for place, word in enumerate(words.split())}


_EN_ONES = _numbered("one two three four five six seven eight nine", 1)
_EN_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
_EN_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
_EN = _EN_ONES | _EN_TEENS | _EN_TENS | {"zero": 0, "dozen": 12}
_EN_NUMBER = re.compile(
    rf"\b(?=[zotfsend])(?:({'|'.join(_EN_TENS)})[- ]({'|'.join(_EN_ONES)})|({'|'.join(_EN)}))\b",
    re.IGNORECASE | re.ASCII,
)
_EN_UNITS = {
    "bn": "billion",
    "bln": "billion",
    "mln": "million",
    "pct": "percent",
    "per cent": "percent",
    "%": "percent",
}
_EN_UNIT = re.compile(r"(?<=\d) ?((?:bn|bln|mln|pct|per cent)\b|%)", re.IGNORECASE | re.ASCII)
_EN_IDLE_ZEROS = re.compile(r"\.(?<=\d\.)(?<!\.\d\.)(?<!\.\d\d\.)(\d*?)0+(?![\d.]?\d)")
_EN_FRACTION = re.compile(r"-(?<=\d-)([1357])/([248])\b")

_KO_ONES = _numbered("한 두 세 네 다섯 여섯 일곱 여덟 아홉", 1)
_KO_TENS = _numbered("열 스물 서른 마흔 쉰 예순 일흔 여든 아흔", 10, 10) | {"스무": 20}
_KO_DAYS = _numbered("이틀 사흘 나흘 닷새 엿새", 2) | {"열흘": 10, "보름": 15}
_KO_COUNTERS = "명|사람|개|곳|건|대|척|채|마리|차례|번|배|달|시간|살|가지|군데|골|경기"
_KO_NUMBER = re.compile(
    rf" (?=[{''.join(word[0] for word in _KO_ONES | _KO_TENS | _KO_DAYS)}])(?:({'|'.join(_KO_DAYS)})"
    rf"|(?!한[번달]|세대|세곳)({'|'.join(_KO_TENS)})?({'|'.join(_KO_ONES)})? ?(?<! {{2}})(?={_KO_COUNTERS}))"
)
_KO_MIXED = re.compile(r"천(?<=\d천)(?:(\d)백)?(\d{1,3}(?![\d.]))?")
_KO_HANJA = str.maketrans(
    {
        "美": "미국 ",
        "中": "중국 ",
        "日": "일본 ",
        "北": "북한 ",
        "韓": "한국 ",
        "英": "영국 ",
        "獨": "독일 ",
        "與": "여당 ",
    }
    | {"野": "야당 ", "檢": "검찰 ", "軍": "군", "靑": "청와대 ", "李": "이", "尹": "윤", "文": "문", "朴": "박"}
    | {
        "金": "김",
        "安": "안",
        "男": "남성 ",
        "女": "여성 ",
        "車": "차",
        "前": "전",
        "故": "고",
        "↑": " 상승",
        "↓": " 하락",
    }
)

_ZH_DIGITS = _numbered("零 一 二 三 四 五 六 七 八 九", 0) | {"两": 2}
_ZH_NUMBER = re.compile(
    r"[一二两三四五六七八九十][零一二两三四五六七八九十百千]{0,8}(?=[多余]?[人名死伤辆艘架起例天日月年岁元万亿级号家所栋户倍米吨]|个月|小时)"
)


def in_digits(text: str, language: Language) -> str:
    """Write numbers in digits, with no thousands separator."""
    text = _THOUSANDS.sub("", text)
    if language == "ko":
        text = _MIDDLE_DOT.sub(".", text)  # 5·18 is also written 5.18
        return _KO_MIXED.sub(_korean_thousands, _KO_NUMBER.sub(_korean, f" {text}"))[1:]
    if language == "zh":
        return _ZH_NUMBER.sub(_chinese, text)
    if language == "en":
        text = _EN_IDLE_ZEROS.sub(lambda found: found[1] and f".{found[1]}", text)
        text = _EN_FRACTION.sub(_decimal, _EN_NUMBER.sub(_english, text))
        return _EN_UNIT.sub(lambda found: f" {_EN_UNITS[found[1].lower()]}", text)
    return text


def in_hangul(title: str) -> str:
    """Spell out the Hanja and the arrows of a Korean headline."""
    return title.translate(_KO_HANJA)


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
    return str(sum(_EN[word.lower()] for word in found.groups() if word))


def _decimal(found: re.Match[str]) -> str:
    """What follows the whole number of 12-1/2."""
    return str(int(found[1]) / int(found[2])).removeprefix("0")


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
