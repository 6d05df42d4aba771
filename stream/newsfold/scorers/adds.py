"""Picks the sentences of an article that tell most of what is new."""

import re
from collections.abc import Sequence

from newsfold.text.clean import normal
from newsfold.text.language import Language
from newsfold.text.noise import is_caption, without_noise
from newsfold.text.spelling import in_digits, in_simplified

_SENTENCE = re.compile(
    r"""(?=\S)(?:[^.!?。！？\n]++|\.{2,}|\.(?=[0-9a-z]|[A-Z]\.)|(?:(?<=\b[A-Z])|(?<=\b[A-Z][a-z])|(?<=\b[A-Z][a-z]{2}))\.)++"""
    r"""[.!?。！？]*+["'”’]?"""
)
"""As people would quote one: it goes on after an ellipsis, and after U.S. or Mr."""
MOST = 3
_LONGEST = 300
_FIRST, _LAST = 10, 3
_LEAST_OF_BEST = 0.3
_SHORTEST = 15  # bytes


def sentences_of(text: str, language: Language) -> dict[str, str]:
    """The first and last sentences of a title, a line break and a body: as published, and as they are compared."""
    found = _SENTENCE.findall(text)
    found = [each.rstrip() for each in found[:_FIRST] + found[_FIRST:][-_LAST:] if len(each.encode()) >= _SHORTEST]
    plain = normal("\n ".join(each[: 2 * _LONGEST] for each in found))
    plain = in_digits(in_simplified(plain) if language == "zh" else plain, language)
    published = dict(zip(plain.split("\n "), found, strict=False))
    kept = without_noise(published, language)
    return {published[each]: each for each in kept if len(kept) < 4 or not is_caption(each, language)}


def most_novel(sentences: Sequence[str], novelty: Sequence[float]) -> list[str]:
    """In their own order. News stands near the top, so a later sentence needs more."""
    worth = [
        (new / (len(each) + 40) ** 0.5 / (1 + n / 8), n)
        for n, (each, new) in enumerate(zip(sentences, novelty, strict=True))
    ]
    best = sorted(worth, reverse=True)[:MOST]
    chosen = sorted(n for new, n in best if new > 0 and new >= _LEAST_OF_BEST * best[0][0])
    return [sentences[n][:_LONGEST] for n in chosen]
