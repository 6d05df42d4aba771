"""Events cut down to a bounded size, for lists. Their whole text stays in Kafka."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from msgspec import MsgspecError, Struct, json

from newsfold.events import ClusterState, Event, Match, Reason, Verdict
from newsfold.printing import printable

T = TypeVar("T")

_LONGEST_TITLE = 200
_LONGEST_NAME = 80
_MOST_SOURCES = 6


class RecordOffset(NamedTuple):
    """Where a record stands in Kafka."""

    topic: str
    partition: int
    offset: int


class TitlePreview(Struct):
    event_id: str
    title: str


class ArticlePreview(Struct, kw_only=True):
    event_id: str
    verdict: Verdict
    reason: Reason
    title: str
    """The start of the title or, where there is none, of the body."""
    source: str | None
    match: TitlePreview | None
    time: float | None
    """When its verdict was published, in epoch seconds. Null where only the index knows of it."""


class ClusterPreview(Struct, kw_only=True):
    cluster_id: str
    story_id: str
    center: TitlePreview
    size: int
    sources: list[str]
    version: int


class DeadLetterPreview(Struct, kw_only=True):
    time: float
    cause: str
    detail: str
    origin: str
    excerpt: str


def decode(value: bytes | None, kind: type[T]) -> T | None:
    """None for a record that is not newsfold's: anyone may write to a topic."""
    try:
        return json.decode(value or b"", type=kind)
    except (MsgspecError, ValueError, RecursionError):
        return None


def clip(text: str, longest: int = _LONGEST_TITLE) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def preview_article(event: Event, time: float | None) -> ArticlePreview:
    return ArticlePreview(
        event_id=event.event_id,
        verdict=event.verdict,
        reason=event.reason,
        title=clip(event.title or event.body),
        source=clip(event.source, _LONGEST_NAME) if event.source else None,
        match=_headline(event.match),
        time=time,
    )


def _headline(match: Match | None) -> TitlePreview | None:
    return TitlePreview(match.event_id, clip(match.title or "")) if match else None


def preview_cluster(state: ClusterState) -> ClusterPreview:
    return ClusterPreview(
        cluster_id=state.cluster_id,
        story_id=state.story_id,
        center=TitlePreview(state.center.event_id, clip(state.center.title)),
        size=state.size,
        sources=[clip(source, _LONGEST_NAME) for source in state.sources[:_MOST_SOURCES]],
        version=state.version,
    )


def preview_dead_letter(value: bytes, headers: Mapping[str, str], time: float) -> DeadLetterPreview:
    topic, partition, offset = (headers.get(f"origin.{part}", "?") for part in RecordOffset._fields)
    return DeadLetterPreview(
        time=time,
        cause=clip(headers.get("cause", "unknown"), _LONGEST_NAME),
        detail=clip(headers.get("detail", "")),
        origin=clip(f"{topic}, partition {partition}, offset {offset}"),
        excerpt=printable(value[:_LONGEST_TITLE].decode(errors="replace")),
    )
