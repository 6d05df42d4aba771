"""An editor's corrections: what is asked, and what became of it."""

from typing import Literal, NamedTuple

from msgspec import Struct, json

from newsfold.article import Origin
from newsfold.errors import NewsfoldError
from newsfold.events import SCHEMA_VERSION, Event, Filing

Action = Literal["merge", "move", "fold", "pin", "release", "withdraw"]
Outcome = Literal["done", "unchanged", "refused"]

_FORMS: dict[Action, tuple[tuple[str, ...], ...]] = {
    "merge": (("story_id", "into"),),
    "move": (("id", "into"), ("id",)),
    "fold": (("id", "into"),),
    "pin": (("id",), ("story_id",)),
    "release": (("id",),),
    "withdraw": (("id",),),
}
"""The fields that each action takes."""


class Correction(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What an editor asks for. An article is named by its id, its event id or its URL."""

    action: Action
    id: str | None = None
    """The article to move, fold, pin, release or withdraw."""
    story_id: str | None = None
    """The story to merge, or the story whose pin is to be undone."""
    into: str | None = None
    """A story for a merge or a move, and an article for a fold."""

    def require_complete(self) -> None:
        given = tuple(name for name in ("id", "story_id", "into") if getattr(self, name) is not None)
        if given not in _FORMS[self.action]:
            forms = ", or ".join(" and ".join(form) + " alone" * (len(form) == 1) for form in _FORMS[self.action])
            raise NewsfoldError(f"{self.action} takes {forms}")
        if blank := [name for name in given if not getattr(self, name).strip()]:
            raise NewsfoldError(f"{blank[0]} is empty")


class PageNames(Struct, omit_defaults=True):
    """What a crawler would send to delete a page."""

    id: str | None = None
    url: str | None = None
    source: str | None = None


class Request(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A correction as it is written to Kafka. It names articles by their event ids, and so leaves no doubt."""

    correction: Correction
    dropped: Event | None = None
    """For a release, the whole event. The index holds no bodies."""
    page: PageNames | None = None
    """For a withdrawal or a fold, the names that readers are told."""


class Received(NamedTuple):
    """A request as a worker has read it. The other fields are those of an `Arrival`."""

    request: Request
    origin: Origin
    event_id: str
    received: float
    lane: str


class Answer(NamedTuple):
    """What is to become of a correction. The fields are those of `Corrected`."""

    outcome: Outcome
    detail: str
    id: str | None = None
    story_id: str | None = None
    into: str | None = None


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


decode_corrected = json.Decoder(Corrected).decode
