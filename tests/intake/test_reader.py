import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from newsfold.errors import NewsfoldError, Unusable
from newsfold.intake import vocabulary
from newsfold.intake.limits import MAX_LABEL, MAX_URL
from newsfold.intake.payload import CAUSES
from newsfold.intake.reader import ArticleReader, with_instructions
from newsfold.intake.urls import canonical_url
from newsfold.settings import Settings


def read(record, **options):
    return ArticleReader(Settings(**options)).read(record)


@pytest.mark.parametrize(
    "names",
    [
        ("ID", "Headline", "CONTENT", "Link", "newsCompany", "category_name", "pubDate"),
        ("뉴스 식별자", "기사 제목", "기사 내용", "기사 링크", "언론사", "통합 분류1", "일자"),
        ("编号", "标题", "正文", "链接", "来源", "分类", "发布时间"),
    ],
)
def test_common_names_need_no_settings(names):
    values = (17, "Bridge shut", "It is shut.", "https://a.example/1", "Dale Post ", "Local", "2024-04-01T09:00:00Z")
    article = read(dict(zip(names, values, strict=True)))
    assert (article.id, article.title, article.body, article.url) == ("17", *values[1:4])
    assert (article.source, article.category) == ("Dale Post", "Local")
    assert article.published_at == datetime(2024, 4, 1, 9, tzinfo=UTC)
    assert article.extra == {}


def test_a_full_text_wins_over_a_summary_unless_it_is_empty():
    article = read({"description": "short", "content": "the whole text"})
    assert (article.body, article.extra) == ("the whole text", {"description": "short"})
    assert read({"description": "short", "content": " "}).body == "short"


def test_a_chosen_field_wins_and_may_be_nested():
    record = {"data": {"parts": [{"Text": "deep"}]}, "body": "teaser", "content": "headline", "date": "2024-01-01"}
    article = read(record, field={"body": "data.parts.0.text", "title": "content", "published_at": ""})
    assert (article.title, article.body, article.published_at) == ("headline", "deep", None)
    assert set(article.extra) == {"data", "body", "date"}


def test_paragraph_lists_and_wrapped_values_are_text():
    record = {"_id": {"$oid": "ab"}, "title": ["One"], "body": ["First.", "Second."], "source": {"name": "Dale Post"}}
    article = read(record)
    assert (article.id, article.title, article.body, article.source) == ("ab", "One", "First.\nSecond.", "Dale Post")
    assert article.extra == record


def test_what_was_changed_or_not_used_is_in_extra():
    record = {"제목": "<b>다리</b>", "본문": " 그대로\n", "date": "A13면 1단", "likes": 3}
    article = read(record)
    assert (article.title, article.body, article.published_at, article.bad_date) == ("다리", " 그대로\n", None, True)
    assert article.extra == {"제목": "<b>다리</b>", "date": "A13면 1단", "likes": 3}
    assert len(record) == 4


def test_a_long_id_or_url_costs_the_article_nothing():
    records = [{"id": "x" * 9000 + end, "url": "u" * (MAX_URL + 1), "title": "a"} for end in "12"]
    first, second = map(read, records)
    assert len(first.id) == MAX_LABEL
    assert first.id != second.id
    assert first.url is None
    assert first.extra == {"id": records[0]["id"], "url": records[0]["url"]}


def test_a_missing_id_comes_from_the_url_or_else_the_text():
    tracked = read({"title": "a", "url": "http://a.example/1?utm_source=x"})
    assert tracked.id_derived
    assert tracked.url == "http://a.example/1?utm_source=x"
    assert tracked.id == read({"title": "b", "url": "https://a.example/1"}).id
    assert read({"title": "a"}).id == read({"title": "a"}).id != read({"title": "b"}).id


def test_urls_differ_only_by_what_names_the_page():
    assert canonical_url("HTTP://A.example/p?b=2&fbclid=x&a=1#top") == canonical_url("https://a.example/p?a=1&b=2")
    assert canonical_url("a.example/p?id=1&page=&ref=rss") == canonical_url("a.example/p?id=1")
    pages = ["p", "P", "p?id=1", "p?id=2", "p?reference=1", "p?ref=101", "p?ref=102", "p?101", "p?102", "p#/1", "p#/2"]
    assert len({canonical_url(f"https://a.example/{page}") for page in pages}) == len(pages)


@pytest.mark.parametrize(
    ("key", "fields"),
    [
        ("press", {"Press": "가람"}),
        ("언론사", {"언론사": "가람"}),
        ("meta.desk", {"meta": {"desk": "가람"}}),
        ("desk", {"extra": {"desk": "가람"}}),
    ],
)
def test_a_key_under_the_crawlers_name_is_in_extra(key, fields):
    assert read({"title": "a", **fields}, key=key).extra[key] == "가람"


