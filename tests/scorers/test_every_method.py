"""What all three methods must do, as scorers and in a worker."""

import json
import subprocess
import sys

import pytest

import newsfold
from dev.articles import abridged, make_articles
from newsfold.errors import NewsfoldError
from newsfold.scorers.factory import make_scorer
from newsfold.settings import Settings
from newsfold.settings.methods import METHODS
from tests.scorers.reports import BAKERY, CRASH, REWRITE, fingerprints

EVERY_METHOD = pytest.mark.parametrize(
    "scorer", [pytest.param(name, marks=[pytest.mark.extras] * (name == "embedding")) for name in METHODS]
)


@pytest.mark.parametrize(
    "flags",
    [
        ["--scorer", "tfidf", "--key", "place"],
        pytest.param(["--scorer", "embedding", "--key", "category", "--analyzer", "okt"], marks=pytest.mark.extras),
        ["--scorer", "title", "--measure", "levenshtein"],
    ],
    ids=lambda flags: flags[1],
)
def test_a_worker_runs_it_and_explain_needs_none_of_its_settings(pipeline, flags):
    worker = pipeline.start_worker(*flags)
    pipeline.produce([article | {"category": "사회"} for article in (CRASH, BAKERY, REWRITE)], partition=0)
    pipeline.wait_until_done(timeout=240)

    events = {event["id"]: event for event in pipeline.events()}
    assert {id: event["duplicate_of"] for id, event in events.items()} == {
        "crash": None,
        "bakery": None,
        "rewrite": "crash",
    }
    explained = json.loads(pipeline.run("explain", "rewrite", "--json").stdout)
    assert explained["scores"] == events["rewrite"]["scores"]
    assert "3" in explained["numbers"]["shared"]
    assert worker.stop() == 0  # a JVM in the process must leave SIGTERM to the worker


@EVERY_METHOD
def test_the_threshold_moves_the_line(scorer):
    def verdict(**thresholds):
        return newsfold.dedupe([CRASH, REWRITE], Settings(scorer=scorer, **thresholds))[1].verdict

    assert verdict() == "duplicate"
    assert verdict(threshold=1) == "related"
    assert verdict(threshold=1, related_threshold=1) == "unique"


@EVERY_METHOD
def test_batch_size_changes_no_verdict_and_no_score(scorer):
    originals = list(make_articles(5, sentences=2))
    articles = originals + [abridged(article, number) for number in (1, 2) for article in originals]
    together, singly = (newsfold.dedupe(articles, Settings(scorer=scorer, batch_size=size)) for size in (500, 1))
    assert any(event.scores for event in together)
    assert together == singly


@EVERY_METHOD
def test_articles_with_no_words_or_no_title_hide_nothing(scorer):
    articles = [{"title": "!!!"}, {"title": "???"}, {"body": CRASH["body"]}, {"body": BAKERY["body"]}]
    articles += [{"title": "\0", "body": "가" * 200_000}]
    assert {event.verdict for event in newsfold.dedupe(articles, Settings(scorer=scorer))} == {"unique"}


@EVERY_METHOD
def test_sketches_have_one_length(scorer):
    scorer = make_scorer(Settings(scorer=scorer))
    full, empty = scorer.sketches([made.packed for made in fingerprints(scorer, CRASH, {"title": "?"})])
    assert len(full) == len(empty) > 0


@pytest.mark.parametrize(
    ("missing", "flags", "extra"),
    [("konlpy", ["--analyzer", "okt"], "okt"), ("sentence_transformers", ["--scorer", "embedding"], "embedding")],
)
def test_a_missing_extra_is_one_line_with_the_install_command(missing, flags, extra):
    program = f"import sys; sys.modules[{missing!r}] = None; from newsfold.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "dedupe", *flags], input=json.dumps(CRASH), capture_output=True, text=True
    )
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"pip install '.[{extra}]'" in line


@pytest.mark.parametrize("wrong", [{"measure": "soundex"}, {"analyzer": "kkma"}, {"title_threshold": 2}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(NewsfoldError, match=next(iter(wrong))):
        Settings(**wrong)
