"""What the three methods share: the stored record, and scoring one pair at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray

from newsfold.match.minhash import SCHEME, bands
from newsfold.match.scorer import Facts, Pairs, Quotable, Score
from newsfold.match.themes import Theme
from newsfold.scorers.adds import most_novel, sentences_of
from newsfold.scorers.words.vectors import Vector, hashes_of, in_bytes
from newsfold.settings import Settings
from newsfold.text.analyzers import make_analyzers
from newsfold.text.tokens import Hashes
from newsfold.text.words import Word

FORMAT = "1"
"""Raise it with any change that gives a text other buckets or another record."""
_MOST_FACTS = 24
_MADE_OF_ITS_WORDS = 0.8


class WordFingerprint(Struct, array_like=True, kw_only=True):
    """A packed fingerprint. Each method fills what it compares."""

    facts: Facts
    title: str = ""
    title_words: bytes = b""
    words: bytes = b""
    embedding: bytes = b""

    def pack(self) -> bytes:
        return msgpack.encode(self)


unpack = msgpack.Decoder(WordFingerprint).decode


class Method(ABC):
    """A scorer, once it has a `policy` and can `fingerprint`."""

    def __init__(self, settings: Settings) -> None:
        self.analyzers = make_analyzers(settings)
        self.shape = {"scorer": settings.scorer, "fingerprint": FORMAT, "minhash": SCHEME, **self.analyzers["ko"].shape}

    @abstractmethod
    def compare(self, new: WordFingerprint, earlier: WordFingerprint) -> Score: ...

    def score(self, pairs: Pairs) -> list[Score]:
        records = [unpack(packed) for packed in pairs.packed]
        scores = (self.compare(records[new], records[old]) for new, old in zip(pairs.new, pairs.earlier, strict=True))
        return list(map(_bounded, scores))

    def sketches(self, packed: Sequence[bytes]) -> list[bytes]:
        return in_bytes([Vector.unpack(unpack(each).words).projection() for each in packed])

    def themes(self, packed: Sequence[bytes]) -> list[Theme]:
        """These methods link an article to one member of a story, and merge no stories."""
        return [Theme({}) for _ in packed]

    def adds(self, articles: Sequence[Quotable], earlier: Sequence[Sequence[bytes]]) -> list[list[str]]:
        return [self._adds(each, list(map(unpack, own))) for each, own in zip(articles, earlier, strict=True)]

    def is_made_of(self, packed: bytes, earlier: bytes) -> bool:
        return self.compare(unpack(packed), unpack(earlier)).copy >= _MADE_OF_ITS_WORDS

    def taken(self, new: bytes, source: bytes) -> float:
        return min(max(self.compare(unpack(new), unpack(source)).copy, 0), 1)

    def facts(self, packed: bytes) -> Facts:
        return unpack(packed).facts

    def _adds(self, article: Quotable, earlier: Sequence[WordFingerprint]) -> list[str]:
        """A sentence is as new as it has words that the earlier articles lack."""
        vectors = [Vector.unpack(words) for record in earlier for words in (record.title_words, record.words)]
        known = {word for vector in vectors for word in vector.hashes.tolist()}
        sentences, words = sentences_of(article), self.analyzers[article.gist.language].words
        hashes = (hashes_of(word.lower() for word, _ in words(each.compared)) for each in sentences)
        return most_novel(sentences, [len(set(own.tolist()) - known) for own in hashes], article.gist)


def facts_in(words: Sequence[Word]) -> Facts:
    """The first names and numbers."""

    def first(wanted: str) -> list[str]:
        return list(dict.fromkeys(word for word, tag in words if tag == wanted))[:_MOST_FACTS]

    return Facts(first("name"), first("number"))


def banded(sets: Sequence[Hashes], *, count: int, rows: int, seed: int) -> NDArray[np.uint64]:
    """Each set's MinHash buckets, one row a set."""
    first = np.cumsum([0, *map(len, sets)])
    return bands(np.concatenate([np.empty(0, np.uint32), *sets]), first, count=count, rows=rows, seed=seed)


def filled(*tables: NDArray[np.uint64]) -> Iterable[NDArray[np.uint64]]:
    """Each article's buckets in all these tables. An empty set has none."""
    return (row[row != 0] for row in np.concatenate(tables, axis=1))


def _bounded(score: Score) -> Score:
    """A cosine may be negative, or a hair over 1. Single precision makes that of two equal texts exactly 1."""
    figures = np.array([score.match, score.story, score.copy, score.title, score.body], np.float32)
    return Score(*figures.clip(0, 1).tolist())
