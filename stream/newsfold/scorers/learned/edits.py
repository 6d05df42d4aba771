"""Aligns a near copy with its original, and tells what kind of words were changed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix

from newsfold.text.wording import FIRST_DAY, FIRST_NEGATION

_FIGURES = re.compile(f"[{FIRST_DAY}-\ud7ff]").findall
_NEGATIONS = re.compile(f"[{FIRST_NEGATION}-{chr(ord(FIRST_DAY) - 1)}]").findall
_ANCHOR = 2
"""The fewest tokens in a row that count as the same text, and not as chance."""
_WORDS, _PHRASE = 4, 8
_EARLY = 60
_SAME_NAME = 0.84


class Edits(NamedTuple):
    """What the new text does to the earlier one. Days of the week and months count as figures."""

    changed_figures: int = 0
    early_changed_figures: int = 0
    added_figures: int = 0
    negations: int = 0
    swaps: int = 0
    """Places where a few words stand for a few others."""
    inserted: int = 0
    """Tokens added between stretches that the two share."""
    prefixed: int = 0
    appended: int = 0


def edits(new: str, earlier: str) -> Edits:
    changed = early = added = negations = swaps = inserted = prefixed = appended = 0
    for start, came, went in _differences(new, earlier):
        at_start, at_end = start == 0, start + len(came) == len(new)
        inside, size = not (at_start or at_end), max(len(came), len(went))
        if figures := _FIGURES(came):
            if size <= _PHRASE and _replaces(figures, _FIGURES(went)):
                changed += 1
                early += start < _EARLY
            elif inside:
                added += sum(figure not in earlier for figure in figures)
        if size <= _PHRASE and came and went:
            swaps += 1
        if size <= _WORDS and (inside or (came and went)):
            negations += len(_NEGATIONS(came)) != len(_NEGATIONS(went))
        if at_start:
            prefixed = len(came)
        elif at_end:
            appended = len(came)
        else:
            inserted += len(came)
    return Edits(changed, early, added, negations, swaps, inserted, prefixed, appended)


def is_exchange(new: str, earlier: str) -> bool:
    """The two are the same but that two short stretches have changed places, as who sues whom."""
    if len(new) != len(earlier) or new == earlier:
        return False
    start, end = Prefix.similarity(new, earlier), len(new) - Postfix.similarity(new, earlier)
    ours, theirs = new[start:end], earlier[start:end]
    return any(
        ours[-last:] + ours[first:-last] + ours[:first] == theirs
        for first in range(1, _WORDS + 1)
        for last in range(1, min(_WORDS, len(ours) - first) + 1)
    )


def is_respelling(new: list[str], earlier: list[str]) -> bool:
    """The names of one differ from the other's only as Qtly does from Qtrly, or Oct from October."""

    def differ(first: str, second: str) -> bool:
        short, long = sorted((first, second), key=len)
        is_cut = len(short) >= 3 and long.startswith(short)
        return not (short.isascii() and (is_cut or Indel.normalized_similarity(short, long) >= _SAME_NAME))

    ours, theirs = ({name.lower() for name in names} for names in (new, earlier))
    came, went = ours - theirs, theirs - ours
    return bool(came and went) and any(
        not any(all(differ(name, other) for other in others) for name in names)
        for names, others in ((came, went), (went, came))
    )


def _replaces(came: list[str], went: list[str]) -> bool:
    return not (set(came) <= set(went) or set(went) <= set(came))


def _differences(new: str, earlier: str) -> Iterator[tuple[int, str, str]]:
    """Between the stretches that the two share: the place in the new text, what came and what went."""
    ours = theirs = 0
    for block in LCSseq.editops(new, earlier).as_matching_blocks():
        if block.size >= _ANCHOR or (block.a + block.size == len(new) and block.b + block.size == len(earlier)):
            if block.a > ours or block.b > theirs:
                yield ours, new[ours : block.a], earlier[theirs : block.b]
            ours, theirs = block.a + block.size, block.b + block.size
