"""Turns labels into the rows that the networks are fitted on."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsfold.article import Article
from newsfold.errors import NewsfoldError
from newsfold.evaluation.labels import Letter, Stream, Truth
from newsfold.evaluation.readers import is_fuller
from newsfold.match.candidates import Postings, choose_candidates, chunks
from newsfold.match.scorer import Fingerprint
from newsfold.scorers.learned.features import Features, measure, worth_judging
from newsfold.scorers.learned.rules import first_rule
from newsfold.scorers.learned.scorer import pair_keys
from newsfold.scorers.terms.fingerprints import Fingerprinter
from newsfold.scorers.terms.overlap import Overlap
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text.clean import clean
from newsfold.text.counts import TermCounts

Relation = Letter | Truth | Literal["same report", "follow-up", "same subject", "stranger", "same story", "other story"]
"""A pair's letter. For a candidate that has none, its article's label, or else what the two share in their piles."""

_LESSONS: dict[Relation, tuple[float, float, float, float]] = {  # match, story, and how much each is known
    "C": (1, 1, 2, 1),
    "C?": (1, 1, 1, 1),
    "S": (1, 1, 1, 1),
    "S?": (0.8, 1, 1, 1),
    "R?": (0.15, 0.9, 1, 1),
    "R": (0, 1, 1, 1),
    "D?": (0, 0.2, 1, 1),
    "D": (0, 0, 1, 1),
    "new": (0, 0, 0.5, 0.6),
    "related": (0, 0, 0.5, 0),
    "duplicate": (0, 0, 0, 0),
    "same report": (1, 1, 1, 1),
    "follow-up": (0, 1, 1, 1),
    "same subject": (0, 0.4, 1, 0.5),
    "stranger": (0, 0, 1, 1),
    "same story": (0, 1, 0, 1),
    "other story": (0, 0, 0, 1),
}
_BATCH = 500

Relations = Mapping[tuple[int, int], Relation]
"""By the places of the new article and of the earlier one."""


class Examples(NamedTuple):
    """One row a pair. Pairs that the scorer rejects at a glance are left out, unless they have a letter."""

    features: Features
    targets: NDArray[np.float32]
    """A column for the match and one for the story, as in `weights`."""
    weights: NDArray[np.float32]
    pairs: NDArray[np.intp]
    keys: list[int]
    rules: NDArray[np.intp]
    """The number of the rule that decides, or 0."""


def make_examples(
    packed: Sequence[bytes], times: NDArray[np.int64], relations: Relations, weight: float = 1
) -> Examples:
    articles, pairs = Unpacked(packed), np.array(sorted(relations), np.intp).reshape(-1, 2)
    parts = []
    for some in chunks(pairs[:, 0]):
        overlap = Overlap(articles, pairs[some, 0], pairs[some, 1])
        own = [relations[new, earlier] for new, earlier in pairs[some].tolist()]
        kept = worth_judging(overlap) | np.array([relation[0] in "CSR" for relation in own])
        if kept.any():
            lessons = np.array([_LESSONS[relation] for relation in own], np.float32)[kept]
            evidence, features = measure(overlap, times, kept)
            targets, weights, rules = lessons[:, :2], weight * lessons[:, 2:], first_rule(evidence)
            parts.append(Examples(features, targets, weights, pairs[some][kept], pair_keys(overlap), rules))
    return joined(parts)


def joined(parts: Sequence[Examples]) -> Examples:
    if not parts:
        raise NewsfoldError("the labels hold no pair of articles that are at all alike, so there is nothing to learn")
    features, targets, weights, pairs, keys, rules = zip(*parts, strict=True)
    columns = {name: np.concatenate([own[name] for own in features]) for name in features[0]}
    return Examples(
        columns,
        np.concatenate(targets),
        np.concatenate(weights),
        np.concatenate(pairs),
        [*chain(*keys)],
        np.concatenate(rules),
    )


class Fingerprinted:
    """A stream's fingerprints and candidates, much as an engine would have found them."""

    def __init__(self, articles: Sequence[Article], fingerprinter: Fingerprinter, window: int) -> None:
        counts = TermCounts()
        prints: list[Fingerprint] = []
        for start in range(0, len(articles), _BATCH):
            prints += fingerprinter([clean(article) for article in articles[start : start + _BATCH]], counts)
            counts.add([made.terms for made in prints[start:]])
        self.packed = [made.packed for made in prints]
        self.times = times_of(articles)
        owners = np.repeat(np.arange(len(prints)), [len(made.buckets) for made in prints])
        postings = Postings(np.concatenate([made.buckets for made in prints]), owners, self.times.take(owners))
        new, earlier = choose_candidates(Postings._make(column[:0] for column in postings), postings, window)
        self.candidates = set(zip(new.tolist(), earlier.tolist(), strict=True))


def times_of(articles: Sequence[Article]) -> NDArray[np.int64]:
    """An article without a date takes that of the one before it."""
    dates = [article.published_at for article in articles]
    last = next(filter(None, dates), None)
    times = []
    for date in dates:
        last = date or last
        times.append(int(last.timestamp()) if last else 0)
    return np.array(times, np.int64)


def labelled_examples(stream: Stream, fingerprinted: Fingerprinted) -> Examples:
    """The labelled pairs, and every other candidate of a labelled article."""
    truths = {label.article: label.truth for label in stream.labels}
    relations: dict[tuple[int, int], Relation] = {
        (new, earlier): truths[new] for new, earlier in fingerprinted.candidates if new in truths
    }
    for new, earlier in fingerprinted.candidates:
        if new in stream.piles and (earlier in stream.piles or new not in truths):
            relations[new, earlier] = _by_piles(stream, new, earlier)
    for label in stream.labels:
        relations |= {(label.article, earlier): letter for earlier, letter in label.earlier.items()}
    return make_examples(fingerprinted.packed, fingerprinted.times, relations)


def _by_piles(stream: Stream, new: int, earlier: int) -> Relation:
    if earlier not in stream.piles:
        return "duplicate"  # This teaches nothing, but the other candidates are measured against it.
    ours, theirs = stream.piles[new], stream.piles[earlier]
    if ours.report == theirs.report and not is_fuller(stream.articles[new], stream.articles[earlier]):
        return "same report"
    return (
        "follow-up" if ours.story == theirs.story else "same subject" if ours.subject == theirs.subject else "stranger"
    )
