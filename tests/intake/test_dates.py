from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from newsfold.intake.dates import parse_date


def parse(text, zone="Asia/Seoul", **options):
    return parse_date(text, lambda: ZoneInfo(zone), **options)


def utc(text):
    return datetime.fromisoformat(f"{text}Z")


@pytest.mark.parametrize(
    "text",
    [
        "2023-11-24T07:49:00Z",
        "2023-11-24t07:49:00z",
        "2023-11-24 16:49",
        "2023-11-24 02:49:00 -0500",
        "2023/11/24 15:49 GMT+8",
        "Fri, 24 Nov 2023 16:49:00 +0900",
        "Fri, 24 Nov 2023 07:49:00 -0000",
        "Fri, 24 Nov 2023 02:49:00 EST",
        "Fri Nov 24 16:49:00 KST 2023",
        "Fri Nov 24 15:49:00 +0800 2023",
        "2023년 11월 24일 낮 4시 49분",
        "November 24, 2023 4:49 PM",
        "1700812140",
        "1700812140000",
        "202311241649",
        "20231124164900",
        "45254.700694444",
        "2023.11.24. 오후 4:49",
        "2023-11-24 PM 04:49:00",
        "입력 2023.11.24 16:49 수정 2023.11.25 10:00",
        "2023년 11월 24일 (금) 오후 4시 49분",
        "２０２３年11月24日 下午4:49",
        "2023年11月24日 16点49分",
        "2023年11月24日 傍晚4:49",
        "2023.11.24 | 16:49",
        "2023.11.24 - 16:49",
        "24/11/2023 16:49",
        "11/24/2023 4:49 PM",
        "11/24/2023, 07:49 AM, +0000 UTC",
        "2023-11-24 15:49 (GMT+8)",
        "오후 4:49 2023.11.24",
        "입력 16시 49분 | 2023-11-24",
        "07:49 GMT, 24/11/2023",
        "Updated 2:49 AM EST, Fri November 24, 2023",
        "First published on: November 24, 2023 4:49 PM",
    ],
)
def test_one_moment_in_many_forms(text):
    assert parse(text) == utc("2023-11-24T07:49")


@pytest.mark.parametrize("text", ["20240401", "2024年4月1日", " 2024. 4. 1.", "1 April 2024", "2024.04.01. 오전 12:00"])
def test_a_day_starts_at_midnight_in_its_zone(text):
    assert parse(text) == utc("2024-03-31T15:00")


@pytest.mark.parametrize(
    "text",
    [
        *(
            "A13면 1단",
            "3시간 전",
            "yesterday",
            "16:49",
            "May 2024",
            "2024",
            "0",
            "2024-13-45",
            "01/02/2024",
            "24.01.02",
        ),
        *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59-10:00", "1 " * 60),
    ],
)
def test_nothing_is_guessed(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("text", "order", "day"),
    [("01/02/2024", "dmy", "2024-02-01"), ("01/02/2024", "mdy", "2024-01-02"), ("24.01.02", "ymd", "2024-01-02")],
)
def test_an_order_settles_an_ambiguous_date(text, order, day):
    assert parse(text, "UTC", order=order) == utc(f"{day}T00:00")


@pytest.mark.parametrize("text", ["3시간 전", "3시간전", "3小时前", "3 hours ago", "어제 23:00"])
def test_a_relative_date_counts_from_the_crawl(text):
    assert parse(text, crawled_at="2025-03-10 02:00") == utc("2025-03-09T14:00")


def test_ten_digits_are_a_date_and_an_hour_if_they_can_be():
    assert parse("2023112416") == utc("2023-11-24T07:00")
    assert parse("2000000000") == utc("2033-05-18T03:33:20")


def test_cst_is_china_on_a_chinese_article():
    assert parse("Mon Apr 01 10:00:00 CST 2024", "Asia/Shanghai") == utc("2024-04-01T02:00")


def test_the_night_of_a_day_runs_past_midnight():
    assert (
        parse("2024년 4월 1일 밤 12시 30분", "UTC") == parse("2024年4月1日 晚上12:30", "UTC") == utc("2024-04-02T00:30")
    )


@pytest.mark.parametrize(
    ("said", "hour"),
    [("早上8", 8), ("中午11", 11), ("中午12", 12), ("中午1", 13), ("새벽 3", 3), ("저녁 7", 19), ("밤 11", 23)],
)
def test_a_time_of_day_keeps_its_hour(said, hour):
    assert parse(f"2024年4月1日 {said}:30", "UTC") == utc(f"2024-04-01T{hour:02}:30")
