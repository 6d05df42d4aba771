"""One spelling for one text. Nothing that a reader would see is removed, so equal texts are the same news."""

import re
import unicodedata
from typing import NamedTuple

from newsfold.article import Article
from newsfold.text.language import Language, language_of
from newsfold.text.spelling import in_simplified

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Normalising is quadratic in a run of combining marks, so it is done in pieces.
_PIECE = re.compile(r".{1,2000}\S{0,100}", re.DOTALL)


class Text(NamedTuple):
    """An article's words, in NFKC and Simplified Chinese, with single spaces and no invisible characters."""

    title: str
    body: str
    language: Language
    source: str = ""
    id: str = ""
    """The crawler's, if it gave one."""
    url: str = ""
    lines: str = ""
    """The body with its line breaks, which help to tell where a footer starts."""


def clean(article: Article) -> Text:
    title = " ".join(_normal(article.title).split())
    lines = _normal(article.body)
    body = " ".join(lines.split())
    language = language_of(f"{title[:100]} {body[:300]}")
    if language == "zh":
        title, body, lines = map(in_simplified, (title, body, lines))
    id = "" if article.id_derived else article.id
    return Text(title, body, language, article.source or "", id, article.url or "", lines)


def _normal(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    if len(text) <= 2000:
        return unicodedata.normalize("NFKC", text)
    return "".join(unicodedata.normalize("NFKC", piece) for piece in _PIECE.findall(text))
