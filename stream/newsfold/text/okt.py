"""Open Korean Text, through konlpy and a JVM inside this process."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from newsfold.errors import MissingExtra, NewsfoldError
from newsfold.text.words import Mecab, Tag, Word

_TAGS: Mapping[str, Tag] = {
    "Noun": "noun",
    "Alpha": "name",
    "Number": "number",
    "Verb": "predicate",
    "Adjective": "predicate",
}
# Okt takes seconds over a thousand syllables with no space.
_LONG_RUN = re.compile(r"\S{20}(?=\S)")


class Okt:
    """Okt has no tag for proper nouns, so a noun is a name where MeCab finds the same word to be one."""

    def __init__(self) -> None:
        self.shape = {"analyzer": "okt"}
        self._tagger = _tagger()
        self._mecab = Mecab()

    def words(self, text: str) -> list[Word]:
        names = {word for word, tag in self._mecab.words(text) if tag == "name"}
        tagged = self._tagger.pos(_LONG_RUN.sub(r"\g<0> ", text))
        return [(word, "name" if word in names else _TAGS[tag]) for word, tag in tagged if tag in _TAGS]


@cache
def _tagger() -> Any:
    try:
        import jpype
        import konlpy
    except ImportError:
        raise MissingExtra("--analyzer okt", "okt") from None
    java = Path(konlpy.__file__).with_name("java")
    try:
        if not jpype.isJVMStarted():
            # Not konlpy's own start, whose JVM would take SIGTERM and Ctrl-C away from the worker.
            classpath = [java / "bin", *java.glob("*.jar")]
            jpype.startJVM("-Xrs", "-Xmx1g", "-Dfile.encoding=UTF8", classpath=classpath, convertStrings=True)
    except (OSError, ValueError):
        raise NewsfoldError("--analyzer okt needs Java. Install a JRE, or set JAVA_HOME to one") from None
    return konlpy.tag.Okt()
