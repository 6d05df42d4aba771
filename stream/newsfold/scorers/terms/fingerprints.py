"""Makes the fingerprints of the learned and the cosine scorer: it analyses each text, and then weighs its terms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from newsfold.match.minhash import SCHEME
from newsfold.match.scorer import Fingerprint
from newsfold.scorers.terms.analysis import NOT_STORED, TERM, Analysis, analyses_of
from newsfold.scorers.terms.buckets import buckets_of
from newsfold.scorers.terms.packing import HEAD, TAIL, pack
from newsfold.text.clean import Text
from newsfold.text.counts import Count, TermCounts
from newsfold.text.language import Language
from newsfold.text.passage import passages_of, read_passages
from newsfold.text.recurring import sightings_of
from newsfold.text.terms import MOST_PASSAGES, ROLES, Terms
from newsfold.text.tokens import Places
from newsfold.text.weights import Prior, counted_slots, weigh
from newsfold.text.words import Analyzer

FORMAT = "1"
"""Raise it with any change after which stored fingerprints, even when upgraded, cannot be compared with new ones."""


@dataclass(frozen=True)
class Fingerprinter:
    analyzers: Mapping[Language, Analyzer]
    prior: Prior

    @property
    def shape(self) -> dict[str, str]:
        return {"fingerprint": FORMAT, "minhash": SCHEME, **self.analyzers["ko"].shape}

    def __call__(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        count = counts.look if len(texts) == 1 else counts.trial()
        return _weigh_all(self.analyse(texts, count), count)

    def analyse(self, texts: Sequence[Text], count: Count) -> list[Analysis]:
        return analyses_of(texts, read_passages(texts, count, self.analyzers), self.prior)

    def complete(
        self, analyses: Sequence[Analysis], text_of: Callable[[int], Text], counts: TermCounts
    ) -> list[Fingerprint]:
        """Gives the same as a call, from analyses that were made with any other counts.

        Where other sentences recur by these `counts`, the text is asked for by its number, and analysed again.
        """
        count = counts.trial()
        times = [count(_sentence_slots(each)).tolist() for each in analyses]
        checked, wrong = [], []
        for number, analysis in enumerate(analyses):
            guess = analysis.sightings
            sightings = sightings_of(guess.title, guess.sentences, times[number])
            checked.append(replace(analysis, sightings=sightings))
            if sightings.recurring != guess.recurring:
                wrong.append(number)
        texts = list(map(text_of, wrong))
        passages = passages_of(texts, lambda place, _: times[wrong[place]], self.analyzers)
        for number, analysis in zip(wrong, analyses_of(texts, passages, self.prior), strict=True):
            checked[number] = analysis
        return _weigh_all(checked, count)


def _weigh_all(analyses: Sequence[Analysis], count: Count) -> list[Fingerprint]:
    starts = range(0, len(analyses), MOST_PASSAGES)
    return [made for start in starts for made in _weigh(analyses[start : start + MOST_PASSAGES], count)]


def _weigh(analyses: Sequence[Analysis], count: Count) -> Iterator[Fingerprint]:
    rows = np.frombuffer(b"".join([each.terms for each in analyses]), TERM)
    sizes = [len(each.terms) // TERM.itemsize for each in analyses]
    owners = np.arange(len(analyses)).repeat(sizes)
    terms = Terms(rows["slot"].astype(np.intp), rows["repeats"], rows["role"], owners, np.array([0, *sizes]).cumsum())
    seen, added = [], []
    for analysis, slots in zip(analyses, counted_slots(terms, [each.language for each in analyses]), strict=True):
        is_reprint, sentences = analysis.sightings.is_reprint, _sentence_slots(analysis)
        seen.append(count(slots, 0 if is_reprint else 1))
        added.append(np.concatenate([sentences] if is_reprint else [sentences, slots]).astype(np.uint32))
    weights = weigh(terms, rows["prior"], seen)
    stored = (rows["stored_role"] != NOT_STORED).nonzero()[0]
    packed = pack(
        np.frombuffer(bytearray().join([each.head for each in analyses]), HEAD),
        np.frombuffer(b"".join([each.tail for each in analyses]), TAIL),
        owners.take(stored) * ROLES + rows["stored_role"].take(stored),
        terms.slots.take(stored),
        weights.take(stored),
        [wording for each in analyses for wording in (each.title_wording, each.body_wording)],
        [each.facts for each in analyses],
    )
    bands = np.frombuffer(b"".join([each.bands for each in analyses]), np.uint64).reshape(len(analyses), -1)
    return map(Fingerprint, buckets_of(bands, terms, weights), packed, added, [each.flaw for each in analyses])


def _sentence_slots(analysis: Analysis) -> Places:
    return np.frombuffer(analysis.sentence_slots, np.intp)
