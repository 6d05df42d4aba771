"""Asking a stand-in server, and every way in which it can fail."""

import asyncio
import gc
import json
import sys
import threading
from typing import get_args

import pytest

from dev.chat_server import INPUT_TOKENS, OUTPUT_TOKENS, Fault, completion
from dev.process import free_port
from dev.waiting import wait_until
from newsfold.errors import MissingExtra, NewsfoldError
from newsfold.llm import advisers, check
from newsfold.llm.advisers import PatientAdviser, StreamAdviser
from newsfold.llm.question import OPENING_BYTES, Excerpt, Question, opening_of
from newsfold.settings import Settings

KEY = "sk-very-secret"
CAUSES = {
    "hang": "timeout",
    "trickle": "timeout",
    "hang_up": "unreachable",
    "rate_limit": "rate_limited",
    "server_error": "server_error",
    "wrong_key": "refused",
    "babble": "bad_answer",
    "web_page": "bad_answer",
}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(advisers, "_PAUSES", {cause: (0,) * len(each) for cause, each in advisers._PAUSES.items()})
    monkeypatch.setattr(advisers, "_FIRST_PROBE_SECONDS", 0.02)
    monkeypatch.setattr(advisers, "_LAST_PROBE_SECONDS", 0.05)


def settings_for(model, **others):
    return Settings(**model.settings | {"llm_key": KEY, "llm_check": False} | others)


def questions(count):
    earlier = Excerpt("earlier", "불이 났다", "", None, None)
    return [Question(Excerpt(str(n), "화재", "새벽에 불이 났다.", "해원일보", None), (earlier,)) for n in range(count)]


def test_a_request_asks_for_structured_output_and_ends_with_the_question(model):
    model.judge = lambda new, earlier: "same"
    advice = PatientAdviser(settings_for(model)).ask(questions(1))
    assert advice.answers == [["same"]]
    assert (advice.usage.input_tokens, advice.usage.output_tokens) == (INPUT_TOKENS, OUTPUT_TOKENS)
    [request] = model.requests
    assert model.headers["authorization"] == f"Bearer {KEY}"
    assert request["response_format"]["json_schema"]["schema"]["properties"]["answers"]["maxItems"] == 1
    assert "화재" in request["messages"][-1]["content"], "escapes would cost tokens, and the model reads them badly"
    assert list(model.questions[0]["new"]) == ["id", "title", "opening", "source", "published_at"]


