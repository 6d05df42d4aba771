"""Revisions, withdrawals and stories, in files and through the library."""

import json
import uuid
from datetime import timedelta
from functools import partial

import pandas as pd
import polars as pl
import pytest

import newsfold
from benchmarks.formats import dedupe_file
from dev.articles import abridged, copy_of, make_articles
from newsfold.cli import main
from newsfold.files.read.formats import read_rows
from newsfold.store.memory import MemoryStore
from tests.engine.consumer import consume

BIG, EDITED, GONE = make_articles(3)
ADDED = "경찰은 다친 사람이 모두 47명으로 늘었다고 밝혔다."
REVISION = EDITED | {"body": f"{ADDED}\n{EDITED['body']}"}
RECORDS = [EDITED, BIG, GONE, copy_of(BIG), abridged(BIG, 2), BIG, REVISION, {"deleted": True, "url": GONE["url"]}]
VERDICTS = ["unique"] * 3 + ["duplicate"] * 3 + ["related", "withdrawn"]
READERS = {"csv": pd.read_csv, "parquet": pd.read_parquet, "json": pd.read_json}


@pytest.fixture
def dedupe(save, tmp_path, monkeypatch, capfd):
    """Runs the command in this process, and gives its lines and its summary."""

    def run(*options, records=RECORDS):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", ["newsfold", "dedupe", save("a.jsonl", records), *options])
        with pytest.raises(SystemExit, match="0"):
            main()
        out, said = capfd.readouterr()
        return list(map(json.loads, out.splitlines())), said

    return run


def test_every_row_has_a_line_and_the_summary_counts_each_kind(dedupe):
    lines, said = dedupe(records=[*RECORDS, {"deleted": "true", "id": "unknown"}])
    assert [line["verdict"] for line in lines] == [*VERDICTS, "withdrawn"]
    assert lines[7]["event_ids"] == [lines[2]["event_id"]]
    assert said.splitlines() == [
        "7 articles: 4 kept (3 unique, 1 related), 3 duplicates.",
        "Among them: 1 revision and 1 re-crawl.",
        "2 withdrawals, of which 1 named no known page.",
    ]


@pytest.mark.parametrize("suffix", READERS)
def test_a_table_has_the_evidence_and_a_row_for_a_withdrawal(dedupe, suffix):
    dedupe("-o", f"o.{suffix}", "--report", "r.html")
    table = READERS[suffix](f"o.{suffix}")
    assert list(table["verdict"]) == VERDICTS
    assert (table["revision_of"][6], table["compared"][6]) == (table["event_id"][0], EDITED["id"])
    assert ADDED in table["adds"][6]


def test_only_current_leaves_out_replaced_versions_and_withdrawn_pages(dedupe):
    current = [BIG["body"], REVISION["body"]]
    assert len(dedupe("--only", "kept")[0]) == 4
    assert [line["body"] for line in dedupe("--only", "current")[0]] == current
    dedupe("--only", "current", "-o", "o.csv")
    assert list(pd.read_csv("o.csv")["body"]) == current
    assert [event.body for event in newsfold.dedupe(RECORDS, only="current")] == current
    assert list(newsfold.dedupe(pd.DataFrame(RECORDS), only="current")["body"]) == current


@pytest.mark.parametrize("later", ["nothing", "withdrawn too", "sent again"])
def test_only_current_has_the_copy_that_replaces_a_withdrawn_article(dedupe, later):
    copies = [copy_of(BIG, 1), copy_of(BIG, 2)]
    more = {"nothing": [], "withdrawn too": [{"deleted": True, "url": copies[0]["url"]}], "sent again": copies}
    records = [BIG, *copies, {"deleted": True, "url": BIG["url"]}, *more[later]]
    [(shown, *_)], _ = consume(newsfold.dedupe(records))
    [event] = newsfold.dedupe(records, only="current")
    assert (event.event_id, event.body) == (shown, BIG["body"])
    assert [line["id"] for line in dedupe("--only", "current", records=records)[0]] == [event.id]


