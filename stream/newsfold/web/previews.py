"""Events and dead letters cut down to a bounded size, for lists. Their whole text stays in Kafka."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec import MsgspecError, Struct, json

from newsfold.events import Compared, Event, Flaw, Match, Reason, Verdict
from newsfold.match.cards import outlet_of
from newsfold.printing import printable

T = TypeVar("T")

RecordOffset = tuple[str, int, int]
"""A record's topic, partition and offset."""

_LONGEST_TITLE = 200
_LONGEST_NAME = 80
_LONGEST_URL = 500


class TitlePreview(Struct, gc=False):
    event_id: str
    title: str


class ArticlePreview(Struct, kw_only=True, gc=False):
    event_id: str
    id: str
    verdict: Verdict
    reason: Reason
    title: str
    """The start of the title or, where there is none, of the body."""
    url: str | None
    source: str | None
    """Where the crawler gave none, the URL's host."""
    story_id: str
    """The story that it is in now, which differs from its event's after a merge or a move."""
    cluster_id: str
    center_id: str
    match: TitlePreview | None
    compared: TitlePreview | None
    score: float | None
    """Against `compared`."""
    rule: str | None = None
    adds: tuple[str, ...]
    flaw: Flaw | None
    revision_of: str | None
    released_from: str | None
    published_at: int | None
    """By its publisher, in epoch seconds."""
    time: float
    """When its verdict was published, in epoch seconds."""
    withdrawn: bool = False
    """Its text and URL are then left out."""
    released_as: str | None = None
    """If it was dropped and has since been released, the event id under which readers got it."""
    folded_into: str | None = None
    """If an editor has folded it as a repeat, the event id of the article that it repeats."""


class DeadLetterPreview(Struct, kw_only=True, gc=False):
    id: str
    """Its partition and offset in the dead-letter topic."""
    time: float
    cause: str
    detail: str
    origin: str
    excerpt: str
    size: int
    """In bytes, as it came."""
    withdrawn: bool = False
    """It names a withdrawn page, so its text is left out."""


def decode(value: bytes | None, kind: type[T]) -> T | None:
    """None for a record that is not newsfold's: anyone may write to a topic."""
    try:
        return json.decode(value or b"", type=kind)
    except (MsgspecError, ValueError, RecursionError):
        return None


def _clip(text: str, longest: int = _LONGEST_TITLE) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _quote(other: Match | Compared | None) -> TitlePreview | None:
    return TitlePreview(other.event_id, _clip(other.title or "")) if other else None


def preview_article(event: Event, time: float) -> ArticlePreview:
    return ArticlePreview(
        event_id=event.event_id,
        id=event.id,
        verdict=event.verdict,
        reason=event.reason,
        title=_clip(event.title or event.body),
        url=event.url if len(event.url or "") <= _LONGEST_URL else None,
        source=_clip(event.source or outlet_of(None, event.url), _LONGEST_NAME) or None,
        story_id=event.story_id,
        cluster_id=event.cluster_id,
        center_id=event.center_id,
        match=_quote(event.match),
        compared=_quote(event.compared),
        score=event.scores.match if event.scores else None,
        rule=event.rule,
        adds=tuple(event.adds),
        flaw=event.flaw,
        revision_of=event.revision_of,
        released_from=event.released_from,
        published_at=int(event.published_at.timestamp()) if event.published_at else None,
        time=time,
    )


def preview_dead_letter(
    value: bytes, headers: Mapping[str, str], place: RecordOffset, time: float
) -> DeadLetterPreview:
    topic, partition, offset = (headers.get(f"origin.{part}", "?") for part in ("topic", "partition", "offset"))
    whole_size = headers.get("truncated", "")
    return DeadLetterPreview(
        id=f"{place[1]}-{place[2]}",
        time=time,
        cause=_clip(headers.get("cause", "unknown"), _LONGEST_NAME),
        detail=_clip(headers.get("detail", ""), 1_000),
        origin=_clip(f"{topic}, partition {partition}, offset {offset}"),
        excerpt=printable(value[:_LONGEST_TITLE].decode(errors="replace")),
        size=int(whole_size[:12]) if whole_size.isdecimal() else len(value),
    )
