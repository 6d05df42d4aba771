"""Settings for turning a crawler's record into an article."""

from dataclasses import dataclass
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from newsfold.errors import NewsfoldError
from newsfold.settings.fields import Group, setting

DateOrder = Literal["dmy", "mdy", "ymd"]
OUR_FIELDS = (
    "id",
    "title",
    "body",
    "url",
    "source",
    "category",
    "region",
    "published_at",
    "updated_at",
    "crawled_at",
    "deleted",
)


@dataclass(frozen=True, kw_only=True)
class Reading(Group):
    """How articles are read"""

    field: dict[str, str] = setting({}, "Say which of your fields holds one of ours, as in body=data.text.")
    timezone: str | None = setting(None, "The time zone of dates that have none, such as Asia/Seoul.")
    date_order: DateOrder | None = setting(None, "How to read a date such as 01/02/2024 or 24.01.02.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.field:
            if name not in OUR_FIELDS:
                raise NewsfoldError(f"field takes OURS=YOURS, and {name!r} is not one of ours: {', '.join(OUR_FIELDS)}")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise NewsfoldError(f"date_order must be dmy, mdy or ymd, not {self.date_order!r}")
        if self.timezone is not None:
            try:
                ZoneInfo(self.timezone)
            except (KeyError, ValueError, OSError):
                raise NewsfoldError(f"timezone must be a name such as Asia/Seoul, not {self.timezone!r}") from None
