"""Bare headlines and one-line notices, in four languages."""

# ruff: noqa: E501

import pytest

from newsfold.library import dedupe
from newsfold.settings import Settings
from tests.scorers.learned.judging import is_kept


def pairs(text):
    return [line.strip().split(" => ") for line in text.strip().splitlines()]


def last(*titles, **settings):
    return dedupe([{"title": title} for title in titles], Settings(**settings))[-1].verdict


NEWS = """
    Orwin Glass to shut Dale furnace => Court halts Orwin Glass plan to shut Dale furnace
    Dale Water hit by chemical leak => Dale Water fined after chemical leak
    Senator Quill charged with fraud => Senator Quill's cook charged with fraud
    Nurses weigh strike over night pay => Nurses launch strike over night pay
    Tenby bypass closed northbound after crash => Tenby bypass closed southbound after crash
    Kestrel Lines To Buy Osprey Ferries => Kestrel Lines Drops Bid To Buy Osprey Ferries
    Dale zoo wolf escapes => Dale zoo wolf recaptured
    Missing Tenby hiker sought on Dale Fell => Missing Tenby hiker found dead on Dale Fell
    Dale bus drivers threaten strike => Dale bus strike averted
    Actor Tom Vane in critical condition after crash => Actor Tom Vane dead after Marlow crash
    Osprey probe nears Moon landing => Osprey probe crashes on Moon
    Marlow school closed by flooding => Marlow school reopens after flooding
    Orwin Glass shares rise after results => Orwin Glass shares fall after results
    Flood alert for the lower Dale valley - evacuation ordered => Flood alert for the lower Dale valley - all clear
    [Tenby] Boil water notice issued for homes => [Marlow] Boil water notice issued for homes
    Dale Echo | Local | Bakery fire shuts high street => Dale Echo | Local | Mayor opens new library
    Orwin Glass revises profit forecast down => Orwin Glass revises profit forecast up
    다온전자, 가람공장 폐쇄 결정 => 법원, 다온전자 가람공장 폐쇄 결정에 제동
    누리병원 전산망 해킹 당해 => 누리병원, 전산망 해킹에 몸값 지불
    가람시장 횡령 혐의로 구속 => 가람시장 운전기사 횡령 혐의로 구속
    가람항 노조, 총파업 검토 => 가람항 노조, 총파업 돌입
    누리대교 상행선 전면 통제 => 누리대교 하행선 전면 통제
    가람 유나이티드, 연장 끝에 웃었다 => 가람 유나이티드, 연장 끝에 울었다
    누리산 등산객 실종 => 누리산 실종 등산객 무사 귀가
    [호우경보] 가람시 주민 외출 자제 당부 => [폭염경보] 가람시 주민 외출 자제 당부
    주민 3천명 탄원서 제출[누리댐 건설 갈등 석 달째] => 환경부, 공사 중지 명령[누리댐 건설 갈등 석 달째]
    东湾银行将关闭40家网点 => 监管部门叫停东湾银行关闭40家网点
    青禾医院遭网络攻击 => 青禾医院遭网络攻击后支付赎金
    青禾县县长涉嫌受贿被查 => 青禾县县长司机涉嫌受贿被查
    东湾港工人酝酿罢工 => 东湾港工人开始罢工
    东湾高速南行方向封闭 => 东湾高速北行方向封闭
    东湾队决赛战胜青禾队 => 东湾队决赛不敌青禾队
    东湾日报 | 本地 | 老城区燃气管道发生泄漏 => 东湾日报 | 本地 | 新图书馆下月正式开放
    Gericht erlaubt Ausbau des Hafens Ostheim => Gericht stoppt Ausbau des Hafens Ostheim
    Le maire de Valbrune va démissionner => Le maire de Valbrune ne va pas démissionner
    El puente de Almora reabre el lunes => El puente de Almora no reabre el lunes
    Мост в Остхайме закрыт на ремонт => Мост в Остхайме не закрыт на ремонт
    東湾市の橋が通行止め => 東湾市の橋が通行止め解除
"""
REPEATS = """
    Dale council approves new swimming pool - Dale Lantern => Dale council approves new swimming pool | The Tenby Bugle
    Dale Council Approves New Swimming Pool - Lantern => Dale council approves new swimming pool
    Dale council approves new swimming pool => WATCH: Dale council approves new swimming pool (12 comments)
    Dale council approves new swimming pool despite objections from residents => Dale council approves new swimming pool despite objec...
    Orwin Glass wins $4,500,000 order, up 2.5% => Orwin Glass wins $4 , 500 , 000 order , up 2 . 5 %
    Orwin Glass wins $25 million order from six yards => Orwin Glass wins $25M order from 6 yards
    ‘We will rebuild’, says Tenby’s mayor => 'We will rebuild,' says Tenby's mayor
    가람시, 내년부터 초등학생 버스 요금 무료 - 한울 => 가람시, 내년부터 초등학생 버스 요금 무료 | 새벽신보
    가람시, 내년부터 초등학생 버스 요금 무료 => 가람시 내년 부터 초등학생 버스요금 무료 (댓글 8)
    가람시, 내년부터 초등학생 버스 요금 무료…중학생은 절반 할인 => 가람시, 내년부터 초등학생 버스 요금 무료…중학생은 절...
    东湾市明年起小学生免费乘坐公交 - 观潮 => 东湾市明年起小学生免费乘坐公交_青禾号
    东湾市明年起小学生免费乘坐公交，中学生票价减半 => 东湾市明年起小学生免费乘坐公交，中学生票...
    东湾市明年起小学生免费乘坐公交 => 快訊／東灣市明年起小學生免費乘坐公交
    Stadtrat beschließt neues Hallenbad in Ostheim - Tagblatt => Stadtrat beschließt neues Hallenbad in Ostheim | Ostheimer Bote
"""
STRANGERS = """
    Dale raises parking fees: here is what you need to know => Tenby bans beach fires: here is what you need to know
    가람시 쓰레기봉투 값 인상, 어떻게 생각하십니까 => 누리고 두발 규제 폐지, 어떻게 생각하십니까
    东湾景区门票涨价，你怎么看？ => 青禾小学取消期中考试，你怎么看？
    老人雨中摔倒获救，到底是怎么回事？ => 名酒价格一夜腰斩，到底是怎么回事？
"""


