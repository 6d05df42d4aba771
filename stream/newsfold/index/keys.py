"""The key that says what an article is compared with, and the digests by which its page and text are known."""

import unicodedata
from hashlib import blake2b

from newsfold.article import Article
from newsfold.intake.reader import OWN_KEYS
from newsfold.intake.urls import canonical_url
from newsfold.match.cards import outlet_of
from newsfold.text.clean import Text
from newsfold.text.places import place_of

_LONGEST_KEY = 200


def key_of(article: Article, text: Text, field: str | None) -> str:
    """The article's value for `--key`. Those that lack one share the empty key."""
    if not field:
        return ""
    if field == "place":
        value: object = place_of(article, text)
    else:
        value = getattr(article, field) if field in OWN_KEYS else article.extra.get(field)
    key = "" if value is None else unicodedata.normalize("NFKC", str(value)).strip()
    return key if len(key) <= _LONGEST_KEY else f"{key[:_LONGEST_KEY]}…{digest(key).hex()}"


def page_name(article: Article, event_id: str) -> bytes:
    """A page is a canonical URL, or else a source and an id. An article with neither is a page of its own."""
    if article.url:
        return digest("url", canonical_url(article.url))
    return (
        digest("event", event_id) if article.id_derived else digest("id", outlet_of(article.source, None), article.id)
    )


def text_digest(text: Text, key: str) -> bytes | None:
    """Equal for exact copies. A title alone may be a column's name, and a body alone a paywall, so those have none."""
    return digest(key, text.title, text.body) if text.title and text.body else None


def digest(*parts: str, size: int = 10) -> bytes:
    return blake2b(b"\xff".join([part.encode() for part in parts]), digest_size=size).digest()
