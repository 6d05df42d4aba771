"""Each kind of mistake that a deduplicator makes, on an empty index and with default settings."""

import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from newsfold.library import dedupe
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.learned.network import shipped_model
from newsfold.settings import Settings
from newsfold.text.counts import TermCounts
from tests.scorers.learned.judging import is_kept
from tests.scorers.learned.reports import CHINESE, ENGLISH, KOREAN, REPORTS

KEPT = ("unique", "related")
EDITS = [pytest.param(r, edit, id=f"{name}, {kind}") for name, r in REPORTS.items() for kind, edit in r.edits.items()]


@pytest.fixture(params=REPORTS)
def report(request):
    return REPORTS[request.param]


def verdicts(*articles, **settings):
    return [event.verdict for event in dedupe(articles, Settings(**settings))]


def last(*articles, **settings):
    return verdicts(*articles, **settings)[-1]


def test_a_reprint_with_tags_a_byline_and_a_footer_is_a_duplicate(report):
    reprint = {"title": report.tagged_title, "body": report.byline + report.body + report.footer}
    assert last(report.whole(), reprint) == "duplicate"
    assert last(reprint, report.whole()) == "duplicate"


def test_the_same_body_under_a_new_title_is_a_duplicate(report):
    assert last(report.whole(), {"title": report.new_title, "body": report.body}) == "duplicate"


def test_a_rewrite_is_a_duplicate_unless_only_copies_are_dropped(report):
    assert last(report.whole(), report.rewrite) == "duplicate"
    trimmed = {"title": report.title, "body": report.body[:-20]}
    assert verdicts(report.whole(), report.rewrite, trimmed, drop="copies") == ["unique", "related", "duplicate"]


@pytest.mark.parametrize("share", [0, 0.2, 0.33, 0.5])
def test_a_snippet_or_a_bare_title_after_the_report_is_a_duplicate(report, share):
    snippet = report.body[: int(share * len(report.body))]
    assert last(report.whole(), {"title": report.title, "body": snippet and snippet + "..."}) == "duplicate"


def test_a_body_without_its_title_is_a_duplicate(report):
    assert last(report.whole(), {"body": report.body}) == "duplicate"
    assert last({"body": report.body}, report.whole()) == "duplicate"
    assert last({"body": report.body}, {"body": report.other["body"]}) == "unique"


def test_a_full_report_after_a_flash_is_related_and_the_reverse_a_duplicate(report):
    assert last(report.flash, report.whole()) == "related"
    assert last({"title": report.title}, report.whole()) == "related"
    assert last(report.whole(), report.flash) == "duplicate"


def test_a_later_development_is_related(report):
    assert last(report.whole(), report.development) == "related"


@pytest.mark.parametrize(("report", "edit"), EDITS)
def test_a_near_copy_with_a_changed_fact_is_related(report, edit):
    assert last(report.whole(), report.edited(edit)) == "related"


@pytest.mark.parametrize(("report", "edit"), EDITS)
def test_a_rewrite_of_the_old_facts_does_not_hide_the_change(report, edit):
    assert last(report.whole(), report.rewrite, report.edited(edit)) == "related"


@pytest.mark.parametrize(("report", "edit"), EDITS)
def test_a_reprint_of_a_correction_repeats_the_correction(report, edit):
    corrected = report.edited(edit)
    reprint = corrected | {"body": report.byline + corrected["body"]}
    events = dedupe([report.whole(), corrected | {"id": "corrected"}, reprint])
    assert events[-1].duplicate_of == "corrected"


def test_a_rewrite_with_another_figure_in_its_headline_is_related(report):
    [(old, new)] = report.edits["a figure in the title"]
    changed = {field: text.replace(old, new) for field, text in report.rewrite.items()}
    assert last(report.whole(), changed) == "related"


def test_any_edit_under_the_same_id_is_related():
    first, second = KOREAN.whole(), KOREAN.edited([("박도윤", "박도현")])
    assert last(first | {"id": "7"}, second | {"id": "7"}) == "related"
    assert last(first | {"id": "7"}, KOREAN.other | {"id": "7"}) == "unique"


def test_the_same_number_in_digits_and_in_words_is_no_change(report):
    [(words, _)] = report.edits["a figure in words"]
    digits = words.replace("세 ", "3").replace("三", "3").replace("Three", "3")
    assert last(report.whole(), report.edited([(words, digits)])) == "duplicate"


