"""Cuts a body, as it is published, into whole sentences that could be quoted."""

import re
from collections.abc import Iterator
from itertools import islice

_FIRST, _LAST = 8, 2
"""Only so many sentences are wanted. News stands at the top, and a late addition at the end."""
_ENDING = 600
"""The last sentences are looked for in so many characters."""
_SHORTEST_BYTES, _LONGEST_BYTES, _LONGEST = 20, 800, 400
_LONGEST_CREDIT = 50
_LONGEST_LABEL = 15

_END = re.compile(
    r"""[.!?。！？]
        (?: (?<=[。！？])
          | (?<=[가-힣].) (?![.\d]) (?!["'”’][가-힣]) | (?<=다\.) (?=\d)
          | (?<![.…].) (?=["'”’)]*+ \s*+ $)
          | (?<![.…].) (?<!\b[A-Zv]\.) (?<!\b[A-Zv][a-z]\.) (?<!\b[A-Z][a-z]{2}\.) (?<!\b[A-Z][a-z]{3}\.)
            (?<!\.[a-z]\.) (?=["'”’)]*+ \s++ [^a-z\d])
        ) (?:[”’」』)]|["'](?!\w))*+""",
    re.VERBOSE,
)
"""Where a sentence may end. An ellipsis does not end one, nor does a short word that may be Mr., U.S. or p.m.

Nor does the stop of a Korean quotation that a particle joins to the rest of its sentence."""
_OPENING, _CLOSING = re.compile("[(\\[（【“「『《]"), re.compile("[)\\]）】”」』》]")
_WRAPPED = re.compile(r"\n(?<=[a-z,]\n)[a-z]")
_PARAGRAPH, _LINE = re.compile(r".+(?:\n\S.*)*"), re.compile(r".+")
_DATELINE = re.compile(
    r"""(?: [\[【〔] [^\]】〕]{1,40}+ [\]】〕] \s*
          | [(<（] [^)>）]{1,40}+ [)>）] \s*
          | [\u200b\ufeff] \s*
          | [^=.]{0,30}+ = \s*
          | [^()]{0,40}+ \( [^()]{2,20}+ \) \ ? [-–—]+ \s*
          | [A-Z][A-Z\ ]{2,20} (?:,\ [\w.\ ]{2,15}?)? \ ? (?:-\ |--|[–—]) \s*
          | [가-힣]{2,4} \ \w{0,2}기자 \s
          | (?=[一-鿿]) [\w\ ]{0,20} (?:日[电電]|[讯訊](?=[\s(（])) \s*
          | (?![据據]) \w{1,7} [网網社] (?:[讯訊]|消息) (?:\(\w+\))? [：:]? (?!称|稱|[，,])
        )*""",
    re.VERBOSE,
)
"""What may stand before a sentence: a label, a reporter's name, or a place and an agency."""
_START = re.compile(r"""["'“‘「『《$£€]?[^\W_a-z]""")
_CAPITAL = re.compile(r"""["'“‘]?[A-Z][a-z ]""")
_NO_PROSE = re.compile(r"[ⓒ©]| {4}|\.(?<=[가-힣].)(?<![다요죠까].)$")
"""A credit or a wide gap shows that lines have run together. A Korean label ends in a noun, not in a verb."""
_ELLIPSIS = re.compile(r"\.\.\.|…")


def quotable_sentences(body: str) -> list[str]:
    """Those at the top and at the end, without a dateline. Each stands in the body as it is."""
    paragraphs = _PARAGRAPH if _WRAPPED.search(body) else _LINE
    top = list(islice(_sentences(body, paragraphs, 0), _FIRST))
    if len(top) == _FIRST:
        # The first of these may have begun before the place where the search starts.
        top += list(_sentences(body, paragraphs, max(len(body) - _ENDING, 0)))[1:][-_LAST:]
    if len(body) <= _ENDING and _is_cut(body):
        # An excerpt may leave words out, and may start in the middle of a sentence.
        starts_whole = _CAPITAL.match(body) or _without_dateline(body) != body
        top = [each for each in top[0 if starts_whole else 1 :] if not _ELLIPSIS.search(each)]
    return [each for each in map(_without_dateline, dict.fromkeys(top)) if _is_whole(each)]


def _sentences(body: str, paragraphs: re.Pattern[str], start: int) -> Iterator[str]:
    """What has no stop at its end, such as a subheading, is left out. So is a caption with its credit."""
    for found in paragraphs.finditer(body, start):
        paragraph = found[0]
        is_last = found.end() == len(body)
        is_label = found.start() == 0 and not is_last and _is_label(paragraph)
        if is_label or (len(paragraph) <= _LONGEST and _ends_in_a_credit(paragraph, may_be_cut=is_last)):
            continue
        begin = 0
        for end in _END.finditer(paragraph):
            sentence = paragraph[begin : end.end()]
            if _unclosed(sentence) <= 0 or len(sentence) > _LONGEST:
                yield sentence.strip()
                begin = end.end()


def _is_label(line: str) -> bool:
    """A few Chinese words above a report name its picture, though they end with a stop."""
    return len(line) <= _LONGEST_LABEL and line.endswith("。")


def _ends_in_a_credit(paragraph: str, *, may_be_cut: bool) -> bool:
    """A few words with no stop follow its last sentence. At the body's end, they may also be a cut sentence."""
    if paragraph.endswith(("다.", "。")):
        return False
    ends = list(_END.finditer(paragraph, max(len(paragraph) - _LONGEST_CREDIT, 0)))
    rest = paragraph[ends[-1].end() :].strip() if ends else ""
    return bool(rest) and not _is_cut(rest) and (not may_be_cut or rest.startswith("（"))


def _is_cut(text: str) -> bool:
    return bool(_ELLIPSIS.search(text[-20:]))


def _unclosed(sentence: str) -> int:
    """How many more brackets and quotations it opens than it closes."""
    return sentence.count('"') % 2 or len(_OPENING.findall(sentence)) - len(_CLOSING.findall(sentence))


def _without_dateline(sentence: str) -> str:
    return _DATELINE.sub("", sentence, 1)


def _is_whole(sentence: str) -> bool:
    has_fit_length = _SHORTEST_BYTES <= len(sentence.encode()) <= _LONGEST_BYTES and len(sentence) <= _LONGEST
    return has_fit_length and bool(_START.match(sentence)) and not (_unclosed(sentence) or _NO_PROSE.search(sentence))
