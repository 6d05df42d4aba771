"""Verdicts on which no editor would hesitate, each in the three languages."""

import pytest

from tests.scorers.learned.judging import is_dropped, is_kept, scored
from tests.scorers.learned.reports import CHINESE, ENGLISH, KOREAN


def item(text, **fields):
    title, _, body = text.partition("\n")
    return {"title": title, "body": body} | fields


@pytest.mark.parametrize("dash", [" - ", " – ", " | "])
@pytest.mark.parametrize(
    ("headline", "first", "second"),
    [
        ("Lantern parade on the quay this Saturday", "", "Postponed"),
        ("Lantern parade on the quay this Saturday", "", "Sold Out"),
        ("Boil water notice issued for residents", "Ashby", "Port Wenlow"),
        ("주말 강변 불꽃축제 교통 통제 안내", "", "연기"),
        ("상수도 공사에 따른 단수 안내", "김해", "양산"),
        ("周末滨江马拉松交通管制通告", "", "延期"),
        ("关于部分区域临时停水的通知", "临海", "温岭"),
    ],
)
def test_another_tail_from_the_same_outlet_is_kept(headline, first, second, dash):
    assert is_kept(*(item(headline + (tail and dash + tail), source="desk") for tail in (first, second)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "Crews try to free whale stranded at Orley Sands\n"
            "Crews are trying to free a whale stranded at Orley Sands since dawn.",
            "Whale stranded at Orley Sands dies\n"
            "A whale stranded at Orley Sands since dawn has died despite the efforts of crews.",
        ),
        (
            "Hostages held at Denham bank\n"
            "A gunman is holding hostages at a bank in Denham, police said. The street is closed.",
            "Denham bank hostages freed\nHostages held by a gunman at a bank in Denham have been freed, police said.",
        ),
        (
            "Nurses to vote on Kelby hospital pay offer\n"
            "Nurses at Kelby hospital will vote on a new pay offer, their union said.",
            "Nurses reject Kelby hospital pay offer\n"
            "Nurses at Kelby hospital have rejected the new pay offer, their union said.",
        ),
        (
            "Police seek prisoner who fled Harlow jail\n"
            "Police are seeking a prisoner who fled Harlow jail in a laundry van.",
            "Prisoner who fled Harlow jail recaptured\n"
            "A prisoner who fled Harlow jail in a laundry van is back in custody, police said.",
        ),
        (
            "태안 갯벌서 조개 캐던 주민 실종\n태안 갯벌에서 조개를 캐던 주민이 실종돼 해경이 수색하고 있다.",
            "태안 갯벌서 실종된 주민 숨진 채 발견\n"
            "태안 갯벌에서 조개를 캐다 실종된 주민이 숨진 채 발견됐다고 해경이 밝혔다.",
        ),
        (
            "한울운수 노조, 임금 협상 돌입\n"
            "한울운수 노조가 사측과 임금 협상에 들어갔다. 노조는 기본급 인상을 요구하고 있다.",
            "한울운수 임금 협상 결렬\n한울운수 노조와 사측의 임금 협상이 결렬됐다. 노조는 기본급 인상을 요구해 왔다.",
        ),
        (
            "법원, 대성건설 전 대표 영장 심사\n법원이 횡령 혐의를 받는 대성건설 전 대표의 구속영장을 심사하고 있다.",
            "대성건설 전 대표 영장 기각\n법원이 횡령 혐의를 받는 대성건설 전 대표의 구속영장을 기각했다.",
        ),
        (
            "青川一渔船失联 海警展开搜救\n青川一艘渔船在近海作业时失联，海警已派出船艇展开搜救。",
            "青川失联渔船船员全部获救\n青川一艘在近海作业时失联的渔船已被海警找到，船员全部获救。",
        ),
        (
            "云岭隧道塌方 工人被困\n云岭隧道施工现场发生塌方，有工人被困，救援正在进行。",
            "云岭隧道塌方被困工人遇难\n云岭隧道施工现场塌方事故中被困的工人已确认遇难。",
        ),
        (
            "海丰集团拟收购北辰电子\n海丰集团公告称，拟收购北辰电子的控股权，双方正在洽谈。",
            "海丰集团终止收购北辰电子\n海丰集团公告称，终止收购北辰电子的控股权，双方未能达成一致。",
        ),
    ],
)
def test_a_short_item_that_tells_the_outcome_is_kept(first, second):
    assert is_kept(item(first), item(second))