@pytest.mark.parametrize("fields", [("title", "body"), ("title",), ("body",)])
def test_one_template_with_another_place_is_kept(report, fields):
    pair = [{field: article[field] for field in fields} for article in (report.whole(), report.edited(report.template))]
    assert is_kept(*pair)


@pytest.mark.parametrize(
    ("title", "body", "first", "second"),
    [
        ("{} DECLARES QUARTERLY PAYOUT", "Quarterly payout 30 cts a share, payable June 2.", "ORWIN GLASS", "TALBOT"),
        ("{}, 주당 500원 현금배당 결정", "보통주 1주당 500원을 현금배당한다고 9일 공시했다.", "다온전자", "미르화학"),
        ("{}：拟每10股派2元", "公司公告，拟向全体股东每10股派发现金红利2元。", "东湾科技", "青禾药业"),
        ("{} named chief of Orwin Glass", "The board made the appointment on Monday.", "Ada Quill", "Tom Reyes"),
    ],
)
def test_notices_that_differ_only_in_the_titles_name_are_kept(title, body, first, second):
    assert is_kept(*({"title": title.format(name), "body": body} for name in (first, second)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("법원, 다온전자 전 대표 구속영장 기각", "법원, 다온전자 전 대표 구속영장 발부"),
        ("한은, 기준금리 0.25%p 인상", "한은, 기준금리 0.25%p 인하"),
        ("통영 어선 전복 사고 사망자 3명으로 늘어", "통영 어선 전복 사고 사망자 5명으로 늘어"),
        ("宁波冷库事故已致3人死亡", "宁波冷库事故已致五人死亡"),
        ("Council approves Marlow harbour expansion plan", "Council rejects Marlow harbour expansion plan"),
        (
            "Kestrel Lines chief will resign over ferry accident",
            "Kestrel Lines chief will not resign over ferry accident",
        ),
        ("Three hurt in Marlow warehouse fire", "Eleven hurt in Marlow warehouse fire"),
    ],
)
def test_headlines_that_differ_in_the_word_that_matters_are_related(first, second):
    assert last({"title": first}, {"title": second}) == "related"


def test_headlines_of_one_happening_share_a_story_and_others_do_not():
    titles = [
        "고속도로 역주행 40대 운전자 구속영장 신청",
        "만취해 고속도로 12km 역주행…경찰, 40대 영장 신청",
        "'고속도로 만취 역주행' 40대에 구속영장",
        "[속보] 고속도로 역주행 40대 운전자, 구속영장 신청",
        "전세금 빼돌린 40대 중개사 징역 3년",
    ]
    events = dedupe([{"title": title} for title in titles])
    assert [event.story_id == events[0].story_id for event in events] == [True, True, True, True, False]
    assert events[3].verdict == "duplicate"


def test_a_daily_report_on_another_day_is_kept():
    body = "{}일 서울 외환시장에서 원화는 달러당 {}원에 거래를 마쳤다. 거래량은 평소 수준이었다."
    days = [
        {"title": "환율 소폭 하락 마감", "body": body.format(day, rate), "published_at": f"2026-04-{day}T16:00+09:00"}
        for day, rate in ((14, "1,381.5"), (15, "1,379.2"))
    ]
    assert is_kept(*days)


def test_captions_that_share_an_unknown_footer_are_unrelated(report):
    captions = [each | {"body": each["body"] + report.footer} for each in (report.flash, report.other)]
    assert verdicts(*captions) == ["unique", "unique"]


def test_one_unknown_paywall_text_as_every_body_hides_nothing(report):
    titles = [report.title, report.other["title"], report.development["title"]]
    assert set(verdicts(*({"title": title, "body": report.footer} for title in titles))) <= set(KEPT)


def test_decomposed_hangul_and_invisible_characters_change_nothing():
    body = unicodedata.normalize("NFD", KOREAN.body).replace(" ", " \u200b")
    assert dedupe([KOREAN.whole(), {"title": KOREAN.title, "body": body}])[-1].reason == "exact_copy"


