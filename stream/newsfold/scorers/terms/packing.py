"""The bytes of a fingerprint: a fixed head, the weighted terms, the wording, the facts for people, and a tail."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.match.scorer import Facts
from newsfold.text.counts import TERM_SLOTS
from newsfold.text.terms import KINDS, ROLES, ZONES
from newsfold.text.tokens import Places


class Flags(NamedTuple):
    """Each is stored as one bit, in this order."""

    question: bool
    quotation: bool
    correction: bool
    caption: bool
    cut: bool
    title_cut: bool
    flawed: bool
    garbled: bool


FLAGS = Flags._fields
HEAD = np.dtype(
    [
        ("terms", "<u2", ROLES),  # how many there are of each role, in whose order they are stored
        ("title_tokens", "<u2"),
        ("body_tokens", "<u2"),
        ("title_length", "<u2"),
        ("body_length", "<u2"),
        ("language", "u1"),
        ("flags", "u1"),
        ("days", "<u4"),  # a bit for each day that the opening names
        ("title", "<u4"),  # the rest are hashes, and 0 for none
        ("body", "<u4"),
        ("labels", "<u2"),
        ("source", "<u2"),
        ("first_sentence", "<u2"),
        ("last_sentence", "<u2"),
        ("last_clause", "<u2"),  # of the title
    ]
)
TAIL = np.dtype(
    [
        ("title_as_read", "<u4"),  # all are hashes, and 0 for none
        ("outlet", "<u2"),  # the source, or else the host
        ("asides", "<u2"),
        ("recurring", "<u2"),  # the statements that were left out because many articles have them
    ]
)
_HAS_TAIL = b"\xff"
"""It follows the tail. No UTF-8 ends so, and a fingerprint from version 0.2.0 ends with its facts, in UTF-8."""
_LEVELS = np.rint(np.arange(1, 65) * (1 + 3 * (np.arange(1, 65) / 64) ** 2)).clip(max=255).astype(np.uint8)
"""A term takes three bytes: its slot, and which of these 64 weights it has."""
_LEVEL_OF = np.abs(np.arange(256)[:, None] - _LEVELS).argmin(1).astype(np.uint32)
_WEIGHT_OF_BYTE = _LEVELS.tobytes() * 4
_FACT_BYTES = 64


def pack(
    heads: NDArray[np.void],
    tails: NDArray[np.void],
    cells: Places,
    slots: Places,
    weights: NDArray[np.uint8],
    wordings: Sequence[str],
    facts: Sequence[Facts],
) -> list[bytes]:
    """A term's cell is `article * ROLES + role`. Titles and bodies alternate in `wordings`."""
    heads["terms"] = np.bincount(cells, minlength=len(heads) * ROLES).reshape(-1, ROLES)
    heads["title_tokens"], heads["body_tokens"] = (list(map(len, wordings[part::2])) for part in range(2))
    terms = (slots.astype("<u4") << 6 | _LEVEL_OF.take(weights)).take(
        np.argsort(cells.astype(np.uint16), kind="stable")
    )
    term_bytes, head_bytes = terms.view(np.uint8).reshape(-1, 4)[:, :3].tobytes(), heads.tobytes()
    bounds = pairwise([0, *(3 * heads["terms"].sum(1)).cumsum().tolist()])
    return [
        head_bytes[n * HEAD.itemsize : (n + 1) * HEAD.itemsize]
        + term_bytes[start:end]
        + (wordings[2 * n] + wordings[2 * n + 1]).encode("utf-16-le")
        + b"\n".join(map(_listed, facts[n]))
        + tails[n].tobytes()
        + _HAS_TAIL
        for n, (start, end) in enumerate(bounds)
    ]


def _listed(words: list[str]) -> bytes:
    line = " ".join(dict.fromkeys(words[:_FACT_BYTES])).encode()
    return line if len(line) <= _FACT_BYTES else line[:_FACT_BYTES].rpartition(b" ")[0]


def _tail(packed: bytes) -> bytes:
    return packed[-1 - TAIL.itemsize : -1] if packed.endswith(_HAS_TAIL) else b""


class Unpacked:
    """Many fingerprints, with their terms laid end to end."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        self._packed = packed
        self.heads = np.frombuffer(b"".join([one[: HEAD.itemsize] for one in packed]), HEAD)
        self.tails = np.frombuffer(b"".join([_tail(one) or bytes(TAIL.itemsize) for one in packed]), TAIL)
        counts = self.heads["terms"].astype(np.intp)
        self.sizes: Places = counts.sum(1)
        self.starts: Places = self.sizes.cumsum() - self.sizes
        ends = HEAD.itemsize + 3 * self.sizes
        tokens = self.heads["title_tokens"].astype(np.intp) + self.heads["body_tokens"]
        self._term_ends: list[int] = ends.tolist()
        self._wording_ends: list[int] = (ends + 2 * tokens).tolist()

        joined = b"".join([*(one[HEAD.itemsize : end] for one, end in zip(packed, self._term_ends, strict=True)), b"0"])
        self.slots: NDArray[np.uint32] = np.ndarray(len(joined) // 3, "<u4", joined, strides=3) >> 6
        self.slots &= TERM_SLOTS - 1
        self.weights = np.frombuffer(joined[:-1:3].translate(_WEIGHT_OF_BYTE), np.uint8).astype(np.float32)
        self.roles: NDArray[np.uint8] = np.tile(np.arange(ROLES, dtype=np.uint8), len(packed)).repeat(counts.ravel())

        filled = np.flatnonzero(counts)
        firsts = (counts.cumsum() - counts.ravel()).take(filled)
        sums = np.zeros((2, counts.size), np.float32)
        sums[:, filled] = [np.add.reduceat(values, firsts) for values in (self.weights, self.weights * self.weights)]
        self.totals: NDArray[np.float32] = sums[0].reshape(-1, ROLES)
        """Each article's weights, summed by role."""
        self.squares: NDArray[np.float32] = sums[1].reshape(-1, len(ZONES), len(KINDS)).sum(2)

    def titles(self, articles: Places) -> list[str]:
        """Their wording."""
        return self._parts(2 * articles)

    def bodies(self, articles: Places) -> list[str]:
        return self._parts(2 * articles + 1)

    def facts(self, article: int) -> Facts:
        packed = self._packed[article]
        facts = packed[self._wording_ends[article] :].removesuffix(_tail(packed) + _HAS_TAIL)
        return Facts(*map(str.split, facts.decode().split("\n")))

    def _parts(self, numbers: Places) -> list[str]:
        text, starts = self._wordings
        return list(map(text.__getitem__, map(slice, starts.take(numbers).tolist(), starts.take(numbers + 1).tolist())))

    @cached_property
    def _wordings(self) -> tuple[str, Places]:
        """Every title and body in turn, and where each starts."""
        spans = zip(self._packed, self._term_ends, self._wording_ends, strict=True)
        text = b"".join([one[start:end] for one, start, end in spans])
        lengths = np.column_stack([self.heads["title_tokens"], self.heads["body_tokens"]])
        return text.decode("utf-16-le"), np.append(0, lengths).cumsum()
