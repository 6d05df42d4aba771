"""Marks what two texts do not share."""

import re
from itertools import groupby
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Indel

Highlight = Literal["same", "reworded", "new"]

# A word or a sign, with the space after it. Chinese and Japanese have no spaces, so there each character is a word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:\d+(?:[.,]\d+)*|[^\W\d{_UNSPACED}]+|\S)\s*")
_KOREAN_STEM = re.compile("[가-힣]{2}")  # particles and endings follow it
_KOREAN_WORD = re.compile("[가-힣]+")
_SHORTEST_SHARED_RUN = 3  # a word or two in common amid a rewrite is chance, and only makes the marks flicker


class MarkedText(Struct):
    """A passage that is the same in the other text, is reworded there, or has words that the other text lacks."""

    text: str
    mark: Highlight


def mark_differences(left: str, right: str) -> tuple[list[MarkedText], list[MarkedText]]:
    """Each text cut into passages. Spacing does not count."""
    left_words, right_words = _WORD.findall(left), _WORD.findall(right)
    edits = Indel.opcodes([word.strip() for word in left_words], [word.strip() for word in right_words])
    left_shared: set[int] = set()
    right_shared: set[int] = set()
    for at, edit in enumerate(edits):
        by_chance = 0 < at < len(edits) - 1 and edit.src_end - edit.src_start < _SHORTEST_SHARED_RUN
        if edit.tag == "equal" and not by_chance:
            left_shared.update(range(edit.src_start, edit.src_end))
            right_shared.update(range(edit.dest_start, edit.dest_end))
    return _passages(left_words, left_shared, right_words), _passages(right_words, right_shared, left_words)


def _passages(words: list[str], shared: set[int], other_words: list[str]) -> list[MarkedText]:
    other_stems = set(map(_stem, other_words)) | _syllables("".join(other_words))

    def mark_of(at: int) -> Highlight:
        if at in shared:
            return "same"
        return "new" if words[at][0].isalnum() and _stem(words[at]) not in other_stems else "reworded"

    return [MarkedText("".join(words[at] for at in run), mark) for mark, run in groupby(range(len(words)), mark_of)]


def _syllables(text: str) -> set[str]:
    """Korean joins words, so a stem of one or two syllables may stand anywhere inside another word."""
    return {word[at : at + size] for word in _KOREAN_WORD.findall(text) for at in range(len(word)) for size in (1, 2)}


def _stem(word: str) -> str:
    korean = _KOREAN_STEM.match(word)
    return korean[0] if korean else word.strip().casefold()
