"""The key that says what an article is compared with, and the digests by which its exact copies are known."""

import unicodedata
from hashlib import blake2b

from newsfold.article import Article
from newsfold.intake.reader import OWN_KEYS
from newsfold.intake.urls import canonical_url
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


def digests_of(article: Article, text: Text, key: str) -> list[bytes]:
    """An article that shares one of these with an earlier article is its duplicate, with no scoring.

    A title alone may be a column's name and a body alone a paywall, so either needs the same id or URL as well.
    What cleaning took out counts there too, as it may have been all that there was.
    """
    if text.title and text.body:
        return [digest(key, text.title, text.body)]
    names = [] if article.id_derived else [f"id {article.id}"]
    if article.url:
        names.append(f"url {canonical_url(article.url)}")
    return [digest(key, name, article.title, article.body) for name in names]


def digest(*parts: str, size: int = 10) -> bytes:
    return blake2b(b"\xff".join(part.encode() for part in parts), digest_size=size).digest()


def id_field(article_id: str) -> bytes:
    return digest(article_id, size=6)
