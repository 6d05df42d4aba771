import json
import subprocess

import pytest

import newsfold
from dev.pipeline import NEWSFOLD
from newsfold.errors import NewsfoldError
from newsfold.explain.arguments import read_article
from newsfold.explain.comparison import compare
from newsfold.explain.display import describe_comparison
from newsfold.settings import Settings
from tests.scorers.reports import CRASH, REWRITE

MEASURES = ["jaro-winkler", "levenshtein", "jaccard", "cosine", "ngram", "hamming"]


def test_the_command_scores_two_titles_with_every_scorer_and_measure():
    titles = ["수원 공장 화재로 3명 부상", "수원 공장 화재로 4명 부상"]
    found = json.loads(subprocess.run([NEWSFOLD, "compare", *titles, "--json"], capture_output=True).stdout)
    rows = {row["scorer"]: row for row in found["scorers"]}
    assert {*rows, *found["skipped"]} == {"learned", "cosine", "tfidf", "embedding", *(f"title:{x}" for x in MEASURES)}
    assert rows["title:levenshtein"]["match"] == pytest.approx(1 - 1 / len(titles[0]), abs=0.001)
    assert found["names"] == {"shared": ["수원"], "only_new": [], "only_earlier": []}
    assert found["numbers"] == {"shared": [], "only_new": ["4"], "only_earlier": ["3"]}


def test_it_agrees_with_dedupe_and_goes_on_without_a_model(tmp_path):
    settings = Settings(scorer="tfidf", threshold=0.99, model=str(tmp_path))
    (tmp_path / "a.json").write_text(json.dumps(CRASH, indent=2))
    (tmp_path / "b.txt").write_bytes(f"{REWRITE['title']}\r\n\r\n{REWRITE['body']}".encode("utf-16"))
    found = compare(*(read_article(str(tmp_path / name), settings) for name in ("a.json", "b.txt")), settings)

    event = newsfold.dedupe([CRASH, REWRITE], settings)[1]
    rows = {row.scorer: row for row in found.scorers}
    assert found.verdict == rows["tfidf"].verdict == event.verdict == "related"
    assert rows["tfidf"].match == event.scores.match
    assert rows["cosine"].threshold != 0.99
    assert "서울" in found.names.only_new
    assert describe_comparison(found).endswith(found.skipped["embedding"])


def test_two_keys_are_shown_as_the_cause_of_a_verdict(tmp_path):
    settings = Settings(scorer="title", threshold=0.5, key="place", model=str(tmp_path))
    found = compare(*(read_article(f"{city} 아파트 화재로 주민 대피", settings) for city in ("서울", "부산")), settings)
    assert found.verdict == "unique"
    assert "Keys      서울 and 부산" in describe_comparison(found)


def test_a_title_that_cannot_be_a_file_is_a_title(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "화재").mkdir()
    assert read_article("화재", Settings()).title == "화재"
    assert read_article("화재 " * 300, Settings()).title.startswith("화재 화재")


def test_what_is_not_one_article_is_refused(tmp_path):
    (tmp_path / "two.jsonl").write_text(f"{json.dumps(CRASH)}\n{json.dumps(REWRITE)}\n")
    for given, why in (
        (tmp_path / "two.jsonl", "several articles"),
        ("typo.json", "no such file"),
        (" ", "no article"),
    ):
        with pytest.raises(NewsfoldError, match=why):
            read_article(str(given), Settings())
