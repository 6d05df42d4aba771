"""A related article says what it adds, in its own words."""

import pytest

from newsfold.library import dedupe
from newsfold.scorers.adds import report_sentences
from newsfold.settings import Settings
from tests.engine.feed import Feed
from tests.scorers.learned.reports import CHINESE, ENGLISH, KOREAN, REPORTS


@pytest.mark.parametrize(
    ("report", "added"),
    [
        (KOREAN, "기관장은 병원에서 끝내 숨졌다."),
        (CHINESE, "一名值班员经抢救无效死亡，家属已赶到医院。"),
        (ENGLISH, "Mr. Reyes, a U.S. citizen, later died in hospital."),
    ],
)
def test_it_is_the_one_sentence_that_was_added(report, added):
    for body in (f"{added} {report.body}", f"{report.body} {added}"):
        assert dedupe([report.whole(), report.whole() | {"body": body}])[-1].adds == [added]


def test_it_is_the_sentence_whose_figure_changed():
    [sentence] = dedupe([KOREAN.whole(), KOREAN.edited([("14m", "21m")])])[-1].adds
    assert sentence.startswith("사고 당시") and "21m" in sentence


@pytest.mark.parametrize("scorer", ["learned", "cosine", "tfidf"])
@pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)
def test_every_scorer_quotes_a_follow_up(report, scorer):
    settings = Settings(scorer=scorer, threshold=0.9, related_threshold=0.1)
    event = dedupe([report.whole(), report.development], settings)[-1]
    assert 1 <= len(event.adds) <= 3
    assert all(sentence in event.body for sentence in event.adds)


def test_a_sentence_without_end_is_left_out():
    body = f"{ENGLISH.body} Then {'another wave broke and ' * 200}it sank."
    event = dedupe([ENGLISH.whole(), ENGLISH.whole() | {"body": body}])[-1]
    assert (event.verdict, event.adds) == ("related", [])


def test_a_headline_alone_adds_no_sentence():
    event = dedupe([ENGLISH.whole(), {"title": f"{ENGLISH.title}, two dead"}])[-1]
    assert (event.verdict, event.adds) == ("related", [])


WHOLE = [
    "The ferry (which left at 9 p.m. on Thursday. It was late) struck a bank, Capt. Ames said.",
    '"We heard a bang. Then the lights went out," a passenger told Kestrel Corp. staff.',
    f"The ferry, {'which had sailed the same route for many years, ' * 6}struck a bank on Thursday, the port said.",
    "선장은 “갑자기 기울었다. 손쓸 틈이 없었다”고 말했다.",
    "선장은 “배가 갑자기 기울었다.”고 말했다.",
    "선사는 '우리 배는 안전한가?'라는 주제로 설명회를 열었다.",
    "船长说：“船突然倾斜。我们来不及反应。”",
]


@pytest.mark.parametrize("sentence", WHOLE)
def test_a_sentence_is_not_cut_inside_brackets_or_quotation_marks(sentence):
    assert report_sentences("", f"{sentence} {sentence[:-1]}") == [sentence]


@pytest.mark.parametrize(
    ("report", "around"),
    [
        (ENGLISH, "{title}.\n{body}"),
        (ENGLISH, "The ferry lies on the sandbank on Friday. Photograph: Ida Marsh/Wire\n{body}"),
        (ENGLISH, "Rescuers walk past the ferry in Marlow, on Nov. 14, 2023.\n{body}"),
        (ENGLISH, "Send us your pictures of the storm, and we may show them in tomorrow's edition.\n{body}"),
        (KOREAN, "[누리신문(통영)=한서진 기자] {body}"),
        (KOREAN, "9일 오후 통영항에 실종자 가족들이 줄지어 서 있다.\n사고 해역에 도착한 경비함정의 모습.\n{body}"),
        (ENGLISH, "MARLOW (Wire) - {body}"),
        (ENGLISH, "What we know so far\n{body}\nSubscribe to our newsletter for more."),
        (KOREAN, "해경이 사고 해역에서 수색을 하고 있다. 사진=통영해경\n(통영=누리신문) 한서진 기자 = {body}"),
        (KOREAN, "{body}\n누리뉴스 한서진 기자입니다."),
        (CHINESE, "其中一处积水点。\n\u200b{body}\n救援人员在现场清理积水。（林晓摄）"),
        (CHINESE, "海川网消息：{body}"),
        (KOREAN, "현장에 나가 있는 취재진, 제 말 들리시나요?\n{body}"),
        (CHINESE, "救援人员在现场清理积水。（林晓摄）\n海川网3月8日电 {body}"),
    ],
)
def test_headlines_captions_and_credits_are_no_sentences_of_the_report(report, around):
    plain = report_sentences(report.title, report.body)
    assert len(plain) >= 3
    assert report_sentences(report.title, around.format(**report.whole())) == plain


@pytest.mark.parametrize(
    "start",
    [
        "구조대가 배에 오르고 있다. 2025.3.9 누리통신해경은 선장을 불러 조사했다.",
        "수색 이틀째 성과 없어      해경은 선장을 불러 조사했다.",
        "수색 이틀째 성과 없어]해경은 선장을 불러 조사했다.",
        "사고 어선ⓒ통영해경해경은 선장을 불러 조사했다.",
    ],
)
def test_lines_that_have_run_together_give_no_sentence(start):
    whole = ["10일 오전에는 선체를 항구로 옮겼다.", "11일에는 합동 감식이 열린다."]
    assert report_sentences(KOREAN.title, start + "".join(whole)) == whole


def test_an_excerpt_gives_only_what_it_has_whole():
    body = "구조돼 치료를 받는 중이라고 밝혔다. 선체는 금요일 예인될 예정이다. 해경은 그물을 끌어올리다 배가..."
    assert report_sentences(KOREAN.title, body) == ["선체는 금요일 예인될 예정이다."]


def test_a_replay_has_the_same_sentences_though_the_index_holds_none():
    feed = Feed()
    arrivals = [feed.arrive(each) for each in (KOREAN.whole(), KOREAN.development)]
    first, again = (feed.judge(arrivals)[-1].adds for _ in range(2))
    stored = b"".join(value for table in feed.store.tables() for _, value in feed.store.scan(table))
    assert first == again
    assert first[-1] in KOREAN.development["body"] and first[-1].encode() not in stored