def test_a_language_without_an_analyzer_is_compared_by_its_letters():
    body = (
        "Паром с 46 пассажирами сел на мель у мыса Марлоу в четверг вечером. Всех людей сняли спасательные катера, "
        "сообщила береговая охрана. Судно налетело на песчаную отмель в густом тумане вскоре после выхода из порта."
    )
    first = {"title": "Паром сел на мель у мыса Марлоу", "body": body}
    reprint = {"title": "У мыса Марлоу на мель сел паром", "body": body + " Канал закрыт."}
    changed = first | {"body": body.replace("46", "64")}
    other = {"title": "Библиотека показала старинный атлас", "body": "Реставрация карт заняла несколько лет."}
    assert verdicts(first, reprint, changed, other) == ["unique", "duplicate", "related", "unique"]


def test_a_flood_of_copies_stays_one_cluster_and_its_correction_gets_through():
    copies = [KOREAN.whole() | {"body": f"{KOREAN.body} {chr(0xAC00 + n)}{chr(0xB000 + n)}"} for n in range(2000)]
    corrected = KOREAN.edited(KOREAN.edits["a figure deep in the body"])
    assert verdicts(*copies, KOREAN.rewrite, corrected) == ["unique", *["duplicate"] * 2000, "related"]


def test_a_change_in_the_unread_middle_of_a_huge_article_is_not_hidden():
    filler = " ".join(f"Stop {n} was calm." for n in range(3000))
    first, second = ({"title": ENGLISH.title, "body": f"{filler} {word} {filler}"} for word in ("safe", "sunk"))
    assert last(first, second) == "related"


def test_the_threshold_trades_recall_for_precision():
    assert last(KOREAN.whole(), KOREAN.rewrite, threshold=0.999) == "related"
    assert last(KOREAN.whole(), KOREAN.rewrite, threshold=0.5) == "duplicate"


@pytest.mark.parametrize(
    ("report", "first", "second"),
    [
        (ENGLISH, [("20 minutes", "2.50 minutes")], [("20 minutes", "2.5 minutes")]),
        (KOREAN, [("강풍이", "5·16 강풍이")], [("강풍이", "5.16 강풍이")]),
        (KOREAN, [("8일 오후", "[누리 창원] 8일 오후")], [("8일 오후", "[누리 진주] 8일 오후")]),
    ],
)
def test_another_spelling_or_bureau_is_no_news(report, first, second):
    assert last(report.edited(first), report.edited(second)) == "duplicate"


@pytest.mark.parametrize(
    ("report", "edit", "verdict"),
    [
        (KOREAN, ("박도윤", "최민재"), "related"),
        (CHINESE, ("周立诚", "王海峰"), "related"),
        (KOREAN, ("예인될 예정이다", "예인이 취소됐다"), "related"),
        (ENGLISH, ("stay shut", "reopen"), "related"),
        (KOREAN, ("밝혔다", "전했다"), "duplicate"),
        (CHINESE, ("称，", "说，"), "duplicate"),
    ],
)
def test_one_word_replaced_deep_in_the_body_is_news_if_it_is_a_name_or_a_turn(report, edit, verdict):
    assert last(report.whole(), report.edited([edit])) == verdict


def test_a_headline_filed_as_a_body_is_still_that_headline(report):
    assert last({"title": report.title}, {"body": report.title}) == "duplicate"


def test_frames_of_one_photo_series_are_duplicates_whatever_their_titles():
    caption = "8일 오전 경남 통영시 강구안 선착장에서 어민들이 찢어진 멸치 그물을 손질하고 있다."
    assert last({"title": "바쁜 손놀림", "body": caption}, {"title": "내일도 만선을", "body": caption}) == "duplicate"


def test_no_texts_give_no_fingerprints():
    assert make_scorer(Settings()).fingerprint([], TermCounts()) == []


def test_a_shift_with_two_names_moves_only_the_pairs_that_have_both():
    model = shipped_model()
    features = {name: np.full(3, mean, np.float32) for name, mean in zip(model.names, model.means, strict=True)}
    features |= {"ko": np.array([1, 1, 0], np.float32), "short": np.array([1, 0, 1], np.float32)}
    plain, shifted = (replace(model, shifts=shifts)(features)[0] for shifts in ({}, {"ko short": 1.0}))
    assert (shifted > plain).tolist() == [True, False, False]
