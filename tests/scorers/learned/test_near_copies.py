"""Short texts in which little differs, and that little is the news or is only the crawler's debris."""

import pytest

from newsfold.library import dedupe
from tests.scorers.learned.judging import is_dropped, is_kept
from tests.scorers.learned.reports import CHINESE, ENGLISH, KOREAN


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[다온전자] 유상증자 결정 공시", "[미르화학] 유상증자 결정 공시"),
        ("【东湾科技】关于变更董事长的公告", "【青禾药业】关于变更董事长的公告"),
        ("Marlow regatta, day by day - Kestrel takes the lead", "Marlow regatta, day by day - Storm halts all racing"),
        ("가람시의회 행정사무감사 중계 | 교통국장 사의 표명", "가람시의회 행정사무감사 중계 | 급식 예산 전액 삭감"),
        ("东湾市年度民生实事解读_公交票价下调", "东湾市年度民生实事解读_新建学校开工"),
        ("Orwin Glass sues Talbot over patents", "Talbot sues Orwin Glass over patents"),
        ("다온전자, 미르화학 인수 추진", "미르화학, 다온전자 인수 추진"),
        ("东湾队击败青禾队晋级决赛", "青禾队击败东湾队晋级决赛"),
        ("통영 앞바다서 어선 전복 사고", "통영 앞바다서 또 어선 전복 사고"),
        ("Landslide blocks Marlow coast road", "Another landslide blocks Marlow coast road"),
        ("Kestrel Lines chief may resign", "Kestrel Lines chief resigns"),
        ("东湾大桥即将通车", "东湾大桥通车"),
        ("Orwin Glass revises profit forecast up", "Orwin Glass revises profit forecast down"),
        ("House passes harbour dredging bill", "Senate passes harbour dredging bill"),
        ("北京10月居民消费价格同比持平", "广东10月居民消费价格同比持平"),
    ],
)
def test_a_headline_with_another_subject_actor_or_outcome_is_kept(first, second):
    assert is_kept({"title": first}, {"title": second})


@pytest.mark.parametrize(
    ("headline", "word"),
    [
        ("Harbour master Orwin{} arrested over smuggling", "'s brother"),
        ("{}transport minister quits over ferry contract", "Deputy "),
        ("Kestrel Lines {}goes into administration", "subsidiary "),
        ("Marlow coast road {}closed by landslide", "partly "),
        ("가수 문지안 {}교통사고로 사망", "모친 "),
        ("미르화학 {}사장 배임 혐의 기소", "부"),
        ("어선안전법 개정안 {}통과", "농해수위 "),
        ("歌手沈知远{}因病去世", "之母"),
        ("青禾县{}县长被免职", "副"),
    ],
)
def test_a_headline_about_a_relative_a_deputy_or_a_part_is_not_the_plain_one(headline, word):
    qualified, plain = {"title": headline.format(word)}, {"title": headline.format("")}
    assert is_kept(qualified, plain)
    assert is_kept(plain, qualified)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Crews threaten walkout at Kestrel Lines", "Crews walkout at Kestrel Lines"),
        ("Marlow ferry almost capsizes in gale", "Marlow ferry capsizes in gale"),
        ("Harbour strike planned for Friday", "Harbour strike called off"),
        ("노사 교섭 결렬…가람항 총파업 초읽기", "가람항 총파업"),
        ("누리은행 한서준 행장 사임설", "누리은행 한서준 행장 사임"),
        ("居民呼吁东湾化工厂停产", "东湾化工厂停产"),
    ],
)
def test_what_was_only_asked_for_feared_or_planned_does_not_hide_the_outcome(first, second):
    assert is_kept({"title": first}, {"title": second})


def test_a_flash_is_not_hidden_by_the_full_report_that_feared_it():
    body = "폭우로 누리저수지 수위가 올라 제방 붕괴가 우려된다. 가람시는 하류 마을 주민을 체육관으로 옮기고 있다. "
    report = {"title": "누리저수지 제방 붕괴 우려", "body": body + "시는 양수기로 물을 빼며 밤새 제방을 살피기로 했다."}
    assert is_kept(report, {"title": "[속보] 누리저수지 제방 붕괴"})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Orwin Glass recalls oven doors over burn risk", "Orwin Glass recalls oven doors"),
        ("가람항 총파업 돌입…물류 차질 우려", "가람항 총파업 돌입"),
        ("가수 문지안 모친 교통사고로 사망", "[속보] 가수 문지안 모친, 교통사고로 사망"),
    ],
)
def test_a_qualifier_in_another_clause_or_in_both_headlines_is_no_news(first, second):
    assert is_dropped({"title": first}, {"title": second})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("통영 어선 전복 - 누리일보", "통영 어선 전복 - 가람뉴스"),
        ("통영 앞바다서 어선 전복 : 네이버 뉴스", "통영 앞바다서 어선 전복 < 사회 < 기사본문 - 누리일보"),
        ("[속보] 통영 앞바다서 어선 전복", "[누리포토] 통영 앞바다서 어선 전복"),
        ("东湾大桥正式通车-东湾网", "东湾大桥正式通车_青禾新闻"),
        ("Ferry runs aground off Marlow - Marlow Herald", "Ferry runs aground off Marlow | WXQZ 7 News, Weather"),
    ],
)
def test_the_same_headline_from_another_outlet_is_dropped(first, second):
    assert is_dropped({"title": first}, {"title": second})


