"""Verdicts, cluster states and dead letters as Kafka records. Pure."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import json

from newsfold.article import LONGEST_KEPT_BODY, Article, Origin
from newsfold.corrections import Corrected
from newsfold.errors import Unusable
from newsfold.events import ClusterState, Event, StoryState, Withdrawal
from newsfold.settings import Servers

CHECKSUMS = "checksums"
"""A header, since an event must stay the same when another version replays it."""

_VERDICT_BYTES = 32_768
"""More than a verdict can add to its article: what it quotes of other articles is bounded."""
_HEADER_BYTES = 8_192
_LONGEST_KEY = 2_048
_LONGEST_DETAIL = 1_000

_encode = json.Encoder().encode

OutputHeaders = list[tuple[str, str | bytes | None]]


class OutputRecord(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: OutputHeaders
    partition: int = -1
    """By its key, unless this says."""


def event_records(event: Event, settings: Servers, checksums: str | None = None) -> Iterator[OutputRecord]:
    value, topics = _encode(event), settings.topics
    headers: OutputHeaders = [("verdict", event.verdict)]
    if checksums:
        headers.append((CHECKSUMS, checksums))
    names = [getattr(topics, event.verdict)]
    if event.verdict == "related" and (settings.related_to_unique or event.revision_of):
        names.append(topics.unique)
    for name in names:
        yield OutputRecord(name, event.story_id.encode(), value, headers)


def cluster_record(state: ClusterState, settings: Servers) -> OutputRecord:
    return OutputRecord(settings.topics.clusters, state.cluster_id.encode(), _encode(state), [])


def story_record(state: StoryState, settings: Servers) -> OutputRecord:
    return OutputRecord(settings.topics.stories, state.story_id.encode(), _encode(state), [])


def withdrawal_record(withdrawal: Withdrawal, settings: Servers) -> OutputRecord:
    return OutputRecord(settings.topics.withdrawn, withdrawal.event_id.encode(), _encode(withdrawal), [])


def corrected_record(corrected: Corrected, settings: Servers) -> OutputRecord:
    return OutputRecord(settings.corrected, corrected.event_id.encode(), _encode(corrected), [], partition=0)


def require_room(article: Article, room: int) -> None:
    """Refuse, before it is admitted, an article whose event a topic might not take. It would hide its copies."""
    size = len(_encode(article)) + _VERDICT_BYTES + (LONGEST_KEPT_BODY if article.body_left_out else 0)
    if size > room:
        raise Unusable("too_large", f"its event could take {size} bytes, and the verdict topics take {room}")


def dead_letter(
    origin: Origin, key: bytes | None, value: bytes | None, refusal: Unusable, settings: Servers, room: int
) -> OutputRecord:
    """The original bytes, cut only if the topic has no room for them."""
    headers: OutputHeaders = [
        ("cause", refusal.cause),
        ("detail", str(refusal)[:_LONGEST_DETAIL].encode(errors="replace")),
        ("origin.topic", origin.topic),
        ("origin.partition", str(origin.partition)),
        ("origin.offset", str(origin.offset)),
    ]
    if value and len(value) > room - _HEADER_BYTES:
        headers.append(("truncated", str(len(value))))
        value = value[: max(room - _HEADER_BYTES, 0)]
    return OutputRecord(settings.topics.dead_letter, key and key[:_LONGEST_KEY], value, headers)
