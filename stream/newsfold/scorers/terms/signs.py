"""What a fingerprint's head and tail say of an article, apart from its terms."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from zlib import crc32

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.scorers.terms.packing import HEAD, TAIL, Flags
from newsfold.text.clean import Text
from newsfold.text.language import LANGUAGES, LEAD, in_any_language, vocabulary
from newsfold.text.noise import is_caption, is_photo, is_site_talk, is_statement
from newsfold.text.passage import Passage
from newsfold.text.titles import host_of

_NOT_A_WORD = re.compile(r"\W(?!(?<=[.+-])\d)")
_CORRECTION = re.compile(rf"(?:^\W*|[(\[【<] ?)(?:{in_any_language('corrections')})(?:\w{{0,3}} ?[-:)\]】>]| )")
_DAY_OF_MONTH = re.compile(r"([1-9](?<![\d.].)\d?)[일日](?![간째])")
_LAST_CLAUSE = re.compile(r"(?:[,:;?!]|\.\.) ?([^,:;?!.\d]{3,})$")
_DAY_NAMES = (*vocabulary("en").days.split()[:7], "today", "yesterday")
_ENDING = 12
"""The characters that stand for a sentence. They are its last, since a byline may stand in front."""


def heads_of(texts: Sequence[Text], passages: Sequence[Passage]) -> NDArray[np.void]:
    """A column at a time, which keeps each pattern in the processor's cache."""
    columns = {
        "title_length": [len(each.title) for each in passages],
        "body_length": list(map(_body_length, passages)),
        "language": [LANGUAGES.index(each.language) for each in passages],
        "flags": np.packbits(np.array(list(map(_flags, texts, passages)), np.bool_), bitorder="little"),
        "days": list(map(_days, passages)),
        "title": [title_hash(each.title) for each in passages],
        "body": [crc32(each.news.body) if each.body else 0 for each in passages],
        "labels": [mmh3.hash("|".join(each.news.headline.labels), signed=False) for each in passages],
        "source": [mmh3.hash(each.source, signed=False) for each in texts],
        "first_sentence": [_first_statement(each.sentences, each) for each in passages],
        "last_sentence": [_first_statement(reversed(each.sentences), each) for each in passages],
        "last_clause": list(map(_last_clause, passages)),
    }
    return _records(columns, HEAD)


def tails_of(texts: Sequence[Text], passages: Sequence[Passage]) -> NDArray[np.void]:
    columns = {
        "title_as_read": [title_hash(each.title_as_read) for each in passages],
        "outlet": [crc32((each.source or host_of(each.url)).encode()) for each in texts],
        "asides": [title_hash("".join(each.news.asides)) for each in passages],
        "recurring": list(map(_recurring, passages)),
    }
    return _records(columns, TAIL)


def _records(columns: Mapping[str, Any], layout: np.dtype[np.void]) -> NDArray[np.void]:
    """A hash is cut down to the size of its field."""
    records = np.zeros(len(next(iter(columns.values()))), layout)
    for name, column in columns.items():
        records[name] = np.array(column)
    return records


def title_hash(title: str) -> int:
    """The same whatever the case, spacing and punctuation."""
    return crc32(_NOT_A_WORD.sub("", title.lower()).encode())


def _body_length(passage: Passage) -> int:
    return min(max(len(passage.body), passage.news.length if len(passage.body) > 10_000 else 0), 0xFFFF)


def _flags(text: Text, passage: Passage) -> Flags:
    title, language = text.title or passage.body[:40], passage.language
    return Flags(
        question="?" in title or (title.endswith(("까", "나")) and not _ends_in_a_noun(title, passage)),
        quotation='"' in title or "“" in title or (":" in title and language != "ko"),
        correction=bool(_CORRECTION.search(title)),
        caption=is_photo(passage.body, language),
        cut=passage.news.is_cut,
        title_cut=passage.news.headline.is_cut,
        flawed=passage.flaw is not None,
        garbled=passage.flaw == "garbled",
    )


def _ends_in_a_noun(title: str, passage: Passage) -> bool:
    """Such as 우크라이나, whose last syllable is also the ending of a question."""
    return any(tag in ("name", "noun") and title.endswith(word) for word, tag in passage.title_words[-1:])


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


def _recurring(passage: Passage) -> int:
    if len(passage.sentences) == len(passage.news.sentences):
        return 0
    kept = set(passage.sentences)
    return _first_statement((each for each in passage.news.sentences if each not in kept), passage)


def _first_statement(sentences: Iterable[str], passage: Passage) -> int:
    """A hash of the first full sentence that is no caption and surely not the site's own."""
    for sentence in sentences:
        is_full = is_statement(sentence, passage.language) and len(sentence.encode()) > _ENDING
        if is_full and not (is_site_talk(sentence, passage.language) or is_caption(sentence, passage.language)):
            return crc32(sentence[-2 * _ENDING :].replace(" ", "")[-_ENDING:].encode()) | 1
    return 0
