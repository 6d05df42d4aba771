"""An article in the one shape that the engine takes, and where it came from."""

import re
from datetime import datetime
from hashlib import blake2b
from typing import Any

from msgspec import Struct, json

LONGEST_KEPT_BODY = 256 * 1024
"""In bytes of JSON."""


class Article(Struct, kw_only=True):
    """What a crawler sent, with markup decoded. Every string in it can be encoded as UTF-8."""

    id: str
    title: str = ""
    body: str = ""
    url: str | None = None
    source: str | None = None
    category: str | None = None
    region: str | None = None
    published_at: datetime | None = None
    """In UTC."""
    extra: dict[str, Any] = {}
    id_derived: bool = False
    """The crawler gave no id, so this one was made from the URL or the text."""
    bad_date: bool = False
    """The crawler gave a date that could not be used."""
    updated_at: datetime | None = None
    """When the publisher last edited it, in UTC. It tells which of two versions of a page is the newer."""
    deleted: bool = False
    """It is no article, but the withdrawal of the page that its URL, or its source and id, name."""
    is_row: bool = False
    """It came from a database's change log.

    If it is `deleted`, the database deleted it, and its id names one page of its lane, whatever the source.
    If not, the database has the row now, even if it deleted the row before.
    """
    by_editor: bool = False
    """It is an editor's withdrawal. Only the topic of corrections sets this, and no field of a crawler's message."""
    body_left_out: str = ""
    """The body's column, if a database's update did not change it and did not send it. The engine fills `body` in."""


class Origin(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A Kafka message's topic, partition and offset, or a row's file and number."""

    topic: str | None = None
    partition: int | None = None
    offset: int | None = None
    file: str | None = None
    row: int | None = None


class Arrival(Struct, kw_only=True):
    """One delivery of an article. The same article at another origin is another arrival."""

    article: Article
    origin: Origin
    event_id: str
    received: float
    """Epoch seconds: the Kafka timestamp, or when the run began."""
    lane: str
    """The ordered sequence it is part of: one partition of one topic, or one file."""
    position: int
    """Its offset or row number in that lane."""


def kept_body(article: Article) -> str:
    """The body to remember for the updates that leave it out. Only a database's rows have one."""
    is_kept = article.is_row and not article.deleted and len(json.encode(article.body)) <= LONGEST_KEPT_BODY
    return article.body if is_kept else ""


def make_event_id(lane: str, position: int, payload: bytes) -> str:
    """The same for a replay, and different for any other message, a new one at an old offset included."""
    return blake2b(f"{lane}\n{position}\n".encode(errors="replace") + payload, digest_size=12).hexdigest()


def is_event_id(text: str) -> bool:
    """It has the form of one."""
    return re.fullmatch("[0-9a-f]{24}", text) is not None
