"""Aligns two like texts word by word, and tells what was changed."""

import re
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from rapidfuzz.distance import LCSseq, Postfix, Prefix

from newsfold.scorers.terms.overlap import Floats, Mask, Overlap
from newsfold.text.wording import FIRST_DAY, FIRST_FIGURE, NEGATION

_FIGURES = re.compile(f"[{FIRST_DAY}-\ud7ff]").findall
_NUMBER = re.compile(f"[{FIRST_FIGURE}-\ud7ff]")
_WORDS, _PHRASE = 4, 8
_START = 40
_WORTH_ALIGNING = 0.4
"""The cosine below which two texts are taken to share no wording."""
NEAR_COPY, _NEAR_TITLE = 0.68, 0.5


Count = TypeVar("Count", int, Floats)


class Edits(NamedTuple, Generic[Count]):
    """What the new text does to the earlier one. Days of the week and months count as figures."""

    changed_figures: Count
    added_figures: Count
    negations: Count
    swaps: Count
    """Places where a few words stand for a few others."""
    even_swaps: Count
    """Those with as many words as before. A change of spacing is none."""
    inserted: Count
    """Words added between stretches that the two share."""
    prefixed: Count
    appended: Count
    places: Count
    """How many changes there are of all kinds, apart from the two ends."""
    changes: Count
    """The same with the two ends."""
    shortest_cut: Count
    """The fewest words that were taken out at one place, with no more put in."""


class Alignment(NamedTuple):
    """How the titles or the bodies of some pairs agree word for word. It is all zeros for texts that are far apart."""

    new_copied: Floats
    """The share of the new text that stands in the earlier one, in the same order."""
    earlier_copied: Floats
    start_copied: Floats
    """That share for the start of a new body."""
    is_exchange: Mask
    """Two short stretches of a title have changed places."""
    edits: Edits[Floats]

    @property
    def one_copied(self) -> Floats:
        return np.maximum(self.new_copied, self.earlier_copied)

    @property
    def both_copied(self) -> Floats:
        return np.minimum(self.new_copied, self.earlier_copied)


_NO_EDITS: Edits[int] = Edits._make([0] * len(Edits._fields))
_UNALIGNED = (0, 0, 0, 0, *_NO_EDITS)


def align(overlap: Overlap, lead_share: Floats, same_body: Mask) -> tuple[Alignment, Alignment]:
    """Align the titles and the bodies of the pairs that are alike enough."""
    articles, new, earlier = overlap.articles, overlap.new, overlap.earlier
    bodies, titles = np.zeros((2, len(new), len(_UNALIGNED)), np.float32)
    bodies[same_body, :3] = 1  # This holds even if a sentence had come to count as recurring for only one of the two.
    rows = np.flatnonzero((np.maximum(overlap.cosine("body"), lead_share / 2) >= _WORTH_ALIGNING) & ~same_body)
    if len(rows):
        bodies[rows] = list(map(_bodies, articles.bodies(new[rows]), articles.bodies(earlier[rows])))
    body = _alignment(bodies)
    rows = np.flatnonzero((overlap.cosine("title") >= _WORTH_ALIGNING) | (body.new_copied >= NEAR_COPY))
    if len(rows):
        titles[rows] = list(map(_titles, articles.titles(new[rows]), articles.titles(earlier[rows])))
    return _alignment(titles), body


def _alignment(rows: Floats) -> Alignment:
    new_copied, earlier_copied, start_copied, is_exchange, *counts = rows.T
    return Alignment(new_copied, earlier_copied, start_copied, is_exchange > 0, Edits._make(counts))


def _bodies(new: str, earlier: str) -> tuple[float, ...]:
    if not (new and earlier):
        return _UNALIGNED
    copied = LCSseq.similarity(new, earlier)
    start = LCSseq.similarity(new[:_START], earlier[: 3 * _START]) / len(new[:_START])
    is_near = new != earlier and copied >= NEAR_COPY * min(len(new), len(earlier))
    return copied / len(new), copied / len(earlier), start, False, *(edits(new, earlier, 2) if is_near else _NO_EDITS)


def _titles(new: str, earlier: str) -> tuple[float, ...]:
    if not (new and earlier):
        return _UNALIGNED
    copied = LCSseq.similarity(new, earlier)
    is_near = new != earlier and copied >= _NEAR_TITLE * min(len(new), len(earlier))
    likeness = copied / len(new), copied / len(earlier), 0
    return *likeness, _is_exchange(new, earlier), *(edits(new, earlier, 1) if is_near else _NO_EDITS)


def edits(new: str, earlier: str, anchor: int) -> Edits[int]:
    """`anchor` is the fewest words in a row that count as the same text, and not as chance."""
    changed = even = added = negations = swaps = inserted = prefixed = appended = places = changes = cut = 0
    seen = set()
    for start, came, went in _differences(new, earlier, anchor):
        if (came, went) in seen:  # One substitution that is made in several places is one change.
            continue
        seen.add((came, went))
        at_start, at_end = start == 0, start + len(came) == len(new)
        inside, size = not (at_start or at_end), max(len(came), len(went))
        if figures := _FIGURES(came):
            ours, theirs = set(figures), set(_FIGURES(went))
            if size <= _PHRASE and not (ours <= theirs or theirs <= ours):
                changed += 1
            elif inside:
                added += sum(figure not in earlier for figure in figures)
        if size <= _PHRASE and came and went:
            swaps += 1
            even += len(came) == len(went)
        if size <= _WORDS and (inside or (came and went) or anchor == 1):
            negations += came.count(NEGATION) != went.count(NEGATION)
        if went and len(came) <= len(went):
            cut = min(cut or size, size)
        places += inside
        changes += 1
        if at_start:
            prefixed = len(came)
        elif at_end:
            appended = len(came)
        else:
            inserted += len(came)
    return Edits(changed, added, negations, swaps, even, inserted, prefixed, appended, places, changes, cut)


def has_other_figure(new: str, earlier: str, top: int, *, by_one_word: bool) -> bool:
    """One of the first `top` words is a figure that the earlier text lacks. It has another there, now gone.

    "There" is between the same two words or, with `by_one_word`, after the same word.
    """

    def places(text: str, other: str, end: int) -> set[str]:
        starts = [found.start() for found in _NUMBER.finditer(text, 1, end) if found[0] not in other]
        return {text[at - 1] + ("" if by_one_word else text[at + 1 : at + 2]) for at in starts}

    ours = places(new, earlier, top)
    return bool(ours) and not ours.isdisjoint(places(earlier, new, 3 * top))


def shares_only_its_end(new: str, earlier: str) -> bool:
    """As two headlines do that end in one stock phrase. A Chinese character or so may be shared by chance."""
    shared, shorter = Postfix.similarity(new, earlier), min(len(new), len(earlier))
    return shared <= 0.7 * shorter and len(set(new[:-shared]) & set(earlier[:-shared])) <= shorter // 12


def _is_exchange(new: str, earlier: str) -> bool:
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


def _differences(new: str, earlier: str, anchor: int) -> Iterator[tuple[int, str, str]]:
    """Between the stretches that the two share: the place in the new text, what came and what went."""
    ours = theirs = 0
    for start, other_start, size in LCSseq.editops(new, earlier).as_matching_blocks():
        if size >= anchor or (start + size == len(new) and other_start + size == len(earlier)):
            if start > ours or other_start > theirs:
                yield ours, new[ours:start], earlier[theirs:other_start]
            ours, theirs = start + size, other_start + size
