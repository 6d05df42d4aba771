from datetime import UTC, datetime

import pytest

from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

FULL = "The Dale bridge will be shut for a month while its deck is replaced."
MOMENT = datetime(2024, 4, 1, 16, 49, tzinfo=UTC)


def read(fields, **options):
    return ArticleReader(Settings(**options)).read({"title": "Bridge shut", **fields})


@pytest.mark.parametrize(
    "name", ["작성시간", "등록 일자", "기사입력일시", "发表日期", "write_time", "dates", "updated", "seendate", "ptime"]
)
def test_a_date_is_found_by_the_parts_of_its_name(name):
    assert read({name: "2024-04-01 16:49"}).published_at == MOMENT


@pytest.mark.parametrize(
    "fields",
    [
        {"last_crawl_time": "2024-04-01 16:49"},
        {"date_download": "2024-04-01 16:49"},
        {"candidate": "Ann Lee"},
        {"response_time": 45000},
        {"parse_time": 123456789},
        {"read_time": "5 minutes", "crawled_at": "2024-04-01"},
    ],
)
def test_what_only_looks_like_a_date_is_none_and_no_fault(fields):
    article = read(fields)
    assert (article.published_at, article.bad_date, article.extra) == (None, False, fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"updated_at": "2024-05-05", "seendate": "2024-06-06", "pub_time": "2024-04-01 16:49"},
        {"date": "page 3", "updated_at": "2024-04-01 16:49"},
        {"date": "2024-04-01", "time": "16:49"},
        {"date": 20240401, "pub_time": "16:49:00"},
        {"date": 45383, "time": "4:49 PM"},
        {"일자": "2024.04.01.", "시간": "오후 4:49"},
        {"date": "2024-04-01 16:49", "time": "03:00"},
        {"date": MOMENT.timestamp(), "time": "03:00"},
    ],
)
def test_the_best_of_several_dates_is_read_with_its_time(fields):
    assert read(fields).published_at == MOMENT


@pytest.mark.parametrize(
    "nothing", ["NULL", "None", " nan ", "N/A", "<NA>", "\\N", "-", "ONLY AVAILABLE IN PAID PLANS"]
)
def test_a_placeholder_is_no_value_and_stays_in_extra(nothing):
    fields = dict.fromkeys(("id", "url", "content", "date"), nothing)
    article = read(fields | {"description": FULL})
    assert (article.body, article.url, article.id_derived, article.bad_date) == (FULL, None, True, False)
    assert article.extra == fields


def test_words_that_resemble_a_placeholder_are_kept():
    article = read({"title": "None", "body": "None were hurt.", "region": "NA"})
    assert (article.title, article.body, article.region) == ("None", "None were hurt.", "NA")


@pytest.mark.parametrize(
    "fields",
    [
        *({name: FULL} for name in ("article_contents", "news_article", "기사원문", "正文内容", "short_description")),
        {"content": FULL[:50] + "...", "article": FULL},
        {"내용": "shut for a month", "기사": FULL},
        {"body": FULL, "text": "Please subscribe to read on. " * 9},
        {"body": FULL, "text": f"Bridge shut. {FULL}"},
        {"body": FULL, "content": f"<p style='{'x' * 300}'>Other words</p>"},
        {"원문": "https://a.example/1", "요약": FULL},
        {"원문": "원문보기", "요약": FULL},
        {"summary": "Shut", "content_html": f"<p>{FULL}</p>"},
        {"summary": "Shut", "content": [{"type": "text/html", "value": FULL}]},
        {"summary": "Shut", "fields": {"bodyText": FULL}},
        {"paragraphs": [{"text": FULL}]},
    ],
)
def test_the_fullest_text_is_the_body(fields):
    assert read(fields).body == FULL


def test_a_chosen_body_is_never_overruled():
    assert read({"teaser": "Shut...", "body": FULL}, field={"body": "teaser"}).body == "Shut..."
    assert read({"summary": FULL}, field={"body": ""}).body == ""


def test_nested_titles_and_sources_are_read():
    article = read({"title": None, "headline": {"main": "Ferry sails"}, "source": {"title": "Dale Post"}})
    assert (article.title, article.source) == ("Ferry sails", "Dale Post")
    hit = read({"title": None, "_id": "7", "_source": {"title": "Ferry sails"}})
    assert (hit.id, hit.title, hit.source) == ("7", "Ferry sails", None)


def test_a_sites_title_does_not_displace_the_headline():
    assert read({"title": None, "web_title": "Dale Post", "headline": "Ferry sails"}).title == "Ferry sails"


def test_a_crawl_time_does_not_cover_for_a_date_that_the_user_can_mend():
    assert read({"date": "01/02/2019", "timestamp": MOMENT.timestamp()}).bad_date
    assert read({"when": "page 3", "created_at": "2024-04-01"}, field={"published_at": "when"}).bad_date
    assert read({"time": "2024-04-01 16:49", "create_time": "2024-06-06"}).published_at == MOMENT


def test_the_last_day_of_time_takes_no_clock():
    assert read({"date": "9999-12-31T23:59:59Z", "time": "16:49"}, timezone="Asia/Seoul").published_at.year == 9999
