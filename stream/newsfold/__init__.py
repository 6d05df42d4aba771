"""A streaming news deduplicator. docs/library.md describes what this package exports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsfold.errors import NewsfoldError, Unusable
    from newsfold.events import Event, StoryState, Withdrawal
    from newsfold.library import Deduplicator, TooOldWarning, dedupe, stories
    from newsfold.settings import Settings

__all__ = [
    "Deduplicator",
    "Event",
    "NewsfoldError",
    "Settings",
    "StoryState",
    "TooOldWarning",
    "Unusable",
    "Withdrawal",
    "dedupe",
    "stories",
]

_MODULES = {
    "Deduplicator": "library",
    "dedupe": "library",
    "stories": "library",
    "TooOldWarning": "library",
    "Event": "events",
    "StoryState": "events",
    "Withdrawal": "events",
    "NewsfoldError": "errors",
    "Unusable": "errors",
    "Settings": "settings",
}


def __getattr__(name: str) -> Any:
    """The engine is imported on first use, so that the command starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module 'newsfold' has no attribute {name!r}")
    return getattr(import_module(f"newsfold.{_MODULES[name]}"), name)
