"""Python's garbage collector, set for work that is done in batches. Only newsfold's own processes may change it."""

import gc

_OBJECTS_A_COLLECTION = 50_000
"""More than a batch keeps alive, so that few of its objects are ever walked."""


def collect_less_often() -> None:
    """Call it once the libraries and the scorer are loaded."""
    gc.freeze()  # or every full collection walks their objects again
    gc.set_threshold(_OBJECTS_A_COLLECTION)
