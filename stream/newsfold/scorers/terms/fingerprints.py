"""Makes the fingerprints of the learned and the cosine scorer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from newsfold.match.minhash import SCHEME
from newsfold.match.scorer import Facts, Fingerprint
from newsfold.scorers.terms.buckets import buckets_of
from newsfold.scorers.terms.packing import pack
from newsfold.scorers.terms.signs import heads_of, tails_of
from newsfold.text.clean import Text
from newsfold.text.counts import Count, TermCounts
from newsfold.text.language import Language
from newsfold.text.passage import Passage, read_passages
from newsfold.text.terms import MOST_PASSAGES, ROLES, find_terms
from newsfold.text.tokens import DIGIT, Tokens
from newsfold.text.weights import Prior, counted_slots, kept_terms, prior_steps, weigh
from newsfold.text.wording import wordings
from newsfold.text.words import Analyzer

FORMAT = "1"
"""Raise it with any change after which stored fingerprints, even when upgraded, cannot be compared with new ones."""
_MOST_NUMBERS = 16


@dataclass(frozen=True)
class Fingerprinter:
    analyzers: Mapping[Language, Analyzer]
    prior: Prior

    @property
    def shape(self) -> dict[str, str]:
        return {"fingerprint": FORMAT, "minhash": SCHEME, **self.analyzers["ko"].shape}

    def __call__(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        count = counts.trial()
        passages = read_passages(texts, count, self.analyzers)
        heads, tails = heads_of(texts, passages), tails_of(texts, passages)
        groups = (slice(start, start + MOST_PASSAGES) for start in range(0, len(texts), MOST_PASSAGES))
        return [made for some in groups for made in self._fingerprint(heads[some], tails[some], passages[some], count)]

    def _fingerprint(
        self, heads: NDArray[np.void], tails: NDArray[np.void], passages: Sequence[Passage], count: Count
    ) -> Iterator[Fingerprint]:
        tokens = Tokens.of(passages)
        terms = find_terms(passages, tokens)
        seen, added = [], []
        for passage, slots in zip(passages, counted_slots(terms, passages), strict=True):
            seen.append(count(slots, 0 if passage.is_reprint else 1))
            own = [passage.slots] if passage.is_reprint else [passage.slots, slots]
            added.append(np.concatenate(own).astype(np.uint32))
        steps = prior_steps(terms, passages, self.prior)
        weights = weigh(terms, steps, seen)
        kept, roles = kept_terms(terms, steps, passages)
        is_joined = np.array([part and passage.language == "zh" for passage in passages for part in (False, True)])
        packed = pack(
            heads,
            tails,
            terms.owners.take(kept) * ROLES + roles,
            terms.slots.take(kept),
            weights.take(kept),
            wordings(tokens, is_joined),
            list(_facts(passages, tokens)),
        )
        flaws = [passage.flaw for passage in passages]
        return map(Fingerprint, buckets_of(passages, tokens, terms, weights), packed, added, flaws)


def _facts(passages: Sequence[Passage], tokens: Tokens) -> Iterator[Facts]:
    figures = np.flatnonzero(tokens.kinds == DIGIT)
    text, starts, ends = tokens.text, tokens.starts.take(figures).tolist(), tokens.ends.take(figures).tolist()
    bounds = pairwise(np.searchsorted(figures, tokens.first[::2]).tolist())
    for passage, (first, last) in zip(passages, bounds, strict=True):
        names = [word for word, tag in passage.title_words + passage.lead_names if tag == "name"]
        yield Facts(names, [text[starts[n] : ends[n]] for n in range(first, last)[:_MOST_NUMBERS]])
