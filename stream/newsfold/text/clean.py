"""One spelling for one text. Nothing that a reader would see is removed, so equal texts are the same news."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from newsfold.article import Article
from newsfold.text.language import Language, language_of, runs_of
from newsfold.text.news import News, read_news
from newsfold.text.spelling import in_simplified

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Normalising is quadratic in a run of combining marks, so it is done in pieces.
_PIECE = re.compile(r".{1,2000}\S{0,100}", re.DOTALL)
_DEBRIS = runs_of("?\x80-\x9f\xa1-\xff\u0152-\u0192\u02c6\u02dc\u2020\u2021\u2030\u2039\u203a\u2122\ufffd")
"""What a syllable or two turn into when they are decoded with the wrong character set."""
_COMMON = [(each, unicodedata.normalize("NFKC", each)) for each in "\xa0\u3000…，：；（）！？％．ⓒ"]
_SAMPLE = 200
_LONGEST_REPAIR = 12_000


class Gist(Struct, array_like=True, gc=False):
    """Enough of a text to tell which sentences of the published body belong to its report."""

    language: Language
    headline: str
    report: bytes
    """As `News.body` has it."""


@dataclass
class Text:
    """An article's words, in NFKC and Simplified Chinese, with single spaces and no invisible characters."""

    title: str
    body: str
    language: Language
    source: str = ""
    url: str = ""
    lines: str = ""
    """The body with its line breaks, which help to tell where a footer starts."""
    repaired: "Text | None" = None
    """Of a garbled text, as much as can be read. It is for comparing only."""

    @cached_property
    def news(self) -> News:
        """What it says, apart from noise."""
        return read_news(self.title, self.lines or self.body, self.language, self.source, self.url)

    @property
    def gist(self) -> Gist:
        return Gist(self.language, self.news.headline.text, self.news.body)


def clean(article: Article) -> Text:
    text = _text(article.title, article.body, article)
    if _is_garbled(article.title) or _is_garbled(article.body):
        text.repaired = _text(_repair(article.title), _repair(article.body), article)
    return text


def normal(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    return _in_nfkc(text) if len(text) <= 2000 else "".join(map(_in_nfkc, _PIECE.findall(text)))


def _in_nfkc(text: str) -> str:
    if unicodedata.is_normalized("NFKC", text):
        return text
    for old, new in _COMMON:  # without these most texts are in NFKC already, which is far quicker to find
        text = text.replace(old, new)
    return "".join([unicodedata.normalize("NFKC", line) for line in text.splitlines(True)])


def _text(title: str, body: str, article: Article) -> Text:
    title, lines = _single_spaced(normal(title)), normal(body)
    body = _single_spaced(lines)
    language = language_of(f"{title[:100]} {body[:300]}")
    source = normal(article.source or "")
    if language == "zh":
        title, source, simplified = map(in_simplified, (title, source, lines))
        if simplified != lines:
            lines, body = simplified, _single_spaced(simplified)
    return Text(title, body, language, source, article.url or "", lines)


def _single_spaced(text: str) -> str:
    flat = text.replace("\n", " ")
    pieces = map(str.strip, flat.split("  ")) if flat.isprintable() else flat.split()  # the first is quicker
    return " ".join(filter(None, pieces))


def _is_garbled(text: str, part: int = 3) -> bool:
    """More than one `part` of its start is debris. A question mark or two are none."""
    runs = _DEBRIS.findall(text, 0, _SAMPLE)
    return bool(runs) and part * sum(len(run) for run in runs if run not in "??") > max(len(text[:_SAMPLE]), 18)


def _repair(text: str) -> str:
    """Nothing is left of what cannot be repaired."""
    from ftfy import fix_encoding

    if not _is_garbled(text):
        return text
    repaired = fix_encoding(text[:_LONGEST_REPAIR])
    return "" if text.startswith(repaired) or _is_garbled(repaired, 2) else repaired.replace("\ufffd", " ")
