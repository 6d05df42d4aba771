"""Made-up road news. `REWRITE` and `CRASH` are one report, and `BAKERY` has nothing to do with them."""

import numpy as np

from newsfold.article import Article
from newsfold.match.scorer import Pairs
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.text.clean import clean
from newsfold.text.counts import TermCounts

CRASH = {
    "id": "crash",
    "title": "영동고속도로 여주 부근 화물차 5중 추돌, 운전자 3명 부상",
    "body": "12일 오전 경기 여주시 영동고속도로 강릉 방향에서 화물차와 승용차 등 차량 5대가 잇따라 추돌했다. "
    "이 사고로 화물차 운전자 등 3명이 다쳐 병원으로 옮겨졌다. 한국도로공사는 2개 차로를 통제하고 잔해를 치웠다. "
    "경찰은 빙판길에 화물차가 미끄러진 것으로 보고 블랙박스 영상을 분석 중이다.",
}
REWRITE = {
    "id": "rewrite",
    "title": "[속보] 영동고속도로 여주 부근 화물차 5중 추돌… 운전자 3명 부상해",
    "body": "경기 여주시 영동고속도로 강릉 방향에서 12일 오전 화물차와 승용차 등 5대가 추돌하는 사고가 났다. "
    "화물차 운전자를 포함해 3명이 다쳐 병원에서 치료를 받았다. 한국도로공사는 한때 2개 차로를 통제했다. "
    "경찰은 화물차가 빙판길에 미끄러진 것으로 보고 블랙박스를 확보했다. 서울에서 헬기도 왔다.",
}
BAKERY = {
    "id": "bakery",
    "title": "통영 골목 빵집, 유자 식빵으로 제과 대회 우승",
    "body": "경남 통영시의 작은 빵집이 전국 제과 대회에서 우승했다. 심사위원들은 유자를 넣은 식빵의 향을 높이 샀다. "
    "주인은 상금을 마을 도서관에 기부하겠다고 말했다.",
}


def fingerprints(scorer, *records):
    texts = [clean(Article(**{"id": ""} | record)) for record in records]
    return scorer.fingerprint(texts, TermCounts())


def score(earlier, new, **settings):
    scorer = make_scorer(Settings(**settings))
    packed = [made.packed for made in fingerprints(scorer, earlier, new)]
    return scorer.score(Pairs(packed, np.zeros(2, np.int64), np.array([1]), np.array([0])))[0]
