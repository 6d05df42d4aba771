"""A short text is a summary of a page only if it is made of the page's words."""

import pytest

from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from tests.scorers.learned.reports import CHINESE, ENGLISH, KOREAN
from tests.scorers.reports import fingerprints


def is_made_of(report, body):
    scorer = make_scorer(Settings())
    short, page = fingerprints(scorer, {"title": report.title, "body": body}, report.whole())
    return scorer.is_made_of(short.packed, page.packed)


@pytest.mark.parametrize("report", [ENGLISH, KOREAN, CHINESE], ids=["en", "ko", "zh"])
def test_the_start_of_a_page_is_made_of_it(report):
    assert is_made_of(report, report.body[: len(report.body) // 3])


@pytest.mark.parametrize(
    ("report", "body"),
    [
        (ENGLISH, "This article has been retracted because the source could not be confirmed."),
        (ENGLISH, "The operator, Kestrel Lines, said the hull was not leaking fuel."),
        (ENGLISH, "A ferry ran aground off Marlow Point late on Thursday and its 64 passengers were rescued."),
        (ENGLISH, "A ferry ran aground off Wenlow Point late on Thursday and its 46 passengers were rescued."),
        (KOREAN, "이 기사는 사실과 달라 삭제했습니다."),
        (KOREAN, "배에 타고 있던 선원 9명은 근처를 지나던 화물선에 구조돼 저체온증 치료를 받고 있다."),
        (KOREAN, "해경은 그물을 끌어올리다 배가 기울었다는 선장 최민재 씨의 말을 토대로 경위를 살피고 있다."),
        (CHINESE, "此前报道内容失实，现予撤回。"),
        (CHINESE, CHINESE.body.replace("周立诚", "王海峰")[-70:]),
    ],
)
def test_a_retraction_or_a_text_with_a_fact_of_its_own_is_not(report, body):
    assert not is_made_of(report, body)
