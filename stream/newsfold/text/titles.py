"""Tells a headline from what stands around it: tags, a column's name, keywords and the outlet's name."""

import re
from typing import NamedTuple

LONGEST_TITLE = 300
_SHORT_HEADLINE = 25  # bytes

_BRACKET = re.compile(r"\[([^\[\]]{1,14})\]|【([^【】]{1,14})】")
_TAG = re.compile(
    r"^<(?:사진|포토|속보|단독)[^<>]{0,8}>"
    r"|\((?:종합|상보|속보|영상|사진|전문|\d보|组图|图|视频|高清|VIDEO|[Vv]ideo|PHOTOS?|[Pp]hotos?)[^()]{0,4}\)"
    r"|^(?:UPDATE ?\d*|RPT|REFILE|CORRECTED|BREAKING|EXCLUSIVE|Breaking|Exclusive|Update|WATCH|快讯|独家) ?[-:|]"
    r"|(?: < [^<]{1,12}){1,3} < 기사본문.*| : 네이버 \w+$|[-—]+[\w.]{1,8}(?:网|报|在线)$"
)
_COLUMN = re.compile(r"^([一-鿿·“”\"]{2,14}) ?[|丨](?=[^|]{10,}$)")
_SEPARATOR = re.compile(r" [-–|] | ?[|_]")
_GENRE = re.compile(
    r"속보|단독|종합|상보|\d보|포토|사진|영상|그래픽|현장|특징주|快讯|独家|突发|图|视频|直播"
    r"|(?i:video|photo|pic\b|\b(?:watch|live)\b|update|breaking|exclusive)"
)
_OUTLET = re.compile(
    r"(?:뉴스\d?|일보|신문|경제|방송|투데이|타임[스즈]|데일리|닷컴|저널|비즈|뉴시스|한겨레|연합|(?<!电)网|[报社]|电视?台|在线|之家|频道|新闻|财经)$"
    r"|\.(?:com|net|org|co)\b|TV\b|\b(?:KBS|MBC|SBS|JTBC|YTN|MBN|BBC|CNN|CNBC|NPR|AP|Reuters|Bloomberg|Yahoo|Guardian)"
    r"|\b(?:ABC|CBS|NBC|FOX|Fox|[KW][A-Z]{2,3}) ?\d|\b(?:News|Channel|Weather)\b"
    r"|\b(?:Times|Post|Journal|Herald|Tribune|Daily|Today)$"
)
_HAN = re.compile("[一-鿿]")


class Headline(NamedTuple):
    text: str
    asides: list[str]
    """What stood in brackets or after a separator, and is no known tag or outlet: it may be what this is about."""


def headline_of(title: str, source: str = "") -> Headline:
    title = title[:LONGEST_TITLE]
    asides = ["".join(names) for names in _BRACKET.findall(title)]
    rest = _TAG.sub(" ", _BRACKET.sub(" ", title)).strip()
    if column := _COLUMN.match(rest):
        asides.append(column[1])
        rest = rest[column.end() :]
    first, *parts = map(str.strip, _SEPARATOR.split(rest))
    text = first
    for part in parts:
        if text and _is_outlet(part, source):
            break
        asides.append(part)
        if len(text.encode()) < _SHORT_HEADLINE or _is_clause(part):
            text = f"{text} {part}"
    text = " ".join(text.split()) or title
    return Headline(text, [aside for aside in asides if aside not in first and is_aside(aside, source)])


def is_aside(words: str, source: str) -> bool:
    return not (_is_outlet(words, source) or (_GENRE.search(words) and not _is_clause(words)))


def _is_outlet(words: str, source: str) -> bool:
    """An outlet's name or slogan is short, or has no verb, which in English shows as a word in lower case."""
    if source and words.casefold() == source.casefold():
        return True
    if words.isascii():
        return bool(_OUTLET.search(words)) and sum(word.islower() for word in words.split()) <= 2
    return bool(_OUTLET.search(words)) and not _is_clause(words)


def _is_clause(words: str) -> bool:
    if words.isascii():
        return words.count(" ") >= 3
    return words.count(" ") >= 2 or len(_HAN.findall(words)) >= 8
