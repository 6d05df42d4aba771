"""Reads RSS and Atom files. Nothing that a feed names is ever fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import pairwise
from typing import IO, Any
from urllib.parse import urljoin

from newsfold.errors import Unusable
from newsfold.files.read.streams import BadFile, Row, detect_encoding
from newsfold.intake.markup import decode_markup

_XML = re.compile(r"<\?xml|<!--|<!DOCTYPE|<[a-z][\w:.-]*+(?:\s[^<>]*+)?>\s*+<", re.IGNORECASE)
_ROOT = re.compile(r"<!--.*?(?:-->|$)|<(?:\w++:)?([a-z][\w.-]*+)", re.IGNORECASE | re.DOTALL)
_DECLARED = re.compile(r"""<\?xml[^<>]*encoding=["']([\w.-]+)""")
_ROOTS = ("rss", "feed", "RDF")
_CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_BARE_AMPERSAND = re.compile(rf"({_CDATA})|&(?!#?\w+;)", re.DOTALL)  # feedparser would make `R&D;` of `R&D`
_FEED_END = re.compile(rf"{_CDATA}|</(?:\w++:)?(rss|feed|RDF)\s*+>", re.DOTALL)
_ENTRY_END = re.compile(r"</(?:\w++:)?(?:item|entry)\s*+>")
_ENTITY = re.compile(r"<!ENTITY[^<>]*+>")  # a feed's own entities can fill the memory
_MEDIA_TEXT = re.compile(r"<(/?)media:(title|description|group)\b[^<>]*?(/?)>")
"""These tags are renamed, since feedparser would take a photo's caption for the article's text."""
_DELETED_ENTRY = re.compile(r"<\w++:deleted-entry(\s[^<>]*?)(/?)>|</\w++:deleted-entry\s*+>")
_ATTRIBUTE = re.compile(r"""\s(\w++)\s*+=\s*+(["'])(.*?)\2""")


def is_xml(head: bytes) -> bool:
    return _XML.match(_ascii_of(head)) is not None


def read_feed(head: bytes, stream: IO[bytes], encoding: str | None) -> Iterator[Row]:
    root = next(filter(None, _ROOT.findall(_ascii_of(head))), "")
    if root not in _ROOTS:
        kind = "an HTML page" if root.lower() == "html" else f"XML that starts with <{root[:40]}>"
        raise BadFile(f"it is {kind}, and the only XML that newsfold reads is an RSS or Atom feed")
    text = _ENTITY.sub("", _decode(head, stream.read(), encoding))
    text = _DELETED_ENTRY.sub(_as_entry, _MEDIA_TEXT.sub(r"<\1media\2\3>", text))
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text)
    cuts = [0, *(end.end() for end in _FEED_END.finditer(text) if end[1])]  # a poller may append its feeds
    feeds, rest = [text[start:end] for start, end in pairwise(cuts)], text[cuts[-1] :]
    is_cut = not feeds or any(name in (*_ROOTS, "item", "entry") for name in _ROOT.findall(rest))
    if is_cut and (ends := list(_ENTRY_END.finditer(rest))):
        feeds.append(rest[: ends[-1].end()])
    for number, record in enumerate((record for feed in feeds for record in _records(feed)), 1):
        yield Row(f"item {number}", record)
    if is_cut:
        yield Row("the end", Unusable("bad_row", "the feed is cut short, and the rest is lost"))


def _records(feed: str) -> list[dict[str, Any]]:
    import feedparser

    try:
        parsed = feedparser.parse(
            BytesIO(feed.lstrip("\ufeff \t\r\n").encode()),  # it would take bare text for an address to open
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError, LookupError, AssertionError) as error:
        raise BadFile(f"not a feed that can be read ({error})") from None
    records = [_record(dict(entry.items()), parsed.feed) for entry in parsed.entries]
    return sorted(records, key=lambda record: "deleted" in record)  # an id can name only an entry that came before


def _ascii_of(head: bytes) -> str:
    """The markup at a file's start, in whatever encoding."""
    return head[:20_000].replace(b"\0", b"").decode("ascii", "ignore").lstrip()


def _decode(head: bytes, content: bytes, encoding: str | None) -> str:
    """Feeds often declare an encoding that they are not in, such as EUC-KR for CP949."""
    if not encoding and b"\0" not in head and (declared := _DECLARED.match(_ascii_of(head))):
        with suppress(LookupError, UnicodeError):
            if "</" in (text := content.decode(declared[1])):
                return text
    return content.decode(encoding or detect_encoding(head), "replace")


def _as_entry(tag: re.Match[str]) -> str:
    """feedparser does not know Atom's deleted entries, and would take their links for the feed's."""
    if tag[1] is None:
        return "</entry>"
    attributes = {name: value for name, _, value in _ATTRIBUTE.findall(tag[1])}
    fields = f"<id>{attributes.get('ref', '')}</id><updated>{attributes.get('when', '')}</updated>"
    return f"<entry>{fields}<deleted>true</deleted>{'</entry>' if tag[2] else ''}"


def _video_description(entry: dict[str, Any]) -> str | None:
    """A video's description is its item's text, as on YouTube. A photo's caption is not."""
    kinds = [media.get("medium") or media.get("type", "image") for media in entry.get("media_content", ())]
    is_video = any(not kind.startswith("image") for kind in kinds) if kinds else "mediagroup" in entry
    return entry.get("mediadescription") if is_video else None


def _record(entry: dict[str, Any], feed: dict[str, Any]) -> dict[str, Any]:
    link = entry.get("link", "")
    if entry.get("guidislink") and link == entry.get("id") and ("deleted" in entry or "://" not in link):
        link = ""
    with suppress(ValueError):
        link = link and urljoin(feed.get("link", ""), link) if "://" not in link else link
    content = max((part["value"] for part in entry.get("content", ())), key=len, default=None)
    summary = entry.get("summary") or (None if content else _video_description(entry))
    source = entry.get("source")
    record = {
        "id": entry.get("id"),
        "title": entry.get("title"),
        "content": content,
        "summary": summary if summary != content else None,
        "url": link,
        "source": decode_markup((isinstance(source, dict) and source.get("title")) or feed.get("title", "")),
        "category": ", ".join(filter(None, (tag["term"] for tag in entry.get("tags", ())))),
        "author": entry.get("author"),
        "published_at": entry.get("published"),
        "updated_at": entry.get("updated"),
        "deleted": entry.get("deleted") == "true",
    }
    return {name: value for name, value in record.items() if value}
