"""The bytes of a fingerprint: a fixed head, the weighted terms, the wording, the title, and the facts for people."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsfold.match.scorer import Facts
from newsfold.text.terms import ROLES, ZONES

HEAD = np.dtype(
    [
        ("terms", "<u2"),
        ("title_tokens", "<u2"),
        ("body_tokens", "<u2"),
        ("title_length", "<u2"),
        ("body_length", "<u2"),
        ("cues", "<u2"),
        ("language", "<u2"),
        ("toll", "<u2"),
        ("title_stages", "<u4"),
        ("stages", "<u4"),
        ("end_stages", "<u4"),
        ("title_provinces", "<u8"),
        ("provinces", "<u8"),
        ("days", "<u4"),
        ("asides", "<u4"),  # these five are hashes, and 0 for none
        ("first_sentence", "<u4"),
        ("source", "<u4"),
        ("id", "<u4"),
        ("url", "<u4"),
        ("weights", "<u2", ROLES),  # summed by role
        ("squares", "<u4", len(ZONES)),  # squared weights, summed by zone
    ]
)
SLOT_SHIFT, ROLE_SHIFT = 13, 8
"""A term is 32 bits: its slot, its role, and a weight that is never 0."""
_FACT_BYTES, _HEADLINE = 160, 120


def pack(head: bytes, terms: bytes, wording: str, title: str, facts: Facts) -> bytes:
    listed = [" ".join(words).encode() for words in facts]
    lines = [line if len(line) <= _FACT_BYTES else line[:_FACT_BYTES].rpartition(b" ")[0] for line in listed]
    return b"".join([head, terms, wording.encode("utf-16-le"), b"\n".join([*lines, title[:_HEADLINE].encode()])])


class Unpacked:
    """Many fingerprints, each decoded once and no further than is asked."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        self._packed = packed
        self.heads = np.frombuffer(b"".join([one[: HEAD.itemsize] for one in packed]), HEAD)
        self._terms_end: list[int] = (HEAD.itemsize + 4 * self.heads["terms"].astype(np.intp)).tolist()
        self._title_tokens: list[int] = self.heads["title_tokens"].tolist()
        self._body_tokens: list[int] = self.heads["body_tokens"].tolist()

    def terms(self, articles: Sequence[int]) -> NDArray[np.uint32]:
        """The terms of these articles, one after another."""
        return np.frombuffer(b"".join([self._packed[n][HEAD.itemsize : self._terms_end[n]] for n in articles]), "<u4")

    def title(self, article: int) -> str:
        start = self._terms_end[article]
        return str(self._packed[article][start : start + 2 * self._title_tokens[article]], "utf-16-le")

    def body(self, article: int) -> str:
        start = self._terms_end[article] + 2 * self._title_tokens[article]
        return str(self._packed[article][start : start + 2 * self._body_tokens[article]], "utf-16-le")

    def facts(self, article: int) -> Facts:
        names, numbers, _ = self._lines(article)
        return Facts(names.split(), numbers.split())

    def headline(self, article: int) -> str:
        """The title as text, where `title` is its wording."""
        return self._lines(article)[-1]

    def _lines(self, article: int) -> list[str]:
        start = self._terms_end[article] + 2 * (self._title_tokens[article] + self._body_tokens[article])
        return self._packed[article][start:].decode().split("\n", 2)
