"""The one place where an analyzer is chosen for each language."""

from collections.abc import Mapping

from newsfold.settings import Settings
from newsfold.text.language import Language
from newsfold.text.okt import Okt
from newsfold.text.word_lists import Listed, WordLists
from newsfold.text.words import Analyzer, Jieba, Mecab, Spaced, WordByWord


def make_analyzers(settings: Settings, *, word_by_word: bool = False) -> Mapping[Language, Analyzer]:
    """`word_by_word` is for a scorer that compares characters, and needs only a rough idea of each word's kind."""
    korean: Analyzer = Okt() if settings.analyzer == "okt" else WordByWord(Mecab()) if word_by_word else Mecab()
    analyzers: dict[Language, Analyzer] = {"ko": korean, "zh": Jieba(), "en": Spaced(), "other": Spaced()}
    lists = WordLists(settings)
    if lists.shape or lists.drops_letters:
        return {language: Listed(analyzer, lists) for language, analyzer in analyzers.items()}
    return analyzers
