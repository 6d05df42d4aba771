"""The first and larger part of making a fingerprint: all that needs no weights. Another process can do it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from newsfold.events import Flaw
from newsfold.match.scorer import Facts
from newsfold.scorers.terms.buckets import bands_of
from newsfold.scorers.terms.signs import heads_of, tails_of
from newsfold.text.clean import Text
from newsfold.text.language import Language
from newsfold.text.passage import Passage
from newsfold.text.recurring import Sightings
from newsfold.text.terms import MOST_PASSAGES, ROLES, find_terms
from newsfold.text.tokens import DIGIT, Tokens
from newsfold.text.weights import Prior, kept_terms, prior_steps
from newsfold.text.wording import wordings

TERM = np.dtype([("slot", "<u4"), ("repeats", "u1"), ("role", "u1"), ("prior", "u1"), ("stored_role", "u1")])
NOT_STORED = ROLES
"""The `stored_role` of a term that is counted and may give a bucket, but is not packed."""

_MOST_NUMBERS = 16


class Analysis(Struct, array_like=True, gc=False):
    """Of one article. Its arrays are bytes, which are quick to send between processes and to join."""

    language: Language
    flaw: Flaw | None
    sightings: Sightings
    """The rest of the analysis holds only while the same sentences recur."""
    sentence_slots: bytes
    terms: bytes
    """An array of `TERM`."""
    bands: bytes
    head: bytes
    tail: bytes
    title_wording: str
    body_wording: str
    facts: Facts


def analyses_of(texts: Sequence[Text], passages: Sequence[Passage], prior: Prior) -> list[Analysis]:
    heads, tails = heads_of(texts, passages), tails_of(texts, passages)
    analyses: list[Analysis] = []
    for start in range(0, len(passages), MOST_PASSAGES):
        group = passages[start : start + MOST_PASSAGES]
        tokens = Tokens.of(group)
        terms, bands, facts = _terms(group, tokens, prior), bands_of(group, tokens), list(_facts(group, tokens))
        words = wordings(tokens, np.array([part and each.language == "zh" for each in group for part in (False, True)]))
        analyses += [
            Analysis(
                language=passage.language,
                flaw=passage.flaw,
                sightings=passage.sightings,
                sentence_slots=passage.slots.tobytes(),
                terms=terms[n],
                bands=bands[n].tobytes(),
                head=heads[start + n : start + n + 1].tobytes(),
                tail=tails[start + n : start + n + 1].tobytes(),
                title_wording=words[2 * n],
                body_wording=words[2 * n + 1],
                facts=facts[n],
            )
            for n, passage in enumerate(group)
        ]
    return analyses


def _terms(passages: Sequence[Passage], tokens: Tokens, prior: Prior) -> list[bytes]:
    terms = find_terms(passages, tokens)
    steps = prior_steps(terms, passages, prior)
    kept, roles = kept_terms(terms, steps, passages)
    rows = np.empty(len(steps), TERM)
    rows["slot"], rows["role"], rows["prior"] = terms.slots, terms.roles, steps
    rows["repeats"] = np.minimum(terms.repeats, 255)
    rows["stored_role"] = NOT_STORED
    rows["stored_role"][kept] = roles
    return [rows[start:end].tobytes() for start, end in pairwise(terms.first.tolist())]


def _facts(passages: Sequence[Passage], tokens: Tokens) -> Iterator[Facts]:
    figures = np.flatnonzero(tokens.kinds == DIGIT)
    text, starts, ends = tokens.text, tokens.starts.take(figures).tolist(), tokens.ends.take(figures).tolist()
    bounds = pairwise(np.searchsorted(figures, tokens.first[::2]).tolist())
    for passage, (first, last) in zip(passages, bounds, strict=True):
        names = [word for word, tag in passage.title_words + passage.lead_names if tag == "name"]
        yield Facts(names, [text[starts[n] : ends[n]] for n in range(first, last)[:_MOST_NUMBERS]])
