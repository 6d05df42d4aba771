"""Titles alone, by one of six measures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from newsfold.match.scorer import Fingerprint, Policy, Score
from newsfold.scorers.words.base import Method, WordFingerprint, banded, facts_in, filled, unpack
from newsfold.scorers.words.title_measures import MEASURES, ngrams, plain_title
from newsfold.scorers.words.vectors import Vector, in_bytes
from newsfold.settings import Settings
from newsfold.settings.methods import Measure
from newsfold.text.clean import Text
from newsfold.text.counts import TermCounts
from newsfold.text.passage import read_passages

THRESHOLDS: Mapping[Measure, tuple[float, float]] = {
    "jaro-winkler": (0.95, 0.75),
    "levenshtein": (0.9, 0.65),
    "jaccard": (0.8, 0.25),
    "cosine": (0.9, 0.35),
    "ngram": (0.7, 0.15),
    "hamming": (0.9, 0.2),
}
"""Of a duplicate and of a related article. docs/scorers.md says how the labels gave them."""
_COPY = 0.9


class TitleScorer(Method):
    """Its fingerprints serve every measure, so the measure can change with no rebuild."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.policy = Policy(*THRESHOLDS[settings.measure], copy=_COPY, against="kept").with_thresholds(settings)
        self._measure = MEASURES[settings.measure]

    def fingerprint(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        count = counts.trial()
        passages = read_passages([replace(text, body="", lines="") for text in texts], count, self.analyzers)
        titles = [plain_title(passage.title) for passage in passages]
        words = [Vector.counting(word.lower() for word, _ in passage.title_words) for passage in passages]
        grams = [Vector.counting(ngrams(title)) for title in titles]
        buckets = filled(
            banded([vector.hashes for vector in words], count=12, rows=2, seed=1),
            banded([vector.hashes for vector in grams], count=20, rows=2, seed=2),
        )
        fingerprints = []
        for passage, title, own_words, own_buckets in zip(passages, titles, words, buckets, strict=True):
            record = WordFingerprint(facts=facts_in(passage.title_words), title=title, title_words=own_words.pack())
            fingerprints.append(Fingerprint(own_buckets, record.pack(), np.empty(0, np.uint32)))
        return fingerprints

    def sketches(self, packed: Sequence[bytes]) -> list[bytes]:
        return in_bytes([Vector.counting(ngrams(unpack(each).title)).projection() for each in packed])

    def compare(self, new: WordFingerprint, earlier: WordFingerprint) -> Score:
        if not (new.title and earlier.title):
            return Score(0, 0, 0, 0, 0)
        score = self._measure(new, earlier)
        return Score(match=score, story=score, copy=MEASURES["levenshtein"](new, earlier), title=score, body=0)
