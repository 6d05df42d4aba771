"""Makes the scorer that the settings name."""

from collections.abc import Callable
from pathlib import Path

from newsfold.match.scorer import Scorer
from newsfold.scorers import cosine
from newsfold.scorers.embedding import EmbeddingScorer
from newsfold.scorers.learned import scorer as learned
from newsfold.scorers.learned.network import Model, load_model, shipped_model
from newsfold.scorers.terms.fingerprints import Fingerprinter
from newsfold.scorers.tfidf import TfidfScorer
from newsfold.scorers.title import TitleScorer
from newsfold.settings import Settings
from newsfold.text.analyzers import make_analyzers
from newsfold.text.weights import shipped_prior

_WORD_SCORERS: dict[str, Callable[[Settings], Scorer]] = {
    "tfidf": TfidfScorer,
    "embedding": EmbeddingScorer,
    "title": TitleScorer,
}


def make_scorer(settings: Settings) -> Scorer:
    if settings.scorer in _WORD_SCORERS:
        return _WORD_SCORERS[settings.scorer](settings)
    fingerprinter = fingerprinter_of(settings)
    if settings.scorer == "cosine":
        return cosine.CosineScorer(fingerprinter, cosine.POLICY.with_thresholds(settings))
    return learned.LearnedScorer(fingerprinter, learned.POLICY.with_thresholds(settings), model_of(settings))


def fingerprinter_of(settings: Settings) -> Fingerprinter:
    return Fingerprinter(make_analyzers(settings, word_by_word=True), shipped_prior())


def model_of(settings: Settings) -> Model:
    return load_model(Path(settings.weights)) if settings.weights else shipped_model()