@pytest.mark.parametrize("has_body", [True, False])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "Search for missing hiker on Carn Ridge\nRescue teams are searching for a hiker lost on Carn Ridge.",
            "Carn Ridge hiker dies\nThe hiker lost on Carn Ridge was pronounced dead, rescue teams said.",
        ),
        (
            "Council to decide on Harbour Road flats\nMarlow council will decide on 80 flats on Harbour Road.",
            "Harbour Road flats approved\nMarlow council has backed 80 flats on Harbour Road.",
        ),
        (
            "설악산서 60대 등산객 실종…소방 수색 중\n설악산에서 60대 등산객이 실종돼 소방당국이 수색에 나섰다.",
            "설악산 실종 60대 등산객 시신 발견\n설악산에서 실종된 60대 등산객이 숨진 상태로 소방당국에 확인됐다.",
        ),
        (
            "一名游客在青峰山走失 救援队连夜搜寻\n一名游客在青峰山景区走失，当地救援队正连夜搜寻。",
            "青峰山走失游客不幸身亡\n在青峰山景区走失的一名游客被当地救援队发现时已无生命体征。",
        ),
    ],
)
def test_an_outcome_is_kept_though_only_the_headline_has_its_word(first, second, has_body):
    assert is_kept(*(item(text) if has_body else item(text, body="") for text in (first, second)))


@pytest.mark.parametrize(
    ("report", "edit"),
    [
        (ENGLISH, ("stay shut", "stay shut for 9 days")),
        (KOREAN, ("치료를 받고", "치료를 9일째 받고")),
        (ENGLISH, ("ran aground", "ran deliberately aground")),
    ],
)
def test_a_copy_with_a_figure_or_a_word_put_in_is_kept(report, edit):
    assert is_kept(report.whole(), report.edited([edit]))


@pytest.mark.parametrize(
    ("report", "headline", "sentence"),
    [
        (ENGLISH, "Police summon Dorian Vaszary over Marlow ferry", " Police summoned Dorian Vaszary."),
        (KOREAN, "해경, 통영 어선 전복 선주 탁봉규 소환", " 해경은 선주 탁봉규를 소환했다."),
        (CHINESE, "警方传唤负责人邝绍璋", "警方已传唤负责人邝绍璋。"),
    ],
)
def test_a_delivered_article_does_not_bear_out_a_headline_whose_name_it_lacks(report, headline, sentence):
    assert not scored(report.whole(), {"title": headline, "body": report.body + sentence}).tells_headline
    assert scored(report.whole(), report.rewrite).tells_headline


def test_a_headline_with_other_words_is_told_apart_from_one_with_another_name():
    titles = (
        "Police summon Dorian Vaszary over Marlow ferry",
        "Owners face refunds, lawsuits, inspections, layoffs, boycotts and bankruptcy",
    )
    scores = [scored(ENGLISH.whole(), {"title": it, "body": f"{ENGLISH.body} {it} today."}) for it in titles]
    assert [(each.has_names, each.tells_headline) for each in scores] == [(False, False), (True, False)]


@pytest.mark.parametrize(
    ("report", "sentence", "first", "second"),
    [
        (ENGLISH, " The owner faces a claim of {} under the Copyright Act.", "$3 million", "$70 million"),
        (ENGLISH, " The line said {} people subscribe to its newsletter.", "300", "9,000"),
        (KOREAN, " 회사는 저작권 침해와 무단 전재로 {}을 배상했다.", "3억원", "70억원"),
        (KOREAN, " 이 매체의 구독자는 {}으로 집계됐다.", "300명", "9000명"),
        (CHINESE, "该公司因未经授权转载侵犯版权被判赔偿{}。", "3万元", "70万元"),
        (ENGLISH, " The injured passenger is a {} from Marlow.", "man", "woman"),
        (ENGLISH, " The inquiry will begin {} the election.", "before", "after"),
        (KOREAN, " 경찰은 현장에 있던 {} 운전자를 조사하고 있다.", "남성", "여성"),
        (KOREAN, " 도로는 내일 {} 통행이 재개될 예정이다.", "오전", "오후"),
        (CHINESE, "警方正在询问现场的一名{}司机。", "男性", "女性"),
        (CHINESE, "道路将于明天{}恢复通行。", "上午", "下午"),
        (ENGLISH, " The mate was {0} at the hearing. His lawyer said he was {0} unfairly.", "cleared", "blamed"),
        (KOREAN, " 법원은 운전자에게 {0}를 선고했다. 변호인은 {0} 판결에 말을 아꼈다.", "무죄", "유죄"),
        (CHINESE, "法院裁定厂方{0}。律师表示对{0}的结果不作评论。", "胜诉", "败诉"),
    ],
)
def test_a_copy_with_one_fact_changed_is_kept(report, sentence, first, second):
    assert is_kept(*(report.whole() | {"body": report.body + sentence.format(word)} for word in (first, second)))


