"""One measurement, repeated once a round."""

from collections.abc import Callable
from statistics import median
from typing import Generic, Protocol, TypeVar


class Timed(Protocol):
    @property
    def rate(self) -> float: ...


Run = TypeVar("Run", bound=Timed)
Other = TypeVar("Other", bound=Timed)


class Runs(Generic[Run]):
    def __init__(self, measure: Callable[[], Run]) -> None:
        self._measure = measure
        self._runs: list[Run] = []

    def __len__(self) -> int:
        return len(self._runs)

    def take(self) -> None:
        self._runs.append(self._measure())

    @property
    def median(self) -> Run:
        return sorted(self._runs, key=lambda run: run.rate)[len(self) // 2]

    def against(self, other: "Runs[Other]", ratio: Callable[[Run, Other], float]) -> float:
        """The median of each round's own ratio."""
        return median(ratio(ours, theirs) for ours, theirs in zip(self._runs, other._runs, strict=True))