@pytest.mark.parametrize(
    ("title", "first", "second"),
    [
        ("[인사] 가람시", "▶도로과장 한서준 ▶공원과장 오미래", "▶세무과장 류하람 ▶복지과장 문지안"),
        ("오늘의 공시", "공시는 다음과 같다.\n▶다온전자 자사주 매입", "공시는 다음과 같다.\n▶미르화학 공장 가동 중단"),
        ("상장폐지 결정", "[다온전자] 거래소가 상장폐지를 결정했다.", "[미르화학] 거래소가 상장폐지를 결정했다."),
        ("복권 당첨번호", "1등 번호는 4, 12, 19, 27, 33, 40이다.", "1등 번호는 7, 8, 15, 22, 38, 45이다."),
        ("누리교 통제", "가람시는 8일 오전 9시부터 누리교를 통제한다.", "가람시는 8일 오후 9시부터 누리교를 통제한다."),
    ],
)
def test_notices_under_one_title_are_kept(title, first, second):
    assert is_kept({"title": title, "body": first}, {"title": title, "body": second})


@pytest.mark.parametrize(
    ("report", "first", "second"),
    [
        (KOREAN, "입력 2026.04.08 09:00 {}", "입력 2026.04.08 11:25 {}"),
        (KOREAN, "{}\n조회수 310", "{}\n조회수 1,204"),
        (KOREAN, "{} ▶누리 맛집 지도 12선", "{} ▶가람 축제 일정 30선"),
        (KOREAN, "{}", "{}\n많이 본 뉴스\n등산객 실족해 사망\n누리은행 전 대표 구속"),
        (CHINESE, "{}", "{}\n相关阅读：\n青禾山区一游客坠崖身亡"),
        (ENGLISH, "{}", "{}\nRead more: Climber killed on Dale Fell"),
        (ENGLISH, "{} It costs 2 billion, up 5 percent.", "{} It costs 2bn, up 5%."),
        (CHINESE, "2026-04-08 09:00 来源：东湾网\n{}", "2026-04-08 11:25 来源：青禾网\n{}"),
        (ENGLISH, "Updated April 8, 2026 9:00 AM\n3 min read\n{}", "Updated April 8, 2026 11:25 AM\n2 min read\n{}"),
        (ENGLISH, "{} The bill came to… [+1840 chars]", "{} The bill came to… [+2075 chars]"),
        (ENGLISH, "{} The bill came to 45000 pounds.", "{} The bill came to 45..."),
    ],
)
def test_a_pages_own_figures_links_and_style_are_no_news(report, first, second):
    assert is_dropped(*({"title": report.title, "body": page.format(report.body)} for page in (first, second)))


def test_a_copy_in_traditional_characters_is_dropped():
    first = {"title": "东湾大桥正式通车", "body": "东湾大桥8日建成通车，两岸车程缩短至十分钟。"}
    second = {"title": "東灣大橋正式通車", "body": "東灣大橋8日建成通車，兩岸車程縮短至十分鐘。"}
    assert is_dropped(first, second)
    assert dedupe([second])[0].title == second["title"]


@pytest.mark.parametrize(
    ("report", "ending"),
    [
        (KOREAN, " 해경은 선장을 긴급 체포했다."),
        (CHINESE, "公司负责人已被刑拘。"),
        (ENGLISH, " Its owner is bankrupt."),
    ],
)
def test_a_grave_turn_added_at_the_end_is_kept(report, ending):
    assert is_kept(report.whole(), {"title": report.title, "body": report.body + ending})


def test_a_new_top_on_the_old_text_is_kept():
    top = "Kestrel Lines lost its operating licence on Friday, the regulator said. "
    assert is_kept(ENGLISH.whole(), {"title": "Kestrel Lines loses licence", "body": top + ENGLISH.body})


def test_a_new_lead_in_place_of_the_old_is_kept():
    background = KOREAN.body.partition("다. ")[2]
    lead = "해양수산부가 통영 선사에 운항정지 명령을 내리고 특별감독에 착수했다. "
    assert is_kept(KOREAN.whole(), {"title": "해양수산부, 통영 선사에 운항정지 명령", "body": lead + background})


