"""What newsfold publishes. `schemas/` describes the same shapes."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, json

from newsfold.article import Origin

SCHEMA_VERSION = 1

Verdict = Literal["unique", "related", "duplicate"]
Reason = Literal["new", "follow_up", "same_report", "copy", "exact_copy", "recrawl", "released"]


class Match(Struct, frozen=True):
    """The kept article that `duplicate_of` or `related_to` names."""

    event_id: str
    title: str | None
    url: str | None


class Scores(Struct, frozen=True):
    """How close the article is to the one it matched, each from 0 to 1."""

    match: float
    title: float
    body: float


class Filing(Struct, frozen=True, omit_defaults=True):
    """Where the article stands in the index: what a rebuild needs to put it back."""

    sequence: int
    time: int
    """Epoch seconds: the publication date, or the stream's time where there was no believable one."""
    lane: str
    kept_at: tuple[str, int] | None = None
    """For a duplicate, the lane and position of its kept article, while that is in the window."""
    id_derived: bool = False
    """The crawler gave no id."""


class Event(Struct, kw_only=True):
    """An article with its verdict."""

    schema_version: int = SCHEMA_VERSION
    event_id: str
    id: str
    verdict: Verdict
    reason: Reason
    key: str
    duplicate_of: str | None
    related_to: str | None
    match: Match | None
    cluster_id: str
    """The `event_id` of the cluster's kept article."""
    center_id: str
    story_id: str
    """The `event_id` of the story's first article."""
    scores: Scores | None
    title: str
    body: str
    url: str | None
    source: str | None
    category: str | None
    region: str | None
    published_at: datetime | None
    extra: dict[str, Any]
    origin: Origin
    filing: Filing
    released_from: str | None = None
    """For a released article, the `event_id` under which it was dropped."""


class Mention(Struct, frozen=True):
    """One member of a cluster."""

    event_id: str
    id: str
    title: str
    url: str | None


class ClusterState(Struct, kw_only=True):
    """A cluster as it stands. Several workers publish it, so readers keep the highest version."""

    schema_version: int = SCHEMA_VERSION
    cluster_id: str
    story_id: str
    key: str
    kept: Mention
    center: Mention
    size: int
    sources: list[str]
    first_seen: datetime
    last_seen: datetime
    version: int


decode_event = json.Decoder(Event).decode
