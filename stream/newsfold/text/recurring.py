"""Which sentences of an article recur in many others. It is all that reading a text takes from the live counts."""

import re

from msgspec import Struct

SHORTEST_RECURRING = 20
_LEAST_SIGHTINGS, _MANY_SIGHTINGS = 3, 8
_DIGIT = re.compile(r"\d")
_PIECES = re.compile(r"(?=([가-힣一-鿿]{2}))|([^\W\d가-힣一-鿿]{4,})")


class Sightings(Struct, array_like=True, gc=False):
    """What follows from how often an article's sentences have been seen."""

    title: str
    sentences: list[str]
    recurring: list[int]
    """The numbers of the sentences that are left out."""
    is_reprint: bool
    """Most of it has been seen many times, so it tells nothing more about how common its words are."""

    @property
    def kept(self) -> list[str]:
        gone = set(self.recurring)
        return [sentence for n, sentence in enumerate(self.sentences) if n not in gone] if gone else self.sentences


def sightings_of(title: str, sentences: list[str], times: list[int]) -> Sightings:
    """`times` says how often each sentence has been seen."""
    is_reprint = bool(times) and sorted(times)[len(times) // 3] >= _MANY_SIGHTINGS
    return Sightings(title, sentences, _recurring(title, sentences, times), is_reprint)


def _recurring(title: str, sentences: list[str], times: list[int]) -> list[int]:
    """Gives the numbers of the sentences that have been seen far more often than the article's own story.

    The story's own sentences are those that speak of its title. A report copied 10,000 times loses nothing,
    since they recur as often as the rest. A sentence with a figure always stays: the figure may be the news.
    """
    if max(times, default=0) < _LEAST_SIGHTINGS:
        return []
    suspects = [n for n, seen in enumerate(times) if seen >= _LEAST_SIGHTINGS and _may_go(sentences[n])]
    if not suspects:
        return []
    subject = subject_of(title or sentences[0])

    def tie(sentence: str) -> int:
        return sum(map(sentence.lower().__contains__, subject))

    ties = list(map(tie, sentences[:8]))
    story = max((seen for seen, own in zip(times, ties, strict=False) if 2 * own > max(ties)), default=0)
    return [n for n in suspects if times[n] >= 2 * story + _LEAST_SIGHTINGS and tie(sentences[n]) < 2]


def subject_of(title: str) -> set[str]:
    return {pair or word for pair, word in _PIECES.findall(title.lower())}


def _may_go(sentence: str) -> bool:
    return len(sentence.encode()) >= SHORTEST_RECURRING and not _DIGIT.search(sentence)
