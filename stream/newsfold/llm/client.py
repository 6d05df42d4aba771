"""One request to a chat server. Whatever goes wrong with it becomes a `Failure`."""

from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import DecodeError, Struct, json

from newsfold.errors import MissingExtra
from newsfold.llm.question import PROMPT, Answer, Question
from newsfold.llm.usage import Cause
from newsfold.printing import printable
from newsfold.settings import Settings
from newsfold.settings.redaction import redact

_LONGEST_DETAIL = 300
_CONNECT_SECONDS = 10


class Reply(NamedTuple):
    answers: list[Answer]
    input_tokens: int
    output_tokens: int


class Failure(NamedTuple):
    cause: Cause
    detail: str
    """For people to read. It holds no secret."""


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Tokens(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    """The parts of a response that are used. The client library does not check a response's shape."""

    choices: list[_Choice]
    usage: _Tokens | None = None


class ChatClient:
    """It is for one event loop. The caller sets the time limit, by cancelling."""

    def __init__(self, settings: Settings, retries: int) -> None:
        try:
            import openai
        except ImportError as error:
            raise MissingExtra("llm_url", "llm") from error
        self._settings = settings
        self._client = openai.AsyncOpenAI(
            base_url=settings.llm_url,
            # Without these, the library would send the user's OPENAI_* variables to whatever server this is.
            api_key=(settings.llm_key or "none").strip(),
            default_headers=dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit),  # type: ignore[arg-type]
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            max_retries=retries,
        )
        self._completions = self._client.chat.completions.with_raw_response
        self._sampling: dict[str, Any] = {"temperature": 0}

    async def ask(self, question: Question) -> Reply | Failure:
        import openai

        schema = {"name": "answers", "strict": True, "schema": question.answer_schema()}
        request: dict[str, Any] = {
            "model": self._settings.llm_model,
            "messages": [{"role": "system", "content": PROMPT}, {"role": "user", "content": question.as_json()}],
            "response_format": {"type": "json_schema", "json_schema": schema},
            **self._sampling,
        }
        try:
            response = await self._completions.create(**request)
        except openai.APIStatusError as error:
            if error.param == "temperature" and "temperature" in request:  # reasoning models take only their default
                self._sampling = {}
                return await self.ask(question)
            said = _readable(error.response.content)
            return self._failure(_cause_of(error.status_code), f"HTTP {error.status_code}: {said}")
        except Exception as error:  # no fault of a server may stop the stream, whichever library raises it
            return self._failure("unreachable", f"cannot reach llm_url: {error.__cause__ or error}")
        try:
            return _read(response.content, question)
        except (DecodeError, ValueError, IndexError, RecursionError) as error:
            said = _readable(response.content)
            return self._failure("bad_answer", f"the answer is not in the form that was asked for ({error}): {said}")

    async def close(self) -> None:
        await self._client.close()

    def _failure(self, cause: Cause, detail: str) -> Failure:
        """A server's error may quote the key."""
        return Failure(cause, printable(" ".join(redact(detail, self._settings)[:_LONGEST_DETAIL].split())))


def _read(body: bytes, question: Question) -> Reply:
    completion = json.decode(body, type=_Completion)
    choice, tokens = completion.choices[0], completion.usage or _Tokens()
    answers: list[Answer]
    if choice.message.refusal or choice.finish_reason == "content_filter":  # news of violence can meet a filter
        answers = ["unsure"] * len(question.earlier)
    else:
        answers = question.read_answers(choice.message.content or "")
    return Reply(answers, _counted(tokens.prompt_tokens), _counted(tokens.completion_tokens))


def _readable(body: bytes) -> str:
    """JSON is written anew, since a server's own escapes would hide a key from redaction."""
    with suppress(DecodeError, ValueError, RecursionError):
        body = json.encode(json.decode(body))
    return body.decode(errors="replace")


def _counted(tokens: int | None) -> int:
    """A count that no request can have is left out, since a metric or the index could not take it."""
    return tokens if tokens and 0 < tokens < 2**31 else 0


def _cause_of(status: int) -> Cause:
    if status == 429:
        return "rate_limited"
    return "server_error" if status >= 500 or status == 408 else "refused"
