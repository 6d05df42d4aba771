"""A ref says where an article is. This is the only module that knows how a ref is packed into an integer.

A stored article's ref is the id of its slice, and then its number in that slice. Slice ids start at 1. An article that
is still being judged has a ref in slice 0, so one type names both kinds, and an array can hold both.
"""

from typing import NewType

import numpy as np
from numpy.typing import NDArray

Ref = NewType("Ref", int)
Refs = NDArray[np.intp]

NOWHERE = Ref(0)
"""The ref of an article that is not in the index."""

NUMBER_BITS = 24
LAST_NUMBER = (1 << NUMBER_BITS) - 1
"""A slice holds articles up to this number."""
BATCH = 0
"""The slice id of the articles that are being judged."""


def ref_at(slice_id: int, number: int) -> Ref:
    return Ref(slice_id << NUMBER_BITS | number)


def batch_ref(position: int) -> Ref:
    """The ref of the article at this position in its batch, counted from 0."""
    return ref_at(BATCH, position + 1)


def slice_of(ref: Ref) -> int:
    return ref >> NUMBER_BITS


def number_of(ref: Ref) -> int:
    return ref & LAST_NUMBER


def is_stored(ref: Ref) -> bool:
    return ref > LAST_NUMBER


def refs_at(slice_ids: NDArray[np.intp], numbers: NDArray[np.intp]) -> Refs:
    return slice_ids << NUMBER_BITS | numbers


def unpack(refs: Refs) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The slice ids and the numbers of many refs."""
    return refs >> NUMBER_BITS, refs & LAST_NUMBER
