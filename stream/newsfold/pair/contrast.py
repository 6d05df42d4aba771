"""Finds the names and numbers that one article has and the other lacks, by reading both texts.

An editor takes "only here" to mean that readers missed something. So a word is listed only if it stands nowhere in the
other text, and a doubtful word is left out.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from newsfold.article import Article
from newsfold.text.clean import clean, normal
from newsfold.text.language import LANGUAGES, Language
from newsfold.text.spelling import in_digits, in_simplified
from newsfold.text.words import Analyzer

_LONGEST_SEARCHED = 20_000
"""Names and numbers are taken from this many characters of an article. They are looked for in all of the other."""
_DIGITS = r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?"
_NUMBER = re.compile(rf"(?:{_DIGITS}[백천만억百千万亿]+)*{_DIGITS}[백천만억百千万亿]*")
_ANY_DIGITS = re.compile(_DIGITS)
_OPENING_WORD = re.compile(r"(?:^|(?<=[.!?:]) |(?<= )[\"“‘'])\W*[A-Z][a-z]++(?! [A-Z])")
"""A capital at the start of a sentence or a quotation does not show a name, unless another capital follows."""


class Contrast(Struct):
    """The names, or the numbers, of two articles."""

    shared: list[str]
    only_new: list[str]
    only_earlier: list[str]


class _Reading(NamedTuple):
    """What one article has."""

    names: dict[str, str]
    numbers: dict[str, str]
    """Both are without those of bylines and notices. They give each word as it is written, by its folded form."""
    folded_text: str
    values: set[str]
    """Every number in the text, in digits or in words."""

    def has_name(self, name: str) -> bool:
        return name in self.folded_text

    def has_number(self, number: str) -> bool:
        spellings = [number, *(in_digits(number, language) for language in LANGUAGES)]
        return any(self.values.issuperset(_values(spelling)) for spelling in spellings)


def contrast(new: Article, earlier: Article, analyzers: Mapping[Language, Analyzer]) -> tuple[Contrast, Contrast]:
    """Returns the contrast of their names, and that of their numbers."""
    ours, theirs = _read(new, analyzers), _read(earlier, analyzers)
    return (
        _contrast(ours.names, theirs.names, ours.has_name, theirs.has_name),
        _contrast(ours.numbers, theirs.numbers, ours.has_number, theirs.has_number),
    )


def fold(text: str) -> str:
    """Removes what makes no difference to a word: its case, its spaces, and Traditional or full-width forms."""
    plain = "".join(normal(text).casefold().split())
    return plain if plain.isascii() else in_simplified(plain)


def _contrast(
    ours: Mapping[str, str], theirs: Mapping[str, str], we_have: Callable[[str], bool], they_have: Callable[[str], bool]
) -> Contrast:
    return Contrast(
        shared=[word for folded, word in ours.items() if folded in theirs],
        only_new=[word for folded, word in ours.items() if folded not in theirs and not they_have(folded)],
        only_earlier=[word for folded, word in theirs.items() if folded not in ours and not we_have(folded)],
    )


def _read(article: Article, analyzers: Mapping[Language, Analyzer]) -> _Reading:
    title, body = article.title[:_LONGEST_SEARCHED], article.body[:_LONGEST_SEARCHED]
    text = clean(Article(id="", title=title, body=body, source=article.source, url=article.url))
    news = text.news
    parts = [news.headline.text, *news.sentences]
    names = [name for part in parts for name in _names(part, analyzers[text.language])]
    numbers = [number for part in parts for number in _NUMBER.findall(part)]

    written = normal(f"{article.title}\n{article.body}")
    simplified = in_simplified(written) if text.language == "zh" else written

    def as_written(words: list[str]) -> dict[str, str]:
        """Cleaning turns Traditional characters into Simplified ones, one for one. This turns them back."""
        starts = {word: simplified.find(word) for word in dict.fromkeys(words)}
        return {fold(word): written[start : start + len(word)] for word, start in starts.items() if start >= 0}

    values = _values(written) | _values(in_digits(simplified, text.language))
    return _Reading(as_written(names), as_written(numbers), fold(written), values)


def _names(sentence: str, analyzer: Analyzer) -> Iterator[str]:
    """A single letter or syllable is too often a mistake of the analyzer, and a word in lower case is a unit."""
    for word, tag in analyzer.words(_OPENING_WORD.sub(" ", sentence)):
        if tag == "name" and len(word) > 1 and not word.islower():
            yield word


def _values(text: str) -> set[str]:
    """Gives each number one spelling, so that 1,200.50 meets 1200.5, and 03 meets 3."""
    values = set()
    for number in _ANY_DIGITS.findall(text):
        whole, _, fraction = number.replace(",", "").partition(".")
        values.add(f"{whole.lstrip('0')}.{fraction.rstrip('0')}")
    return values
