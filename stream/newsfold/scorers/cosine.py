"""The plain scorer: TF-IDF cosine of the bodies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from newsfold.match.candidates import chunks
from newsfold.match.scorer import Facts, Fingerprint, Pairs, Policy, Quotable, Score
from newsfold.match.themes import Theme
from newsfold.scorers.adds import most_novel, sentences_of
from newsfold.scorers.terms.fingerprints import Fingerprinter
from newsfold.scorers.terms.overlap import Overlap, roles, zones
from newsfold.scorers.terms.packing import Unpacked
from newsfold.scorers.terms.summaries import is_made_of
from newsfold.scorers.terms.themes import themes_of
from newsfold.scorers.words.vectors import in_bytes
from newsfold.text.clean import Text
from newsfold.text.counts import TERM_SLOTS, TermCounts
from newsfold.text.language import LANGUAGES
from newsfold.text.terms import term_slots
from newsfold.text.tokens import Tokens
from newsfold.text.weights import COMMON
from newsfold.text.wording import share_taken, wordings

POLICY = Policy(duplicate=0.5, related=0.25, copy=0.8, chain_floor=0.25)
_SKETCH = 128
_BODY, _BODY_IN_TEXT = roles("body"), np.outer(roles("body"), zones("text")).ravel()
_TEXTS_AT_ONCE = 64
"""Each has a bit in the table of terms that were told."""


@dataclass(frozen=True)
class CosineScorer:
    fingerprinter: Fingerprinter
    policy: Policy

    @property
    def shape(self) -> dict[str, str]:
        return self.fingerprinter.shape

    def fingerprint(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        return self.fingerprinter(texts, counts)

    def score(self, pairs: Pairs) -> list[Score]:
        articles = Unpacked(pairs.packed)
        overlaps = (Overlap(articles, pairs.new[some], pairs.earlier[some]) for some in chunks(pairs.new))
        return [score for overlap in overlaps for score in self._score(overlap, pairs)]

    def sketches(self, packed: Sequence[bytes]) -> list[bytes]:
        """Signed-hash projections of the TF-IDF vectors."""
        articles, width = Unpacked(packed), 2 * _SKETCH
        cells = np.arange(0, width * len(packed), width).repeat(articles.sizes) + (articles.slots & width - 1)
        sums = np.bincount(cells, articles.weights, width * len(packed)).reshape(-1, width)
        return in_bytes(sums[:, :_SKETCH] - sums[:, _SKETCH:])

    def themes(self, packed: Sequence[bytes]) -> list[Theme]:
        return themes_of(packed)

    def adds(self, articles: Sequence[Quotable], earlier: Sequence[Sequence[bytes]]) -> list[list[str]]:
        groups = (slice(start, start + _TEXTS_AT_ONCE) for start in range(0, len(articles), _TEXTS_AT_ONCE))
        return [added for some in groups for added in self._adds(articles[some], earlier[some])]

    def is_made_of(self, packed: bytes, earlier: bytes) -> bool:
        return is_made_of(Unpacked([packed, earlier]))

    def taken(self, new: bytes, source: bytes) -> float:
        articles, both = Unpacked([new, source]), np.arange(2)
        (title, source_title), (body, source_body) = articles.titles(both), articles.bodies(both)
        return share_taken(body or title, source_title + source_body)

    def facts(self, packed: bytes) -> Facts:
        return Unpacked([packed]).facts(0)

    def _score(self, overlap: Overlap, pairs: Pairs) -> list[Score]:
        body, total = overlap.body_cosine(), overlap.articles.totals.take(overlap.new, 0) @ _BODY
        copy = np.where(total > 0, overlap.found(of_new=True) @ _BODY_IN_TEXT / np.maximum(total, 1), body)
        rows = zip(body.tolist(), copy.tolist(), overlap.cosine("title").tolist(), strict=True)
        return [Score(match=body, story=body, copy=copy, title=title, body=body) for body, copy, title in rows]

    def _adds(self, texts: Sequence[Quotable], earlier: Sequence[Sequence[bytes]]) -> list[list[str]]:
        """A sentence is as new as its terms that the earlier articles lack, unless one has it word for word."""
        sentences = list(map(sentences_of, texts))
        if not any(sentences):
            return [[] for _ in texts]
        owners = np.repeat(np.arange(len(texts)), list(map(len, sentences)))
        languages = np.array([LANGUAGES.index(each.gist.language) for each in texts]).take(owners)
        tokens = Tokens([each.compared for own in sentences for each in own])
        starts, slots = term_slots(tokens)
        sentence = np.searchsorted(tokens.part_starts, starts, "right") - 1

        articles = Unpacked([packed for own in earlier for packed in own])
        bounds = list(pairwise(accumulate(map(len, earlier), initial=0)))
        bits, told = np.uint64(1) << np.arange(len(texts), dtype=np.uint64), np.zeros(TERM_SLOTS, np.uint64)
        np.bitwise_or.at(told, articles.slots, bits.repeat(list(map(len, earlier))).repeat(articles.sizes))
        is_new = told.take(slots) & bits.take(owners.take(sentence)) == 0
        rarity = self.fingerprinter.prior.take(languages.take(sentence) * TERM_SLOTS + slots)
        novelty = np.bincount(sentence, rarity * (is_new & (rarity >= COMMON)), len(owners))

        is_joined = languages == LANGUAGES.index("zh")
        every = np.arange(len(articles.sizes))
        said = list(map(str.__add__, articles.titles(every), articles.bodies(every)))
        old = ["".join(said[start:end]) for start, end in bounds]
        for n, (wording, owner) in enumerate(zip(wordings(tokens, is_joined), owners.tolist(), strict=True)):
            inner = wording[1:-1] if is_joined[n] and len(wording) > 4 else wording
            novelty[n] = 0 if inner in old[owner] else novelty[n] + 1
        spans = pairwise(accumulate(map(len, sentences), initial=0))
        return [
            most_novel(own, novelty[slice(*span)].tolist(), each.gist)
            for each, own, span in zip(texts, sentences, spans, strict=True)
        ]
