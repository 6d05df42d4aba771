import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

import newsfold
from dev.articles import copy_of, make_articles

FIRST, SECOND = make_articles(2)
RECORDS = [FIRST, dict.fromkeys(FIRST) | {"id": "blank"}, copy_of(FIRST), SECOND]
VERDICTS = ["unique", "unusable", "duplicate", "unique"]


def test_a_pandas_frame_comes_back_with_its_index_and_types():
    frame = pd.DataFrame(RECORDS, index=[7, 7, 3, 1]).astype({"source": "category"})
    frame["published_at"] = pd.to_datetime(frame["published_at"]).dt.tz_convert("Asia/Seoul")
    frame["score"], frame[0] = pd.array([1, None, 3, 4], "Int16"), 1.5
    before = frame.copy()
    judged = newsfold.dedupe(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(judged[before.columns], before)
    assert list(judged["verdict"]) == VERDICTS
    assert (judged["reason"].iloc[1], judged["duplicate_of"].iloc[2]) == ("no_text", FIRST["id"])
    assert "no title and no body" in judged["error"].iloc[1]
    assert judged["newsfold_score"].dtype == "float64"
    assert list(newsfold.dedupe(frame, only="kept").index) == [7, 7, 1]


def test_a_named_index_counts_as_a_column():
    judged = newsfold.dedupe(pd.DataFrame(RECORDS).set_index(["id", "source"]))
    assert judged["duplicate_of"].iloc[2] == FIRST["id"]
    assert "id" not in judged


@pytest.mark.parametrize("lazy", [False, True])
def test_a_polars_frame_comes_back_with_its_types(lazy):
    frame = pl.DataFrame(RECORDS).with_columns(
        pl.col("published_at").str.to_datetime(time_zone="UTC"), pl.col("source").cast(pl.Categorical)
    )
    judged = newsfold.dedupe(frame.lazy() if lazy else frame)
    assert judged.select(frame.columns).equals(frame)
    assert judged["verdict"].to_list() == VERDICTS
    assert (judged.schema["related_to"], judged.schema["adds"]) == (pl.String, pl.List(pl.String))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_frame_may_be_history_or_empty(make):
    judged = newsfold.dedupe(make([copy_of(SECOND)]), history=make(RECORDS))
    assert list(judged["duplicate_of"]) == [SECOND["id"]]
    empty = newsfold.dedupe(make(RECORDS).head(0))
    assert (len(empty), "verdict" in empty.columns) == (0, True)


def test_dicts_need_no_frame_library():
    code = "import sys, newsfold; newsfold.dedupe([{'title': 'a'}]); print({'pandas', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
