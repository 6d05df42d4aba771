"""An article cut down to its news, with its title and lead analysed."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsfold.text.boilerplate import LEADING_TAG, LONGEST_BODY, news_sentences
from newsfold.text.clean import Text
from newsfold.text.counts import Count
from newsfold.text.language import Language
from newsfold.text.recurring import is_reprint, sentence_slots, without_recurring
from newsfold.text.spelling import in_digits, in_hangul
from newsfold.text.titles import headline_of, is_aside
from newsfold.text.words import Analyzer, Word

LEAD: Mapping[Language, int] = {"ko": 130, "zh": 100, "en": 260, "other": 260}
"""The characters of a body that count as its lead. Three times as many are its opening."""
_ANALYSED: Mapping[Language, int] = {"ko": 40, "zh": 100, "en": 600, "other": 600}
"""How much of the lead is tagged. Korean morphology is the slowest step of all."""
_LONE_LINE = 120
"""A body of no more bytes than this, with no title, is a headline."""
_FIRST_SENTENCE = re.compile(r".{20,400}?(?:[.!?] |。)|.{0,400}")


class Passage(NamedTuple):
    title: str
    body: str
    language: Language
    title_words: list[Word]
    lead_words: list[Word]
    sentences: NDArray[np.intp]
    """The slots of all its sentences in the live counts, the recurring ones included."""
    is_reprint: bool
    """Most of it has been seen many times, so it tells nothing more about how common its words are."""
    asides: list[str]
    """Those of its headline, and a tag at the start of its body."""

    @property
    def first_sentence(self) -> str:
        found = _FIRST_SENTENCE.match(self.body)
        return found[0].rstrip() if found else ""


def read_passages(texts: Sequence[Text], count: Count, analyzers: Mapping[Language, Analyzer]) -> list[Passage]:
    slots, titles, bodies, reprints, asides = [], [], [], [], []
    for text in texts:
        if not text.title and len(text.body.encode()) <= _LONE_LINE:
            text = text._replace(title=text.body, body="", lines="")
        headline = headline_of(text.title, text.source)
        asides.append(
            headline.asides + [tag for tag in LEADING_TAG.findall(text.body[:20]) if is_aside(tag, text.source)]
        )
        title = in_digits(headline.text, text.language)
        titles.append(in_hangul(title) if text.language == "ko" else title)
        sentences = news_sentences(text, headline.text)
        slots.append(sentence_slots(sentences))
        sightings = count(slots[-1]).tolist()
        reprints.append(is_reprint(sightings))
        body = " ".join(without_recurring(title, sentences, sightings))
        if len(text.body) > LONGEST_BODY:
            # What was not read stands as one figure, so that a change in it is a changed figure.
            body = f"{body} {crc32(text.body[LONGEST_BODY // 2 :].encode())}"
        bodies.append(in_digits(body, text.language))
    # Tagged in a loop of their own, which keeps the analyzer's dictionary in the processor's cache.
    passages = []
    for text, title, body, *rest in zip(texts, titles, bodies, slots, reprints, asides, strict=True):
        words = analyzers[text.language].words
        lead = body[: _ANALYSED[text.language]]
        passages.append(Passage(title, body, text.language, words(title), words(lead), *rest))
    return passages
