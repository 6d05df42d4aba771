"""Finds an outlet's boilerplate with no rule for it: sentences that recur across unrelated articles."""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from newsfold.text.counts import FIRST_SENTENCE, SENTENCE_SLOTS

_LEAST_SIGHTINGS = 3
_MANY_SIGHTINGS = 8
_SHORTEST = 20
_DIGIT = re.compile(r"\d")
_PIECES = re.compile(r"(?=([가-힣一-鿿]{2}))|([^\W\d가-힣一-鿿]{4,})")


def sentence_slots(sentences: list[str]) -> NDArray[np.intp]:
    """Where each sentence is counted."""
    return np.array([FIRST_SENTENCE + crc32(s.strip().encode()) % SENTENCE_SLOTS for s in sentences], np.intp)


def without_recurring(title: str, sentences: list[str], sightings: list[int]) -> list[str]:
    """Drop the sentences that have been seen far more often than the article's own story.

    The story's own sentences are those that speak of its title. A report copied 10,000 times loses nothing,
    since they recur as often as the rest. A sentence with a figure always stays: the figure may be the news.
    """
    suspects = [n for n, seen in enumerate(sightings) if seen >= _LEAST_SIGHTINGS and _may_go(sentences[n])]
    if not suspects:
        return sentences
    subject = {gram or word for gram, word in _PIECES.findall((title or sentences[0]).lower())}
    ties = [sum(piece in sentence for piece in subject) for sentence in map(str.lower, sentences[:8])]
    story = max((seen for seen, tie in zip(sightings, ties, strict=False) if 2 * tie > max(ties)), default=0)
    gone = {
        n
        for n in suspects
        if sightings[n] >= 2 * story + _LEAST_SIGHTINGS and sum(piece in sentences[n].lower() for piece in subject) < 2
    }
    return [sentence for n, sentence in enumerate(sentences) if n not in gone]


def is_reprint(sightings: list[int]) -> bool:
    return bool(sightings) and sorted(sightings)[len(sightings) // 3] >= _MANY_SIGHTINGS


def _may_go(sentence: str) -> bool:
    return len(sentence.encode()) >= _SHORTEST and not _DIGIT.search(sentence)
