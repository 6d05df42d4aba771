"""Tells a headline from what stands around it. A part is noise only on evidence, and is otherwise content."""

import re

from msgspec import Struct

from newsfold.text.language import in_any_language
from newsfold.text.noise import is_counter, without_addresses

LONGEST_TITLE = 300
_SHORTEST_HEADLINE, _WHOLE_HEADLINE, _CUT_HEADLINE = 12, 24, 45  # bytes

_BRACKET = re.compile(
    r"\[(?P<square>[^\[\]]{1,30})\]|【(?P<black>[^【】]{1,30})】|\(([^()]{1,24})\)|[<《〈]([^<>《》〈〉]{1,14})[>》〉]"
)
_AFTER_QUOTATION = re.compile(r"""(?<=["”'’]) ?[<〈]([^<>〈〉]{2,10})[>〉]$""")
_PREFIX = re.compile(r"([A-Z]{3,10}(?: \d\d?)?(?=-)|[A-Za-z]{3,10}(?: \d\d?)?(?= ?:)|[一-鿿]{1,2}(?=[:/》]))\s?.\s?")
_SEPARATOR = re.compile(r"( [-–—:<»·]{1,2} | ?[|│丨_] ?|(?<=[一-鿿])[-—]+(?=[\w.]{2,10}$))")
_CUT_OFF = re.compile(r"(?:[A-Za-z\d,.]*| [가-힣])\.\.\.$")
_TAG = re.compile(in_any_language("tags"))
_OUTLET = re.compile(in_any_language("outlets"))
_ERROR = re.compile(
    rf"\W*(?:\d{{3}}\W*)?(?:{in_any_language('error_titles')})(?:\W*\d{{3}}|\S{{0,5}})\W*|\d{{3}}", re.I
)
_NAME = re.compile(r"(?:The )?[A-Z][\w.'&!-]*(?: (?:of |& )?[A-Z][\w.'&!-]*){0,2}|[가-힣A-Za-z]{2,7}|[一-鿿]{2,4}")
_CREDIT = re.compile(r" By ([\w.]+)$")
_HAN = re.compile("[一-鿿]")
_NOT_LETTERS = re.compile(r"[\W_]+")


class Headline(Struct, gc=False):
    text: str
    labels: list[str] = []
    """What stood in brackets or before a bar, and is no known tag. It may name a column, or what this is about."""
    guesses: list[str] = []
    """What was removed because it looks like an outlet's name or a tag. It may as well be a town, or "Cancelled"."""
    is_cut: bool = False
    is_error: bool = False
    """The title is that of an error page or of the whole site."""


def headline_of(title: str, source: str = "", url: str = "", body: str = "") -> Headline:
    found = Headline("")
    title = without_addresses(title[:LONGEST_TITLE])
    rest = _without_brackets(title, source, url, body, found) or title
    if (prefix := _PREFIX.match(rest)) and _is_tag(prefix[1]):
        rest = rest[prefix.end() :]
    if source and rest.endswith(source) and (before := rest[: -len(source)].rstrip()).endswith(tuple("-–—|/:")):
        rest = before[:-1].rstrip()
    if _SEPARATOR.search(rest):
        rest = _without_sides(_SEPARATOR.split(rest), source, url, found)
    if " By " in rest and (credit := _CREDIT.search(rest)) and _is_outlet(credit[1], source, url):
        rest = rest[: credit.start()]
    if rest.endswith((">", "〉")) and (agency := _AFTER_QUOTATION.search(rest)):
        found.guesses.append(agency[1])
        rest = rest[: agency.start()]
    if _ERROR.fullmatch(rest) or (source and rest == source):
        return Headline("", is_error=True)
    cut = _CUT_OFF.search(rest) if rest.endswith("...") and len(rest.encode()) >= _CUT_HEADLINE else None
    found.text, found.is_cut = rest[: cut.start()] if cut else rest, bool(cut)
    return found


