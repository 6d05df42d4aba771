"""Which of a record's fields are ours, by the names that crawlers commonly give them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

Path = tuple[str, ...]
"""A field's name in the record, and then the names to follow inside it."""

_LONGEST_NAME = 100

# The best name comes first, so a full text wins over a summary and a publication date over any other.
COMMON_NAMES = {
    "id": """id article_id news_id 뉴스_식별자 기사_id 기사_번호 식별자 文章id 新闻id 编号
        doc_id guid uuid _id""",
    "title": """title headline article_title news_title 제목 기사_제목 뉴스_제목 기사명 헤드라인 타이틀
        标题 新闻标题 文章标题 標題 titles""",
    "body": """body full_text article_body article_text article_content news_body news_text news_content main_text
        body_text content_text content:encoded full_content content contents text 본문 기사_본문 뉴스_본문 기사_내용
        뉴스_내용 본문_내용 내용 正文 新闻正文 新闻内容 文章内容 内容 內容 內文 body_html content_html article 기사
        description summary abstract snippet excerpt lead desc 요약 기사_요약 摘要 简介""",
    "url": """url original_link original_url article_url news_url web_url canonical_url link article_link news_link
        permalink 링크 기사_링크 뉴스_링크 원문_링크 기사_url 기사_주소 链接 新闻链接 网址 連結 網址
        nlink naver_link naver_url href urls links""",
    "source": """source source_name press press_name publisher news_company media media_name outlet publication
        newspaper office_name provider 언론사 언론사명 신문사 매체 매체명 출처 来源 新闻来源 媒体 來源 site_name""",
    "category": """category category_name section section_name categories 카테고리 분류 통합_분류1 기사_주제 섹션 분야
        分类 类别 栏目 频道 分類""",
    "region": "region region_name 지역 지역명 地区 地區",
    "published_at": """published_at published pub_date publish_date published_date date_published publication_date
        publish_time published_time pub_time web_publication_date date_publish article_date news_date datetime date
        일자 일시 날짜 발행일 발행일시 발행일자 작성일 작성일시 작성일자 게시일 등록일 입력일 보도일 기사_날짜 기사_일자
        发布时间 发布日期 发表时间 日期 时间 發布時間 時間 posted_at written_at reg_date write_date created_at
        period time timestamp""",
    "crawled_at": """crawled_at crawl_time crawl_date scraped_at fetched_at collected_at 수집일 수집일시 수집_시간
        抓取时间 采集时间 爬取时间 timestamp""",
}


@lru_cache(maxsize=1024)
def _fold_short(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def fold(name: str) -> str:
    """Letter case, spaces and punctuation do not count: `pubDate`, `PUB_DATE` and `Pub date` are one name."""
    return _fold_short(name) if len(name) <= _LONGEST_NAME else name


_FOLDED = {ours: [fold(name) for name in names.split()] for ours, names in COMMON_NAMES.items()}


def find_fields(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[Path]]:
    """For each of our fields, where it may be in a record that has these names. The user's choice is tried first."""
    paths = {ours: find_path(names, theirs) for ours, theirs in chosen.items() if theirs}
    free = _by_folded(name for name in names if (name,) not in paths.values())
    found: dict[str, list[Path]] = {
        ours: [(free[name],) for name in common if name in free] for ours, common in _FOLDED.items()
    }
    for ours in chosen:
        if ours not in paths:  # chosen as nothing
            found[ours] = []
        elif path := paths[ours]:
            found[ours].insert(0, path)
    return {ours: places for ours, places in found.items() if places}


def has_text(fields: Mapping[str, list[Path]]) -> bool:
    return "title" in fields or "body" in fields


def list_names(names: Iterable[str]) -> str:
    """A record's field names, short enough for a message."""
    shown = [name if len(name) <= 30 else name[:29] + "…" for name in islice(filter(None, names), 41)]
    return ", ".join(shown[:40]) + (", …" if len(shown) > 40 else "")


def find_path(names: Sequence[str], wanted: str) -> Path | None:
    """A field by the name that a user typed. Dots lead into it, unless they are part of its name."""
    for first, *rest in ([wanted], wanted.split(".")):
        if (name := _match(names, first)) is not None:
            return (name, *rest)
    return None


def follow(record: Mapping[str, Any], path: Path) -> Any:
    value = record[path[0]]
    for step in path[1:]:
        if isinstance(value, list):
            value = {str(place): part for place, part in enumerate(value)}
        if not isinstance(value, dict) or (name := _match(list(value), step)) is None:
            return None
        value = value[name]
    return value


def _match(names: Sequence[str], wanted: str) -> str | None:
    return wanted if wanted in names else _by_folded(names).get(fold(wanted) or wanted)


def _by_folded(names: Iterable[str]) -> dict[str, str]:
    """Of names that fold alike, the shortest wins, so `id` comes before `_id`."""
    return {fold(name): name for name in sorted(names, key=lambda name: (len(name), not name.islower()), reverse=True)}
