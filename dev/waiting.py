"""Waiting for something that another process does."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_until(
    check: Callable[[], T | None], what: str = "a condition", *, timeout: float = 60, longest_pause: float = 0.25
) -> T:
    """Call `check` until it gives something true, and return that."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, longest_pause)
    return result
