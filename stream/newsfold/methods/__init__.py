"""The methods that teams use today, each as a scorer. Importing this package loads none of them."""

from typing import TYPE_CHECKING

from newsfold.settings import Settings

if TYPE_CHECKING:
    from newsfold.match.scorer import Scorer


def make_method(settings: Settings) -> "Scorer":
    from newsfold.methods.embedding import EmbeddingScorer
    from newsfold.methods.tfidf import TfidfScorer
    from newsfold.methods.title import TitleScorer

    if settings.scorer == "tfidf":
        return TfidfScorer(settings)
    return EmbeddingScorer(settings) if settings.scorer == "embedding" else TitleScorer(settings)
