"""Settings of the engine, whatever the scorer."""

from dataclasses import dataclass
from typing import Literal

from newsfold.errors import NewsfoldError
from newsfold.settings.fields import Group, require_between, seconds, setting

Drop = Literal["copies", "reports", "stories"]
Keep = Literal["first", "earliest", "center", "latest"]
CHOSEN_AT_THE_END: tuple[Keep, ...] = ("center", "latest")
"""With these, the engine keeps the first member of a cluster, and another takes its place when the run ends."""
Only = Literal["kept", "current", "unique", "related", "duplicate"]
_LONGEST_WINDOW_DAYS = 36_500


@dataclass(frozen=True, kw_only=True)
class Judging(Group):
    """What is compared, and what is dropped"""

    key: str | None = setting(
        None, "Compare only articles with the same value in this field, such as category or place."
    )
    window: str = setting("72h", "How far apart two articles may be published and still be compared.")
    drop: Drop = setting("reports", "What is dropped: only copies, also rewrites, or also follow-ups.")
    prefer_sources: tuple[str, ...] = setting((), "Sources or hosts to prefer for a story's best article, in order.")
    avoid_sources: tuple[str, ...] = setting((), "Sources or hosts whose articles never hide those of other sources.")
    publish_recrawls: bool = setting(True, "Publish a duplicate for each page that is sent again unchanged.")
    batch_size: int = setting(1_000, "The largest number of articles that are judged together.")

    @property
    def window_seconds(self) -> int:
        return seconds("window", self.window)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between("batch_size", self.batch_size, 1, 10_000)
        if not 60 <= self.window_seconds <= _LONGEST_WINDOW_DAYS * 86400:
            raise NewsfoldError(f"window must be from 1m to {_LONGEST_WINDOW_DAYS}d, not {self.window}")
