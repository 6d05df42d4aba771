"""An article as it is compared: its news in one spelling, less the sentences that recur, with its top analysed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsfold.events import Flaw
from newsfold.text.clean import Text
from newsfold.text.counts import FIRST_SENTENCE, SENTENCE_SLOTS, Count
from newsfold.text.language import LEAD, Language
from newsfold.text.news import News
from newsfold.text.noise import is_site_talk
from newsfold.text.recurring import SHORTEST_RECURRING, Sightings, sightings_of, subject_of
from newsfold.text.spelling import as_read_aloud, in_digits, in_hangul
from newsfold.text.words import Analyzer, Word

_ANALYSED: Mapping[Language, int] = {"ko": 0, "zh": 0, "en": 400, "other": 400}
"""How much of the lead is searched for names. In Korean and Chinese, that would be the slowest step of all."""
_LONE_LINE = 120
"""A body of no more bytes than this, with no title, is a headline."""
_LONGEST_BODY, _END = 12_000, 2_000
_LONGEST_WALL = 700

TimesSeen = Callable[[int, NDArray[np.intp]], list[int]]
"""How often each sentence of a text has been seen, from the text's number and its sentences' slots."""


@dataclass(slots=True)
class Passage:
    title: str
    body: str
    language: Language
    news: News
    sentences: list[str]
    """Those that `body` is made of."""
    slots: NDArray[np.intp]
    """Where all its sentences are counted, the recurring ones included."""
    sightings: Sightings
    flaw: Flaw | None
    title_as_read: str
    """The title with each Hanja as its sound, where `title` has its meaning."""
    title_words: list[Word] = field(default_factory=list)
    lead_names: list[Word] = field(default_factory=list)


def read_passages(texts: Sequence[Text], count: Count, analyzers: Mapping[Language, Analyzer]) -> list[Passage]:
    """Counts the texts' sentences, and reads each text by the counts from before it."""
    return passages_of(texts, lambda _, slots: count(slots).tolist(), analyzers)


def passages_of(texts: Sequence[Text], times_seen: TimesSeen, analyzers: Mapping[Language, Analyzer]) -> list[Passage]:
    """Each step has a loop of its own, which keeps its patterns or its dictionary in the processor's cache."""
    readable = list(map(_readable, texts))
    sentences = [text.news.sentences for text in readable]
    checksums = [crc32(each.encode("utf-16")) for each in chain(*sentences)]  # quicker than UTF-8
    hashes = np.array(checksums, np.intp) % SENTENCE_SLOTS + FIRST_SENTENCE
    slots = [hashes[start:end] for start, end in pairwise(accumulate(map(len, sentences), initial=0))]
    times = [times_seen(number, own) for number, own in enumerate(slots)]
    passages = list(map(_passage, readable, slots, times))
    for text, passage in zip(texts, passages, strict=True):
        passage.body = in_digits(passage.body, passage.language)
        passage.flaw = "garbled" if text.repaired else passage.flaw
    for passage in passages:
        words = analyzers[passage.language].words
        passage.title_words = words(passage.title)
        if lead := passage.body[: _ANALYSED[passage.language] if passage.title else LEAD[passage.language]]:
            passage.lead_names = [word for word in words(lead) if word[1] == "name"]
    return passages


def _readable(text: Text) -> Text:
    text = text.repaired or text
    if not text.title and len(text.body.encode()) <= _LONE_LINE:
        return Text(text.body, "", text.language, text.source, text.url)
    return text


def _passage(text: Text, slots: NDArray[np.intp], times: list[int]) -> Passage:
    news, language = text.news, text.language
    title = in_digits(news.headline.text, language)
    sightings = sightings_of(title, news.sentences, times)
    sentences = sightings.kept
    flaw: Flaw | None = "error_title" if news.headline.is_error else None
    if news.length < _LONGEST_WALL and _is_wall(text, sentences):
        sentences, flaw = [], "wall"
    body = " ".join(sentences)
    if len(body) > _LONGEST_BODY:
        # What is not read stands as one figure, so that a change in it is a changed figure.
        unread = news.body.decode()[_LONGEST_BODY // 2 :]
        body = f"{body[: _LONGEST_BODY - _END]} {body[-_END:]} {crc32(unread.encode())}"
    title, as_read = (in_hangul(title), as_read_aloud(title)) if language == "ko" else (title, title)
    return Passage(title, body, language, news, sentences, slots, sightings, flaw, as_read)


def _is_wall(text: Text, sentences: list[str]) -> bool:
    """There is a body, but all of it is the site's own words, which say nothing of the title."""
    if not all(is_site_talk(each, text.language) for each in sentences):
        return False
    if not text.title or len(text.body.encode()) < len(text.title.encode()) + SHORTEST_RECURRING:
        return False
    said = " ".join(sentences).lower()
    return not any(piece in said for piece in subject_of(text.title))
