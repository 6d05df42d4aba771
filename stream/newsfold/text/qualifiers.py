"""Small words that make a headline about someone else, or about something that has not happened."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from newsfold.text.language import Language

_KINDS = {  # Korean, Chinese, English
    "parent": (
        "부친|모친|부모|아버지|어머니|아빠|엄마|장모|조부|조모",
        "[父母]亲|父母|[之其养继岳祖][父母]|爸爸|妈妈",
        "(?:grand|step)?(?:father|mother|parent)s?|dad|m[ou]m",
    ),
    "child": (
        "아들|딸(?!기)|[장차][남녀]|자녀|사위|며느리|손[자녀]",
        "儿子|女儿|[之其独长][子女]|女婿|孙[子女]",
        "(?:grand|step)?(?:son|daughter)s?",
    ),
    "partner": (
        "아내|남편|배우자|연인|[남여]자 ?친구|[남여]친",
        "[之前其]?妻子?|丈夫|夫人|[男女]友",
        "wife|husband|widow|spouse|fianc[eé]e?|(?:boy|girl)friend",
    ),
    "kin": (
        "[친남여]?동생|친형|누나|언니|오빠|조카|처남|사촌",
        "哥哥|弟弟|姐姐|妹妹|胞[兄弟姐妹]|侄[子女]",
        "(?:brother|sister|nephew|niece|cousin|uncle|aunt)s?",
    ),
    "aide": (
        "보좌[관진]|비서|최?측근|참모|매니저|경호원|변호인",
        "秘书(?!长)|助[理手]|亲信|经纪人|保镖",
        "(?:aide|advis[eo]r|assistant|staffer|associate|lawyer|bodyguard)s?|ally",
    ),
    "deputy": (
        "(?:경제|사회)?부(?=[회사시의원총]장|위원장|총[리재]|통령|지사|대표|군수)",
        "副(?![本作])",
        "deputy|vice",
    ),
    "former": (
        "전직? ?(?=[회사시의원총]장|대통령|총리|장관|대표)",
        "[原前]任?(?=董事长|总[统理裁经]|首相|[市省县局部行]长)",
        "former|ex",
    ),
    "unit": (
        "자회사|계열사|협력 ?(?:업체|사)|하청",
        "[子分]公司|供应商|旗下",
        "(?:unit|supplier|affiliate|contractor)s?|subsidiary",
    ),
    "committee": ("상임위|법사위|소위|[가-힣]{2,4}위(?:원회)?(?= ?통과| ?의결)", "委员会", "(?:sub)?committee|panel"),
    "team": ("여자(?= ?(?:부|대표|[가-힣]구))|u-?[12][0-9]", "u-?[12][0-9]", "women|(?:under|u)-?[12][0-9]"),
    "part": ("일부|부분|절반", "部分|局部|半数", "part(?:ial|ially|ly|s? of)|half of"),
    "denial": (
        "거부|부인|일축|루머|가짜|오보|사실무근",
        "辟谣|谣言|不实|否认|拒绝",
        "den(?:y|ies|ied)|refuses?|hoax|false|fake",
    ),
    "hedge": (
        "촉구|요[구청]|청구|구형|신청(?!자)|권고|건의|제안|결의|추진(?!회의|위|단)|시도|모색|협상|논의"
        "|우려|위기|기로|초읽기|직전|눈앞|확실|뻔",
        "要求|敦促|呼吁|申请|[提建]议|计划|寻求|考虑|[洽商]谈|险些|濒临|面临|恐(?![怖袭慌])|[网据]传|传[闻言]"
        "|试(?=通车|运[行营]|营业)",
        "(?:urge|demand|seek|ask|propose|threaten|fear|risk|near|face|weigh|eye|attempt)s?|calls? (?:for|on)"
        "|(?:offers?|tr(?:y|ies)|wants?|bids?|moves?|votes?) to|talks|nearly|almost|reportedly|rumou?r(?:s|ed)?",
    ),
}
_KOREAN_RUMOUR = "(?<=사[퇴임망]|은퇴|경질|교체|인수|합병|매각|부도|파산|이[적혼]|결[별혼]|열애)설"
_LITTLE_WORDS = re.compile(r"['’]s\b|\b(?:an?|the|to|of|for|in|on|that|is)\b")
_STEM = {"ko": 2, "zh": 2, "en": 4, "other": 4}
_BEFORE, _AFTER = re.compile(r"(\w+)[ '\"’”-]*$").search, re.compile(r"[ '\"‘“-]*(\w+)").match


def _finder(column: int, before: str = "", after: str = "", more_hedges: str = "(?!)") -> re.Pattern[str]:
    patterns = {kind: f"{before}(?:{words[column]}){after}" for kind, words in _KINDS.items()}
    patterns["hedge"] += f"|{more_hedges}"
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items()))


_ENGLISH = _finder(2, r"\b", r"\b")
_FINDERS = {"ko": _finder(0, "(?<![가-힣])", "", _KOREAN_RUMOUR), "zh": _finder(1), "en": _ENGLISH, "other": _ENGLISH}


class Qualified(NamedTuple):
    other_subject: bool
    """Just one of the two is about a relative, a deputy, a part or the like, or is a denial."""
    no_longer_hedged: bool
    """What the earlier one asked for, feared or rumoured, the new one states."""


def compare_qualifiers(new: str, earlier: str, language: Language) -> Qualified:
    new, earlier = new.lower(), earlier.lower()
    added, dropped = set(_unmatched(new, earlier, language)), set(_unmatched(earlier, new, language))
    return Qualified(bool((added | dropped) - {"hedge"}), "hedge" in dropped)


def _unmatched(title: str, other: str, language: Language) -> Iterator[str]:
    """The kinds that the other title lacks, though it has a word that they qualify. A denial covers every word."""
    for kind, stems in _qualifiers(title, language):
        is_bound = kind == "denial" or any(stem in other for stem in stems)
        if is_bound and kind not in dict(_qualifiers(other, language)):
            yield kind


@lru_cache(maxsize=4096)
def _qualifiers(title: str, language: Language) -> list[tuple[str, list[str]]]:
    return [(str(found.lastgroup), list(_neighbours(found, language))) for found in _FINDERS[language].finditer(title)]


def _neighbours(found: re.Match[str], language: Language) -> Iterator[str]:
    """The stems of the words on either side, within the clause."""
    size = _STEM[language]
    if before := _BEFORE(_LITTLE_WORDS.sub("", found.string[: found.start()])):
        yield before[1][-size:] if language == "zh" else before[1][:size]
    if after := _AFTER(_LITTLE_WORDS.sub("", found.string[found.end() :])):
        yield after[1][:size]