@pytest.mark.parametrize(
    ("title", "timezone", "hour"),
    [("가람시 다리 보수", None, 3), ("江城大桥维修", None, 4), ("Bridge shut", None, 12), ("다리", "Europe/Paris", 10)],
)
def test_a_date_without_a_zone_follows_the_language_or_the_setting(title, timezone, hour):
    article = read({"title": title, "date": "2024-04-01 12:00"}, timezone=timezone)
    assert article.published_at == datetime(2024, 4, 1, hour, tzinfo=UTC)


def test_a_message_with_instructions_is_read_as_its_sender_read_it():
    options = {"field": {"body": "data.text"}, "timezone": "Asia/Tokyo", "date_order": "dmy"}
    record = {"data": {"text": "&amp;lt;b&amp;gt;"}, "body": "teaser", "date": "01/02/2024"}
    assert read(with_instructions(record, Settings(**options)), timezone="UTC") == read(record, **options)
    assert with_instructions(record, Settings()) == record


def test_senseless_instructions_pass_through():
    assert read({"title": "a", "_newsfold": {"timezone": "../x"}}).extra == {"_newsfold": {"timezone": "../x"}}


def test_python_values_are_read():
    moment = datetime(2024, 4, 1, tzinfo=UTC)
    article = read({"id": np.int64(7), "title": np.str_("a"), "body": float("nan"), "date": moment, 1: (b"x",)})
    assert (article.id, article.title, article.body, article.published_at) == ("7", "a", "", moment)
    assert article.extra == {"1": ["x"]}


@pytest.mark.parametrize("options", [{"field": {"headline": "x"}}, {"timezone": "Seoul"}, {"date_order": "ydm"}])
def test_a_wrong_setting_is_refused(options):
    with pytest.raises(NewsfoldError, match=next(iter(options))):
        Settings(**options)


def test_the_input_page_lists_every_name_and_cause():
    page = (Path(__file__).parents[2] / "docs" / "input.md").read_text(encoding="utf-8")
    cells = [re.sub("^ (Stems|Alone):", "", cell) for line in page.splitlines() for cell in line.split("|")]
    listed = [list(map(vocabulary.fold, cell.split(","))) for cell in cells]
    tables = (vocabulary.WORDS, vocabulary.ENDINGS, vocabulary.DATE_STEMS)
    lists = (vocabulary.DAY_WORDS, vocabulary.TIME_WORDS, vocabulary.EDIT_STEMS)
    for words in (*lists, *(each for table in tables for each in table.values())):
        assert list(map(vocabulary.fold, words.split())) in listed
    assert [cause for cause in CAUSES if f"`{cause}`" not in page] == []


@pytest.mark.parametrize("unit", ["s", "ns"])
def test_a_numpy_date_names_no_zone_whatever_its_unit(unit):
    article = read({"title": "다리 통제", "date": np.datetime64("2024-04-01T09:00", unit)})
    assert article.published_at == datetime(2024, 4, 1, tzinfo=UTC)


def test_a_derived_id_is_the_released_one():
    assert read({"title": "a", "url": "https://a.example/p?page=&id=1&ref=rss"}).id == "b476a40982f21b7b0fad"


@pytest.mark.parametrize(
    "name", ["updated_at", "dateModified", "last_modified", "lastUpdated", "최종수정일", "更新时间"]
)
def test_the_time_of_the_last_edit_is_read_and_stays_in_extra(name):
    article = read({"title": "a", "date": "2024-04-01T09:00Z", name: "2024-04-02T10:00Z"})
    assert (article.published_at.day, article.updated_at) == (1, datetime(2024, 4, 2, 10, tzinfo=UTC))
    assert article.extra == {name: "2024-04-02T10:00Z"}


@pytest.mark.parametrize("mark", [True, "true", "TRUE", 1, "1", 1.0, "t"])
@pytest.mark.parametrize("page", [{"url": "https://a.example/1"}, {"id": 7}, {"id": 7, "source": "Dale Post"}])
def test_a_withdrawal_needs_no_text(mark, page):
    assert read({"deleted": mark, **page}).deleted


@pytest.mark.parametrize("mark", [False, "false", 0, "", None])
def test_an_article_that_is_not_deleted_is_ordinary(mark):
    article = read({"deleted": mark, "title": "a"})
    assert (article.deleted, article.extra) == (False, {"deleted": mark})


def test_a_withdrawal_must_name_a_page():
    with pytest.raises(Unusable) as refusal:
        read({"deleted": True, "title": "a", "source": "Dale Post"})
    assert refusal.value.cause == "no_page"
