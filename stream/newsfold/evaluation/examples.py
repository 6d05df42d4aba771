"""Turns labels into the rows that the networks are fitted on."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.article import Article
from newsfold.evaluation.labels import Letter, Stream
from newsfold.match.candidates import Postings, choose_candidates
from newsfold.match.scorer import Fingerprint
from newsfold.scorers.cosine import PAIRS_AT_ONCE
from newsfold.scorers.learned.features import FEATURES, Features, pair_features
from newsfold.scorers.terms.fingerprints import Fingerprinter
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text.clean import clean
from newsfold.text.counts import TermCounts

Relation = Letter | Literal["new", "related", "duplicate", "same story", "other story"]
"""A pair's letter. For a candidate that has none, its article's label. In a set of stories, whether they share one."""

_LESSONS: dict[Relation, tuple[float, float, float, float]] = {  # match, story, and how much each is known
    "C": (1, 1, 2, 1),
    "C?": (1, 1, 1, 1),
    "S": (1, 1, 1, 1),
    "S?": (0.8, 1, 1, 1),
    "R?": (0.15, 0.9, 1, 1),
    "R": (0, 1, 1, 1),
    "D?": (0, 0.2, 1, 1),
    "D": (0, 0, 1, 1),
    "new": (0, 0, 0.5, 0.3),
    "related": (0, 0, 0.5, 0),
    "duplicate": (0, 0, 0, 0),
    "same story": (0, 1, 0, 1),
    "other story": (0, 0, 0, 1),
}
_BATCH = 500


class Examples(NamedTuple):
    """One row a pair."""

    features: Features
    targets: NDArray[np.float32]
    """A column for the match and one for the story, as in `weights`."""
    weights: NDArray[np.float32]
    article: NDArray[np.intp]
    """The place in its stream of the new article, or of the one that it was made from."""

    def where(self, mask: NDArray[np.bool_]) -> "Examples":
        return Examples._make(column[mask] for column in self)


def make_examples(
    features: Features, relations: Sequence[Relation], articles: Sequence[int], weight: float = 1
) -> Examples:
    lessons = np.array([_LESSONS[relation] for relation in relations], np.float32).reshape(-1, 4)
    return Examples(features, lessons[:, :2], weight * lessons[:, 2:], np.array(articles, np.intp))


class Fingerprinted:
    """A stream's fingerprints and candidates, much as an engine would have found them."""

    def __init__(self, articles: Sequence[Article], fingerprinter: Fingerprinter, window: int) -> None:
        counts = TermCounts()
        prints: list[Fingerprint] = []
        for start in range(0, len(articles), _BATCH):
            prints += fingerprinter([clean(article) for article in articles[start : start + _BATCH]], counts)
            counts.add([made.terms for made in prints[start:]])
        self._packed = [made.packed for made in prints]
        self._times = times_of(articles)
        owners = np.repeat(np.arange(len(prints)), [len(made.buckets) for made in prints])
        postings = Postings(np.concatenate([made.buckets for made in prints]), owners)
        new, earlier = choose_candidates(Postings(postings.bucket[:0], owners[:0]), postings, self._times, window)
        self.candidates = set(zip(new.tolist(), earlier.tolist(), strict=True))

    def sample(self, most: int) -> list[tuple[int, int]]:
        """Candidate pairs, evenly through the stream."""
        return sorted(self.candidates)[:: 1 + len(self.candidates) // most]

    def features(self, pairs: Iterable[tuple[int, int]]) -> Features:
        return features_of(self._packed, self._times, pairs)


def times_of(articles: Sequence[Article]) -> NDArray[np.int64]:
    """An article without a date takes that of the one before it."""
    dates = [article.published_at for article in articles]
    last = next(filter(None, dates), None)
    times = []
    for date in dates:
        last = date or last
        times.append(int(last.timestamp()) if last else 0)
    return np.array(times, np.int64)


def features_of(packed: Sequence[bytes], times: NDArray[np.int64], pairs: Iterable[tuple[int, int]]) -> Features:
    articles = Unpacked(packed)
    new, earlier = np.array(list(pairs), np.intp).reshape(-1, 2).T
    parts = [slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(new), PAIRS_AT_ONCE)]
    rows = [pair_features(articles, times, new[part], earlier[part]) for part in parts]
    return np.concatenate([np.empty((0, len(FEATURES)), np.float32), *rows])


def labelled_examples(stream: Stream, fingerprinted: Fingerprinted) -> Examples:
    """The labelled pairs, and every other candidate of a labelled article."""
    truths = {label.article: label.truth for label in stream.labels}
    relations: dict[tuple[int, int], Relation] = {
        (new, earlier): truths[new] for new, earlier in fingerprinted.candidates if new in truths
    }
    for label in stream.labels:
        relations |= {(label.article, earlier): letter for earlier, letter in label.earlier.items()}
    pairs = sorted(relations)
    return make_examples(fingerprinted.features(pairs), [relations[p] for p in pairs], [new for new, _ in pairs])
