"""The limits on input. docs/input.md states them."""

from newsfold.errors import Unusable

MAX_BYTES = 2 * 1024 * 1024
"""Of one message or row: twice what a default broker accepts."""
MAX_DEPTH = 64
"""Levels of objects and arrays, the article's own included."""
MAX_LABEL = 256
"""Characters of an id, a source, a category or a region. A longer one is shortened, and is whole in `extra`."""
MAX_URL = 4096
"""Characters of a URL. A longer one is in `extra` only."""


def too_large() -> Unusable:
    return Unusable("too_large", f"larger than the limit of {MAX_BYTES >> 20} MiB")


def too_deep() -> Unusable:
    return Unusable("too_deep", f"nested deeper than the limit of {MAX_DEPTH} levels")
