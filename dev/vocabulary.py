"""The stuff that made-up articles are drawn from, for each language."""

from typing import NamedTuple


class Vocabulary(NamedTuple):
    syllables: list[str]
    """For inventing names and terms."""
    nouns: list[str]
    links: list[str]
    """What follows a word inside a sentence, with its spacing."""
    endings: list[str]
    """What follows a sentence's last word."""
    units: list[str]
    outlets: list[str]


def _words(text: str) -> list[str]:
    return text.split()


def _hangul() -> list[str]:
    initials, vowels, finals = (0, 2, 3, 5, 6, 7, 9, 11, 12, 14, 15, 16, 17, 18), (0, 1, 4, 8, 13, 20), (0, 4, 8, 21)
    return [chr(0xAC00 + (i * 21 + v) * 28 + f) for i in initials for v in vowels for f in finals]


KOREAN = Vocabulary(
    syllables=_hangul(),
    nouns=_words("""
        공장 항만 철도 교량 터널 공항 병원 학교 도서관 박물관 미술관 극장 경기장 공원 시장 농장 어장 광산 발전소 연구소
        반도체 배터리 선박 자동차 로봇 위성 드론 백신 신약 화장품 가구 섬유 철강 시멘트 비료 사료 종자 수소 풍력 태양광
        금리 환율 물가 임금 연금 보험 대출 예금 채권 주식 배당 관세 예산 세금 보조금 장학금 임대료 운임 요금 매출
        수출 수입 투자 인수 합병 상장 창업 폐업 채용 파업 협상 계약 입찰 착공 준공 개통 개장 이전 확장 철거
        폭우 폭설 가뭄 태풍 지진 산불 한파 폭염 황사 안개 홍수 정전 누수 붕괴 충돌 침몰 화재 구조 대피 복구
        선거 공약 조례 법안 감사 청문회 판결 소송 수사 단속 점검 조사 심사 허가 규제 개편 통합 분리 유치 지정
        축구 야구 배구 농구 수영 양궁 탁구 씨름 마라톤 바둑 결승 우승 감독 선수 영화 연극 소설 음반 전시 축제
        사과 배추 마늘 인삼 감귤 포도 한우 오징어 전복 고등어 커피 김치 우유 소금 녹차 버섯 감자 딸기 벌꿀 맥주
        청년 노인 아동 교사 의사 간호사 농민 어민 상인 주민 관광객 승객 환자 학생 군인 소방관 기술자 작가 배우 화가
        하천 호수 갯벌 습지 해변 계곡 산림 온천 등대 성곽 사찰 유적 화석 철새 고래 수달 소나무 정원 광장 골목
    """),
    links=[" ", " ", " ", " ", "의 ", "에 ", "에서 ", "도 ", "까지 ", "부터 ", "보다 ", "만 ", " 및 ", " 등 ", ", "],
    endings=[
        " 계획을 밝혔다.",
        " 때문이다.",
        "에 나섰다.",
        "도 늘었다.",
        "만 남았다.",
        "에 그쳤다.",
        " 결과가 나왔다.",
        "부터 살핀다.",
        "까지 마쳤다.",
        " 문제를 지적했다.",
    ],
    units=["명", "건", "억원", "톤", "곳", "대", "%"],
    outlets=["가람일보", "누리통신", "다솜경제", "라온뉴스", "마루신문", "바론방송", "새벌타임스", "아라데일리"],
)

CHINESE = Vocabulary(
    syllables=list(
        "安邦宝北滨博昌辰成川春达岱丹德鼎东恩帆芳飞丰枫福甘港光桂海翰航浩和恒宏虹湖华环辉惠吉嘉建江杰金锦京景静"
        "俊凯康坤兰岚朗乐黎莲良林麟灵柳龙隆鹿罗茂梅美蒙敏明木南宁鹏平浦奇启乾桥青清庆秋泉荣瑞润森山杉尚升盛石"
        "世舒顺松苏泰棠涛腾天田通桐万威维卫文武西溪曦霞贤湘祥晓欣新星兴秀旭轩雪雅岩燕阳耀叶怡毅银英永宇玉元远"
        "岳悦云泽章昭振正志舟洲珠竹卓紫"
    ),
    nouns=_words("""
        工厂 港口 铁路 大桥 隧道 机场 医院 学校 图书馆 博物馆 剧院 球场 公园 市场 农场 矿山 电站 实验室 芯片 电池
        船舶 汽车 机器人 卫星 疫苗 家具 纺织 钢铁 水泥 化肥 种子 风电 利率 汇率 物价 工资 养老金 保险 贷款 债券
        股票 关税 预算 补贴 租金 出口 进口 投资 收购 上市 招聘 谈判 合同 招标 开工 通车 搬迁 暴雨 干旱 台风
        地震 寒潮 洪水 停电 火灾 救援 条例 审计 判决 诉讼 调查 许可 足球 篮球 游泳 围棋 决赛 冠军 教练 电影
        小说 展览 苹果 白菜 茶叶 葡萄 牛奶 咖啡 青年 老人 儿童 教师 医生 农民 游客 乘客 湖泊 湿地 森林 遗址
    """),
    links=["", "", "", "", "的", "和", "在", "与", "对", "将", "为", "，", "、"],
    endings=["已经完成。", "正在推进。", "有所增加。", "明显下降。", "受到关注。", "仍待确认。", "即将启动。"],
    units=["人", "项", "亿元", "吨", "家", "辆", "%"],
    outlets=["云岭日报", "澜江通讯社", "青禾财经", "北辰新闻网", "南浦晚报"],
)

ENGLISH = Vocabulary(
    syllables=[start + vowel + end for start in "bcdfghklmnprstvw" for vowel in "aeiou" for end in ("", "l", "n", "r")],
    nouns=_words("""
        factory harbour railway bridge tunnel airport hospital school library museum theatre stadium park market farm
        mine reactor laboratory chip battery ferry truck robot satellite vaccine furniture textile steel cement seed
        turbine rate currency price wage pension insurance loan bond share tariff budget subsidy rent export import
        merger listing strike contract tender storm drought earthquake frost flood blackout fire rescue election audit
        ruling lawsuit inquiry permit football tennis swimming chess final coach film novel exhibition festival apple
        wheat tea grape milk coffee student teacher doctor farmer tourist passenger lake wetland forest castle whale
    """),
    links=[" ", " ", " ", " ", " of ", " and ", " in ", " for ", " with ", " near ", " after ", " the ", ", "],
    endings=[" rose.", " fell.", " was approved.", " is delayed.", " has reopened.", " will follow.", " ended."],
    units=[" people", " cases", " million", " tonnes", " sites", " percent"],
    outlets=["Larkfield Wire", "The Ombry Post", "Tessaly Herald", "Norwick Ledger", "Quillon News"],
)

VOCABULARIES = {"ko": KOREAN, "zh": CHINESE, "en": ENGLISH}
