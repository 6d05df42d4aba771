"""Remembers what a scorer works out from fingerprints, for the length of a batch."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Derived(Generic[T]):
    def __init__(self, work_out: Callable[[Sequence[bytes]], list[T]]) -> None:
        self._work_out = work_out
        self._known: dict[bytes, T] = {}

    def prepare(self, fingerprints: Iterable[bytes]) -> None:
        """Give those that are likely to be asked for. Many at once are far quicker."""
        if lacking := [each for each in set(fingerprints) if each and each not in self._known]:
            self._known.update(zip(lacking, self._work_out(lacking), strict=True))

    def of(self, fingerprint: bytes) -> T:
        if fingerprint not in self._known:
            self.prepare([fingerprint])
        return self._known[fingerprint]