@pytest.mark.parametrize("source", ["", "desk"])
@pytest.mark.parametrize(
    ("notice", "first", "second"),
    [
        ("[{}] 오늘 밤 많은 비가 예상되니 하천 주변 접근을 삼가고 안전에 유의하시기 바랍니다.", "곡성군", "구례군"),
        ("[{}] Heavy rain is expected tonight. Stay away from rivers and low roads.", "Ashby", "Wenlow"),
        ("【{}】今晚将有强降雨，请远离河道和低洼路段，注意安全。", "临海市", "温岭市"),
    ],
)
def test_untitled_notices_with_other_labels_are_kept(notice, first, second, source):
    assert is_kept(*({"body": notice.format(label), "source": source} for label in (first, second)))


@pytest.mark.parametrize("sources", [("", ""), ("one", "another")])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('日 총리 "소비세 인하 검토하지 않는다"', "[속보]日총리 “소비세인하 검토 하지 않는다”<교도>"),
        ("中 외교부, 관세 협상 재개 공식 확인", "중 외교부 '관세협상 재개' 공식확인"),
        ('美재무 "환율 보고서 다음 주 발표"', '미 재무 "환율보고서 다음주 발표"'),
        ("北, 동해상으로 탄도미사일 발사", "북, 동해상으로 탄도 미사일 발사"),
        ("닛케이 지수 4만1250.37로 마감", "닛케이 지수 41,250.37로 마감"),
        ("한울전자, 영업이익 1조2000억원 달성", "한울전자, 영업이익 1.2조원 달성"),
        ("海丰集团上半年净利润12.50亿元", "海丰集团上半年净利润12.5亿元"),
        ("青川港全年吞吐量达35000标箱", "青川港全年吞吐量达3.5万标箱"),
        ("海丰集团：将回购“北辰电子”股份", "海丰集团: 将回购「北辰电子」股份"),
        ("Kestrel Lines raises $12.50 million for new ferry", "Kestrel Lines raises $12.5M for new ferry"),
        ("Kestrel Lines carried 1,200,000 people last year", "Kestrel Lines carried 1.2 million people last year"),
        ("U.S. to review 'unfair' ferry subsidies", "US to review “unfair” ferry subsidies"),
    ],
)
def test_another_spelling_of_a_flash_is_dropped(first, second, sources):
    assert is_dropped(item(first, source=sources[0]), item(second, source=sources[1]))


@pytest.mark.parametrize("field", ["title", "body"])
@pytest.mark.parametrize(
    "post",
    [
        "Ferry services to Marlow are suspended until further notice {}",
        "강풍으로 오늘 여객선 운항이 모두 중단됩니다 {}",
        "受大风影响，今日所有客轮停航{}",
    ],
)
@pytest.mark.parametrize("link", ["https://sho.example/{}", "sho.example/{}"])
def test_a_post_with_another_short_link_is_dropped(post, link, field):
    assert is_dropped(*({field: post.format(link.format(code)), "source": "desk"} for code in ("a8Kq2", "Zx71m")))


@pytest.mark.parametrize(
    ("report", "page", "date"),
    [
        (CHINESE, "07版 - ", "2026年04月09日"),
        (CHINESE, "第A02版：", "2026-04-09 星期四"),
        (KOREAN, "[12면] ", "2026년 4월 9일 목요일"),
        (KOREAN, "A3면 - ", "2026.04.09"),
        (ENGLISH, "Page 4 - ", "Thursday, April 9, 2026"),
        (ENGLISH, "A7 | ", "9 April 2026"),
    ],
)
def test_a_wire_story_in_a_papers_edition_is_dropped(report, page, date):
    edition = {"title": page + report.title, "body": f"{date}\n{report.body}", "source": "paper"}
    assert is_dropped(report.whole() | {"source": "wire"}, edition)
