"""A text as one character for each token, so that two texts can be aligned word by word in microseconds."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.text.tokens import DIGIT, Hashes, Tokens

# The character's range tells what the token is. All are below the surrogates.
FIRST_NEGATION, FIRST_DAY, FIRST_FIGURE = "\u4000", "\u4100", "\u5000"
_WORDS, _FIGURES, _LISTED = 0x4000, 0x8000, 1 << 16

_WHOLE = 1200
"""Past this many tokens, only figures, negations, days and their neighbours are kept."""
_LONGEST = 2400

_NEGATIONS = """not no never neither nor without cannot t denied denies
    안 못 않다 않은 않는 않고 않아 않을 않기로 않았다 않는다 않았다고 않는다고 않겠다 않겠다고
    않았습니다 않습니다 않았으며
    없다 없는 없이 없어 없고 없다고 없었다 없었다고 없습니다 없었습니다 없으며 아니다 아닌 아니라고 아니라
    못했다 못한 못한다 못했다고 못했습니다 不 未 没 无 非 否"""
_DAYS = """monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december
    월요일 화요일 수요일 목요일 금요일 토요일 일요일 오전 오후 am pm"""


def wordings(tokens: Tokens) -> list[str]:
    """One string for each title and each body."""
    hashes = tokens.hashes
    listed_hashes, listed_codes = _listed()
    place = hashes % _LISTED
    codes = np.where(tokens.kinds == DIGIT, ord(FIRST_FIGURE) + hashes % _FIGURES, hashes % _WORDS)
    codes = np.where(listed_hashes.take(place) == hashes, listed_codes.take(place), codes).astype("<u2")
    whole = codes.tobytes().decode("utf-16-le")
    bounds = tokens.first.tolist()
    return [
        whole[start:end] if end - start <= _WHOLE else _abridged(codes[start:end]) for start, end in pairwise(bounds)
    ]


def _abridged(codes: NDArray[np.uint16]) -> str:
    keep = np.convolve(codes >= _WORDS, np.ones(5), "same") > 0
    keep[:_WHOLE] = True
    wording = codes[keep].tobytes().decode("utf-16-le")
    return wording if len(wording) <= _LONGEST else wording[: _LONGEST - 200] + wording[-200:]


@cache
def _listed() -> tuple[Hashes, Hashes]:
    """A look-up table from the hash of a listed word to its own character."""
    hashes, codes = np.zeros(_LISTED, np.uint32), np.zeros(_LISTED, np.uint32)
    for words, first in ((_NEGATIONS, FIRST_NEGATION), (_DAYS, FIRST_DAY)):
        found = Tokens([words]).hashes
        hashes[found % _LISTED] = found
        codes[found % _LISTED] = ord(first) + np.arange(len(found))
    return hashes, codes