def test_our_own_lines_serve_as_history_with_their_withdrawals(dedupe, save):
    history = save("old.jsonl", dedupe()[0])
    lines, _ = dedupe("--history", history, records=[copy_of(GONE), copy_of(BIG, 5)])
    assert [line["verdict"] == "duplicate" for line in lines] == [False, True]


def test_a_table_has_the_rows_that_were_in_envelopes(dedupe):
    changes = [{"op": "c", "after": BIG}, {"op": "c", "after": GONE}, {"op": "d", "before": {"id": GONE["id"]}}]
    dedupe("--only", "current", "-o", "o.csv", records=[{"schema": None, "payload": each} for each in changes])
    assert list(pd.read_csv("o.csv")["title"]) == [BIG["title"]]


def test_recrawls_can_be_left_out_and_are_still_counted(dedupe):
    lines, said = dedupe("--no-publish-recrawls")
    assert [line["origin"]["row"] for line in lines] == [1, 2, 3, 4, 5, 7, 8]
    assert "1 re-crawl" in said


def test_stories_are_the_same_in_every_format_and_from_the_library(dedupe, tmp_path):
    stories = newsfold.stories(RECORDS)
    expected = [(story.best.id, story.article_count, story.source_count) for story in stories]
    assert expected == [(BIG["id"], 3, 3), (EDITED["id"], 1, 1)]
    dedupe("--stories", "s.jsonl")
    nested = pd.read_json("s.jsonl", lines=True)
    tables = [nested.assign(best_id=[best["id"] for best in nested["best"]])]
    for suffix in ("csv", "parquet"):
        dedupe("--stories", f"s.{suffix}")
        tables.append(READERS[suffix](f"s.{suffix}"))
    dedupe("--stories", "s.xlsx")
    with (tmp_path / "s.xlsx").open("rb") as sheet:
        tables.append(pd.DataFrame(row.content for row in read_rows(sheet, "s", None, {"title": "best_title"}, ())))
    tables += [newsfold.stories(make(RECORDS)) for make in (pd.DataFrame, pl.DataFrame)]
    for table in tables:
        assert list(zip(table["best_id"], table["article_count"], table["source_count"], strict=True)) == expected


def test_a_run_again_with_redis_gives_the_same_results_and_stories(dedupe, redis, tmp_path):
    options = ("--redis", redis.url, "--name", uuid.uuid4().hex, "--only", "current", "--stories")
    first, again = dedupe(*options, "1.csv"), dedupe(*options, "2.csv")
    assert [line["event_id"] for line in again[0]] == [line["event_id"] for line in first[0]]
    assert (tmp_path / "2.csv").read_bytes() == (tmp_path / "1.csv").read_bytes()


def test_unreadable_texts_are_counted_by_source(dedupe):
    garbled = [
        each | {"body": each["body"].encode("cp949", "replace").decode(errors="replace")} for each in RECORDS[:3]
    ]
    sources = ["Dale Post", "Dale Post", None]
    _, said = dedupe(records=[each | {"source": name} for each, name in zip(garbled, sources, strict=True)])
    assert "3 articles had text that cannot be read. By source: Dale Post 2, news.example 1." in said


def test_rows_grouped_by_outlet_are_all_compared_and_a_deduplicator_warns(save, tmp_path, monkeypatch):
    for module in ("library", "files.dedupe"):  # so that forgetting would start at once
        monkeypatch.setattr(f"newsfold.{module}.MemoryStore", partial(MemoryStore, spare=0))
    originals = list(make_articles(600, step=timedelta(hours=3), sentences=6))
    records = [*originals, *(abridged(each, share=0.8) for each in originals[:20])]
    near = [event.verdict for event in newsfold.dedupe([*originals[:20], *records[600:]])][20:]
    assert near.count("duplicate") > 10
    dedupe_file(tmp_path / save("a.jsonl", records), tmp_path / "o.csv")
    assert list(pd.read_csv(tmp_path / "o.csv")["verdict"][600:]) == near
    assert [event.verdict for event in newsfold.dedupe(records)][600:] == near
    deduplicator = newsfold.Deduplicator(newsfold.Settings(batch_size=50))
    deduplicator.add_many(originals)
    with pytest.warns(newsfold.TooOldWarning):
        deduplicator.add_many(records[600:])
