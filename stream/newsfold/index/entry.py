"""An article on its way into the index. What is costly is worked out on first use, as most re-crawls need none."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.metadata import version
from zlib import crc32

import mmh3
from msgspec import msgpack

from newsfold.article import Arrival
from newsfold.index.items import Item
from newsfold.index.keys import digest, key_of, page_name, text_digest
from newsfold.index.outlines import length, outline
from newsfold.index.records import Stamp, encode
from newsfold.llm.question import opening_of
from newsfold.match.cards import Card, outlet_of
from newsfold.match.refs import NOWHERE, Ref
from newsfold.match.scorer import Fingerprint, Scorer
from newsfold.text.clean import Gist, Text, clean
from newsfold.text.counts import TermCounts
from newsfold.text.news import News

_LONGEST_TITLE = 500
_LONGEST_URL = 2048
_LONGEST_SOURCE = 100

_decode = msgpack.Decoder(tuple[tuple[bytes, bytes], bytes | None, bool]).decode


class Entry:
    def __init__(self, arrival: Arrival, key_field: str | None, batch_ref: Ref = NOWHERE) -> None:
        article = self.article = arrival.article
        self.arrival, self.batch_ref = arrival, batch_ref
        self.event_id = bytes.fromhex(arrival.event_id)
        self._key_field = key_field
        self.page = page_name(article, arrival.event_id)
        self.raw = mmh3.hash_bytes(f"{article.title}\0{article.body}".encode("utf-16"))[:6]  # quicker than UTF-8
        """Of the text as it came."""
        self.edited = int(article.updated_at.timestamp()) if article.updated_at else 0
        self.published = int(article.published_at.timestamp()) if article.published_at else 0
        self.stamp: Stamp | None = None
        if arrival.origin.partition is not None and arrival.received:
            self.stamp = Stamp(crc32(arrival.lane.encode()), arrival.position, round(arrival.received * 1000))
        self.time = 0
        self.fingerprint: Fingerprint | None = None
        """Re-crawls and exact copies get none."""

    @cached_property
    def key(self) -> str:
        return key_of(self.article, self.text, self._key_field) if self._key_field else ""

    @cached_property
    def item(self) -> Item:
        return Item.of(self.article)

    @property
    def outlet_number(self) -> int:
        source = self.article.source
        return crc32(outlet_of(source and source[:_LONGEST_SOURCE], self.article.url).encode())

    @cached_property
    def text(self) -> Text:
        return clean(self.article)

    @property
    def whole_text(self) -> str:
        """As it is published."""
        return f"{self.article.title}\n{self.article.body}"

    @property
    def news(self) -> News:
        return self.text.news

    @cached_property
    def gist(self) -> Gist:
        return self.text.gist

    @cached_property
    def is_whole(self) -> bool:
        return self.news.is_whole

    @property
    def has_body(self) -> bool:
        return length(self.outlines[1]) > 0

    @property
    def opening(self) -> str:
        return opening_of(self.news.sentences)

    @cached_property
    def outlines(self) -> tuple[bytes, bytes]:
        """Of its title and body, apart from noise."""
        news = self.news
        return outline(news.title.removesuffix(b"...").rstrip()), outline(news.body)

    @cached_property
    def digest(self) -> bytes | None:
        return text_digest(self.text, self.key)

    def checksums(self) -> str:
        """All that the index takes from its text, but for the key and the fingerprint."""
        return _maker(self._key_field) + b64encode(encode((self.outlines, self.digest, self.is_whole))).decode()

    def adopt(self, key: str, checksums: str) -> bool:
        """Take these in place of reading the text, unless another version or another `--key` gave them."""
        if fits := checksums.startswith(maker := _maker(self._key_field)):
            self.key, (self.outlines, self.digest, self.is_whole) = key, _decode(b64decode(checksums[len(maker) :]))
        return fits

    def card(self, ref: Ref) -> Card:
        """Its fields are bounded, so that the size of an event that quotes them is known in advance."""
        article = self.article
        url = article.url if len(article.url or "") <= _LONGEST_URL else None
        source = article.source and article.source[:_LONGEST_SOURCE]
        return Card(
            ref,
            self.event_id,
            article.id,
            article.title[:_LONGEST_TITLE],
            url,
            source,
            self.is_whole,
            published_at=article.published_at,
        )


@cache
def _maker(key_field: str | None) -> str:
    return digest(version("newsfold"), key_field or "", size=4).hex()


def outline_all(entries: Iterable[Entry]) -> None:
    """In a loop of its own this takes a third less time."""
    for entry in entries:
        _ = entry.outlines


def add_fingerprints(entries: Sequence[Entry], scorer: Scorer, counts: TermCounts) -> None:
    """Fingerprint those that have none yet."""
    if lacking := [entry for entry in entries if entry.fingerprint is None]:
        for entry, made in zip(lacking, scorer.fingerprint([entry.text for entry in lacking], counts), strict=True):
            entry.fingerprint = made