def _without_brackets(title: str, source: str, url: str, body: str, found: Headline) -> str:
    """Tags, counters and outlets go. A label goes too, and is noted in `found`."""

    def unbracket(bracket: re.Match[str]) -> str:
        words, is_last = bracket[bracket.lastindex or 0].strip(), bracket.end() == len(title)
        may_be_label = bracket["square"] or bracket["black"]
        is_name_of_a_work = bracket[0][0] in "<《〈" and bracket.start() > 0 and not is_last
        if is_name_of_a_work:
            return bracket[0]
        if _is_tag(words) or is_counter(words, body if is_last else ""):
            return " "
        if _has_tag(words):
            found.guesses.append(words)
            return " "
        if len(title.encode()) - len(bracket[0].encode()) < _SHORTEST_HEADLINE:
            return bracket[0]
        if (may_be_label or is_last) and _is_outlet(words, source, url):
            return " "
        if may_be_label:
            found.labels.append(words)
        return " " if may_be_label else bracket[0]

    return " ".join(_BRACKET.sub(unbracket, title).split())


def _without_sides(pieces: list[str], source: str, url: str, found: Headline) -> str:
    """Parts and separators alternate in `pieces`. An outlet's name takes with it all that stands further out."""
    parts, separators = pieces[::2], ["", *pieces[1::2]]
    known = [_is_outlet(part, source, url) or _is_tag(part) or is_counter(part) for part in parts]
    noise = [is_known or _has_tag(part) for part, is_known in zip(parts, known, strict=True)]
    wholes = (n for n, part in enumerate(parts) if not noise[n] and len(part.encode()) >= _WHOLE_HEADLINE)
    main = next(wholes, max(range(len(parts)), key=lambda n: (not noise[n], len(parts[n]))))
    end = next((n for n in range(main + 1, len(parts)) if noise[n] or "<" in separators[n]), len(parts))
    while end > main + 1 and _is_short_tail(parts[end - 1], parts[main]):
        end -= 1
    removed = [n for n in range(len(parts)) if n >= end or (n < main and noise[n])]
    found.guesses += [parts[n] for n in removed if parts[n] and not known[n]]
    before = [parts[n] for n in range(main) if not noise[n]]
    if len(parts[main].encode()) >= _WHOLE_HEADLINE and separators[main].strip() in ("|", "│", "丨"):
        found.labels += before
        before = []
    return " ".join(before + parts[main:end])


def _is_short_tail(tail: str, headline: str) -> bool:
    """It looks like a name. Where every word of the headline has a capital, a capital tells less."""
    most_spaces = 3 if any(word.islower() and len(word) > 3 for word in headline.split()) else 1
    is_name = _NAME.fullmatch(tail) and tail.removeprefix("The ").count(" ") <= most_spaces
    return bool(is_name) and len(headline.encode()) >= _WHOLE_HEADLINE


def _is_tag(words: str) -> bool:
    """It tells only the kind of article."""
    return _has_tag(words) and not any(map(str.isalpha, _TAG.sub("", words)))


def _has_tag(words: str) -> bool:
    return bool(_TAG.search(words)) and words.count(" ") <= 1 and len(words.encode()) <= 20


def host_of(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].removeprefix("www.")


def _is_outlet(words: str, source: str, url: str) -> bool:
    """It is the source or the host, or is named as outlets are and is no clause."""
    letters = _NOT_LETTERS.sub("", words).casefold()
    names = _NOT_LETTERS.sub("", source).casefold(), *source.split("."), *host_of(url).replace("-", "").split(".")
    if letters and (letters in names or letters.removeprefix("the") in names):
        return True
    if words.isascii():
        return bool(_OUTLET.search(words)) and sum(word.islower() for word in words.split()) <= 1 and len(words) < 45
    return bool(_OUTLET.search(words)) and words.count(" ") <= 1 and len(_HAN.findall(words)) < 8
