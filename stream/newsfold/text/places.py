"""The key of `--key place`: the one administrative division that an article is about."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate

from newsfold.article import Article
from newsfold.text.clean import Text
from newsfold.text.gazetteer import Gazetteer, Meaning, Place, gazetteer
from newsfold.text.language import Language, language_of

_LEAD = {"ko": 200, "zh": 120}
_LONGEST_NAME = 12

_HANGUL_WORD = re.compile("[가-힣]+")
_KO_ENDING = re.compile(
    r"(?:청|장|지사|내|지역|지방|일대|전역|시내|도심|[도시군]?(?:민|의회|의원|교육청)|소방(?:서|본부)?|경찰[서청]?|지[검법])?"
    r"(?:[은는이가을를의와과도서선로]|에서?[는도의]?|으로|까지|부터)?"
)
_KO_NOT_A_PLACE = re.compile(r"(?:세계|\d차|할인) 대전|법무법인 세종|세종 ?대왕|예산 (?:확보|편성|삭감|증액|\d+[조억])")
_ZH_NOT_A_PLACE = re.compile(r"时间|[东西南北中]?路|大?街|大道|[日晚时商]报|大学|银行|时代|\d+月\d+日[电讯]")

NameSpan = tuple[int, int]


def place_of(article: Article, text: Text) -> str:
    """The empty key where no one place is clear. A region that is not in the lists is a key as it is written."""
    if region := " ".join(unicodedata.normalize("NFKC", article.region or "").split()):
        place = _narrowest(_places_in([region], language_of(region), trusted=True)[0])
        return place.key if place else region.casefold()
    if text.language not in _LEAD:
        return ""
    news = text.news
    parts = [news.headline.text, " ".join(news.sentences)[: _LEAD[text.language]]]
    in_title, in_lead = _places_in(parts, text.language, trusted=False)
    place = _narrowest(in_title or in_lead)
    if place and place.key == place.province:
        place = _narrowest({each for each in in_lead if each.province == place.province}) or place
    return place.key if place else ""


def _narrowest(places: set[Place]) -> Place | None:
    """The one city that is named, or else the one province that has them all."""
    provinces = {place.province for place in places}
    if len(provinces) != 1:
        return None
    [province] = provinces
    cities = [place for place in places if place.key != province]
    return cities[0] if len(cities) == 1 else Place(province, province)


def _places_in(parts: Sequence[str], language: Language, *, trusted: bool) -> list[set[Place]]:
    """Those of each part. A doubtful name counts if it is `trusted`, or if its place is named for sure in any part."""
    if language not in _LEAD:
        return [set() for _ in parts]
    mentions = [list(_mentions(part, language, trusted)) for part in parts]
    sure = {found[0].place for part in mentions for found in part if len(found) == 1 and found[0].is_sure}
    return [{place for found in part if (place := _meant(found, sure))} for part in mentions]


def _meant(meanings: list[Meaning], sure: set[Place]) -> Place | None:
    """A name that two places have is the one named elsewhere, or else the province: 광주 alone is the metropolis."""
    if confirmed := [meaning.place for meaning in meanings if meaning.place in sure]:
        return confirmed[0]
    place, is_sure = meanings[0]
    return place if is_sure and (len(meanings) == 1 or place.key == place.province) else None


def _mentions(text: str, language: Language, trusted: bool) -> Iterator[list[Meaning]]:
    """What each place name may mean. A province and its city side by side, as in 경기 화성, settle each other."""
    known = gazetteer(language)
    before: list[Meaning] = []
    last_end = 0
    for start, end in _korean_names(text, known) if language == "ko" else _chinese_names(text, known):
        meanings = [Meaning(place, is_sure or trusted) for place, is_sure in known[text[start:end]]]
        provinces = [] if text[last_end:start].strip(" >/") else [each.place.key for each in before]
        inside = [place for place, _ in meanings if place.province in provinces and place.key != place.province]
        if inside:
            meanings = [Meaning(inside[0], True)]
        elif before:
            yield before
        before, last_end = meanings, end
    if before:
        yield before


def _korean_names(text: str, known: Gazetteer) -> Iterator[NameSpan]:
    """A name starts a word, with at most an office and a particle after it: 서울시청은, but not 서울신문."""
    for word in _HANGUL_WORD.finditer(_KO_NOT_A_PLACE.sub(lambda found: "-" * len(found[0]), text)):
        start, stop = word.span()
        spans = []
        while end := _longest_name(text, start, known):
            spans.append((start, end))
            if _KO_ENDING.fullmatch(text, end, stop):
                yield from spans
                break
            start = end  # a province and its city, written as one word


def _chinese_names(text: str, known: Gazetteer) -> Iterator[NameSpan]:
    """A name starts a word, so 加上海外 has no 上海. A short name ends one too."""
    import rjieba  # loads its dictionary, which a Korean stream never needs

    cuts = {0, *accumulate(map(len, rjieba.cut(text, False)))}
    start = 0
    while start < len(text):
        end = _longest_name(text, start, known)
        is_whole = end in cuts or end - start > 2 or _longest_name(text, end, known)
        if start in cuts and end and is_whole and not _ZH_NOT_A_PLACE.match(text, end):
            yield start, end
            cuts.add(end)
            start = end
        else:
            start += 1


def _longest_name(text: str, start: int, known: Gazetteer) -> int:
    """Where it ends, or 0."""
    ends = range(min(start + _LONGEST_NAME, len(text)), start + 1, -1)
    return next((end for end in ends if text[start:end] in known), 0)
