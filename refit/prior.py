"""Builds the prior: how rare each hashed term is in news of each language."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsfold.text.clean import Text
from newsfold.text.counts import TERM_SLOTS, TermCounts
from newsfold.text.language import LANGUAGES, Language
from newsfold.text.passage import read_passages
from newsfold.text.terms import MOST_PASSAGES, find_terms
from newsfold.text.tokens import Tokens
from newsfold.text.weights import RAREST, STEPS, Prior
from newsfold.text.words import Analyzer

Tally = NDArray[np.int32]
"""For each language, the articles that hold each term, and in a last column all its articles."""
_FEWEST_ARTICLES = 300


def tally_terms(texts: Sequence[Text], analyzers: Mapping[Language, Analyzer]) -> Tally:
    tally = np.zeros((len(LANGUAGES), TERM_SLOTS + 1), np.int32)
    texts = [text for text in texts if text.body]
    count = TermCounts().trial()
    for start in range(0, len(texts), MOST_PASSAGES):
        passages = read_passages(texts[start : start + MOST_PASSAGES], count, analyzers)
        terms = find_terms(passages, Tokens.of(passages))
        rows = np.array([LANGUAGES.index(passage.language) for passage in passages])
        np.add.at(tally, (rows[terms.owners], terms.slots), 1)
        np.add.at(tally[:, TERM_SLOTS], rows, 1)
    return tally


def make_prior(tallies: Iterable[Tally]) -> Prior:
    """Average the streams' square roots, so that a name which ruled one stream's day does not pass for common."""
    roots = np.zeros((len(LANGUAGES), TERM_SLOTS))
    streams = np.zeros((len(LANGUAGES), 1))
    for tally in tallies:
        enough = tally[:, -1:] >= _FEWEST_ARTICLES
        roots += enough * np.sqrt(tally[:, :-1] / np.maximum(tally[:, -1:], 1))
        streams += enough
    share = np.maximum((roots / np.maximum(streams, 1)) ** 2, np.exp(-RAREST))
    # Half a unit is as fine as the counts can tell, and packs far smaller.
    prior: Prior = (np.rint(-2 * np.log(share)) * STEPS / 2).astype(np.uint8)
    return prior


def save_prior(prior: Prior, path: Path) -> None:
    np.savez_compressed(path, rarity=prior)
