"""The names that crawlers give our fields, put together from their parts. docs/input.md lists the parts."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

_LONGEST_NAME = 100
_LAST = 10_000

PREFIXES = "article news web 기사 뉴스 新闻 文章"

# In every list the best word comes first.
WORDS = {
    "id": "id 식별자 기사_번호 编号 doc_id guid uuid",
    "title": "title headline 제목 기사명 헤드라인 타이틀 标题 標題 题目 titles",
    "body": """body full_text main_text content:encoded full_content content contents text plain_text texts paragraphs
        selftext 본문 내용 전문 원문 正文 全文 内容 內容 內文 文本 article 기사""",
    "summary": """description summary abstract snippet excerpt lead lead_paragraph short_description desc
        요약 요약문 摘要 简介""",
    "url": """url original_link original_url canonical_url link permalink 링크 원문_링크 기사_주소 链接 网址 連結 網址
        nlink naver_link naver_url href urls links""",
    "source": """source press publisher news_company media outlet publication newspaper office_name provider
        언론사 신문사 매체 출처 来源 媒体 來源 site_name""",
    "category": "category section categories 카테고리 분류 통합_분류1 기사_주제 섹션 분야 分类 类别 栏目 频道 分類",
    "region": "region 지역 地区 地區",
    "deleted": "deleted is_deleted",
}
ENDINGS = {
    "title": "text",
    "body": "text content 내용 内容",
    "summary": "text",
    "source": "name 명",
    "category": "name 명",
    "region": "name 명",
}
DAY_WORDS = "datetime date dates 일시 일자 날짜 日期"
TIME_WORDS = "time 시간 시각 时间 時間"
DATE_STEMS = {
    "published": "published publish pub publication 발행 보도 게시 게재 송고 发布 发表 發布 發表 article news 기사",
    "written": "posted post written write created create reg 작성 입력 등록 创建",
    "updated": "updated update modified 수정 更新",
    "crawled": """crawled crawl crawling scraped scrape fetched fetch collected collect downloaded download ingested
        ingest 수집 크롤링 抓取 采集 爬取""",
}
EDIT_STEMS = "updated update modified modification edited edit revised changed mod 수정 更新 修改"
_DATE_ENDINGS = (*DAY_WORDS.split(), *TIME_WORDS.split(), "timestamp")


@lru_cache(maxsize=1024)
def _fold_short(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def fold(name: str) -> str:
    """Letter case, spaces and punctuation do not count: `pubDate`, `PUB_DATE` and `Pub date` are one name."""
    return _fold_short(name) if len(name) <= _LONGEST_NAME else name


def meanings(name: str) -> Iterator[tuple[str, int]]:
    """What a field of this name may hold, and the name's rank among those for it: the lower, the better.

    Besides our fields there are `html` and `summary`, which stand in for a body, and `other_date`, which is a guess.
    """
    name = fold(name)
    bare = next((name.removeprefix(prefix) for prefix in PREFIXES.split() if name.startswith(prefix)), name)
    if known := _MEANINGS.get(name):
        yield from ((kind, 2 * rank) for kind, rank in known.items())
    elif known := _MEANINGS.get(bare):
        behind = _LAST if name.startswith("web") else 1  # a web_title or a web_id may be the site's
        yield from ((kind, 2 * rank + behind) for kind, rank in known.items())
    elif name.endswith(_DATE_ENDINGS) and not any(stem in name for stem in DATE_STEMS["crawled"].split()):
        yield "other_date", 0
    if bare in _EDIT_NAMES:
        yield "updated_at", 0


def _ended(words: str, endings: list[str]) -> list[str]:
    return [fold(word) + ending for word, ending in product(words.split(), endings)]


def _dates(words: str) -> list[str]:
    stems = words.split()
    return [
        *_ended(words, ["at", *_DATE_ENDINGS, "일"]),
        *(stem for stem in stems if stem.endswith("ed")),
        *(f"date{stem}" for stem in stems),
    ]


def _list_meanings() -> dict[str, dict[str, int]]:
    names = {kind: _ended(words, ["", *ENDINGS.get(kind, "").split()]) for kind, words in WORDS.items()}
    names["html"] = _ended(WORDS["body"], ["html"])
    names["published_at"] = [
        *_dates(DATE_STEMS["published"]),
        "dateunixtime",
        *DAY_WORDS.split(),
        *TIME_WORDS.split(),
        *_dates(DATE_STEMS["written"]),
        "sent",
        "issued",
        "createdutc",
        "period",
        "timestamp",
        *_dates(DATE_STEMS["updated"]),
    ]
    names["crawled_at"] = [*_dates(DATE_STEMS["crawled"]), "timestamp"]
    listed: dict[str, dict[str, int]] = {}
    for kind, ranked in names.items():
        for rank, name in enumerate(ranked):
            listed.setdefault(name, {}).setdefault(kind, rank)
    return listed


_MEANINGS = _list_meanings()
_EDIT_NAMES = {
    last + name
    for last in ("", "last", "최종", "最后")
    for name in (*_dates(EDIT_STEMS), *_ended(EDIT_STEMS, ["on"]), "lastmod", "lastupdate", "datelastmodified")
}