@pytest.mark.parametrize(("first", "second"), pairs(NEWS))
def test_a_like_headline_with_other_news_is_kept(first, second):
    assert is_kept({"title": first}, {"title": second})


@pytest.mark.parametrize(("first", "second"), pairs(REPEATS))
def test_a_headline_that_differs_only_in_noise_is_dropped(first, second):
    assert last(first, second) == "duplicate"


@pytest.mark.parametrize(("first", "second"), pairs(STRANGERS))
def test_a_stock_phrase_links_no_strangers(first, second):
    assert last(first, second, drop="stories") == "unique"


@pytest.mark.parametrize(
    ("title", "body", "first", "second"),
    [
        (
            "Orwin Glass director dealing",
            "Orwin Glass said director Ada Quill {} 9,000 shares on Monday.",
            "bought",
            "sold",
        ),
        ("Dale Road traffic notice", "The {} lane of Dale Road is shut until noon.", "eastbound", "westbound"),
        ("Tenby water supply", "Water has been {} in the north of Tenby, the utility said.", "cut off", "restored"),
        ("미르화학 자사주 공시", "미르화학은 자사주 5만주를 {}하기로 했다고 9일 공시했다.", "취득", "처분"),
        ("누리은행 금리 조정", "누리은행은 9일부터 정기예금 금리를 0.2%포인트 {}.", "올린다", "내린다"),
        ("东湾科技股东持股变动公告", "东湾科技公告称，股东周立诚于8日{}公司股份20万股。", "增持", "减持"),
        ("青禾县供水通知", "青禾县城北片区今日起{}供水，请居民相互转告。", "暂停", "恢复"),
        (
            "Hinweis zur Fähre Ostheim",
            "Die Fähre Ostheim ist seit heute früh {}, teilte der Betreiber mit.",
            "gesperrt",
            "geöffnet",
        ),
    ],
)
def test_a_notice_with_one_word_reversed_is_kept(title, body, first, second):
    assert is_kept(*({"title": title, "body": body.format(word)} for word in (first, second)))


@pytest.mark.parametrize(
    ("preview", "result"),
    [
        (
            ("Orwin Glass set to report record profit today", "Orwin Glass is expected to report a profit of 40 million "
             "pounds on sales of 600 million on Tuesday, analysts said, helped by demand from shipyards and lower gas prices."),
            ("Orwin Glass reports record profit of 44 million", "Orwin Glass reported a profit of 44 million pounds on "
             "sales of 615 million on Tuesday, helped by demand from shipyards and lower gas prices."),
        ),
        (
            ("미르화학 내일 실적 발표…최대 이익 전망", "미르화학이 9일 2분기 실적을 내놓는다. 시장은 영업이익 400억원을 "
             "내다본다. 선박용 도료 수요가 늘고 원료 값이 내린 덕에 사상 최대 이익이 예상된다."),
            ("미르화학, 2분기 사상 최대 이익", "미르화학이 2분기 영업이익 437억원을 냈다고 9일 밝혔다. "
             "선박용 도료 수요가 늘고 원료 값이 내린 덕에 사상 최대 이익을 거뒀다."),
        ),
        (
            ("东湾科技今日发布财报 净利润有望创新高", "东湾科技将于9日发布二季度财报，分析师预计净利润为40亿元。受船舶订单增加和原料降价带动，利润有望创历史新高。"),
            ("东湾科技二季度净利润创新高", "东湾科技9日发布二季度财报，净利润为44亿元。受船舶订单增加和原料降价带动，利润创历史新高。"),
        ),
    ],
)  # fmt: skip
def test_results_are_kept_after_their_preview(preview, result):
    assert dedupe([{"title": title, "body": body} for title, body in (preview, result)])[-1].verdict == "related"
