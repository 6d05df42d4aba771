import pytest

import newsfold
from newsfold.article import Article
from newsfold.index.keys import key_of
from newsfold.settings import Settings
from newsfold.text.clean import clean
from newsfold.text.gazetteer import gazetteer
from tests.scorers.reports import CRASH, REWRITE


def key(title="", body="", region=None):
    article = Article(id="", title=title, body=body, region=region)
    return key_of(article, clean(article), "place")


@pytest.mark.parametrize(("language", "provinces", "cities"), [("ko", 17, 152), ("zh", 34, 333)])
def test_the_lists_are_complete(language, provinces, cities):
    places = {meaning.place for meanings in gazetteer(language).values() for meaning in meanings}
    assert sum(place.key == place.province for place in places) == provinces
    assert len({place.key for place in places}) == provinces + cities


@pytest.mark.parametrize(("language", "form"), [("ko", "{} {} 도로 통제"), ("zh", "{}{}发生火灾")])
def test_every_city_is_found_after_its_province(language, form):
    for spelling, meanings in gazetteer(language).items():
        for place, _ in meanings:
            if place.key != place.province and spelling != place.province:
                assert key(form.format(place.province, spelling)) == place.key


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("서울", ["서울", "서울시", "서울특별시", "서울 강남구", "마포구"]),
        ("전북", ["전북", "전라북도", "전북특별자치도"]),
        ("수원", ["수원", "수원시", "경기도 수원시 팔달구", "경기수원"]),
        ("광주", ["광주", "광주시", "광주광역시"]),
        ("경기 광주", ["경기 광주", "경기도 광주시"]),
        ("경남 고성", ["경남 고성", "경상남도 고성군"]),
        ("杭州", ["杭州", "杭州市", "浙江省杭州市", "浙江杭州"]),
        ("广西", ["广西", "广西壮族自治区"]),
        ("凉山", ["凉山", "凉山州", "四川凉山彝族自治州"]),
        ("吉林 吉林", ["吉林市", "吉林省吉林市"]),
    ],
)
def test_spellings_of_one_place_are_one_key(expected, spellings):
    ending = "에서 도로 침수" if expected >= "가" else "发生火灾"
    assert {key(region=each) for each in spellings} | {key(each + ending) for each in spellings} == {expected}


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("공장 화재로 2명 부상", "12일 경기 화성시의 한 공장에서 불이 났다.", "화성"),
        ("경북 산불 확산", "안동시에서 난 불이 번지고 있다.", "안동"),
        ("부산 터널 통제", "서울에서 오던 버스가 멈췄다.", "부산"),
        ("광주 창고 화재", "경기도 광주시의 창고에서 불이 났다.", "경기 광주"),
        ("고성 산불 진화", "강원 고성군에서 난 불이 꺼졌다.", "강원 고성"),
        ("수원·성남 도로 결빙", "", "경기"),
        ("서울시청은 제설 작업 중", "", "서울"),
        ("고속도로 추돌", "(서울=연합뉴스) 김가람 기자 = 충북 청주시에서 사고가 났다.", "청주"),
        ("高速发生追尾", "新华社北京3月12日电 湖南省长沙市境内发生追尾事故。", "长沙"),
    ],
)
def test_the_title_comes_first_and_the_lead_narrows_it(title, body, expected):
    assert key(title, body) == expected


@pytest.mark.parametrize(
    "title",
    [
        "서울·부산 열차 지연",
        "고성 산불 진화",
        "국회서 고성 오간 예산 심사",
        "경기 침체에 구리 가격 하락",
        "화성 탐사선 양산 시작",
        "전주 대비 음성 판정 늘어",
        "서울신문 창간 기념식",
        "고양이 구조한 소방관",
        "제2차 세계 대전 기록 공개",
        "加上海外订单,公司营收增长",
        "北京时间今晚举行决赛",
        "南京路客流创新高",
        "白银价格上涨,来宾纷纷抢购",
        "Fire in Seoul",
    ],
)
def test_no_clear_place_is_the_shared_key(title):
    assert key(title) == ""


def test_the_region_field_wins_and_need_not_be_listed():
    assert key("부산 터널 통제", region="경기") == "경기"
    assert key("부산 터널 통제", region="화성") == "화성"
    assert key(region=" North  Yorkshire") == key(region="north yorkshire") == "north yorkshire"


def test_one_report_in_two_places_is_kept_twice():
    elsewhere = {name: text.replace("여주", "평택") for name, text in CRASH.items()} | {"id": "elsewhere"}
    for article in (CRASH, elsewhere, REWRITE):
        assert "강릉" in article["body"]  # a second place in the lead does not unsettle the title's
    events = newsfold.dedupe([CRASH, elsewhere, REWRITE], Settings(scorer="tfidf", key="place"))
    assert [(event.key, event.duplicate_of) for event in events] == [("여주", None), ("평택", None), ("여주", "crash")]
