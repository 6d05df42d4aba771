"""What the model is asked, and what it may answer. Pure."""

from collections.abc import Sequence
from datetime import datetime
from importlib.resources import files
from typing import Any, Literal, get_args

from msgspec import Struct, json

Answer = Literal["same", "follow_up", "different", "unsure"]

PROMPT = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8").strip()
MOST_EARLIER = 4
GOES_ON = "…"
"""It ends an opening that is not the whole text."""
OPENING_BYTES = 700
"""In UTF-8, a byte holds about as much news in each language. The index keeps this much of each kept article."""
_PROMPT_BYTES_PER_TOKEN, _QUESTION_BYTES_PER_TOKEN = 4, 3.3


class Excerpt(Struct, frozen=True):
    """All that the model sees of an article, and so all that leaves the machine."""

    id: str
    title: str
    opening: str
    source: str | None
    published_at: datetime | None


class Question(Struct, frozen=True):
    new: Excerpt
    earlier: tuple[Excerpt, ...]

    def as_json(self) -> str:
        return json.encode(self).decode()

    def estimate_tokens(self) -> int:
        """Of the whole request. Each model splits text in its own way, so this is rough."""
        return round(len(PROMPT) / _PROMPT_BYTES_PER_TOKEN + len(json.encode(self)) / _QUESTION_BYTES_PER_TOKEN)

    def answer_schema(self) -> dict[str, Any]:
        """The JSON Schema to which the server holds the model."""
        count, word = len(self.earlier), {"type": "string", "enum": list(get_args(Answer))}
        answers = {"type": "array", "items": word, "minItems": count, "maxItems": count}
        return {
            "type": "object",
            "properties": {"answers": answers},
            "required": ["answers"],
            "additionalProperties": False,
        }

    def read_answers(self, content: str) -> list[Answer]:
        """Raises `ValueError` unless the content has exactly one known word for each earlier article."""
        answers = json.decode(content, type=_Reply).answers
        if len(answers) != len(self.earlier):
            raise ValueError(f"{len(answers)} answers for {len(self.earlier)} articles")
        return answers


class _Reply(Struct):
    answers: list[Answer]


def opening_of(sentences: Sequence[str]) -> str:
    """The start of a text."""
    text = " ".join(sentences)[: OPENING_BYTES + 1].encode()
    return text.decode() if len(text) <= OPENING_BYTES else text[:OPENING_BYTES].decode(errors="ignore") + GOES_ON