def test_the_users_openai_variables_are_not_sent_to_another_server(model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    PatientAdviser(settings_for(model, llm_key=None)).ask(questions(1))
    assert "private" not in json.dumps(model.headers)


def test_requests_run_side_by_side_and_each_answer_stays_with_its_question(model):
    together = threading.Barrier(10, timeout=30)
    model.judge = lambda new, earlier: (together.wait(), "same" if int(new["id"]) % 3 else "different")[1]
    advice = PatientAdviser(settings_for(model, llm_requests=10)).ask(questions(30))
    assert advice.answers == [["same" if n % 3 else "different"] for n in range(30)]


def test_it_works_inside_a_running_event_loop_and_leaves_no_thread(model):
    async def as_in_a_notebook():
        return PatientAdviser(settings_for(model)).ask(questions(1)).answers

    before = set(threading.enumerate())
    assert asyncio.run(as_in_a_notebook()) == [["unsure"]]
    gc.collect()
    wait_until(lambda: set(threading.enumerate()) <= before, "the threads to end")


def test_a_model_that_takes_no_temperature_is_asked_without_one(model):
    respond = model.respond
    refusal = 400, {"error": {"message": "Only the default is supported", "param": "temperature"}}
    model.respond = lambda request: refusal if "temperature" in request else respond(request)
    assert StreamAdviser(settings_for(model)).ask(questions(3)).answers == [["unsure"]] * 3


def test_an_answer_stopped_by_a_content_filter_keeps_the_article(model):
    model.respond = lambda request: (200, completion(None, "content_filter"))
    assert PatientAdviser(settings_for(model)).ask(questions(1)).answers == [["unsure"]]


@pytest.mark.parametrize(
    "reply",
    [
        *map(completion, ['{"answers": []}', '{"answers": ["same", "same"]}', '{"answers": ["yes"]}', "[]", None]),
        {"choices": []},
        None,
    ],
)
def test_an_answer_in_another_form_is_no_answer(model, reply):
    model.respond = lambda request: (200, reply)
    advice = StreamAdviser(settings_for(model)).ask(questions(1))
    assert (advice.answers, advice.usage.failures) == ([None], {"bad_answer": 1})


@pytest.mark.parametrize("fault", get_args(Fault))
def test_a_stream_soon_stops_asking_a_failing_server_and_asks_again_when_it_is_back(model, fault, caplog):
    is_slow = CAUSES[fault] == "timeout"
    adviser = StreamAdviser(settings_for(model, llm_wait="0.4s" if is_slow else "30s"))
    model.fault = fault
    for _ in range(2):
        advice = adviser.ask(questions(2))
        assert (advice.answers, advice.usage.failures) == ([None, None], {CAUSES[fault]: 2})
    usage = adviser.ask(questions(2)).usage
    assert (usage.failures, usage.seconds) == ({"not_asked": 2}, 0)
    assert usage.problem in caplog.text
    assert KEY not in caplog.text

    model.fault = None
    wait_until(lambda: adviser.ask(questions(1)).answers == [["unsure"]], "the model to be used again")


def test_a_server_that_answers_only_the_made_up_question_is_left_alone_for_longer_each_time(model, monkeypatch):
    respond, rests, wait_until_back = model.respond, [], StreamAdviser._wait_until_back
    monkeypatch.setattr(
        StreamAdviser, "_wait_until_back", lambda self, rest: rests.append(rest) or wait_until_back(self, 0)
    )
    adviser = StreamAdviser(settings_for(model, llm_wait="10s"))

    def fail_until(count):
        model.respond = lambda request: (429, {}) if '"earlier",' in str(request["messages"]) else respond(request)
        wait_until(lambda: adviser.ask(questions(1)) and len(rests) == count, "the model to be out of use")

    fail_until(4)
    model.respond = respond
    wait_until(lambda: adviser.ask(questions(1)).answers == [["unsure"]], "the model to be used again")
    fail_until(5)
    assert rests == [0, 20, 60, 120, 0]


def test_when_time_is_short_the_first_questions_are_the_ones_answered(model):
    def judge(new, earlier):
        model.fault = "hang" if new["id"] == "1" else None
        return "same"

    model.judge = judge
    advice = StreamAdviser(settings_for(model, llm_requests=1, llm_wait="1s")).ask(questions(5))
    assert advice.answers == [["same"], ["same"], None, None, None]
    assert (advice.usage.failures, advice.usage.problem) == ({"timeout": 1, "not_asked": 2}, None)


def test_a_failing_server_is_not_sent_a_whole_backlog(model):
    model.fault = "rate_limit"
    StreamAdviser(settings_for(model, llm_requests=4)).ask(questions(200))
    assert len(model.requests) < 20


@pytest.mark.parametrize("fault", ["hang", "rate_limit", "server_error", "wrong_key", "babble"])
def test_a_file_stops_with_the_cause_and_without_the_key(model, fault, monkeypatch):
    if fault == "hang":
        monkeypatch.setattr(advisers, "_SILENCE_SECONDS", 0.2)
    model.fault = fault
    with pytest.raises(NewsfoldError, match=r"gave no answer on article '0': (HTTP|no answer|the answer)") as raised:
        PatientAdviser(settings_for(model)).ask(questions(1))
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("status", [200, 401])
def test_a_key_is_not_shown_however_the_server_escapes_it(model, status):
    key = 'very"secret+\u0041'
    model.respond = lambda request: (status, {"error": f"거부: {key}"})
    with pytest.raises(NewsfoldError, match=r'"거부: \*\*\*"'):
        PatientAdviser(settings_for(model, llm_key=key)).ask(questions(1))


def test_a_file_outlasts_a_server_that_fails_now_and_then(model):
    respond = model.respond
    model.respond = lambda request: (200, completion("hm")) if len(model.requests) % 2 else respond(request)
    progress = []
    adviser = PatientAdviser(settings_for(model, llm_requests=1), lambda *counts: progress.append(counts))
    assert adviser.ask(questions(6)).answers == [["unsure"]] * 6
    assert progress == [(answered, 6) for answered in range(7)]


@pytest.mark.parametrize("adviser", [PatientAdviser, StreamAdviser])
@pytest.mark.parametrize("word", ["same", "different", "unsure"])
def test_a_model_with_one_answer_for_everything_is_refused(model, adviser, word):
    model.judge, model.passes_check = (lambda new, earlier: word), False
    with pytest.raises(NewsfoldError, match=r"refused.*\(Korean, Chinese, English\)"):
        adviser(settings_for(model, llm_check=True))


@pytest.mark.parametrize("language", ["Korean", "Chinese", "English"])
def test_a_model_must_read_each_language_and_hide_no_news_in_any(language):
    right = [case.right for case in check.CASES]
    check.require_passed("m", right)
    for mistakes in ({"follow_up": "same"}, {"same": "unsure", "follow_up": "unsure"}):
        answers = [
            [mistakes.get(word, word) if case.language == language else word for word in case.right]
            for case in check.CASES
        ]
        with pytest.raises(check.ModelRefused, match=rf"\({language}\)"):
            check.require_passed("m", answers)


def test_a_stream_does_not_start_with_a_wrong_key(model):
    model.fault = "wrong_key"
    with pytest.raises(NewsfoldError, match=r"HTTP 401.*Bearer \*\*\*"):
        StreamAdviser(settings_for(model, llm_check=True))


@pytest.mark.parametrize("passes", [True, False])
def test_a_stream_starts_without_a_server_that_is_down_and_checks_it_when_it_is_back(model, passes):
    model.fault, model.passes_check = "server_error", passes
    adviser = StreamAdviser(settings_for(model, llm_check=True))
    assert adviser.ask(questions(1)).usage.failures == {"not_asked": 1}
    model.fault = None
    wait_until(lambda: "503" not in (adviser.ask([]).usage.problem or ""), "the check")
    assert adviser.ask(questions(1)).answers == [["unsure"] if passes else None]
    assert len(model.questions) == passes


def test_a_stream_starts_when_nothing_listens():
    adviser = StreamAdviser(Settings(llm_url=f"http://127.0.0.1:{free_port()}/v1", llm_model="m"))
    assert "cannot reach llm_url" in adviser.ask(questions(1)).usage.problem


def test_the_missing_extra_is_named(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(MissingExtra, match=r"\[llm\]"):
        PatientAdviser(settings_for(model))


@pytest.mark.parametrize(
    "wrong",
    [
        {"llm_url": "localhost:11434"},
        {"llm_url": "http://127.0.0.1:99999/v1"},
        {"llm_url": "http://[::1/v1"},
        {"llm_model": None},
        {"llm_key": f"{KEY}\nmore"},
        {"llm_wait": "0s"},
        {"llm_wait": "soon"},
        {"llm_wait": "1h"},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(NewsfoldError, match=next(iter(wrong))) as raised:
        Settings(**{"llm_url": "http://127.0.0.1:1/v1", "llm_model": "m"} | wrong)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("sentence", ["불이 났다.", "发生火灾。", "A fire broke out."])
def test_an_opening_is_cut_between_characters_and_says_so(sentence):
    assert opening_of([sentence, sentence]) == f"{sentence} {sentence}"
    opening = opening_of([sentence] * 500)
    assert OPENING_BYTES - 3 < len(opening.removesuffix("…").encode()) <= OPENING_BYTES
    assert opening.endswith("…")
