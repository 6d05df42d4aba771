"""Which language an article is in, told by its script."""

import re
from typing import Literal

Language = Literal["ko", "zh", "en", "other"]
LANGUAGES: tuple[Language, ...] = ("ko", "zh", "en", "other")

_SAMPLE = 300
_HANGUL = re.compile("[가-힣\u1100-\u1112]+")
_HAN = re.compile("[一-鿿]+")
_KANA = re.compile("[ぁ-ヺ]+")
_ASCII = re.compile("[A-Za-z]+")
_LETTERS = re.compile(r"[^\W\d_]+")


def language_of(text: str) -> Language:
    """Judge by the opening. Unaccented Latin counts as English, and a syllable outweighs a letter."""
    sample = text[:_SAMPLE]
    if _count(_HANGUL, sample[:40]) >= 12:
        return "ko"
    hangul, han, kana, ascii_, letters = (_count(script, sample) for script in (_HANGUL, _HAN, _KANA, _ASCII, _LETTERS))
    if 5 * (hangul + han + kana) > letters:
        if 4 * hangul > han + kana:
            return "ko"
        return "other" if 8 * kana > han else "zh"
    return "en" if letters and letters - ascii_ <= 1 + letters // 100 and ascii_ > letters / 2 else "other"


def _count(script: re.Pattern[str], text: str) -> int:
    return len("".join(script.findall(text)))
