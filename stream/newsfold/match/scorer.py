"""The protocol that every scorer follows. The engine knows nothing else about how articles are compared."""

from collections.abc import Sequence
from math import inf
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from newsfold.events import Flaw
from newsfold.match.themes import Theme
from newsfold.settings import Scoring
from newsfold.text.clean import Gist, Text
from newsfold.text.counts import TermCounts


class Fingerprint(NamedTuple):
    """All that is kept of an article's text."""

    buckets: NDArray[np.uint64]
    """Its LSH buckets: distinct, well-mixed hashes. Articles that share one are candidates."""
    packed: bytes
    """What `score` needs. The index stores it as it is."""
    terms: NDArray[np.uint32]
    """What the article adds to the live term counts once it is admitted. Not stored."""
    flaw: Flaw | None = None


class Pairs(NamedTuple):
    """Pairs to score: `packed[new[i]]` arrived after `packed[earlier[i]]`. `new` is ascending."""

    packed: Sequence[bytes]
    times: NDArray[np.int64]
    """Epoch seconds, one for each of `packed`."""
    new: NDArray[np.intp]
    earlier: NDArray[np.intp]
    only_body: bool = False
    """Only `body`, `tells_headline` and `has_names` are wanted, so a scorer may leave the rest at 0."""


class Score(Struct, gc=False):
    """What a scorer makes of one pair. Each number runs from 0 to 1."""

    match: float
    """That the new article repeats the earlier one and adds no news. Exactly 0 where it is known to add some."""
    story: float
    """That both are on one story."""
    copy: float
    """How much of the new text stands in the earlier one."""
    title: float
    body: float
    rule: str | None = None
    """The rule that set `match`, if one did."""
    tells_headline: bool = True
    """The earlier article has the names and the main words of the new headline."""
    has_names: bool = True
    """It has at least the names."""


class Policy(NamedTuple):
    """How a scorer's figures become a verdict."""

    duplicate: float
    """The least `match` of a duplicate."""
    related: float
    """The least `story` of a related article."""
    copy: float
    """The least `copy` at which a duplicate is a copy and not a rewrite."""
    against: Literal["members", "kept", "center"] = "members"
    """Which articles of a candidate's cluster the new one is compared with."""
    chain_floor: float = 0.0
    """A match with a dropped member counts only at this `body` score with the cluster's kept article."""
    fit: float = 0.0
    """The least `themes.fit` of a follow-up with its story as a whole. At 0, a link to one member is enough."""
    merge: float = inf
    """The least `themes.oneness` at which two stories are merged."""

    def with_thresholds(self, settings: Scoring) -> Self:
        """With those that the user has set."""
        return self._replace(
            duplicate=self.duplicate if settings.threshold is None else settings.threshold,
            related=self.related if settings.related_threshold is None else settings.related_threshold,
        )


class Quotable(NamedTuple):
    """An article that sentences are quoted from."""

    body: str
    """As readers get it."""
    gist: Gist


class Facts(NamedTuple):
    """The names and numbers in an article, as people would read them."""

    names: list[str]
    numbers: list[str]


class Scorer(Protocol):
    """Fingerprints articles and scores pairs of them, a whole batch at a time."""

    @property
    def shape(self) -> dict[str, str]:
        """The settings and versions that fingerprints depend on. An index made with others is refused."""

    @property
    def policy(self) -> Policy: ...

    def fingerprint(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        """Weigh each text by `counts` and by the texts before it, so that batch size does not matter."""

    def score(self, pairs: Pairs) -> list[Score]:
        """One score for each pair. It may depend on the other pairs of its new
        article, so each article comes with all its candidates in one call. Of a pair that is asked about later, the
        scores are those that it would have as the only candidate.
        """

    def sketches(self, packed: Sequence[bytes]) -> list[bytes]:
        """Short int8 vectors of one length, whose cosines stand for the articles' when a center is chosen."""

    def themes(self, packed: Sequence[bytes]) -> list[Theme]:
        """What each article is about, for judging a story as a whole."""

    def adds(self, articles: Sequence[Quotable], earlier: Sequence[Sequence[bytes]]) -> list[list[str]]:
        """For each article, up to three whole sentences of its body that tell most of what its `earlier` lack.

        `earlier` holds packed fingerprints.
        """

    def is_made_of(self, packed: bytes, earlier: bytes) -> bool:
        """Nearly all the words of a short body stand somewhere in the earlier article, as those of a summary do."""

    def taken(self, new: bytes, source: bytes) -> float:
        """How much of one text is taken from another, in whatever order. Both are packed fingerprints."""

    def facts(self, packed: bytes) -> Facts: ...
