"""Title nouns make a candidate, and sentence embeddings of the bodies decide."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsfold.match.scorer import Fingerprint, Policy, Score
from newsfold.scorers.words.bags import Bag, read_bags
from newsfold.scorers.words.base import Method, WordFingerprint, facts_in, unpack
from newsfold.scorers.words.encoders import load_encoder
from newsfold.scorers.words.vectors import Vector, in_bytes
from newsfold.settings import Settings
from newsfold.text.clean import Text
from newsfold.text.counts import TermCounts

POLICY = Policy(duplicate=0.8, related=0.4, copy=0.9, against="center", chain_floor=0.4)
_MOST_NOUNS = 16
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class EmbeddingScorer(Method):
    """The embedding is part of the fingerprint, so no article is embedded again to be compared."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        policy = POLICY.with_thresholds(settings)
        self.policy = policy._replace(chain_floor=min(policy.chain_floor, policy.duplicate))
        self._title_threshold = settings.title_threshold
        self._encoder = load_encoder(settings.model)
        self.shape["model_weights"] = self._encoder.digest

    def fingerprint(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        bags = read_bags(texts, counts, self.analyzers)
        embeddings = self._encoder.encode(
            [" ".join(news.sentences) or news.headline.text for news in (text.news for text in texts)]
        )
        return [_fingerprint(bag, embedding) for bag, embedding in zip(bags, embeddings, strict=True)]

    def sketches(self, packed: Sequence[bytes]) -> list[bytes]:
        return in_bytes([np.frombuffer(unpack(each).embedding, "<f2") for each in packed])

    def compare(self, new: WordFingerprint, earlier: WordFingerprint) -> Score:
        title = Vector.unpack(new.title_words).cosine(Vector.unpack(earlier.title_words))
        ours, theirs = (np.frombuffer(record.embedding, "<f2").astype(np.float64) for record in (new, earlier))
        body = float(ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs)))
        match = body if title >= self._title_threshold else 0
        copy = Vector.unpack(new.words).share_in(Vector.unpack(earlier.words))
        return Score(match=match, story=match, copy=copy, title=title, body=body)


def _fingerprint(bag: Bag, embedding: NDArray[np.float32]) -> Fingerprint:
    """Each title noun is a bucket: a cosine as low as 0.3 can rest on one word, which MinHash would miss."""
    headline = bag.passage.title_words if bag.passage.title else bag.words[:_MOST_NOUNS]
    nouns = bag.vector([word for word in headline if word[1] in ("noun", "name")])
    record = WordFingerprint(
        facts=facts_in(bag.words),
        title_words=nouns.pack(),
        words=bag.vector(bag.words).pack(),
        embedding=embedding.astype("<f2").tobytes(),
    )
    buckets = nouns.heaviest(_MOST_NOUNS).astype(np.uint64) * _SPREAD
    return Fingerprint(buckets, record.pack(), bag.counted)