@pytest.mark.parametrize(
    ("report", "first", "second"),
    [
        (
            KOREAN,
            ("통영 어선 선장 구속영장 신청", "해경이 전복된 통영 어선의 선장에 대해 구속영장을 신청했다. "),
            ("통영 어선 선장 구속", "전복된 통영 어선의 선장이 구속됐다. "),
        ),
        (
            ENGLISH,
            ("Unions urge Kestrel chief to resign", "Unions urged the chief of Kestrel Lines to resign on Friday. "),
            ("Kestrel chief resigns", "The chief of Kestrel Lines resigned on Friday. "),
        ),
        (
            CHINESE,
            ("涉事公司副总经理被查", "涉事公司副总经理接受调查。"),
            ("涉事公司总经理被查", "涉事公司总经理接受调查。"),
        ),
    ],
)
def test_the_next_step_over_the_same_background_is_kept(report, first, second):
    assert is_kept(*({"title": title, "body": lead + report.body} for title, lead in (first, second)))


def test_a_qualifier_in_the_new_headline_of_a_reprint_is_no_news():
    assert is_dropped(ENGLISH.whole(), {"title": f"{ENGLISH.title}, part of crew says", "body": ENGLISH.body})


def test_a_trimmed_copy_whose_headline_loses_a_hedge_is_dropped():
    lead, _, *rest = ENGLISH.body.split(". ")
    hedged = {"title": f"Fears as {ENGLISH.title}", "body": ENGLISH.body}
    assert is_dropped(hedged, {"title": f"As {ENGLISH.title}", "body": ". ".join([lead, *rest])})


def test_an_addition_that_the_headline_announces_is_kept():
    title, ending = "Governor orders inquiry into Marlow ferry", " The governor ordered an inquiry on Friday."
    assert is_kept(ENGLISH.whole(), {"title": title, "body": ENGLISH.body + ending})


def test_two_announcements_over_one_company_profile_are_kept():
    profile = (
        " About Orwin: Orwin makes toughened glass for ships, trains and laboratories. Founded in Marlow, it sells in"
        " forty countries. This release contains forward-looking statements, and actual results may differ materially."
    )
    news = ["names finance chief", "opens furnace in Dale"]
    assert is_kept(*({"title": f"Orwin {it}", "body": f"Orwin today {it}.{profile}"} for it in news))


def test_a_correction_without_a_title_is_kept():
    assert is_kept(ENGLISH.whole(), {"body": f"CORRECTION - {ENGLISH.body}"})


@pytest.mark.parametrize(
    ("report", "edit"),
    [
        (ENGLISH, ("A ferry ran", "A ferry nearly ran")),
        (ENGLISH, ("late on", "early on")),
        (ENGLISH, ("leaking fuel", "leaking overnight")),
        (KOREAN, ("남쪽", "북쪽")),
        (KOREAN, ("선원 6명은", "외국인 선원 6명은")),
        (CHINESE, ("临时疏散", "陆续返家")),
    ],
)
def test_one_word_added_to_the_lead_or_replaced_is_kept(report, edit):
    assert is_kept(report.whole(), report.edited([edit]))


@pytest.mark.parametrize(
    ("title", "body", "words"),
    [
        (
            "Dale Road shut {0} after lorry fire",
            "Dale Road is shut {0} after a lorry caught fire near the quarry, the police said. Nobody was hurt. "
            "Queues reach back to Tenby, and both northbound and southbound buses are running late. Crews expect to "
            "clear the wreck by the evening, after which the surface will have to be laid again.",
            ("northbound", "southbound"),
        ),
        (
            "누리고속도로 {0} 화물차 화재로 통제",
            "누리고속도로 {0} 가람터널 앞에서 화물차에 불이 나 통행이 막혔다. 다친 사람은 없었다. "
            "이 여파로 상행선 하행선 모두 차량이 길게 늘어섰고 고속버스도 줄줄이 늦어지고 있다. "
            "도로공사는 잔해를 치운 뒤 노면을 다시 포장해야 한다며 국도로 돌아가 달라고 당부했다.",
            ("상행선", "하행선"),
        ),
    ],
    ids=["en", "ko"],
)
def test_the_other_direction_is_kept_though_the_earlier_text_has_the_word(title, body, words):
    assert is_kept(*({"title": title.format(word), "body": body.format(word)} for word in words))


def test_another_frame_of_an_agency_photo_with_a_long_caption_is_dropped():
    caption = f"{KOREAN.body} 사진은 9일 {{}} 모습. 2026.4.9/누리통신"
    scenes = "항구로 돌아온 경비함정", "방파제에 모인 유람객"
    frames = [{"title": KOREAN.title, "body": caption.format(scene)} for scene in scenes]
    assert is_dropped(*frames)
    assert is_kept(*(each | {"body": each["body"].removesuffix("/누리통신")} for each in frames))


@pytest.mark.parametrize(("start", "is_correction"), [("정정호 ", False), ("정정 ", True), ("[바로잡음] ", True)])
def test_only_the_whole_word_marks_a_correction(start, is_correction):
    event = dedupe([KOREAN.whole(), KOREAN.whole() | {"title": start + KOREAN.title}])[-1]
    assert (event.rule == "correction") == is_correction
