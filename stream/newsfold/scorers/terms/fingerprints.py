"""Makes the fingerprints of the learned and the cosine scorer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import add

import mmh3
import numpy as np
from numpy.typing import NDArray

from newsfold.match.minhash import SCHEME
from newsfold.match.scorer import Facts, Fingerprint
from newsfold.scorers.terms.buckets import buckets_of
from newsfold.scorers.terms.packing import HEAD, ROLE_SHIFT, SLOT_SHIFT, Unpacked, pack
from newsfold.text.clean import Text
from newsfold.text.counts import Count, TermCounts
from newsfold.text.cues import cues_in
from newsfold.text.days import days_in
from newsfold.text.gazetteer import provinces_named
from newsfold.text.language import LANGUAGES, Language
from newsfold.text.passage import LEAD, Passage, read_passages
from newsfold.text.stages import DEATH, body_stages, end_stages, title_stages
from newsfold.text.terms import KINDS, MOST_PASSAGES, ROLES, ZONES, Terms, find_terms
from newsfold.text.tokens import DIGIT, Tokens
from newsfold.text.tolls import toll_in
from newsfold.text.weights import Prior, counted_slots, heaviest, weigh
from newsfold.text.wording import wordings
from newsfold.text.words import Analyzer

FORMAT = "1"
"""Raise it with any change that gives a text other buckets or other packed bytes."""
_SKETCH = 256


@dataclass(frozen=True)
class Fingerprinter:
    analyzers: Mapping[Language, Analyzer]
    prior: Prior

    @property
    def shape(self) -> dict[str, str]:
        return {"fingerprint": FORMAT, "minhash": SCHEME, **self.analyzers["ko"].shape}

    def __call__(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        with counts.trial() as count:
            groups = (texts[start : start + MOST_PASSAGES] for start in range(0, len(texts), MOST_PASSAGES))
            return [made for group in groups for made in self._fingerprint(group, count)]

    def _fingerprint(self, texts: Sequence[Text], count: Count) -> Iterator[Fingerprint]:
        passages = read_passages(texts, count, self.analyzers)
        tokens = Tokens.of(passages)
        terms = find_terms(passages, tokens)
        seen, added = [], []
        for passage, slots in zip(passages, counted_slots(terms, passages), strict=True):
            seen.append(count(slots, 0 if passage.is_reprint else 1))
            own = [passage.sentences] if passage.is_reprint else [passage.sentences, slots]
            added.append(np.concatenate(own).astype(np.uint32))
        terms, weights = heaviest(terms, weigh(terms, passages, self.prior, seen))
        buckets = buckets_of(passages, tokens, terms, weights)
        packed = _packed(texts, passages, tokens, terms, weights)
        return map(Fingerprint, buckets, packed, added)


def _packed(
    texts: Sequence[Text], passages: Sequence[Passage], tokens: Tokens, terms: Terms, weights: NDArray[np.uint8]
) -> list[bytes]:
    parts = wordings(tokens)
    cells, size = terms.owners * ROLES + terms.roles, len(texts) * ROLES
    exact = weights.astype(np.float64)
    heads = np.zeros(len(texts), HEAD)
    heads["terms"] = terms.first[1:] - terms.first[:-1]
    heads["title_tokens"] = [len(title) for title in parts[::2]]
    heads["body_tokens"] = [len(body) for body in parts[1::2]]
    heads["title_length"] = [len(passage.title) for passage in passages]
    heads["body_length"] = [min(len(passage.body), 0xFFFF) for passage in passages]
    _note_signs(heads, texts, passages)
    heads["weights"] = np.minimum(np.bincount(cells, exact, size), 0xFFFF).reshape(-1, ROLES)
    heads["squares"] = np.bincount(cells, exact * exact, size).reshape(-1, len(ZONES), len(KINDS)).sum(2)

    head_bytes, width = heads.tobytes(), HEAD.itemsize
    term_bytes = (terms.slots.astype("<u4") << SLOT_SHIFT | terms.roles.astype("<u4") << ROLE_SHIFT | weights).tobytes()
    joined = map(add, parts[::2], parts[1::2])
    bounds = pairwise((4 * terms.first).tolist())
    return [
        pack(head_bytes[n * width : (n + 1) * width], term_bytes[start:end], wording, passages[n].title, facts)
        for n, ((start, end), wording, facts) in enumerate(zip(bounds, joined, _facts(passages, tokens), strict=True))
    ]


def _note_signs(heads: NDArray[np.void], texts: Sequence[Text], passages: Sequence[Passage]) -> None:
    """Fill in what is known of each article apart from its terms."""
    heads["cues"] = [cues_in(text.title, passage) for text, passage in zip(texts, passages, strict=True)]
    heads["title_stages"] = [title_stages(passage.title, passage.language) for passage in passages]
    heads["stages"] = heads["title_stages"] | [body_stages(passage.body, passage.language) for passage in passages]
    heads["end_stages"] = [end_stages(passage.body, passage.language) for passage in passages]
    heads["toll"] = [
        toll_in(f"{passage.title}. {passage.body[: 3 * LEAD[passage.language]]}", passage.language) if has_death else 0
        for passage, has_death in zip(passages, (heads["stages"] & DEATH).tolist(), strict=True)
    ]
    heads["title_provinces"] = [provinces_named(dict(each.title_words), each.language) for each in passages]
    heads["provinces"] = [provinces_named(dict(each.title_words + each.lead_words), each.language) for each in passages]
    heads["days"] = [days_in(passage.body, passage.language) for passage in passages]
    heads["language"] = [LANGUAGES.index(text.language) for text in texts]
    heads["asides"] = [mmh3.hash("|".join(passage.asides), signed=False) for passage in passages]
    heads["first_sentence"] = [mmh3.hash(passage.first_sentence, signed=False) for passage in passages]
    for name in ("source", "id", "url"):
        heads[name] = [mmh3.hash(getattr(text, name), signed=False) for text in texts]


def _facts(passages: Sequence[Passage], tokens: Tokens) -> list[Facts]:
    figures = np.flatnonzero(tokens.kinds == DIGIT)
    spans = zip(tokens.starts.take(figures).tolist(), tokens.ends.take(figures).tolist(), strict=True)
    numbers = [tokens.text[start:end] for start, end in spans]
    bounds = pairwise(np.searchsorted(figures, tokens.first[::2]).tolist())
    return [
        Facts(
            list({word: None for word, tag in passage.title_words + passage.lead_words if tag == "name"}),
            list(dict.fromkeys(numbers[start:end])),
        )
        for passage, (start, end) in zip(passages, bounds, strict=True)
    ]


def sketch_of(packed: bytes) -> bytes:
    """A signed-hash projection of the TF-IDF vector."""
    terms = Unpacked([packed]).terms([0])
    sums = np.bincount(terms >> SLOT_SHIFT & (2 * _SKETCH - 1), terms & 0xFF, 2 * _SKETCH)
    vector = sums[:_SKETCH] - sums[_SKETCH:]
    return bytes(np.rint(vector * (127 / max(np.abs(vector).max(), 1))).astype(np.int8))
