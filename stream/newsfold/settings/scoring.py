"""Settings of the scorers."""

from dataclasses import dataclass
from typing import Literal

from newsfold.settings.fields import Group, require_between, setting


@dataclass(frozen=True, kw_only=True)
class Scoring(Group):
    """How a pair is scored"""

    scorer: Literal["learned", "cosine", "tfidf", "embedding", "title"] = setting("learned", "How pairs are scored.")
    threshold: float | None = setting(
        None, "The lowest score of a duplicate. A higher one hides less news and lets more repeats through."
    )
    related_threshold: float | None = setting(None, "The lowest score of a related article.")
    weights: str | None = setting(None, "A file from `newsfold train`, which replaces the built-in weights.")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between("threshold", self.threshold, 0, 1)
        require_between("related_threshold", self.related_threshold, 0, 1)
