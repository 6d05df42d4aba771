"""Settings of the established methods and of the Korean analyzers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from newsfold.settings.fields import Group, require_between, setting

Measure = Literal["jaro-winkler", "levenshtein", "jaccard", "cosine", "ngram", "hamming"]
KoreanAnalyzer = Literal["mecab", "okt"]
METHODS = ("tfidf", "embedding", "title")


@dataclass(frozen=True, kw_only=True)
class Methods(Group):
    """Other scorers and analyzers"""

    measure: Measure = setting("jaro-winkler", "How the title scorer compares two titles.")
    name_weight: float = setting(1.5, "The weight of a name in the tfidf scorer. An ordinary word weighs 1.")
    event_weight: float = setting(1.2, "The weight of an event word in the tfidf scorer.")
    event_words: Path | None = setting(None, "A file of event words that replaces the built-in list.")
    model: str = setting(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "The embedding scorer's sentence-transformers model, by name or folder.",
    )
    title_threshold: float = setting(0.3, "The lowest cosine of title nouns at which embeddings are compared.")
    analyzer: KoreanAnalyzer = setting("mecab", "The analyzer that splits Korean into words.")
    stop_words: Path | None = setting(None, "A file of words to leave out, one on each line.")
    one_letter_words: Path | None = setting(None, "A file of the one-letter words to keep, one on each line.")
    unsplit_names: Path | None = setting(None, "A file of names that must not be split, one on each line.")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between("name_weight", self.name_weight, 0.1, 10)
        require_between("event_weight", self.event_weight, 0.1, 10)
        require_between("title_threshold", self.title_threshold, 0, 1)
