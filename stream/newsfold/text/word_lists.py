"""Users' word lists, and an analyzer that heeds them."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path

from newsfold.article import Article
from newsfold.settings import Settings
from newsfold.settings.methods import METHODS
from newsfold.text.clean import clean
from newsfold.text.language import language_of
from newsfold.text.plain import read_text
from newsfold.text.spelling import in_digits
from newsfold.text.words import Analyzer, Word

Words = frozenset[str]

_SEPARATOR = re.compile(r"[\r\n\t]|,(?!\d)|、")
_INSIDE_WORD = re.compile(r"(?<=[가-힣])[가-힣]|(?<=[A-Za-z])[A-Za-z]")
_INSIDE_LATIN_WORD = re.compile(r"(?<=[A-Za-z])[A-Za-z]")


def read_list(path: Path | None) -> Words:
    """One word a line, or several between commas. Each is spelled as the analyzers will see it, in lower case."""
    lines = read_text(Path(path).expanduser()).splitlines() if path else []
    text = clean(Article(id="", body="\n".join(line for line in lines if not line.lstrip().startswith("#")))).lines
    entries = (" ".join(entry.strip(" \"'").split()) for entry in _SEPARATOR.split(text))
    return frozenset(in_digits(entry, language_of(entry)).lower() for entry in entries if entry)


def digest_of(words: Iterable[str]) -> str:
    """Names a list by what is in it, whatever its file's name, order or encoding."""
    listed = sorted(words)
    digest = blake2b("\n".join(listed).encode(), digest_size=4).hexdigest()
    return f"{len(listed)} words ({digest})"


class WordLists:
    def __init__(self, settings: Settings) -> None:
        self.stop_words = read_list(settings.stop_words)
        self.one_letter_words = read_list(settings.one_letter_words)
        self.unsplit_names = read_list(settings.unsplit_names)
        # The default scorer's weights were fitted on all of MeCab's words.
        self.drops_letters = settings.scorer in METHODS or settings.analyzer == "okt" or bool(self.one_letter_words)
        self._name_lengths: dict[str, set[int]] = {}
        for name in self.unsplit_names:
            self._name_lengths.setdefault(name[0], set()).add(len(name))

    @property
    def shape(self) -> dict[str, str]:
        lists = {
            "stop_words": self.stop_words,
            "one_letter_words": self.one_letter_words,
            "unsplit_names": self.unsplit_names,
        }
        return {setting: digest_of(words) for setting, words in lists.items() if words}

    def keeps(self, word: Word) -> bool:
        text, tag = word[0].lower(), word[1]
        is_letter = self.drops_letters and len(text) == 1 and tag != "number"
        return text not in self.stop_words and (not is_letter or text in self.one_letter_words)

    def names_in(self, text: str) -> Iterator[tuple[int, int]]:
        """Where the unsplit names stand. The longest wins, and only a Korean particle may be attached to one."""
        end = 0
        for start, character in enumerate(text):
            lengths = self._name_lengths.get(character.lower())
            if not lengths or start < end or _INSIDE_WORD.match(text, start):
                continue
            ends = [
                start + length
                for length in lengths
                if start + length <= len(text)
                and text[start : start + length].lower() in self.unsplit_names
                and not _INSIDE_LATIN_WORD.match(text, start + length)
            ]
            if ends:
                end = max(ends)
                yield start, end


class Listed:
    """Another analyzer's words, with the user's lists applied."""

    def __init__(self, analyzer: Analyzer, lists: WordLists) -> None:
        self._analyzer = analyzer
        self._lists = lists
        self.shape = analyzer.shape | lists.shape

    def words(self, text: str) -> list[Word]:
        words = self._analyzer.words(text)
        if self._lists.unsplit_names:
            words = _with_names(words, text, list(self._lists.names_in(text)))
        return [word for word in words if self._lists.keeps(word)]


def _with_names(words: list[Word], text: str, names: list[tuple[int, int]]) -> list[Word]:
    """Put each name in the place of the words that it overlaps."""
    placed: dict[int, Word] = {start: (text[start:end], "name") for start, end in names}
    taken = {place for start, end in names for place in range(start, end)}
    end = 0
    for word, tag in words:
        start = text.find(word, end)
        end = start + len(word)
        if taken.isdisjoint(range(start, end)):
            placed[start] = word, tag
    return [placed[start] for start in sorted(placed)]
