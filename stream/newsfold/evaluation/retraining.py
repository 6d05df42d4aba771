"""Refits the learned scorer on a user's labels."""

from collections.abc import Sequence

from newsfold.errors import NewsfoldError
from newsfold.evaluation.examples import Fingerprinted, labelled_examples
from newsfold.evaluation.fitting import refit
from newsfold.evaluation.labels import Stream
from newsfold.scorers.factory import fingerprinter_of, model_of
from newsfold.scorers.learned.network import Model
from newsfold.settings import Settings


def retrain(streams: Sequence[Stream], settings: Settings) -> Model:
    model, fingerprinter = model_of(settings), fingerprinter_of(settings)
    letters = {letter[0] for stream in streams for label in stream.labels for letter in label.earlier.values()}
    if letters.isdisjoint("CS") or letters.isdisjoint("RD"):
        raise NewsfoldError("training needs pairs of both kinds under `earlier`: some marked C or S, and some R or D")
    parts = [
        labelled_examples(stream, Fingerprinted(stream.articles, fingerprinter, settings.window_seconds))
        for stream in streams
    ]
    return refit(model, parts)
