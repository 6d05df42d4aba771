import csv
import json
import subprocess
import sys
import uuid
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from dev.articles import copy_of, make_articles
from tests.engine.test_merges import BRIDGE, EARLY, LATE

FIRST, SECOND = make_articles(2)
ARTICLES = [FIRST, copy_of(FIRST), SECOND]
VERDICTS = ["unique", "duplicate", "unique"]


def read_sheet(path):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def read_csv(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_files_and_standard_input_are_one_run(newsfold, save):
    files = save("a/news.jsonl", [FIRST]), save("b/news.jsonl", [FIRST])
    done = newsfold("dedupe", *files, "-", stdin=json.dumps(SECOND).encode())
    assert (done.status, done.column("verdict")) == (0, VERDICTS)
    assert done.column("origin") == [{"file": name, "row": 1} for name in ("news.jsonl", "news.jsonl (2)", "stdin")]
    assert done.said == "3 articles: 2 kept (2 unique, 0 related), 1 duplicate.\nAmong them: 1 re-crawl.\n"


def test_every_output_has_the_story_that_a_later_merge_gives(newsfold, save, tmp_path):
    file = save("a.jsonl", [EARLY, LATE | {"story_id": "theirs"}, copy_of(LATE, 7), BRIDGE])
    done = newsfold("dedupe", file, "--batch-size", "1", "--report", "r.html")
    story = done.column("event_id")[0]
    assert done.column("story_id") == [story] * 4
    assert done.column("extra")[1] == {"story_id": "theirs"}
    assert (tmp_path / "r.html").read_text("utf-8").count('<details class="story"') == 1
    newsfold("dedupe", file, "-o", "all.csv")
    assert [row["newsfold_story_id"] for row in read_csv(tmp_path / "all.csv")] == [story] * 4


def test_a_bad_row_is_reported_and_the_rest_is_judged(newsfold, save):
    done = newsfold("dedupe", save("a.jsonl", [FIRST, {"\x1b[2J": 1}, SECOND | {"published_at": "01/02/2024"}]))
    assert (done.status, done.column("id")) == (3, [FIRST["id"], SECOND["id"]])
    assert "a.jsonl: line 2: no title and no body among the fields: \\x1b[2J (no_text)" in done.said
    assert "1 bad row" in done.said
    assert "1 article had an unusable date" in done.said
    assert "--date-order" in done.said


def test_each_file_without_dates_or_bodies_is_named(newsfold, save):
    bare, undated = {"title": "Ferry sails", "date": "2024-04-01"}, {"title": "Bridge shut", "body": "It is shut."}
    files = save("bare.jsonl", [bare]), save("mixed.jsonl", [bare, undated]), save("undated.jsonl", [undated])
    said = newsfold("dedupe", *files, "--history", save("old.jsonl", [undated])).said
    assert "No article in bare.jsonl has a body" in said
    assert "No article in old.jsonl, undated.jsonl has a date" in said
    assert "has a date" not in newsfold("dedupe", *files, "--field", "published_at=").said


def test_a_later_bare_headline_does_not_replace_a_full_article(newsfold, save):
    full = {"title": "Dale shuts its bridge", "body": "Dale shuts its bridge for a month.", "date": "2024-04-01 09:00"}
    records = [full, full | {"date": "2024-04-01 10:00"}, {"title": full["title"], "date": "2024-04-01 11:00"}]
    done = newsfold("dedupe", save("a.jsonl", records), "--keep", "latest")
    assert done.column("verdict") == ["duplicate", "unique", "duplicate"]


def test_a_key_keeps_articles_apart_and_a_field_that_nobody_has_is_warned_of(newsfold, save):
    name = save("a.jsonl", [{"제목": FIRST["title"], "본문": FIRST["body"], "언론사": press} for press in "가나가"])
    done = newsfold("dedupe", name, "--key", "언론사")
    assert (done.column("key"), done.column("verdict")) == (list("가나가"), ["unique", "unique", "duplicate"])
    assert "Warning" not in done.said
    said = newsfold("dedupe", name, "--key", "desk", "--field", "url=a.b").said
    assert "--key field 'desk'" in said
    assert "field 'a.b'" in said


def read_parquet(path):
    return pq.read_table(path).to_pylist()


OUTPUTS = [("o.jsonl", read_lines), ("o.csv", read_csv), ("o.XLSX", read_sheet), ("o.parquet", read_parquet)]


@pytest.mark.parametrize(("name", "read"), OUTPUTS)
def test_the_kept_file_has_their_columns_and_ours_and_serves_as_history(newsfold, save, tmp_path, name, read):
    records = [{"제목": each["title"], "본문": each["body"], "verdict": "guilty"} for each in ARTICLES]
    assert newsfold("dedupe", save("a.jsonl", records), "-o", name, "--only", "kept").events == []
    rows = read(tmp_path / name)
    assert [dict(list(row.items())[:3]) for row in rows] == [records[0], records[2]]
    assert [row["newsfold_verdict"] for row in rows] == ["unique", "unique"]
    again = newsfold("dedupe", "a.jsonl", "--history", name, "--keep", "latest")
    assert again.column("duplicate_of") == [rows[0]["id"], rows[0]["id"], rows[1]["id"]]


def test_cells_stay_text_and_whole(newsfold, save, tmp_path):
    texts = {"title": "=1+1", "array": "{=1+1}", "@xml": "<r>a & b</r>", "code": "007", "nul": "a\0b", "minus": "-5"}
    name = save("a.jsonl", [{"id": 12345678901234567890, "body": "가" * 40_000, **texts}])
    newsfold("dedupe", name, "-o", "o.xlsx")
    (row,) = read_sheet(tmp_path / "o.xlsx")
    assert texts.items() <= row.items()
    assert (row["id"], row["body"] + row["body (2)"]) == ("12345678901234567890", "가" * 40_000)
    newsfold("dedupe", name, "-o", "o.csv")
    (row,) = read_csv(tmp_path / "o.csv")
    assert (row["title"], row["minus"], row["'@xml"]) == ("'=1+1", "-5", "<r>a & b</r>")


@pytest.mark.parametrize("name", ["o.xlsx", "o.csv"])
def test_our_own_table_reads_back_whole(newsfold, save, name):
    records = [{"title": "=1+1", "body": "가 " * 40_000}, {"title": "'Quoted'", "body": "- 😀" * 9_000}, SECOND]
    newsfold("dedupe", save("a.jsonl", records), "-o", name)
    again = newsfold("dedupe", name)
    assert [again.column(part) for part in ("title", "body")] == [
        [it[part] for it in records] for part in ("title", "body")
    ]
    assert "body (2)" not in again.events[2]["extra"]


def test_parquet_keeps_its_types(newsfold, save, tmp_path):
    typed = {"published_at": datetime(2025, 3, 12, tzinfo=UTC), "price": Decimal("1.50"), "tags": ["a"], "raw": b"\xff"}
    table = pa.Table.from_pylist([each | typed for each in ARTICLES])
    pq.write_table(table, tmp_path / "a.parquet")
    assert newsfold("dedupe", "-o", "o.parquet", stdin=(tmp_path / "a.parquet").read_bytes()).status == 0
    written = pq.read_table(tmp_path / "o.parquet")
    assert written.select(table.column_names).equals(table)
    assert written["verdict"].to_pylist() == VERDICTS


def test_a_column_that_parquet_cannot_hold_becomes_text(newsfold, save, tmp_path):
    odd = [{"mixed": 1, "empty": {}, "huge": 2**70, "half": "\ud800"}, {"mixed": "a", "number": 1}, {"number": 0.5}]
    newsfold("dedupe", save("a.jsonl", [a | b for a, b in zip(ARTICLES, odd, strict=True)]), "-o", "o.parquet")
    assert pq.read_table(tmp_path / "o.parquet", columns=["mixed", "empty", "huge", "half", "number"]).to_pydict() == {
        "mixed": ["1", "a", None],
        "empty": ["{}", None, None],
        "huge": [str(2**70), None, None],
        "half": ["\ufffd", None, None],
        "number": [None, 1.0, 0.5],
    }


@pytest.mark.parametrize("arguments", [["a.parquet"], ["a.jsonl", "-o", "o.parquet"]])
def test_parquet_without_its_extra_says_how_to_get_it(save, tmp_path, arguments):
    save("a.jsonl", ARTICLES)
    pq.write_table(pa.Table.from_pylist(ARTICLES), tmp_path / "a.parquet")
    code = "import sys; sys.modules['pyarrow'] = None; from newsfold.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "dedupe", *arguments], cwd=tmp_path, capture_output=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, b"[parquet]" in line) == (1, True)


def test_a_removed_row_is_counted_and_is_no_fault(newsfold, save):
    done = newsfold("dedupe", save("a.jsonl", [{"title": "[Removed]", "content": "[Removed]"}, FIRST]))
    assert (done.status, done.column("id")) == (0, [FIRST["id"]])
    assert "1 row left out that only said [Removed]" in done.said


def test_a_renamed_file_is_said_to_have_been_seen_before(newsfold, save, redis):
    flags = ("--redis", redis.url, "--name", uuid.uuid4().hex)
    assert "seen before" not in newsfold("dedupe", save("a.jsonl", ARTICLES), *flags).said
    assert "All 3 articles dropped as seen before" in newsfold("dedupe", save("b.jsonl", ARTICLES), *flags).said
    longer = newsfold("dedupe", save("a.jsonl", [*make_articles(1, seed=1), *ARTICLES]), *flags)
    assert longer.column("verdict") == ["unique", "duplicate", "duplicate", "duplicate"]
    assert "\n3 articles dropped as seen before" in longer.said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.jsonl"], "is an input"),
        (["-o", "link.jsonl"], "is an input"),
        (["--history", "old.jsonl", "-o", "old.jsonl"], "is an input"),
        (["-o", "nowhere/o.csv"], "folder is missing"),
        (["-o", "o.pdf"], "must end in"),
        (["missing.csv", "-o", "old.jsonl"], "missing.csv: no such file"),
        (["odd.jsonl", "-o", "old.jsonl", "--batch-size", "1"], "columns are: when, words"),
        (["--encoding", "klingon"], "--encoding takes"),
        (["--keep", "center", "--redis", "redis://127.0.0.1:16379"], "cannot go with --redis"),
    ],
)
def test_a_failed_run_changes_no_file(newsfold, save, tmp_path, arguments, message):
    save("old.jsonl", [SECOND])
    save("odd.jsonl", [{"when": 1, "words": "a"}])
    (tmp_path / "link.jsonl").symlink_to(save("a.jsonl", ARTICLES))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = newsfold("dedupe", "a.jsonl", *arguments)
    assert done.status == 1
    assert message in done.said
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_closed_pipe_ends_the_run_quietly(command, save, tmp_path):
    arguments = [*command, "dedupe", save("a.jsonl", make_articles(200))]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_only_the_flag_makes_a_run_remember(newsfold, save, redis):
    monday, tuesday = save("monday.jsonl", ARTICLES), save("tuesday.jsonl", [copy_of(SECOND)])
    name = uuid.uuid4().hex
    flags = ("--redis", redis.url, "--name", name)
    first = newsfold("dedupe", monday, *flags)
    assert first.column("verdict") == VERDICTS
    assert newsfold("dedupe", monday, *flags).events == first.events
    variables = {"NEWSFOLD_REDIS": redis.url, "NEWSFOLD_NAME": name}
    assert newsfold("dedupe", tuesday, env=variables).column("verdict") == ["unique"]
    assert newsfold("dedupe", tuesday, *flags).column("duplicate_of") == [SECOND["id"]]


def test_the_workers_name_is_not_taken_from_the_environment(newsfold, save, start_redis):
    redis = start_redis()
    newsfold("dedupe", save("a.jsonl", ARTICLES), "--redis", redis.url, env={"NEWSFOLD_NAME": "news"})
    assert {key.split(b":")[0] for key in redis.client().scan_iter()} == {b"files"}
