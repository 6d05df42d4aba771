"""From a crawler's record to an `Article`. Whatever is not taken as it is stays in `extra`."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from functools import lru_cache, partial
from hashlib import blake2b
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from newsfold.article import Article
from newsfold.errors import NewsfoldError, Unusable
from newsfold.intake.dates import parse_date
from newsfold.intake.limits import MAX_BYTES, MAX_LABEL, MAX_URL, too_large
from newsfold.intake.markup import decode_markup
from newsfold.intake.names import Path, find_fields, find_path, follow, list_names
from newsfold.intake.urls import canonical_url
from newsfold.intake.values import plain_record, text_of
from newsfold.settings import Reading, Settings
from newsfold.text.language import language_of

INSTRUCTIONS = "_newsfold"
"""The field in which a message may carry its own reading settings, as `newsfold send` writes them."""
OWN_KEYS = ("id", "url", "source", "category", "region")
"""The fields of an `Article` that can be the key. Any other key is put in `extra`, under the name the user gave."""

_ZONES = {"ko": "Asia/Seoul", "zh": "Asia/Shanghai"}
_SEPARATORS = {"title": " ", "body": "\n"}  # between paragraphs, in markup or in a list
_CACHED_NAMES = 4096  # characters; a record with more is not worth remembering


class ArticleReader:
    """Reads records by one set of settings."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._key = None if settings.key in (*OWN_KEYS, "place") else settings.key

    def read(self, record: Mapping[str, Any]) -> Article:
        """Raises only `Unusable`. The record is left as it is."""
        given = plain_record(record)
        reading = _take_instructions(given) or self._settings
        fields = _Fields(given, reading.field)
        title, body = fields.prose("title"), fields.prose("body")
        if not (title.strip() or body.strip()):
            raise Unusable("no_text", f"no title and no body among the fields: {list_names(given) or 'none'}")
        article = Article(
            id=fields.label("id") or "",
            title=title,
            body=body,
            source=fields.label("source"),
            category=fields.label("category"),
            region=fields.label("region"),
            extra=fields.extra,
        )
        url = fields.text("url").strip()
        if 0 < len(url) <= MAX_URL:
            article.url = url
            fields.take("url")
        if not article.id:
            article.id = _digest(canonical_url(url) if url else f"{title}\n{body}")
            article.id_derived = True
        if date := fields.text("published_at"):
            article.published_at = _date_of(article, date, fields, reading)
            article.bad_date = article.published_at is None
        if self._key and (key := _find_key(given, self._key)) is not None:
            article.extra[self._key] = key
        return article


def with_instructions(record: dict[str, Any], reading: Reading) -> dict[str, Any]:
    """The record as a message that a worker reads by these settings, whatever its own are."""
    chosen = {name: value for name in Reading.__dataclass_fields__ if (value := getattr(reading, name))}
    return {INSTRUCTIONS: chosen} | record if chosen else record


class _Fields:
    """Our fields in one record, and what is left of it."""

    def __init__(self, record: dict[str, Any], chosen: dict[str, str]) -> None:
        self.extra = dict(record)
        self._found: dict[str, tuple[str, Path]] = {}
        names = tuple(record)
        size = sum(map(len, names)) + sum(map(len, chosen.values()))
        find = _find_remembered if size <= _CACHED_NAMES else _find_remembered.__wrapped__
        for ours, paths in find(names, tuple(chosen.items())).items():
            for path in paths:
                value = follow(record, path)
                text = text_of(value, _SEPARATORS.get(ours, ", "))
                if text and not text.isspace():
                    self._found[ours] = text, path
                    break
                if len(path) == 1 and (value is None or isinstance(value, str)):
                    self.extra.pop(path[0], None)  # an empty cell and a missing field are the same

    def text(self, ours: str) -> str:
        return self._found[ours][0] if ours in self._found else ""

    def take(self, ours: str) -> None:
        """The article has all of this field, so `extra` need not."""
        name = self._found[ours][1][0]
        if not isinstance(self.extra.get(name), dict | list):
            self.extra.pop(name, None)

    def prose(self, ours: str) -> str:
        text = self.text(ours)
        if len(text) > MAX_BYTES:
            raise too_large()
        decoded = decode_markup(text, _SEPARATORS[ours])
        if text and decoded == text:
            self.take(ours)
        return decoded

    def label(self, ours: str) -> str | None:
        text = self.text(ours).strip()
        if len(text) > MAX_LABEL:
            ending = f"…{_digest(text)}"  # so that long values that differ still do
            return text[: MAX_LABEL - len(ending)] + ending
        if text:
            self.take(ours)
        return text or None


@lru_cache(maxsize=256)
def _find_remembered(names: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> dict[str, list[Path]]:
    return find_fields(names, dict(chosen))


def _take_instructions(record: dict[str, Any]) -> Reading | None:
    """Instructions that make no sense cost the article nothing: they pass through as any other field does."""
    if INSTRUCTIONS not in record:
        return None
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


def _date_of(article: Article, date: str, fields: _Fields, reading: Reading) -> datetime | None:
    zone = partial(_zone_of, article, reading.timezone)
    moment = parse_date(date, zone, reading.date_order, fields.text("crawled_at"))
    if moment:
        fields.take("published_at")
    return moment


def _zone_of(article: Article, chosen: str | None) -> tzinfo:
    name = chosen or _ZONES.get(language_of(f"{article.title[:200]} {article.body[:400]}"))
    return ZoneInfo(name) if name else UTC


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=10).hexdigest()
