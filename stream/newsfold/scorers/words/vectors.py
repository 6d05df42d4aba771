"""Sparse vectors of hashed words: their bytes, their cosine and their sketch."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import mmh3
import numpy as np
from numpy.typing import ArrayLike, NDArray

from newsfold.text.tokens import Hashes

_SKETCH = 2048
_STORED = np.dtype([("hash", "<u4"), ("weight", "<f2")])


def hashes_of(words: Iterable[str]) -> Hashes:
    return np.array([mmh3.hash(word, signed=False) for word in words], np.uint32)


class Vector(NamedTuple):
    """Of length 1, unless it is empty."""

    hashes: Hashes
    """Distinct."""
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, hashes: Hashes, weights: ArrayLike) -> Self:
        exact = np.asarray(weights, np.float64)
        return cls(hashes, exact / (np.linalg.norm(exact) or 1))

    @classmethod
    def counting(cls, words: Iterable[str]) -> Self:
        return cls.of(*np.unique(hashes_of(words), return_counts=True))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        stored = np.frombuffer(packed, _STORED)
        return cls.of(stored["hash"], stored["weight"])

    def pack(self) -> bytes:
        stored = np.empty(len(self.hashes), _STORED)
        stored["hash"], stored["weight"] = self
        return stored.tobytes()

    def cosine(self, other: "Vector") -> float:
        _, ours, theirs = np.intersect1d(self.hashes, other.hashes, assume_unique=True, return_indices=True)
        return float(self.weights[ours] @ other.weights[theirs])

    def share_in(self, other: "Vector") -> float:
        """How much of its weight is on words that the other has too."""
        _, ours, _ = np.intersect1d(self.hashes, other.hashes, assume_unique=True, return_indices=True)
        return float(self.weights[ours].sum() / (self.weights.sum() or 1))

    def heaviest(self, count: int) -> Hashes:
        return self.hashes[np.argsort(-self.weights, kind="stable")[:count]]

    def projection(self) -> NDArray[Any]:
        """A signed-hash projection, wide enough that an article's few hundred words seldom collide."""
        signs = np.where(self.hashes >> 31, 1, -1)
        return np.bincount(self.hashes % _SKETCH, self.weights * signs, _SKETCH)


def in_bytes(vectors: ArrayLike) -> list[bytes]:
    """Each row's direction in int8."""
    rows = np.asarray(vectors, np.float64)
    scales = 127 / np.maximum(np.abs(rows).max(1, keepdims=True), 1e-30)
    return list(map(bytes, np.rint(rows * scales).astype(np.int8)))
