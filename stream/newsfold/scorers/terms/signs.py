"""What a fingerprint's head says of an article, apart from its terms."""

import re
from collections.abc import Iterable, Sequence
from zlib import crc32

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.terms.packing import HEAD
from newsfold.text.clean import Text
from newsfold.text.language import LANGUAGES, LEAD, in_any_language, vocabulary
from newsfold.text.noise import is_caption, without_site_talk
from newsfold.text.passage import Passage

_NOT_A_WORD = re.compile(r"(?:[^\w.+-]|[.+-](?!\d))+")
_CORRECTION = re.compile(rf"(?:^\W*|[(\[【<] ?)(?:{in_any_language('corrections')})(?:\w{{0,3}} ?[-:)\]】>]| )")
_DAY_OF_MONTH = re.compile(r"([1-9](?<![\d.].)\d?)[일日](?![간째])")
_LAST_CLAUSE = re.compile(r"(?:[,:;?!]|\.\.) ?([^,:;?!.\d]{3,})$")
_DAY_NAMES = (*vocabulary("en").days.split()[:7], "today", "yesterday")
_ENDING = 12
"""The characters that stand for a sentence. They are its last, since a byline may stand in front."""


def heads_of(texts: Sequence[Text], passages: Sequence[Passage]) -> NDArray[np.void]:
    heads = np.zeros(len(texts), HEAD)
    for name, column in zip(HEAD.names[3:], zip(*map(_signs, texts, passages), strict=True), strict=True):  # type: ignore[index]
        heads[name] = np.array(column)
    return heads


def title_hash(title: str) -> int:
    """The same whatever the case, spacing and punctuation."""
    return crc32(_NOT_A_WORD.sub("", title.lower()).encode())


def _signs(text: Text, passage: Passage) -> tuple[int, ...]:
    """In the order of `HEAD`, from `title_length` on."""
    news, language = passage.news, passage.language
    title = text.title or passage.body[:40]
    flags = (
        "?" in title or title.endswith(("까", "나")),
        '"' in title or "“" in title or (":" in title and language != "ko"),
        bool(_CORRECTION.search(title)),
        is_caption(passage.body, language),
        news.is_cut,
        news.headline.is_cut,
        passage.flaw is not None,
        passage.flaw == "garbled",
    )
    return (
        len(passage.title),
        min(max(len(passage.body), len(news.body) if len(passage.body) > 10_000 else 0), 0xFFFF),
        LANGUAGES.index(language),
        sum([flag << bit for bit, flag in enumerate(flags)]),
        _days(passage),
        title_hash(passage.title),
        crc32(news.body.encode()) if passage.body else 0,
        mmh3.hash("|".join(news.headline.labels), signed=False),
        mmh3.hash(text.source, signed=False),
        _first_statement(passage.sentences, passage),
        _first_statement(reversed(passage.sentences), passage),
        _last_clause(passage),
    )


def _last_clause(passage: Passage) -> int:
    """A hash of the end of a title that has several clauses, if that end has no figure and is no name."""
    found = _LAST_CLAUSE.search(passage.title.rstrip('?!."'))
    is_named = found and any(tag == "name" and word in found[1] for word, tag in passage.title_words[-3:])
    return crc32(found[1].lower().encode()) | 1 if found and not is_named else 0


def _days(passage: Passage) -> int:
    opening = passage.body[: 2 * LEAD[passage.language]]
    if passage.language in ("ko", "zh"):
        return sum({1 << int(day) for day in _DAY_OF_MONTH.findall(opening) if int(day) <= 31})
    opening = opening.lower()
    return sum([1 << bit for bit, day in enumerate(_DAY_NAMES) if day in opening])


def _first_statement(sentences: Iterable[str], passage: Passage) -> int:
    """A hash of the first full sentence that is no caption and surely not the site's own."""
    stop = "다." if passage.language == "ko" else (".", "。", '."', ".”", "。”")
    for sentence in without_site_talk((each for each in sentences if each.endswith(stop)), passage.language):
        if len(sentence.encode()) > _ENDING and not is_caption(sentence, passage.language):
            return crc32(sentence[-2 * _ENDING :].replace(" ", "")[-_ENDING:].encode()) | 1
    return 0
