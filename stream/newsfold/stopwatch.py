"""Time spent in each stage of a batch."""

from collections import defaultdict
from time import perf_counter


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._last = perf_counter()

    def lap(self, stage: str) -> None:
        """Charge the time since the last lap to `stage`."""
        started, self._last = self._last, perf_counter()
        self.seconds[stage] += self._last - started

    def skip(self) -> None:
        """Charge the time since the last lap to no stage."""
        self._last = perf_counter()
