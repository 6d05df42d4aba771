import io
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newsfold.errors import Unusable
from newsfold.files.read.formats import read_rows
from newsfold.files.read.streams import BadFile
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

TITLES = ["가람시, 다리 닫는다", "누리항 새 여객선 취항"]
MIDNIGHT = datetime(2024, 4, 1, tzinfo=UTC)
SECONDS = int(MIDNIGHT.timestamp())


def saved(table, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(table), file, **options)
    return file.getvalue()


def rows(content):
    return read_rows(io.BytesIO(content), "news", None, {}, ())


def read(table, **options):
    reader = ArticleReader(Settings())
    return [row.cause if isinstance(row, Unusable) else reader.read(row) for _, row in rows(saved(table, **options))]


@pytest.mark.parametrize(
    "dates",
    [
        pa.array([2**62, SECONDS * 10**6], pa.timestamp("us", "UTC")),
        pa.array([-(10**15), SECONDS * 10**3], pa.timestamp("ms")),
        pa.array([9_999_999, SECONDS // 86400], pa.date32()),
    ],
)
def test_an_impossible_date_is_an_unusable_date(dates):
    bad, good = read({"title": ["Bridge shut", "Ferry sails"], "date": dates})
    assert (bad.title, bad.published_at, bad.bad_date, good.published_at) == ("Bridge shut", None, True, MIDNIGHT)


def test_a_bad_string_costs_only_its_row():
    bad, good = read({"title": pa.array([b"caf\xe9", b"Ferry sails"]).view(pa.string())})
    assert (bad, good.title) == ("not_utf8", "Ferry sails")


def test_nanoseconds_need_no_pandas():
    moment = pa.timestamp("ns", "UTC")
    dates = pa.array([SECONDS * 10**9 + 7], moment)
    nested = pa.array([{"seen": [SECONDS * 10**9 + 7]}], pa.struct({"seen": pa.list_(moment)}))
    [(_, record)] = rows(saved({"title": TITLES[:1], "date": dates, "log": nested}))
    assert [(type(each), each) for each in (record["date"], *record["log"]["seen"])] == [(datetime, MIDNIGHT)] * 2


def test_two_columns_of_one_name_are_both_read():
    [article] = read(pa.Table.from_arrays([pa.array([title]) for title in TITLES], ["title", "title"]))
    assert (article.title, article.extra) == (TITLES[0], {"title_2": TITLES[1]})


@pytest.mark.parametrize("zone", ["Nowhere/Dale", "Asia/Seoul", "+09:00", "../x"])
def test_a_time_is_right_whatever_its_zone_is_called(zone):
    [article] = read({"title": TITLES[:1], "date": pa.array([SECONDS], pa.timestamp("s", zone))})
    assert article.published_at == MIDNIGHT


def test_sparks_timestamps_are_in_utc_and_others_without_a_zone_are_local():
    table = {"title": TITLES[:1], "date": pa.array([SECONDS], pa.timestamp("s"))}
    assert read(table, use_deprecated_int96_timestamps=True, store_schema=False)[0].published_at == MIDNIGHT
    assert read(table)[0].published_at.hour == 15


def repeated(times, text="a" * 1_000_000):
    return pa.DictionaryArray.from_arrays(pa.array([0] * times), [text])


@pytest.mark.parametrize(
    "make",
    [
        lambda: ({"body": repeated(3_000)}, {}),
        lambda: ({"body": pa.ListArray.from_arrays([0, 3_000], repeated(3_000))}, {}),
        lambda: ({"body": ["a" * 20_000_000]}, {}),
        lambda: ({"body": repeated(1_000_000, "a")}, {}),
        lambda: (
            {"body": repeated(300, "a" * 100_000).cast(pa.string())},
            {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "data_page_size": 1 << 30},
        ),
    ],
    ids=["a dictionary", "a list", "one text", "many rows", "shared starts"],
)
def test_a_small_file_that_grows_too_much_is_refused_before_its_first_row(make):
    table, options = make()
    content = saved(table, compression="zstd", store_schema=False, dictionary_pagesize_limit=1 << 30, **options)
    with pytest.raises(BadFile, match="1,000 times its size"):
        next(rows(content))


def test_a_crawl_with_many_copies_is_not_too_large():
    bodies = [" ".join(map(str, range(number, number + 600))) for number in range(0, 60_000, 600)]
    assert sum(1 for _ in rows(saved({"body": bodies * 100}))) == 10_000
