"""What newsfold publishes. `schemas/` describes the same shapes."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, json

from newsfold.article import Origin

SCHEMA_VERSION = 1

Verdict = Literal["unique", "related", "duplicate"]
Reason = Literal["new", "follow_up", "same_report", "copy", "exact_copy", "recrawl", "revision", "released"]
Flaw = Literal["wall", "error_title", "garbled"]


class Match(Struct, frozen=True):
    """The kept article that `duplicate_of` or `related_to` names."""

    event_id: str
    title: str | None
    url: str | None


class Compared(Struct, frozen=True):
    """The article that `scores` are against."""

    event_id: str
    id: str
    title: str | None


class Scores(Struct, frozen=True):
    """How close the article is to the one it was compared with, each from 0 to 1."""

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
    """The lane and position of the kept article that `match` names, while that is in the index."""
    id_derived: bool = False
    """The crawler gave no id."""
    edited: int = 0
    """The publisher's time of its last edit, in epoch seconds, where it gave one."""
    produced: int = 0
    """The input's Kafka timestamp, in milliseconds."""
    judged: int = 0
    """When a worker gave the verdict, in epoch seconds. The event's Kafka timestamp is no earlier."""
    pages: tuple[str, ...] = ()
    """For a withdrawal, the digests of the pages that it named."""
    is_row: bool = False
    """It came from a database's change log."""
    merged: tuple[str, ...] = ()
    """The stories that were merged into the article's story when it came."""


class Event(Struct, kw_only=True, gc=False):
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
    revision_of: str | None = None
    """For a revision, the `event_id` of the version that it replaces."""
    compared: Compared | None = None
    rule: str | None = None
    """The name of the rule that decided, or None where the scores did."""
    adds: list[str] = []
    """For a related article, up to three of its own sentences that tell most of what is new."""
    flaw: Flaw | None = None
    """Why a part of its text is evidence of nothing."""
    takes_over: str | None = None
    """The `event_id` of a withdrawal, if this article delivers what its `replacement` only stood in for."""


class Mention(Struct, frozen=True):
    """One member of a cluster."""

    event_id: str
    id: str
    title: str
    url: str | None


class ClusterState(Struct, kw_only=True, gc=False):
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
    withdrawn: bool = False
    """Its kept article was withdrawn, and it hides nothing any more."""


class Pick(Struct, frozen=True):
    """An article to show."""

    event_id: str
    id: str
    title: str
    url: str | None
    source: str | None
    published_at: datetime | None = None


class StoryState(Struct, kw_only=True):
    """A story as it stands. Readers keep the highest version."""

    schema_version: int = SCHEMA_VERSION
    story_id: str
    key: str
    best: Pick | None
    """None when nothing is left to show."""
    latest: Pick | None
    """The newest kept article that is not withdrawn."""
    article_count: int
    cluster_count: int
    source_count: int
    first_seen: datetime
    last_seen: datetime
    version: int
    merged_into: str | None = None
    """The story that took this one in. A merged story has nothing to show, and counts of 0."""
    first: Pick | None = None
    """Its earliest article that is not withdrawn, dropped or not."""
    sources: list[str] = []
    """Its first 64 outlets, in order of time."""
    pinned: bool = False
    """An editor chose `best`."""


class Withdrawal(Struct, kw_only=True):
    """Tells readers to remove articles: a page that was withdrawn, or a repeat that an editor folded."""

    schema_version: int = SCHEMA_VERSION
    event_id: str
    verdict: Literal["withdrawn"] = "withdrawn"
    event_ids: list[str]
    """The page's versions, oldest first. Empty for a page that is not known."""
    id: str
    url: str | None
    source: str | None
    replacement: Pick | None
    """The best remaining member of their clusters, or the article that a repeat was folded into."""
    origin: Origin
    filing: Filing
    reason: Literal["editor", "repeat"] | None = None
    """An editor withdrew the page, or folded it as a repeat, which erases nothing. None for a crawler's delete."""


Result = Event | Withdrawal
"""What one input ends as, unless it is unusable."""

decode_event = json.Decoder(Event).decode
decode_withdrawal = json.Decoder(Withdrawal).decode
