import json
import time

import pytest

from dev.articles import copy_of
from newsfold.article import Origin
from newsfold.engine.run import Run, arrive
from newsfold.errors import NewsfoldError
from newsfold.explain.display import describe_explanation
from newsfold.explain.explanation import explain
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings
from newsfold.store.memory import MemoryStore
from tests.scorers.reports import BAKERY, CRASH, REWRITE

CORRECTED = {name: text.replace("3명", "4명") for name, text in CRASH.items()}


def index_of(*records, **settings):
    store, settings = MemoryStore(), Settings(**settings)
    articles = map(ArticleReader(settings).read, records)
    arrivals = [arrive(article, Origin(row=row), "test", row, time.time()) for row, article in enumerate(articles)]
    return store, list(Run(settings, store).results(arrivals))


@pytest.mark.parametrize("scorer", ["learned", "cosine", "tfidf", "title"])
def test_it_tells_what_the_event_did_and_what_both_articles_have(scorer):
    store, (_, event) = index_of(CRASH, CORRECTED, scorer=scorer)
    [found] = explain(store, event.event_id)
    assert (found.verdict, found.reason, found.scores) == (event.verdict, event.reason, event.scores)
    assert found.match == found.compared
    assert found.match.event_id == event.match.event_id
    assert found.numbers.only_new == found.numbers.only_earlier == []  # the index has no text to prove a lack
    assert not {"3", "4"} & set(found.numbers.shared)
    assert "5" in found.numbers.shared
    assert "영동고속도로" in found.names.shared


def test_the_sentences_that_an_article_adds_leave_no_blank_lines():
    store, (_, event) = index_of(CRASH, CORRECTED)
    [found] = explain(store, event.event_id)
    assert event.adds and not found.adds  # the index holds no text
    assert all(line[10:].strip() for line in describe_explanation(found).split("\n"))


def test_an_id_that_came_twice_gives_both_in_order():
    store, events = index_of(CRASH, BAKERY, CORRECTED)
    assert [found.event_id for found in explain(store, "crash")] == [events[0].event_id, events[2].event_id]


def test_an_exact_copy_shares_everything_with_its_twin_and_the_center_is_marked():
    store, _ = index_of(CRASH, REWRITE, copy_of(REWRITE), scorer="tfidf")
    [found] = explain(store, "rewrite-copy-1")
    assert (found.reason, found.match.id, found.compared.id) == ("exact_copy", "crash", "rewrite")
    assert found.names.shared
    assert found.names.only_new == found.names.only_earlier == []
    lines = [line.split()[:2] for line in describe_explanation(found).splitlines()]
    assert ["kept", "crash"] in lines
    assert ["center", "rewrite"] in lines


def test_a_title_cannot_drive_the_terminal():
    store, _ = index_of({"id": "x", "title": "\x1b[2J[red]storm[/red]\nVerdict  forged"})
    shown = describe_explanation(explain(store, "x")[0])
    assert "\x1b" not in shown
    assert "[red]storm" in shown
    assert sum(line.startswith("Verdict") for line in shown.splitlines()) == 1


def test_an_unknown_id_and_an_empty_index_are_told_apart():
    with pytest.raises(NewsfoldError, match="no article 'gone'"):
        explain(index_of(CRASH)[0], "gone")
    with pytest.raises(NewsfoldError, match="no index"):
        explain(MemoryStore(), "gone")


def test_the_command_reads_a_workers_index_before_and_after_a_release(pipeline):
    pipeline.start_worker()
    pipeline.produce([CRASH, copy_of(CRASH)], partition=0)
    pipeline.wait_until_done()
    shown = pipeline.run("explain", "crash-copy-1").stdout
    assert "duplicate (exact_copy)" in shown
    assert f"Repeats   crash  {CRASH['title']}" in shown

    assert pipeline.run("release", "crash-copy-1").returncode == 0
    latest = pipeline.run("explain", "crash-copy-1", "--json").stdout.splitlines()[-1]
    assert json.loads(latest)["reason"] == "released"
    missing = pipeline.run("explain", "nothing")
    assert (missing.returncode, len(missing.stderr.splitlines())) == (1, 1)
