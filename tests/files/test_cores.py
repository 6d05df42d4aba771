"""A large file is read ahead in other processes, and gets the verdicts that one process gives."""

import json
from random import Random

import pytest

from dev.articles import abridged, copy_of, make_articles
from newsfold.engine import ahead, pool
from newsfold.files.dedupe import Job, dedupe_files
from newsfold.files.read.inputs import Inputs
from newsfold.files.terminal import open_terminal
from newsfold.settings import Settings

FOOTER = "Our readers also enjoyed the gardening column of the weekend."


@pytest.fixture
def dedupe(tmp_path):
    random, records = Random(0), []
    for number, article in enumerate(make_articles(300, language="en")):
        records.append(article | {"body": f"{article['body']} {FOOTER}"})
        earlier = random.choice([each for each in records if "body" in each])
        withdrawal = {"deleted": True, "url": earlier["url"]}
        records.append(random.choice([earlier, copy_of(earlier, number), abridged(earlier, number), withdrawal]))
    file, output = tmp_path / "articles.jsonl", tmp_path / "verdicts.jsonl"

    def run(records=records, **options):
        file.write_text("\n".join(map(json.dumps, records)))
        settings = Settings(batch_size=50, **options)
        with open_terminal() as terminal:
            dedupe_files(settings, Job(files=[file], output=output), Inputs(settings, terminal, None, None))
        return output.read_text()

    return run


@pytest.fixture
def answers(monkeypatch):
    """Those that other processes have given. The run waits for their start, as a long one would outlast it."""
    given, decode = [], ahead._decode
    monkeypatch.setattr(ahead, "LEAST_ARTICLES", 100)
    monkeypatch.setattr(pool.Pool, "has_started", True)
    monkeypatch.setattr(ahead, "_decode", lambda answer: given.append(answer) or decode(answer))
    return given


@pytest.mark.parametrize(
    "options",
    [{}, pytest.param({"scorer": "tfidf", "key": "source"}, marks=pytest.mark.slow)],
    ids=["default", "tfidf"],
)
def test_verdicts_do_not_depend_on_the_number_of_cores(dedupe, answers, monkeypatch, options):
    monkeypatch.setattr(ahead, "process_count", lambda _: 1)
    alone = dedupe(**options)
    assert not answers
    monkeypatch.setattr(ahead, "process_count", lambda _: 3)
    assert dedupe(**options) == alone
    assert len(answers) == 12


def test_a_row_whose_update_leaves_its_body_out_is_judged_alike_on_any_number_of_cores(dedupe, answers, monkeypatch):
    rows = list(make_articles(100))
    edits = [row | {"title": f"{row['title']} again", "body": "__debezium_unavailable_value"} for row in rows]
    changes = [{"op": "u", "after": row} for row in (*rows, *edits)]
    monkeypatch.setattr(ahead, "process_count", lambda _: 1)
    alone = dedupe(changes)
    assert alone.count('"revision"') == 100
    monkeypatch.setattr(ahead, "process_count", lambda _: 2)
    assert dedupe(changes) == alone
    assert answers


def test_a_small_file_starts_no_process(dedupe, monkeypatch):
    monkeypatch.setattr(ahead, "start_pool", lambda *_: pytest.fail("it started a pool"))
    assert len(dedupe().splitlines()) == 600


def test_a_machine_that_allows_no_process_still_judges(dedupe, answers, monkeypatch):
    def refuse(*_):
        raise OSError("no shared memory")

    monkeypatch.setattr(ahead, "process_count", lambda _: 2)
    monkeypatch.setattr(pool, "Pool", refuse)
    assert len(dedupe().splitlines()) == 600
