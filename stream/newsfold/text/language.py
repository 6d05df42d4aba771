"""Which language an article is in, told by its script, and what is known of each language."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Literal

from msgspec import Struct, toml

Language = Literal["ko", "zh", "en", "other"]
LANGUAGES: tuple[Language, ...] = ("ko", "zh", "en", "other")
LEAD: dict[Language, int] = {"ko": 130, "zh": 100, "en": 260, "other": 260}
"""The characters of a body that count as its lead. Three times as many are its opening."""

_SAMPLE = 300


def runs_of(characters: str) -> re.Pattern[str]:
    """With one of them in front, `re` skips the text between runs several times faster than it does for a `+`."""
    return re.compile(f"[{characters}][{characters}]*")


_HANGUL, _HAN, _KANA, _ASCII = map(runs_of, ("가-힣\u1100-\u1112", "一-鿿", "ぁ-ヺ", "A-Za-z"))
_OTHER_LETTERS = runs_of(r"^\x00-\x7f一-鿿\W\d")
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


class Vocabulary(Struct, forbid_unknown_fields=True):
    """A file in languages/. It lists what is not news, and never what is. A list holds regular expressions.

    Those for a whole body each start with a plain character, which lets `re` skip the text between them.
    """

    tags: list[str] = []
    """Words in a title's brackets that tell only the kind of article."""
    outlets: list[str] = []
    error_titles: list[str] = []
    corrections: list[str] = []
    bylines: list[str] = []
    """Cut out wherever they stand."""
    signatures: list[str] = []
    """Whole lines that name the author."""
    date_lines: list[str] = []
    """Whole first lines that give only the date of an edition."""
    notices: list[str] = []
    """A line with one of these is the outlet's own. A full sentence must also start with it, or be `site_talk`."""
    site_talk: list[str] = []
    """A sentence with one of these may be the outlet's own, so it is not by itself a reason to deliver a copy."""
    retractions: list[str] = []
    """A site's words for taking a report back. Without them, its standard notice could not be told from a paywall."""
    link_headings: list[str] = []
    counters: list[str] = []
    """What a page counts, and relative times."""
    counter_fillers: list[str] = []
    captions: list[str] = []
    parts: dict[str, str] = {}
    """Names for pieces that several bylines share."""
    fillers: str = ""
    """Words that an editor may add or cut with no change of meaning."""
    negations: str = ""
    days: str = ""
    """Stored fingerprints depend on their order."""
    stop_words: str = ""
    numbers: dict[str, str] = {}
    """Words in order of value, with a slash between spellings and a dash for a gap; and the things `counted`."""
    abbreviations: dict[str, str] = {}
    readings: str = ""
    """Each Hanja that headlines use, followed by its sound."""
    provinces: dict[str, str] = {}
    """Each province's key, then its cities. Other spellings follow a name after a slash. A name that ends in ? is also
    a common word: it counts only with its suffix, or right after its province."""
    districts: dict[str, str] = {}


@cache
def vocabulary(language: Language) -> Vocabulary:
    return toml.decode((files("newsfold.text") / "languages" / f"{language}.toml").read_bytes(), type=Vocabulary)


def any_of(patterns: Iterable[str]) -> str:
    return "|".join(patterns) or "(?!)"


def any_word(words: Iterable[str]) -> str:
    """Grouped by their first letter, so that `re` tries a few of them at each place and not all."""
    groups = groupby(sorted(words), key=lambda word: word[0])
    return any_of(f"{first}(?:{'|'.join(word[1:] for word in group)})" for first, group in groups)


def in_any_language(entry: str) -> str:
    """One pattern for an entry of every vocabulary."""
    return any_of(pattern for language in LANGUAGES for pattern in getattr(vocabulary(language), entry))


def language_of(text: str) -> Language:
    """Judge by the opening. Unaccented Latin counts as English, and a syllable outweighs a letter."""
    sample = text[:_SAMPLE]
    if sample.isascii():
        return "en" if _ASCII.search(sample) else "other"
    if _count(_HANGUL, sample[:40]) >= 12:
        return "ko"
    hangul, han, kana, others = [_count(script, sample) for script in (_HANGUL, _HAN, _KANA, _OTHER_LETTERS)]
    ascii_ = len(sample.encode("ascii", "ignore").translate(None, _NOT_LETTERS))
    letters = ascii_ + han + others
    if 5 * (hangul + han + kana) > letters:
        if 4 * hangul > han + kana:
            return "ko"
        return "other" if 8 * kana > han else "zh"
    return "en" if letters and letters - ascii_ <= 1 + letters // 100 and ascii_ > letters / 2 else "other"


def _count(script: re.Pattern[str], text: str) -> int:
    return len("".join(script.findall(text)))
