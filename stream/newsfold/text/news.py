"""What an article says, apart from noise. It depends on no counts, so two crawls of one version give the same."""

import re

from msgspec import Struct
from rapidfuzz.distance import Prefix

from newsfold.text.language import LEAD, Language, in_any_language
from newsfold.text.noise import LONGEST_PHOTO, STOPS, is_photo, news_sentences
from newsfold.text.titles import Headline, headline_of

_CUT_OFF = re.compile(
    r"[A-Za-z\d,.]*(?: ?\[?\.{3,}+\]?)++(?: ?(?:\[\+\d+ chars\]|\W?[^\W\d]+(?: [^\W\d]+)?\W{0,2}))?\s*$"
)
_LONGEST_CUT, _LONGEST_LINK = 50, 18
_LONGEST_NAME = 6
_LONGEST_SUMMARY = 1000
_STOPS = tuple(map(str.encode, STOPS))
_LEAST_HEADLINE, _BEFORE_HEADLINE = 10, 60
_AFTER_HEADLINE = re.compile(r"$|\s++(?![a-z])")
_LABEL = re.compile(r"\[([^\[\]\d]{1,14})\] ?")
_DATE_LINE = re.compile(rf"\s*+(?:{in_any_language('date_lines')})[ \r]*\n(?=\s*\S)")


class News(Struct, gc=False):
    title: bytes
    """The headline and its `asides`. Like `body`, it has no spaces: the two are for hashing."""
    body: bytes
    """Without its mark of a cut, so that the body of a teaser is the start of the whole one."""
    length: int
    """Of that body, in characters."""
    is_cut: bool
    """The body stops short: in mid-sentence, or at a mark such as an ellipsis."""
    is_whole: bool
    """A full report, and no caption, flash or teaser."""
    headline: Headline
    asides: list[str]
    """What was set aside on a guess. Two outlets word it differently, but one outlet changes it for a reason."""
    sentences: list[str]


def read_news(title: str, lines: str, language: Language, source: str, url: str) -> News:
    """`lines` is the body with its line breaks."""
    headline = headline_of(title, source, url, lines)
    body = "" if _is_title_again(title, lines, source) else _without_headline(lines, headline.text)
    if dateline := _DATE_LINE.match(body):
        body = body[dateline.end() :]
    cut = _cut_at(body)
    sentences = news_sentences(body[:cut], language)
    if sentences and (label := _LABEL.match(sentences[0])):
        in_body = headline_of(f"{label[0]}{'-' * 20}", source)
        headline.labels += in_body.labels
        headline.guesses += in_body.guesses
        sentences[0] = sentences[0][label.end() :]
    bare, length = squeezed("".join(sentences))
    is_long = length > LEAD[language] and (length >= LONGEST_PHOTO or not is_photo(bare.decode(), language))
    is_cut = cut is not None or (bool(bare) and not bare.endswith(_STOPS))
    asides = [*headline.labels, *headline.guesses, *([dateline[0].strip()] if dateline else [])]
    bare_title, _ = squeezed("|".join([*asides, headline.text]))
    return News(bare_title, bare, length, is_cut, is_long and cut is None, headline, asides, sentences)


def squeezed(text: str) -> tuple[bytes, int]:
    """With plain quotation marks and no spaces, and how many characters that leaves."""
    spaced = text.replace("“", '"').replace("”", '"').replace("‘", "'").replace("’", "'").encode()
    bare = spaced.translate(None, b" \t\r")
    return bare, len(text) - len(spaced) + len(bare)


def _cut_at(body: str) -> int | None:
    """Where a teaser ends: before its mark, a link such as "Read more", and half a word or figure."""
    start = max(len(body) - _LONGEST_CUT, 0)
    found = _CUT_OFF.search(body, start) if "..." in body[start:] else None
    if not found:
        return None
    link = found[0].rpartition("...")[2].strip()
    is_text = len(link) > _LONGEST_LINK or link.endswith(STOPS)
    return None if is_text else found.start()


def _is_title_again(title: str, lines: str, source: str) -> bool:
    """Some feeds give the headline and the outlet's name as a summary."""
    if not lines.lstrip().startswith(title[:1]):
        return False
    body = " ".join(lines[:_LONGEST_SUMMARY].split())
    shared = Prefix.similarity(title, body)
    if 2 * shared <= len(title) or len(body) > len(title) + _BEFORE_HEADLINE:
        return False
    others = [word for word in body[shared:].split() if word not in title and word not in source]
    return not others or (len(others) == 1 and len(others[0]) <= _LONGEST_NAME and not others[0].islower())


def _without_headline(body: str, headline: str) -> str:
    """Many pages print it again above the text, where it would pass for a lead that bears it out."""
    start = body.find(headline, 0, len(headline) + _BEFORE_HEADLINE) if len(headline) >= _LEAST_HEADLINE else -1
    if start >= 0 and not body[start - 1 : start].isalnum() and _AFTER_HEADLINE.match(body, start + len(headline)):
        return f"{body[:start]}\n{body[start + len(headline) :]}"
    return body
