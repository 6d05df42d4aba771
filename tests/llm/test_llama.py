"""Against a real llama.cpp server. Its model is tiny, so this shows the protocol and the refusal, and no quality."""

from dataclasses import replace
from typing import get_args

import pytest

from dev.llama_server import Llama
from newsfold.errors import NewsfoldError
from newsfold.llm import check
from newsfold.llm.advisers import PatientAdviser, StreamAdviser
from newsfold.llm.question import Answer
from newsfold.settings import Settings

pytestmark = pytest.mark.extras


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    with Llama(tmp_path_factory.mktemp("llama")) as server:
        yield Settings(**server.settings)


def test_the_server_holds_even_a_tiny_model_to_the_form_of_the_answer(settings):
    questions = check.QUESTIONS[-3:]
    advice = PatientAdviser(replace(settings, llm_check=False)).ask(questions)
    assert list(map(len, advice.answers)) == [1, 2, 2]
    assert {word for words in advice.answers for word in words} <= set(get_args(Answer))
    assert advice.usage.input_tokens > 10 * advice.usage.output_tokens > 0


def test_a_model_that_is_too_weak_is_refused(settings):
    with pytest.raises(check.ModelRefused, match="Use a larger model"):
        PatientAdviser(settings)


def test_a_wrong_key_stops_the_start(settings):
    with pytest.raises(NewsfoldError, match="HTTP 401"):
        StreamAdviser(replace(settings, llm_key="another-key"))
