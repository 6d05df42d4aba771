"""A text as one character for each word, so that two texts can be aligned in microseconds."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.text.language import Language, vocabulary
from newsfold.text.tokens import DIGIT, LETTER, Hashes, Places, Tokens

# The character's range tells what the word is. All are below the surrogates.
NEGATION, FIRST_DAY, FIRST_FIGURE = "\u4000", "\u4100", "\u5000"
_WORDS, _FILLER, _FIGURES, _LISTED = 0x4000, 0x40FF, 0x8000, 1 << 16
_LISTING: tuple[Language, ...] = ("en", "ko", "zh", "other")

_WHOLE = 1200
"""Past this many tokens, only figures, negations, days and their neighbours are kept."""
_LONGEST = 2400
_PHRASE = 3
"""Two reports of one event share single words and pairs of words, even if neither copied the other."""

Codes = NDArray[np.uint16]


def wordings(tokens: Tokens, is_joined: NDArray[np.bool_]) -> list[str]:
    """One string for each title and each body. `is_joined` marks the parts whose tokens are single characters."""
    hashes = tokens.hashes
    listed_hashes, listed_codes = _listed()
    low = hashes.astype("<u2")
    codes = np.where(tokens.kinds == DIGIT, ord(FIRST_FIGURE) + (low & _FIGURES - 1), low & _WORDS - 1)
    listed = np.flatnonzero(listed_hashes.take(low) == hashes)
    starts, ends = tokens.starts.take(listed), tokens.ends.take(listed)
    is_unit = (tokens.kinds.take(listed) == LETTER) & (tokens.scripts.take(starts - 1) == DIGIT) & (ends - starts == 1)
    codes[listed[~is_unit]] = listed_codes.take(low.take(listed[~is_unit]))
    for start, end in pairwise(tokens.first.tolist()):
        if end - start > _WHOLE:
            _abridge(codes[start:end])
    return _compact(codes, tokens.first, is_joined)


def share_taken(wording: str, source: str) -> float:
    """The share of its words that stand in a phrase which the source has too."""
    size = min(_PHRASE, len(wording))
    starts = [start for start in range(len(wording) - size + 1) if wording[start : start + size] in source]
    return len({start + step for start in starts for step in range(size)}) / max(len(wording), 1)


def upgraded(wording: str, is_joined: bool) -> str:
    """From index format 1, where fillers were words like others and each negation had a code of its own."""
    codes = np.frombuffer(wording.encode("utf-16-le"), "<u2").copy()
    hashes, listed = _listed()
    codes[(codes >= _WORDS) & (codes < ord(FIRST_DAY))] = ord(NEGATION)
    codes[np.isin(codes, hashes[listed == _FILLER] % _WORDS)] = _FILLER
    return _compact(codes, np.array([0, len(codes)]), np.array([is_joined]))[0]


def _abridge(codes: Codes) -> None:
    keep = np.convolve((codes >= _WORDS) & (codes != _FILLER), np.ones(5), "same") > 0
    keep[:_WHOLE] = True
    keep[np.flatnonzero(keep)[_LONGEST - 200 : -200]] = False
    codes[~keep] = _FILLER


def _compact(codes: Codes, first: Places, is_joined: NDArray[np.bool_]) -> list[str]:
    """Drop the fillers, and join characters into runs of about three.

    The characters themselves say where a run ends, so two copies agree on it wherever they start.
    """
    kept = np.flatnonzero(codes != _FILLER)
    codes, first = codes.take(kept), np.searchsorted(kept, first)
    if is_joined.any() and len(codes):
        alone = (codes >= _WORDS) | ~np.repeat(is_joined, first[1:] - first[:-1])
        begins = np.concatenate([[True], alone[1:] | alone[:-1] | (codes[:-1] % 3 == 0), [True]])
        begins[first] = True
        starts = np.flatnonzero(begins[:-1])
        sums = np.add.reduceat(codes, starts, dtype=np.uint16)
        codes, first = np.where(alone.take(starts), sums, sums % _WORDS), np.searchsorted(starts, first)
    whole = codes.astype("<u2").tobytes().decode("utf-16-le")
    return [whole[start:end] for start, end in pairwise(first.tolist())]


@cache
def _listed() -> tuple[Hashes, Hashes]:
    """A look-up table from the hash of a listed word to its code."""
    hashes, codes = np.zeros(_LISTED, np.uint32), np.zeros(_LISTED, np.uint32)
    for entry, first in ("fillers", _FILLER), ("negations", ord(NEGATION)), ("days", ord(FIRST_DAY)):
        found = Tokens([" ".join(getattr(vocabulary(language), entry) for language in _LISTING)]).hashes
        hashes[found % _LISTED] = found
        codes[found % _LISTED] = first + np.arange(len(found)) * (entry == "days")
    return hashes, codes
