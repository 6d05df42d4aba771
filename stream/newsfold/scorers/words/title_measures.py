"""The six ways to compare two titles. Each gives 0 to 1."""

import re
from collections.abc import Callable, Mapping

from rapidfuzz.distance import Hamming, JaroWinkler, Levenshtein

from newsfold.scorers.words.base import WordFingerprint
from newsfold.scorers.words.vectors import Vector
from newsfold.settings.methods import Measure

_NOT_A_WORD = re.compile(r"(?:(?!(?<=\d)\.\d)[\W_])+")


def plain_title(title: str) -> str:
    """Lower case, with one space for any punctuation but a decimal point."""
    return _NOT_A_WORD.sub(" ", title.lower()).strip()


def ngrams(title: str) -> list[str]:
    """Every two characters, whatever the spacing. In ASCII, where a letter says less, every three."""
    joined = title.replace(" ", "")
    size = min(3 if joined.isascii() else 2, len(joined))
    return [joined[start : start + size] for start in range(len(joined) - size + 1)] if joined else []


def _jaccard(ours: set[object], theirs: set[object]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _words(record: WordFingerprint) -> Vector:
    return Vector.unpack(record.title_words)


MEASURES: Mapping[Measure, Callable[[WordFingerprint, WordFingerprint], float]] = {
    "jaro-winkler": lambda a, b: JaroWinkler.similarity(a.title, b.title),
    "levenshtein": lambda a, b: Levenshtein.normalized_similarity(a.title, b.title),
    "jaccard": lambda a, b: _jaccard(set(_words(a).hashes.tolist()), set(_words(b).hashes.tolist())),
    "cosine": lambda a, b: _words(a).cosine(_words(b)),
    "ngram": lambda a, b: _jaccard(set(ngrams(a.title)), set(ngrams(b.title))),
    "hamming": lambda a, b: Hamming.normalized_similarity(a.title, b.title, pad=True),
}
