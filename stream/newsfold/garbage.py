"""Python's garbage collector, set for work that is done in batches."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_A_COLLECTION = 50_000
"""More than a batch keeps alive, so that few of its objects are ever walked."""


def collect_less_often() -> None:
    """Call it once the libraries and the scorer are loaded."""
    gc.freeze()  # or every full collection walks their objects again
    gc.set_threshold(_OBJECTS_A_COLLECTION)


@contextmanager
def without_collecting() -> Iterator[None]:
    """For one batch. Its objects would count as old, and so bring on full collections in the caller's program."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
