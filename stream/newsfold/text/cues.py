"""What kind of article it is, as its headline or its shape gives away."""

import re

from newsfold.text.boilerplate import is_caption
from newsfold.text.passage import LEAD, Passage
from newsfold.text.titles import LONGEST_TITLE

_AS_TITLE = 40
"""The characters of a body that stand in for a missing title."""
_PLANNED = "buy|sell|acquire|merge|issue|offer|tender|cut|raise|close|open|launch|meet|visit|vote|resign|hold|start|end"
_PATTERNS = {  # Korean, Chinese, English
    "comment": (
        r"사설|칼럼|기자수첩|기고|시론|논평|인터뷰|일문일답|분석|전망|쟁점|이유|배경|왜 |초점|이슈|Q&A",
        r"[时锐快社热微漫]评|评论|观察|解读|专访|对话|综述|述评|侧记|为何|缘何|如何|背后|盘点|反思|反响",
        r"\b(?:analysis|opinion|interview|review|why|how|what|analysts?)\b",
    ),
    "opinion": (
        r"[\[【<][^\]】>]{0,10}(?:사설|칼럼|기자수첩|기고|시론|논평|만평)",
        r"(?:[时锐快社热微漫短网]评|社论|评论员?(?:文章)?|钟声)[]】:|丨]",
        r"^\W*(?:editorial|opinion|op-ed|column|commentary) ?[]:|-]",
    ),
    "correction": (r"[\[(<【](?:정정|수정|고침|바로잡)", r"更正", r"^\W*correct(?:ed|ion)\b|\(correct|\bcorrects\b"),
    "flash": (r"속보|1보", r"快讯|突发", r"\bbreaking\b"),
    "update": (r"종합|상보|[2-9]보", r"最新|升至|增至", r"\bupdate"),
    "exclusive": (r"단독", r"独家", r"\bexclusive\b"),
    "picture": (r"포토|사진|하는 [가-힣 ]{2,16}$", r"组图|图片", r"\bphotos?\b"),
    "question": (r"\?|까$|나$", r"\?", r"\?"),
    "quotation": (r"[\"“]", r"[\":]", r"[\"“:]"),
    "ahead": (
        r"예정|예고|[할될를] 듯|앞두고|임박|내일|검토|가능성|유력",
        r"将|拟|明[日天]|今晚|有望",
        r"\b(?:will|may|could|might|plans?|expected|likely|seen|mulls?|considers?|(?:set|about|poised|due) to)\b"
        rf"|\bto (?:{_PLANNED})\b",
    ),
    "again": (
        r"(?:^| )(?:또|다시|재차|또다시|추가) |[2-9]차|번째",
        r"再[次度发现遭]|又[一现]|第[二三2-9]次",
        r"\b(?:again|another|second|third|2nd|3rd)\b(?! q)",
    ),
    "head_count": (  # a figure above 1 that may count people
        r"(?<![\d·.])(?:[2-9]|\d\d+)(?:여? ?명|[^\d가-힣·.]|$)|(?:두|세|네|섯|곱|덟|홉|열) ?명",
        r"(?<![\d·.])(?:[2-9]|\d\d+|[二两三四五六七八九十百千])[多余]?(?:[人名死伤例]|[^\d一-鿿·.]|$)",
        r"(?:\b\d+|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen)|teen|ty)\b[^,:;]{0,24}"
        r"\b(?:dead|die|kill|injur|hurt|wound|missing|rescue|shot|people|cases)|\btoll\b",
    ),
    "reaction": (r"반박|비판|해명|사과|반발|환영", r"回应|外交部|驳斥|道歉", r"\b(?:denies|responds|rejects|says)\b"),
}
_IN_THE_FUTURE = {
    "ko": re.compile("예정|계획|전망|예상|방침"),
    "zh": re.compile("将|拟|预计"),
    "en": re.compile(r"\b(?:will|would|expected|likely|plans|may)\b"),
}
CUES = (*_PATTERNS, "caption", "lead_ahead")
_SEARCHES = {
    language: [
        (1 << bit, re.compile(patterns[column], flags).search) for bit, patterns in enumerate(_PATTERNS.values())
    ]
    for language, column, flags in (("ko", 0, 0), ("zh", 1, 0), ("en", 2, re.I), ("other", 2, re.I))
}


def cues_in(title: str, passage: Passage) -> int:
    """One bit for each of `CUES`. The title is the one that still has its tags."""
    title = title[:LONGEST_TITLE] or passage.body[:_AS_TITLE]
    is_ahead = _IN_THE_FUTURE.get(passage.language, _IN_THE_FUTURE["en"]).search(
        passage.body, 0, LEAD[passage.language]
    )
    cues = sum([bit for bit, search in _SEARCHES[passage.language] if search(title)])
    return cues | is_caption(passage.body) << len(_PATTERNS) | bool(is_ahead) << len(_PATTERNS) + 1
