"""Makes the scorer that the settings name."""

from pathlib import Path

from newsfold.match import cosine, learned
from newsfold.match.fingerprints import Fingerprinter
from newsfold.match.network import Model, load_model, shipped_model
from newsfold.match.scorer import Policy, Scorer
from newsfold.methods import make_method
from newsfold.settings import Settings
from newsfold.text.weights import shipped_prior
from newsfold.text.words import make_analyzers


def make_scorer(settings: Settings) -> Scorer:
    if settings.scorer not in ("learned", "cosine"):
        return make_method(settings)
    fingerprinter = fingerprinter_of(settings)
    if settings.scorer == "cosine":
        return cosine.CosineScorer(fingerprinter, with_thresholds(cosine.POLICY, settings))
    return learned.LearnedScorer(fingerprinter, with_thresholds(learned.POLICY, settings), model_of(settings))


def fingerprinter_of(settings: Settings) -> Fingerprinter:
    return Fingerprinter(make_analyzers(settings), shipped_prior())


def model_of(settings: Settings) -> Model:
    return load_model(Path(settings.weights)) if settings.weights else shipped_model()


def with_thresholds(policy: Policy, settings: Settings) -> Policy:
    """A scorer's own policy, with the thresholds that the user has set."""
    return policy._replace(
        duplicate=policy.duplicate if settings.threshold is None else settings.threshold,
        related=policy.related if settings.related_threshold is None else settings.related_threshold,
    )
