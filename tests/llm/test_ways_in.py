"""The commands, the library, the worker and the Faust agent all ask the model."""

import json
import subprocess

import pytest

import newsfold
from dev.articles import make_articles, rewritten
from dev.chat_server import INPUT_TOKENS
from dev.pipeline import NEWSFOLD
from dev.waiting import wait_until
from newsfold.llm import check
from newsfold.settings import Settings
from tests.ops.observing import request, series, start_serve, start_worker, total
from tests.worker.test_faust_agent import start_app, wait_for_articles

KEY = "sk-very-secret"
ORIGINALS = list(make_articles(8))
REWRITES = [rewritten(each) for each in ORIGINALS]


@pytest.fixture
def env(model):
    """At this threshold the scorer keeps every rewrite, so only the model can drop one."""
    model.judge = lambda new, earlier: "same" if new["id"].startswith(earlier["id"]) else "different"
    return model.env | {"NEWSFOLD_LLM_KEY": KEY, "NEWSFOLD_THRESHOLD": "1"}


@pytest.fixture
def run(env, tmp_path):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in ORIGINALS + REWRITES))
    return lambda *words: subprocess.run([NEWSFOLD, *words], env=env, cwd=tmp_path, capture_output=True, text=True)


def test_dedupe_counts_the_questions_first_and_then_says_what_they_cost(run, model):
    assert "16 articles would take about 8 questions" in run("dedupe", "in.jsonl", "--count-questions").stdout
    assert model.requests == []
    done = run("dedupe", "in.jsonl")
    assert [json.loads(line)["rule"] for line in done.stdout.splitlines()] == [None] * 8 + ["llm"] * 8
    assert f"8 questions, 0 unanswered, {8 * INPUT_TOKENS:,} tokens in" in done.stderr
    assert "8 dropped and 0 kept" in done.stderr


def test_dedupe_stops_and_writes_nothing_when_the_model_fails(run, model, tmp_path):
    model.fault = "wrong_key"
    done = run("dedupe", "in.jsonl", "--no-llm-check", "-o", "out.csv")
    assert done.returncode == 1
    assert done.stderr.startswith("newsfold: the language model stand-in gave no answer")
    assert KEY not in done.stderr
    assert not (tmp_path / "out.csv").exists()


def test_evaluate_shows_the_scorer_with_and_without_the_model(run, tmp_path):
    label = {"id": REWRITES[0]["id"], "label": "duplicate", "earlier": {ORIGINALS[0]["id"]: "S"}}
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    lines = run("evaluate", "in.jsonl", "labels.jsonl").stdout.splitlines()
    recalls = {line[:13].strip(): line[13:].split()[1] for line in lines if line.startswith("learned")}
    assert recalls == {"learned + llm": "1.000", "learned": "0.000"}


def test_the_library_asks_about_the_articles_and_not_about_their_history(env, model):
    settings = Settings(**model.settings, threshold=1)
    [event] = newsfold.dedupe(REWRITES[:1], settings, history=ORIGINALS + REWRITES[1:])
    assert (event.verdict, len(model.questions)) == ("duplicate", 1)
    stream = newsfold.Deduplicator(settings)
    assert [stream.add(each).verdict for each in (ORIGINALS[0], REWRITES[0])] == ["unique", "duplicate"]


def test_a_worker_goes_on_without_the_model_and_says_so(pipeline, env, model):
    def judged(*articles):
        pipeline.produce(articles, partition=0)
        pipeline.wait_until_done()
        return {event["id"]: (event["verdict"], event["rule"]) for event in pipeline.events()}[articles[-1]["id"]]

    worker, url = start_worker(pipeline, "--log-level", "debug", env=env)
    assert judged(*ORIGINALS, REWRITES[0]) == ("duplicate", "llm")
    assert "A language model" in pipeline.run("explain", REWRITES[0]["id"]).stdout

    model.fault = "server_error"
    assert [judged(each) for each in REWRITES[1:4]] == [("related", None)] * 3
    status = pipeline.run("status").stdout
    assert "The language model is out of use" in status
    assert "4 questions, 3 unanswered" in status

    model.fault = None
    worker.wait_for_output("the language model is back")
    assert judged(REWRITES[4]) == ("duplicate", "llm")
    wait_until(lambda: total(url, "newsfold_llm_questions_total") == 5, "the metrics")
    failures = series(url, "newsfold_llm_failures_total")
    assert {cause: count for cause, count in failures.items() if count} == {"server_error": 2, "not_asked": 1}
    assert series(url, "newsfold_llm_tokens_total")["input"] == 2 * INPUT_TOKENS
    assert series(url, "newsfold_llm_changed_verdicts_total") == {"dropped": 2, "kept": 0}
    assert KEY not in worker.output + status


def test_a_worker_rebuilds_a_lost_index_with_its_openings_and_asks_nothing_again(pipeline, env, model):
    pipeline.produce([*ORIGINALS, *REWRITES[:4]], partition=0)
    worker, _ = start_worker(pipeline, env=env)
    pipeline.wait_until_done()
    model.questions.clear()
    pipeline.delete_keys()
    pipeline.produce([REWRITES[4]], partition=0)
    pipeline.wait_until_done()
    assert "rebuilt the index" in worker.output
    [question] = model.questions
    assert question["new"]["id"] == REWRITES[4]["id"]
    assert question["earlier"][0]["opening"]


def test_the_api_checks_the_model_once_and_answers_503_while_it_fails(pipeline, env, model):
    _, url = start_serve(pipeline, env=env)

    def post():
        return request("POST", f"{url}/v1/dedupe", json=[ORIGINALS[0], REWRITES[0]])

    assert [post().json()["events"][1]["rule"] for _ in range(2)] == ["llm", "llm"]
    assert len(model.requests) == len(check.QUESTIONS) + 2
    model.fault = "wrong_key"
    refusal = post()
    assert (refusal.status_code, KEY in refusal.text) == (503, False)


def test_the_faust_agent_asks_the_model(pipeline, env):
    pipeline.produce([ORIGINALS[0], REWRITES[0]], partition=0)
    start_app(pipeline, **env)
    assert wait_for_articles(pipeline, 2)[REWRITES[0]["id"]]["rule"] == "llm"
