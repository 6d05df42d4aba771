"""Settings for turning a crawler's record into an article."""

from dataclasses import dataclass

from newsfold.settings.fields import Group, setting


@dataclass(frozen=True, kw_only=True)
class Reading(Group):
    """How articles are read"""

    field: dict[str, str] = setting({}, "Take one of our fields from one of yours, as in body=data.text.")
    timezone: str | None = setting(None, "The zone of dates that name none, such as Asia/Seoul.")
