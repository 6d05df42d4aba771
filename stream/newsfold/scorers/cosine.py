"""The plain scorer: TF-IDF cosine of the bodies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from newsfold.match.scorer import Facts, Fingerprint, Pairs, Policy, Score
from newsfold.scorers.terms.fingerprints import Fingerprinter, sketch_of
from newsfold.scorers.terms.measures import Measures
from newsfold.scorers.terms.overlap import Articles
from newsfold.scorers.terms.packing import Unpacked
from newsfold.text.clean import Text
from newsfold.text.counts import TermCounts

POLICY = Policy(duplicate=0.5, related=0.25, copy=0.8, chain_floor=0.25)
PAIRS_AT_ONCE = 512
"""Few enough for their terms to stay in the processor's cache."""


@dataclass(frozen=True)
class CosineScorer:
    fingerprinter: Fingerprinter
    policy: Policy

    @property
    def shape(self) -> dict[str, str]:
        return self.fingerprinter.shape

    def fingerprint(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        return self.fingerprinter(texts, counts)

    def score(self, pairs: Pairs) -> NDArray[np.float32]:
        articles = Unpacked(pairs.packed)
        scores = np.empty((len(pairs.new), len(Score.__struct_fields__)), np.float32)
        for start in range(0, len(scores), PAIRS_AT_ONCE):
            some = slice(start, start + PAIRS_AT_ONCE)
            scores[some] = self._score(articles, pairs.times, pairs.new[some], pairs.earlier[some])
        return scores

    def sketch(self, packed: bytes) -> bytes:
        return sketch_of(packed)

    def adds(self, texts: Sequence[str], earlier: Sequence[Sequence[bytes]]) -> list[list[str]]:
        return [[] for _ in texts]

    def upgrade(self, packed: bytes) -> bytes:
        return packed

    def facts(self, packed: bytes) -> Facts:
        return Unpacked([packed]).facts(0)

    def _score(
        self, articles: Unpacked, times: NDArray[np.int64], new: Articles, earlier: Articles
    ) -> NDArray[np.float32]:
        measures = Measures(articles, new, earlier)
        body = measures.body_cosine()
        copy = np.where(measures.new["body_tokens"] > 0, measures.new_share("body_terms_in_text"), body)
        return np.column_stack([body, body, copy, measures.cosine("title"), body, 0 * body]).astype(np.float32)
