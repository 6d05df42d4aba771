"""An article on its way into the index."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from newsfold.article import Arrival
from newsfold.events import Filing
from newsfold.index.keys import digest, digests_of, key_of
from newsfold.match.clusters import Member
from newsfold.match.scorer import Fingerprint, Scorer
from newsfold.text.clean import Text, clean
from newsfold.text.counts import TermCounts

_LONGEST_TITLE = 500
_LONGEST_URL = 2048
_LONGEST_SOURCE = 100


class Entry(Struct):
    arrival: Arrival
    text: Text
    key: str
    digests: list[bytes]
    time: int = 0
    fingerprint: Fingerprint | None = None
    """An exact copy gets none."""
    sketch: bytes = b""

    @classmethod
    def of(cls, arrival: Arrival, key_field: str | None) -> Self:
        text = clean(arrival.article)
        key = key_of(arrival.article, text, key_field)
        return cls(arrival, text, key, digests_of(arrival.article, text, key))

    @property
    def title(self) -> str:
        """As other articles' events quote it. Such quotes are bounded, so that an event's size is known in advance."""
        return self.arrival.article.title[:_LONGEST_TITLE]

    @property
    def source(self) -> str:
        return (self.arrival.article.source or "")[:_LONGEST_SOURCE]

    @property
    def identity(self) -> bytes:
        """Equal for two crawls of one page. An article with neither an id nor a URL is a page of its own."""
        article = self.arrival.article
        return digest(self.arrival.event_id if article.id_derived and not article.url else article.id, size=2)

    def filing(self, sequence: int, kept_at: tuple[str, int] | None) -> Filing:
        return Filing(sequence, self.time, self.arrival.lane, kept_at, self.arrival.article.id_derived)

    def member(self, ref: int, sketch: bytes) -> Member:
        article = self.arrival.article
        url = article.url if len(article.url or "") <= _LONGEST_URL else None
        return Member(
            self.arrival.event_id, article.id, self.title, url, self.time, ref, sketch, b"".join(self.digests[:1])
        )


def add_fingerprints(entries: Sequence[Entry], scorer: Scorer, counts: TermCounts) -> list[Fingerprint]:
    """Fingerprint those that have none yet, and give every entry's."""
    if lacking := [entry for entry in entries if entry.fingerprint is None]:
        for entry, made in zip(lacking, scorer.fingerprint([entry.text for entry in lacking], counts), strict=True):
            entry.fingerprint, entry.sketch = made, scorer.sketch(made.packed)
    return [entry.fingerprint for entry in entries if entry.fingerprint]
