"""Tells apart the pages that share one link, such as the notices on a home page. Pure."""

from enum import Enum, auto
from typing import Self
from zlib import crc32

from msgspec import Struct

from newsfold.article import Article
from newsfold.intake.urls import anchor_of, canonical_url, is_home_page


class Kinship(Enum):
    """What the ids and the anchors say about two texts on one link."""

    SAME = auto()
    """They have one id."""
    UNKNOWN = auto()
    """At least one has no id."""
    OTHER_ID = auto()
    """They are two items of a list page, or their feed changes its ids."""
    NEIGHBOURS = auto()
    """They are two pages, because they have different anchors or the link is a home page."""


class Item(Struct, array_like=True, frozen=True, gc=False):
    """Checksums of an article's id and of its link's anchor. Each is 0 where the article has none."""

    id: int = 0
    anchor: int = 0
    is_on_home_page: bool = False

    @classmethod
    def of(cls, article: Article) -> Self:
        url, id = article.url or "", "" if article.id_derived else article.id
        anchor, is_home = anchor_of(url) if "#" in url else "", bool(url) and is_home_page(url)
        if url and "/" in id and canonical_url(id) == canonical_url(url):
            # The id is the link. Some feeds add a version number to it as an anchor, which the link itself lacks.
            id = anchor_of(id) if is_home else f"{canonical_url(url)}#{anchor}"
        return cls(crc32(id.encode()), crc32(anchor.encode()), is_home)

    @property
    def is_named(self) -> bool:
        return bool(self.id or self.anchor)

    def kinship(self, other: "Item") -> Kinship:
        if self.id and self.id == other.id:
            return Kinship.SAME
        if self.anchor and other.anchor:
            are_neighbours = self.anchor != other.anchor
        else:
            are_neighbours = self.is_on_home_page or other.is_on_home_page
        if are_neighbours:
            return Kinship.NEIGHBOURS
        return Kinship.OTHER_ID if self.id and other.id else Kinship.UNKNOWN
