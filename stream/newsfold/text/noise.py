"""What a page has around its report: bylines, counters, captions, notices and links to other articles."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from newsfold.text.language import Language, any_of, in_any_language, vocabulary

SENTENCE = re.compile(r"""(?=\S)[▶▷☞■◀ ]*+(?:[^.!?。！？\n▶▷☞■◀]++|\.(?=[0-9a-z]))++[.!?。！？]*+["'”’]?""")
STOPS = tuple(".!?。\"'”’")

_LONGEST_NOTICE, _LONGEST_CAPTION, _LONGEST_LINE = 300, 200, 60
_LONGEST_LINKS, _LEAST_REPORT = 600, 80
_FULL_STOP = r"다\.|。|[a-z]\.(?:\s|$)"

_COUNTED = in_any_language("counters")
_COUNTER_PART = rf"(?:{_COUNTED}|{in_any_language('counter_fillers')})(?![a-z])|[\W\d_]"
_COUNTER = re.compile(rf"(?=.*?(?:{_COUNTED}))(?=.*?(?:\d|ago|now|방금|刚刚))(?:{_COUNTER_PART})++", re.I)
_KNOWN = re.compile(_COUNTER_PART)
_AGE = re.compile(
    r"(?:\w+ )?\d+ ?(?:\w+ ago|min(?:ute)? read|(?:분|시간) ?전(?= ?[|·])|(?:分钟|小时)前(?= ))\W+(?![a-z])"
)
_TALLY = re.compile(r"(?:(?:[^\W\d]+ ){0,3}\d[\d,.]*+(?: [^\W\d]+){0,2}(?: [|·•/])? ?){1,3}")
_WORD = re.compile(r"[^\W\d]{4,}|[가-힣一-鿿]{2,}")
_CREDIT = re.compile(r"/|\d{4}\.|ⓒ|©|사진|연합뉴스|뉴스1|뉴시스|.{0,20}(?:기자|제공)\b")
_LIST_FOLLOWS = re.compile(r"(?:다음|아래)[과와] 같")


class _Patterns(NamedTuple):
    bylines: re.Pattern[str]
    signatures: re.Pattern[str]
    notices: re.Pattern[str]
    site_talk: re.Pattern[str]
    captions: re.Pattern[str]
    links: re.Pattern[str]
    """A heading with no full sentence after it."""


@cache
def _patterns(language: Language) -> _Patterns:
    words = vocabulary("en" if language == "other" else language)
    bylines = any_of(words.bylines)
    for name, part in words.parts.items():
        bylines = bylines.replace(name, part)
    links = rf"(?:{any_of(words.link_headings)})[:\]】\s▶](?s:(?!{_FULL_STOP}).)*+\Z"
    lists = words.signatures, words.notices, words.site_talk, words.captions
    return _Patterns(*map(re.compile, (bylines, *map(any_of, lists), links)))


def news_sentences(body: str, language: Language) -> list[str]:
    """A body's sentences and lines, less the noise."""
    patterns = _patterns(language)
    age = _AGE.match(body)
    body = patterns.bylines.sub("\n", f"\n{body[age.end() if age else 0 :]}")
    links = patterns.links.search(body, max(len(body) - _LONGEST_LINKS, _LEAST_REPORT))
    sentences: list[str] = SENTENCE.findall(body[: links.start()] if links else body)
    kept = [sentence for sentence in map(str.rstrip, sentences) if not is_noise(sentence, language)]
    if language == "ko":
        kept = _without_caption(_without_links(kept) if "▶" in body else kept)
    return _without_tallies(kept, body) if len(kept) > 2 else kept


def is_noise(sentence: str, language: Language) -> bool:
    patterns, length = _patterns(language), len(sentence)
    if length <= _LONGEST_LINE and (patterns.signatures.fullmatch(sentence) or _COUNTER.fullmatch(sentence)):
        return True
    return length <= _LONGEST_NOTICE and bool(patterns.notices.search(sentence))


def is_counter(words: str, body: str = "") -> bool:
    """Known words of counters and ages. Beside a `body`, also bare numbers with a few words that it never uses."""
    if _COUNTER.fullmatch(words):
        return True
    if not (body and len(words) < _LONGEST_LINE and _TALLY.fullmatch(words)):
        return False
    own = [word for word in _WORD.findall(words.lower()) if not _KNOWN.fullmatch(word)]
    rest = body.replace(words, "").lower() if own else ""
    return bool(own) and not any(word in rest or word.endswith(("ed", "ing", "dead")) for word in own)


def is_caption(text: str, language: Language) -> bool:
    return len(text) < _LONGEST_CAPTION and bool(_patterns(language).captions.search(text))


def without_site_talk(sentences: Iterable[str], language: Language) -> Iterator[str]:
    return filterfalse(_patterns(language).site_talk.search, sentences)


def _without_tallies(sentences: list[str], body: str) -> list[str]:
    """A counter in unknown words is a line of its own at the top, or the last. A table has more such lines."""
    first, last = sentences[0], sentences[-1]
    top = sentences[1].endswith(STOPS) and f"\n{first}\n" in body and is_counter(first, body)
    bottom = sentences[-2].endswith(STOPS) and not last.endswith(STOPS)
    return sentences[top : len(sentences) - (bottom and is_counter(last, body))]


def _without_links(sentences: list[str]) -> list[str]:
    """Arrows after a report's last sentence are links. Elsewhere they mark a list's items or an interview's answers."""
    for number in reversed(range(len(sentences))):
        if "다." in sentences[number] and "▶" not in sentences[number]:
            if _LIST_FOLLOWS.search(sentences[number]):
                break
            return sentences[:number] + [each for each in sentences[number:] if "▶" not in each]
    return sentences


def _without_caption(sentences: list[str]) -> list[str]:
    """Drop a photo's caption from the top of a report. Where the caption is the whole article, it stays."""
    for number, sentence in enumerate(sentences[:-1][:5]):
        if is_caption(sentence, "ko") and _CREDIT.match(sentences[number + 1]):
            after = sentences[number + 1 :]
            if sum(map(len, after)) > _LONGEST_CAPTION:
                return sentences[:number] + after[len(after[0]) < 25 :]
    return sentences
