"""What crawlers do to articles: cuts, wrong titles, walls and wrong character sets."""

import pytest

from newsfold.library import dedupe
from newsfold.settings import Settings
from tests.scorers.learned.judging import is_dropped, is_kept, scored
from tests.scorers.learned.reports import CHINESE, ENGLISH, GERMAN, KOREAN, REPORTS

WHOLE = {name: report.whole() for name, report in REPORTS.items()} | {"de": GERMAN}
LONG = {
    name: report.whole() | {"body": f"{report.body} {report.development['body']}"} for name, report in REPORTS.items()
}


def garbled(article, written="utf-8", read="cp1252"):
    return {field: text.encode(written, "replace").decode(read, "replace") for field, text in article.items()}


@pytest.mark.parametrize("whole", [*LONG.values(), GERMAN], ids=[*LONG, "de"])
@pytest.mark.parametrize("share", [0.3, 0.5, 0.7])
@pytest.mark.parametrize("mark", ["", "...", " […]", "… Read more"])
def test_the_whole_text_is_kept_after_a_cut_one_and_hides_it(whole, share, mark):
    cut = whole | {"body": whole["body"][: int(share * len(whole["body"]))] + mark}
    assert is_kept(cut, whole)
    assert is_dropped(whole, cut)


@pytest.mark.parametrize("whole", WHOLE.values(), ids=WHOLE)
@pytest.mark.parametrize(
    "title",
    [
        "403 Forbidden",
        "Checking your browser",
        "누리뉴스",
        "잘못된 접근입니다",
        "东湾新闻网",
        "Zugriff verweigert",
        "Home",
    ],
)
def test_the_right_title_is_kept_after_a_wrong_one(whole, title):
    assert is_kept(whole | {"title": title}, whole, drop="stories")


@pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)
def test_a_body_filed_under_another_title_hides_neither_article(report):
    stray = {"title": report.other["title"], "body": report.body}
    assert is_kept(stray, report.whole())
    assert is_kept(stray, report.rewrite)
    assert is_kept(report.whole(), stray)


def test_an_outlet_that_gives_its_report_a_plainer_title_has_filed_no_stray_body():
    first, second = (
        KOREAN.whole() | {"title": title, "source": "desk"}
        for title in ("욕지도 멸치잡이의 아찔했던 귀항길", "통영 멸치잡이 어선 선원 6명 구조")
    )
    assert is_dropped(first, second)
    assert is_kept(first | {"source": "another"}, second)


def test_a_title_that_stands_wholly_in_its_body_is_no_stray_one():
    first = KOREAN.whole() | {"title": "선장 박도윤, 그물 경위 선체 예인"}
    assert scored(first, KOREAN.whole()).rule != "stray_body"


@pytest.mark.parametrize(
    ("wall", "titles"),
    [
        (
            "We and 140 partners store information on this device to measure adverts. Choose Accept to carry on.",
            [
                "Tenby lifeboat gets new crew",
                "Watchdog fines firms that store device information",
                "Rain stops regatta",
            ],
        ),
        (
            "광고 차단 프로그램이 감지되었습니다. 차단을 해제한 뒤 화면을 새로 고치면 본문이 표시됩니다.",
            ["가람항 여객선 운항 재개", "법원, 광고 차단 프로그램은 합법", "누리시 첫눈 관측"],
        ),
        (
            "检测到网络环境异常，为保障账号安全，完成滑块验证后即可继续访问。",
            ["东湾大桥今日通车", "警方提醒保障账号安全", "青禾县迎来初雪"],
        ),
        (
            "Dieser Inhalt ist nur mit einem Abo verfügbar. Jetzt vier Wochen gratis testen und jederzeit kündigen.",
            ["Brücke in Ostheim öffnet wieder", "Gericht: Abo muss jederzeit zu kündigen sein", "Sturm fällt Bäume"],
        ),
    ],
)
def test_an_unknown_wall_hides_nothing_even_where_a_headline_shares_its_words(wall, titles):
    assert "duplicate" not in [event.verdict for event in dedupe([{"title": title, "body": wall} for title in titles])]


@pytest.mark.parametrize("report", [KOREAN, CHINESE], ids=["ko", "zh"])
@pytest.mark.parametrize(
    "codecs", [("utf-8", "cp1252"), ("utf-8", "latin-1"), ("local", "latin-1"), ("local", "utf-8")]
)
def test_garbled_articles_hide_neither_each_other_nor_the_sound_one(report, codecs):
    written = codecs[0].replace("local", "cp949" if report is KOREAN else "gbk")
    articles = [garbled(each, written, codecs[1]) for each in (report.whole(), report.other, report.development)]
    events = dedupe([*articles, report.whole()], Settings(drop="stories"))
    assert [event.verdict for event in events] == ["unique"] * 4


def test_a_garbled_copy_is_repaired_for_comparing_only():
    copy = garbled(KOREAN.whole())
    event = dedupe([KOREAN.whole(), copy])[-1]
    assert (event.verdict, event.flaw) == ("duplicate", "garbled")
    assert KOREAN.title[:2] not in event.title


@pytest.mark.parametrize(
    ("article", "flaw"),
    [
        (ENGLISH.whole() | {"title": "Just a moment..."}, "error_title"),
        (KOREAN.whole() | {"title": "누리팩트", "source": "누리팩트"}, "error_title"),
        (
            ENGLISH.whole() | {"body": "This story is for our subscribers. Log in to your account to read on today."},
            "wall",
        ),
        (
            CHINESE.whole() | {"body": "本文为会员专享内容，订阅后即可阅读全文。如果您已是会员，请登录后继续。"},
            "wall",
        ),
        ({"title": "Error at airport strands hundreds"}, None),
        (GERMAN, None),
        (KOREAN.other, None),
    ],
)
def test_the_event_names_the_flaw(article, flaw):
    assert dedupe([article])[0].flaw == flaw
