"""The stored records of an article. Event ids are bytes here."""

from typing import Literal, Self

from msgspec import Struct, msgpack

from newsfold.corrections import Corrected
from newsfold.events import Flaw, Reason, Verdict
from newsfold.match.cards import Card
from newsfold.match.refs import NOWHERE, Ref

encode = msgpack.Encoder().encode

_VERDICTS: tuple[Verdict, ...] = ("unique", "related", "duplicate")
_REASONS: tuple[Reason, ...] = (
    "new",
    "follow_up",
    "same_report",
    "copy",
    "exact_copy",
    "recrawl",
    "revision",
    "released",
)
_KINDS = [(verdict, reason) for reason in _REASONS for verdict in _VERDICTS]
"""They are stored by number, so add only at the end."""
WITHDRAWAL = -1


class Link(Struct, array_like=True, frozen=True, gc=False):
    """Names an article, also after it has left the index."""

    ref: Ref
    event_id: bytes
    id: str

    @classmethod
    def to(cls, card: Card) -> Self:
        return cls(card.ref, card.event_id, card.id)


class Stamp(Struct, array_like=True, frozen=True, gc=False):
    """Where and when a Kafka message was produced."""

    lane: int
    """A checksum of it."""
    position: int
    produced: int
    """In milliseconds."""

    def is_before(self, other: "Stamp") -> bool:
        """Producers' clocks differ, so within a partition the offsets tell."""
        return self.position < other.position if self.lane == other.lane else self.produced < other.produced


class Trace(Struct, array_like=True, frozen=True, gc=False):
    """An article with its cluster and story: enough to give its copies their verdict."""

    article: Link
    duplicate_of: Link | None = None
    other_story: bytes = b""
    """Its story's id, unless that is its cluster's."""

    @classmethod
    def of(cls, article: Link, duplicate_of: Link | None, story_id: bytes) -> Self:
        return cls(article, duplicate_of, b"" if story_id == (duplicate_of or article).event_id else story_id)

    @property
    def kept(self) -> Link:
        return self.duplicate_of or self.article

    @property
    def story_id(self) -> bytes:
        return self.other_story or self.kept.event_id


class KnownText(Struct, array_like=True, gc=False):
    """The first article with a text."""

    trace: Trace
    time: int
    avoided: str = ""
    """Its kept article's outlet, if that is an avoided one."""


class StandIn(Struct, array_like=True, gc=False):
    """The dropped member that readers were told to show for a withdrawn cluster."""

    event_id: bytes
    withdrawal: bytes
    """The event id of the withdrawal that told them."""


class StoredArticle(Struct, array_like=True, gc=False):
    """What a candidate or a match is read from. Only a withdrawal changes it."""

    card: Card
    fingerprint: bytes
    """Empty for an exact copy."""
    time: int
    sequence: int
    lane: str
    position: int
    page: bytes
    cluster_ref: Ref
    key: str = ""
    other_story: bytes = b""
    """Its story's id, unless it is the first on it."""
    unused: int = 0
    """Not used. It holds the place of a field of format 2."""
    adds: list[str | tuple[int, int]] = []
    """Sentences or, in less room, where they stand in its `whole_text`."""
    opening: str = ""
    """The start of a kept article's text, for a language model to read. It is empty unless one is set up."""

    @property
    def story_id(self) -> bytes:
        return self.other_story or self.card.event_id

    def note_adds(self, sentences: list[str], text: str) -> None:
        self.adds = [(at, at + len(each)) if (at := text.find(each)) >= 0 else each for each in sentences]

    def sentences_added(self, text: str) -> list[str]:
        """The index holds no text, so this gives only those that stand in `text`."""
        sentences = (each if isinstance(each, str) else text[slice(*each)] for each in self.adds)
        return [" ".join(each.split()) if "\n" in each else each for each in sentences if each]


class StoredVerdict(Struct, array_like=True, gc=False):
    """A verdict as it was first given, for a replay. It holds no text."""

    kind: int
    sequence: int = 0
    time: int = 0
    version: int = 0
    """For a re-crawl, which version of its page it repeats."""
    center_index: int = 0
    rule: str | None = None
    ref: Ref = NOWHERE
    judged: int = 0
    story_id: bytes = b""
    """Empty for the first on a story."""
    match: Link | None = None
    """For a withdrawal, the replacement."""
    scored: Link | Literal["match"] | None = None
    scores: tuple[int, int, int] | None = None
    """In thousandths."""
    center_id: str | None = None
    """None where the kept article is the center."""
    flaw: Flaw | None = None
    left: list[Trace] = []
    """The versions that a withdrawal took out, or the dropped ones of its page that an article outdates."""
    pages: list[bytes] = []
    """For a withdrawal, the links that it named."""
    takes_over: bytes = b""
    """The event id of the withdrawal whose replacement this article takes over from."""
    merged: list[bytes] = []
    """The stories that this article showed to be one with its own, which took them in."""

    @property
    def verdict(self) -> Verdict:
        return _KINDS[self.kind][0]

    @property
    def reason(self) -> Reason:
        return _KINDS[self.kind][1]

    @property
    def compared(self) -> Link | None:
        return self.match if isinstance(self.scored, str) else self.scored

    def __post_init__(self) -> None:
        if self.scored and self.scored == self.match:
            self.scored = "match"  # in less room


class StoredCorrection(Struct, array_like=True):
    corrected: Corrected
    clusters: list[Ref]
    stories: list[bytes]
    """The clusters and stories that it changed."""


def kind_of(verdict: Verdict, reason: Reason) -> int:
    return _REASONS.index(reason) * len(_VERDICTS) + _VERDICTS.index(verdict)


def in_thousandths(match: float, title: float, body: float) -> tuple[int, int, int]:
    return round(match * 1000), round(title * 1000), round(body * 1000)
