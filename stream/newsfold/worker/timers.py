"""Tells when something that is done now and then is due."""

import time


class Timer:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._due = 0.0

    def is_due(self) -> bool:
        """True at first, and then once in each period."""
        if time.monotonic() < self._due:
            return False
        self._due = time.monotonic() + self._seconds
        return True
