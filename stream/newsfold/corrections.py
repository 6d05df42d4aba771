"""An editor's corrections: what is asked, and what became of it."""

from typing import Literal

from msgspec import Struct

from newsfold.article import Origin
from newsfold.events import SCHEMA_VERSION, Filing

Action = Literal["merge", "move", "fold", "pin", "release", "withdraw"]
Outcome = Literal["done", "unchanged", "refused"]


class Correction(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What an editor asks for. An article is named by its id, its event id or its URL."""

    action: Action
    id: str | None = None
    """The article to move, fold, pin, release or withdraw."""
    story_id: str | None = None
    """The story to merge, or the story whose pin is to be undone."""
    into: str | None = None
    """A story for a merge or a move, and an article for a fold."""


class Corrected(Struct, kw_only=True):
    """What became of a correction. It holds no article's text, and names articles by their event ids."""

    schema_version: int = SCHEMA_VERSION
    event_id: str
    """The correction's own."""
    action: Action
    outcome: Outcome
    """It is `unchanged` if things already were as the editor asked."""
    detail: str
    """What happened, or why nothing did, in a sentence for the editor."""
    id: str | None = None
    """The article that was corrected."""
    story_id: str | None = None
    """The story that was merged, or the story that the article was in."""
    into: str | None = None
    """The story after a merge or a move, the kept article after a fold, and the new event after a release."""
    origin: Origin
    filing: Filing
