"""What is listed as "only here" must not stand in the other text."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from newsfold import Settings, dedupe
from newsfold.article import Article
from newsfold.pair.contrast import contrast
from newsfold.pair.sides import LONGEST_TEXT, Pairing
from newsfold.text.analyzers import make_analyzers
from tests.scorers.reports import CRASH, REWRITE

WORDS = """서울 서울시는 부산에서 한국도로공사가 도로공사 삼성전자 삼성 LG lg전자 화재로 다쳤다.
밝혔다. 3명 13명이 세 명 1,200명
1200 5천 5000원 4만1250 2.50 2.5% ３０ 30일 Dale DALE Norhaven Oxford Ford said the mayor of closed. three six $640M
北京 上海市 臺灣 台湾 表示。 三十人 (서울=가람일보) ⓒ … [속보]""".split()  # noqa: SIM905
TEXTS = st.lists(st.sampled_from([*WORDS, "\n"]), max_size=40).map(" ".join)
ARTICLES = st.builds(Article, id=st.just(""), title=TEXTS, body=TEXTS)


def contrast_of(new, earlier):
    return contrast(Article(id="", body=new), Article(id="", body=earlier), make_analyzers(Settings()))


def plain(article):
    return unicodedata.normalize("NFKC", f"{article.title}\n{article.body}").casefold()


def has_number(article, number):
    return bool(re.search(rf"(?<!\d)(?<!\d[.,]){re.escape(number)}(?![.,]?\d)", plain(article)))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(ARTICLES, ARTICLES)
def test_no_word_that_is_only_here_stands_in_the_other_text(new, earlier):
    names, numbers = contrast(new, earlier, make_analyzers(Settings()))
    for side, own, other in (("only_new", new, earlier), ("only_earlier", earlier, new)):
        for name in getattr(names, side):
            assert name.casefold() in plain(own)
            assert name.casefold() not in plain(other)
        for number in getattr(numbers, side):
            assert number in plain(own)
            assert not has_number(other, number)


def test_a_changed_name_and_number_are_listed_wherever_they_stand():
    opening = "소방 당국은 불길을 잡고 원인을 조사하고 있다. " * 60
    names, numbers = contrast_of(f"{opening}부산에서 13명이 다쳤다.", f"{opening}서울에서 3명이 다쳤다.")
    assert (names.only_new, names.only_earlier) == (["부산"], ["서울"])
    assert (numbers.only_new, numbers.only_earlier) == (["13"], ["3"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("주민 1,200명이 서울 시내로 대피했다.", "서울시내로 주민 1200명이 대피했다."),
        ("성금 5천원을 낸 3명이 상을 받았다.", "성금 5000원을 낸 세 명이 상을 받았다."),
        ("The mayor of Dale paid 12.50 for 6 seats.", "However, the mayor of DALE paid 12.5 for six seats."),
        ("他表示將前往臺灣訪問。", "他表示将前往台湾访问。"),
    ],
)
def test_another_spelling_is_no_difference(one, other):
    for found in contrast_of(one, other):
        assert found.only_new == found.only_earlier == []


def test_a_name_is_listed_as_it_is_written():
    assert contrast_of("他表示將前往臺灣訪問。", "他表示將前往北京訪問。")[0].only_new == ["臺灣"]


def test_nothing_is_claimed_about_a_text_that_is_not_all_here():
    earlier, event = dedupe([CRASH, REWRITE], Settings(scorer="tfidf"))
    pairing = Pairing(Settings())
    assert pairing(event, {earlier.event_id: earlier}).names.only_new
    too_long, withdrawn = replace(earlier, body="말 " * LONGEST_TEXT), replace(earlier, title="", body="")
    for others in ({}, {earlier.event_id: too_long}, {earlier.event_id: withdrawn}):
        pair = pairing(event, others)
        assert pair.names is pair.numbers is None
