"""From a crawler's record to an `Article`. Whatever is not taken as it is stays in `extra`."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, tzinfo
from functools import partial
from hashlib import blake2b
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from newsfold.article import Article
from newsfold.errors import NewsfoldError, Unusable
from newsfold.intake.envelopes import key_columns, unwrap
from newsfold.intake.fields import SEPARATORS, Fields, FieldValue
from newsfold.intake.limits import MAX_BYTES, MAX_LABEL, MAX_URL, too_large
from newsfold.intake.markup import decode_markup
from newsfold.intake.names import find_path, follow, list_names
from newsfold.intake.urls import canonical_url
from newsfold.intake.values import plain_record
from newsfold.settings import Reading, Settings
from newsfold.text.language import language_of

INSTRUCTIONS = "_newsfold"
"""The field in which a message may carry its own reading settings, as `newsfold send` writes them."""
OWN_KEYS = ("id", "url", "source", "category", "region")
"""The fields of an `Article` that can be the key. Any other key is put in `extra`, under the name the user gave."""

ReadKey = Callable[[], dict[str, Any]]
"""Decodes the message's Kafka key. It is called only for a database's delete that does not name its row."""

_CHARACTERS_LEFT = re.compile(r"\[\+?\d+ chars\]$")  # how NewsAPI and GNews end a text that they cut off
_ZONES = {"ko": "Asia/Seoul", "zh": "Asia/Shanghai"}


class Removed(Unusable):
    """What NewsAPI leaves of an article that it no longer gives. Nothing is lost, and nothing can be fixed."""


class ArticleReader:
    """Reads records by one set of settings."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._key = None if settings.key in (*OWN_KEYS, "place") else settings.key

    def read(self, record: Mapping[str, Any], read_key: ReadKey = dict) -> Article:
        """Raises only `Unusable`. The record is left as it is."""
        return self.read_plain(plain_record(record), read_key)

    def read_plain(self, given: dict[str, Any], read_key: ReadKey = dict) -> Article:
        """The same, for what `plain_record` has made."""
        reading: Reading = self._settings
        if INSTRUCTIONS in given:
            given = dict(given)
            reading = _take_instructions(given) or reading
        given, is_row, left_out = unwrap(given, reading.field, has_zone=reading.timezone is not None)
        fields = Fields(given, reading.field)
        deleted = fields.is_deleted()
        if is_row and deleted and not (fields.first("id").text or fields.first("url").text):
            with suppress(Unusable):  # a key that cannot be read names no page, which is refused below
                fields = Fields(given | key_columns(read_key()), reading.field)
        body_left_out = fields.body_among(left_out)
        for name in left_out:
            fields.extra.pop(name, None)
        title = _prose(fields, fields.first("title"), "title")
        body = "" if body_left_out else _prose(fields, fields.body(), "body")
        if title == "[Removed]" and not (deleted or body):
            raise Removed("no_text", "its provider has put [Removed] in place of its title and body")
        if not (deleted or title.strip() or body.strip()):
            raise Unusable("no_text", f"no title and no body among the fields: {list_names(given) or 'none'}")
        article = Article(
            id=_label(fields, "id") or "",
            title=title,
            body=body,
            source=_label(fields, "source"),
            category=_label(fields, "category"),
            region=_label(fields, "region"),
            extra=fields.extra,
            deleted=deleted,
            is_row=is_row,
            body_left_out="" if deleted else body_left_out,
        )
        link = fields.first("url")
        url = link.text.strip()
        if 0 < len(url) <= MAX_URL:
            article.url = url
            fields.take(link)
        if deleted and not (article.id or article.url):
            raise Unusable("no_page", "it is marked as deleted, and has no URL and no id to say which page")
        if not article.id:  # users have stored these ids, so an empty parameter still counts in them
            article.id = _digest(canonical_url(url, keep_empty=True) if url else f"{title}\n{body}")
            article.id_derived = True
        zone = partial(_zone_of, article, reading.timezone)
        article.published_at = fields.date(zone, reading.date_order)
        if not (is_row and deleted):  # a deleted row has the time of its last edit, which is not that of the delete
            article.updated_at = fields.edited(zone, reading.date_order)
        article.bad_date = article.published_at is None and bool(fields.first("published_at").text)
        if self._key and (key := _find_key(given, self._key)) is not None:
            article.extra[self._key] = key
        return article


def with_instructions(record: dict[str, Any], reading: Reading) -> dict[str, Any]:
    """The record as a message that a worker reads by these settings, whatever its own are."""
    chosen = {name: value for name in Reading.__dataclass_fields__ if (value := getattr(reading, name))}
    return {INSTRUCTIONS: chosen} | record if chosen else record


def _prose(fields: Fields, found: FieldValue, ours: str) -> str:
    if len(found.text) > MAX_BYTES:
        raise too_large()
    decoded = decode_markup(found.text, SEPARATORS[ours])
    if decoded.endswith(" chars]") and (cut := _CHARACTERS_LEFT.search(decoded, max(len(decoded) - 30, 0))):
        decoded = decoded[: cut.start()].rstrip().removesuffix("...").removesuffix("…") + "…"
    if decoded == found.text:
        fields.take(found)
    return decoded


def _label(fields: Fields, ours: str) -> str | None:
    found = fields.first(ours)
    if not (text := found.text.strip()):
        return None
    if len(text) > MAX_LABEL:
        ending = f"…{_digest(text)}"  # so that long values that differ still do
        return text[: MAX_LABEL - len(ending)] + ending
    fields.take(found)
    return text


def _take_instructions(record: dict[str, Any]) -> Reading | None:
    """Instructions that make no sense cost the article nothing: they pass through as any other field does."""
    try:
        reading = msgspec.convert(record[INSTRUCTIONS], Reading)
    except (msgspec.ValidationError, NewsfoldError):
        return None
    del record[INSTRUCTIONS]
    return reading


def _find_key(record: dict[str, Any], key: str) -> Any:
    """Our own events, read back as history, have it in `extra`."""
    if key in record:
        return record[key]
    path = find_path(list(record), key) or find_path(list(record), f"extra.{key}")
    return follow(record, path) if path else None


def _zone_of(article: Article, chosen: str | None) -> tzinfo:
    name = chosen or _ZONES.get(language_of(f"{article.title[:200]} {article.body[:400]}"))
    return ZoneInfo(name) if name else UTC


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=10).hexdigest()
