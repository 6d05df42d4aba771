"""What a page has around its report: bylines, counters, captions, notices and links to other articles."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from newsfold.text.language import Language, any_of, in_any_language, vocabulary

_SENTENCE = re.compile(r"""(?=\S)[▶▷☞■◀ ]{0,8}+(?:[^.!?。\n▶▷☞■◀]++|\.(?<!다\.)(?=[0-9a-z]))++[.!?。]*+["'”’]?""")
STOPS = tuple(".!?。\"'”’")

_ASIAN_STOPS = ("다.", "。")
_LONGEST_NOTICE, _LONGEST_CAPTION, _LONGEST_LINE = 300, 200, 60
LONGEST_PHOTO = 450
_LONGEST_COUNT = 20
"""Of a counter that is a whole sentence."""
_LONGEST_LINKS, _LEAST_REPORT = 600, 80
_FULL_STOP = r"다\.|。|[a-z]\.(?:\s|$)"

_COUNTED = re.compile(in_any_language("counters"))
_KNOWN = re.compile(rf"(?:(?:{_COUNTED.pattern}|{in_any_language('counter_fillers')})(?![a-z])|[\W\d_])++")
_COUNT = re.compile(r"\d|ago|now|방금|刚刚")
_AGE = re.compile(
    r"(?:\w+ )?\d+ ?(?:\w+ ago|min(?:ute)? read|(?:분|시간) ?전(?= ?[|·])|(?:分钟|小时)前(?= ))\W+(?![a-z])"
)
_TALLY = re.compile(r"(?:(?:[^\W\d]+ ){0,3}\d[\d,.]*+(?: [^\W\d]+){0,2}(?: [|·•/])? ?){1,3}")
_WORD = re.compile(r"[^\W\d]{4,}|[가-힣一-鿿]{2,}")
_CREDIT = re.compile(r"/|\d{4}\.|ⓒ|©|사진|연합뉴스|뉴스1|뉴시스|.{0,20}(?:기자|제공)\b")
_PHOTO_DATE = re.compile(r"[가-힣)]\. ?\d{4}\.\d\d?\.\d\d?(?:\.|\.? ?/\S+)$")
_LIST_FOLLOWS = re.compile(r"(?:다음|아래)[과와] 같")
_ADDRESS = re.compile(r"(?:https?://|\b(?:[a-z\d-]++\.){1,3}[a-z]{2,8}/)[\w/?=&%#~+:@.-]*[\w/=]", re.ASCII)
_HAS_ADDRESS = re.compile(r"/(?:/|(?<=[a-z]{2}/))")
_LEAST_POST = 30
"""With fewer bytes than this around it, a link is what the text is about."""
_STATEMENT_ENDS = ("。", ".", '."', ".”", "。”")


class _Patterns(NamedTuple):
    bylines: re.Pattern[str]
    signatures: re.Pattern[str]
    notices: re.Pattern[str]
    site_talk: re.Pattern[str]
    retractions: re.Pattern[str]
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
    lists = words.signatures, words.notices, words.site_talk, words.retractions, words.captions
    return _Patterns(*map(re.compile, (bylines, *map(any_of, lists), links)))


def news_sentences(body: str, language: Language) -> list[str]:
    """A body's sentences and lines, less the noise."""
    patterns = _patterns(language)
    body = without_addresses(body)
    age = _AGE.match(body)
    body = patterns.bylines.sub("\n", f"\n{body[age.end() if age else 0 :]}")
    links = patterns.links.search(body, max(len(body) - _LONGEST_LINKS, _LEAST_REPORT))
    sentences: list[str] = _SENTENCE.findall(body[: links.start()] if links else body)
    kept = without_noise(map(str.rstrip, sentences), language)
    if language == "ko":
        kept = _without_caption(_without_links(kept) if "▶" in body else kept)
    return _without_tallies(kept, body) if len(kept) > 2 else kept


def without_noise(sentences: Iterable[str], language: Language) -> list[str]:
    """Less the notices, and the short lines that are signatures or counters."""
    has_notice, is_signature = _patterns(language).notices.search, _patterns(language).signatures.fullmatch
    return [
        each
        for each in sentences
        if (len(each) > _LONGEST_NOTICE or not has_notice(each) or not _is_notice(each, language))
        and (
            len(each) > (_LONGEST_COUNT if each.endswith(_ASIAN_STOPS) else _LONGEST_LINE)
            or not (is_signature(each) or is_counter(each))
        )
    ]


def without_addresses(text: str) -> str:
    """Two links may lead to one page, and a shortener makes a new one for every post."""
    rest = _ADDRESS.sub(" ", text) if _HAS_ADDRESS.search(text) else text
    return rest if rest is text or len(rest.strip().encode()) >= _LEAST_POST else text


def is_statement(sentence: str, language: Language) -> bool:
    """It is a full sentence. In Korean, it also ends as those of a report do."""
    return sentence.endswith("다." if language == "ko" else _STATEMENT_ENDS)


def _is_notice(sentence: str, language: Language) -> bool:
    """It has the words of a notice. So may a sentence of the report, which neither starts so nor speaks to readers."""
    if not is_statement(sentence, language) or is_site_talk(sentence, language):
        return True
    return language != "ko" and bool(_patterns(language).notices.match(sentence.lstrip("([【*※ ")))


def is_counter(words: str, body: str = "") -> bool:
    """Known words of counters and ages. Beside a `body`, also bare numbers with a few words that it never uses."""
    lower = words.lower()
    if _KNOWN.fullmatch(lower) and _COUNT.search(lower) and _COUNTED.search(lower):
        return True
    if not (body and len(words) < _LONGEST_LINE and _TALLY.fullmatch(words)):
        return False
    own = [word for word in _WORD.findall(lower) if not _KNOWN.fullmatch(word)]
    rest = body.replace(words, "").lower() if own else ""
    return bool(own) and not any(word in rest or word.endswith(("ed", "ing", "dead")) for word in own)


def is_caption(text: str, language: Language) -> bool:
    """It is a sentence or two, and tells what someone is doing."""
    return len(text) < _LONGEST_CAPTION and bool(_patterns(language).captions.search(text)) and text.count("다.") <= 2


def is_photo(text: str, language: Language) -> bool:
    """The whole text is a caption. An agency's may be longer, and then ends with the picture's date and its credit."""
    return is_caption(text, language) or (len(text) < LONGEST_PHOTO and bool(_PHOTO_DATE.search(text[-40:])))


def starts_with_credit(sentence: str) -> bool:
    """Where a crawler has lost the line breaks, a picture's credit runs into the next sentence."""
    return bool(_CREDIT.match(sentence))


def is_site_talk(sentence: str, language: Language) -> bool:
    return bool(_patterns(language).site_talk.search(sentence))


def is_retraction(sentence: str, language: Language) -> bool:
    return len(sentence) <= _LONGEST_NOTICE and bool(_patterns(language).retractions.search(sentence))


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
        if is_caption(sentence, "ko") and starts_with_credit(sentences[number + 1]):
            after = sentences[number + 1 :]
            if sum(map(len, after)) > _LONGEST_CAPTION:
                return sentences[:number] + after[len(after[0]) < 25 :]
    return sentences
