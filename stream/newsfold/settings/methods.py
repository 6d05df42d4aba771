"""Settings of the established methods and of the Korean analyzers."""

from dataclasses import dataclass

from newsfold.settings.fields import Group


@dataclass(frozen=True, kw_only=True)
class Methods(Group):
    """Established methods and analyzers"""
