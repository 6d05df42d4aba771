"""Splits text into tagged words, with one analyzer for each language."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import chain
from typing import Any, Literal, Protocol

from newsfold.text.language import vocabulary

Tag = Literal["noun", "name", "number", "predicate"]
Word = tuple[str, Tag]

_REMEMBERED_WORDS = 30_000


class Analyzer(Protocol):
    @property
    def shape(self) -> dict[str, str]:
        """The settings that its words depend on."""

    def words(self, text: str) -> list[Word]:
        """The words that carry meaning, in order and as they stand in `text`, which is clean and of bounded length."""


class Mecab:
    """Korean morphemes. Particles and endings are left out."""

    _TAGS: Mapping[str, Tag] = {
        **dict.fromkeys(("NNG", "XR", "SH"), "noun"),
        **dict.fromkeys(("NNP", "SL"), "name"),
        **dict.fromkeys(("SN", "NR"), "number"),
        **dict.fromkeys(("VV", "VA"), "predicate"),
    }

    def __init__(self) -> None:
        self.shape = {"analyzer": "mecab"}

    def words(self, text: str) -> list[Word]:
        fields = _mecab().parse(text).split("\t")
        tags = map(self._tag, fields[1::2])
        return [(word, tag) for word, tag in zip(fields[::2], tags, strict=False) if tag]

    @staticmethod
    @cache
    def _tag(tags: str) -> Tag | None:
        """A contracted verb such as 졌 has its ending's tag too: VV+EP."""
        first, contracted, _ = tags.partition("+")
        return None if contracted and first[0] != "V" else Mecab._TAGS.get(first)


@cache
def _mecab() -> Any:
    import mecab_ko

    return mecab_ko.Tagger(r'-F "%m\\t%f[0]\\t" -U "%m\\t%f[0]\\t" -E ""')


class WordByWord:
    """An analyzer that is asked once about each written word. News repeats its words, so that is far quicker."""

    _WRITTEN = re.compile(r"\w+")

    def __init__(self, analyzer: Analyzer) -> None:
        self.shape = analyzer.shape
        self._words = lru_cache(_REMEMBERED_WORDS)(analyzer.words)

    def words(self, text: str) -> list[Word]:
        return list(chain.from_iterable(map(self._words, self._WRITTEN.findall(text))))


class Jieba:
    """Chinese words."""

    _TAGS: Mapping[str, Tag] = {
        **dict.fromkeys(("n", "ng", "vn", "an", "j", "l", "i", "s", "b"), "noun"),
        **dict.fromkeys(("nr", "nrt", "nrfg", "ns", "nt", "nz", "eng"), "name"),
        **dict.fromkeys(("v", "a"), "predicate"),
        "m": "number",
    }

    def __init__(self) -> None:
        self.shape = {"analyzer": "jieba"}

    def words(self, text: str) -> list[Word]:
        import rjieba  # loads its dictionary, which a Korean stream never needs

        return [(word, self._TAGS[tag]) for word, tag in rjieba.tag(text) if tag in self._TAGS]


class Spaced:
    """Words between spaces. A capital marks a name, in a text that is not all capitalised."""

    _WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]{2,}")
    _STOP_WORDS = frozenset(vocabulary("en").stop_words.split())

    def __init__(self) -> None:
        self.shape = {"analyzer": "spaced"}

    def words(self, text: str) -> list[Word]:
        words = list(filter(None, map(self._tagged, self._WORD.findall(text))))
        if 4 * sum([word.islower() for word, _ in words]) > len(words):
            return [(word, "name") if word[0].isupper() else (word, tag) for word, tag in words]
        return words

    @staticmethod
    @lru_cache(maxsize=_REMEMBERED_WORDS)
    def _tagged(word: str) -> Word | None:
        if word.lower() in Spaced._STOP_WORDS:
            return None
        return word, "number" if word[0].isdigit() else "predicate" if word.endswith(("ed", "ing")) else "noun"
