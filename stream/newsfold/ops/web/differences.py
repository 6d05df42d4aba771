"""Marks what two texts do not share."""

import re

from msgspec import Struct
from rapidfuzz.distance import Indel

# A word or a mark with the space after it. Chinese and Japanese have no spaces, so there each character is a word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:\d+(?:[.,]\d+)+|[^\W{_UNSPACED}]+|\S)\s*")
_SHORTEST_SHARED_RUN = 3  # a word or two in common amid a rewrite is chance, and only makes the marks flicker


class Passage(Struct):
    text: str
    differs: bool


def mark_differences(left: str, right: str) -> tuple[list[Passage], list[Passage]]:
    """Each text cut into passages that stand in the other, in the same order, or do not. Spacing does not count."""
    left_words, right_words = _WORD.findall(left), _WORD.findall(right)
    edits = Indel.opcodes([word.strip() for word in left_words], [word.strip() for word in right_words])
    left_passages: list[Passage] = []
    right_passages: list[Passage] = []
    for at, edit in enumerate(edits):
        by_chance = 0 < at < len(edits) - 1 and edit.src_end - edit.src_start < _SHORTEST_SHARED_RUN
        differs = edit.tag != "equal" or by_chance
        _extend(left_passages, "".join(left_words[edit.src_start : edit.src_end]), differs)
        _extend(right_passages, "".join(right_words[edit.dest_start : edit.dest_end]), differs)
    return left_passages, right_passages


def _extend(passages: list[Passage], text: str, differs: bool) -> None:
    if passages and passages[-1].differs == differs:
        passages[-1].text += text
    elif text:
        passages.append(Passage(text, differs))
