"""The check at the start: made-up pairs that any model fit for the job gets right. Pure."""

import tomllib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from typing import NamedTuple

from newsfold.errors import NewsfoldError
from newsfold.llm.question import Answer, Excerpt, Question

_MOST_HARMLESS_MISTAKES = 2
"""Of 18 pairs. A wrong `same` would hide news, so none of those is allowed."""
_PUBLISHED = {
    "report": datetime(2025, 3, 12, 9, tzinfo=UTC),
    "lookalike": datetime(2025, 3, 12, 10, tzinfo=UTC),
    "rewrite": datetime(2025, 3, 12, 11, tzinfo=UTC),
    "update": datetime(2025, 3, 13, 9, tzinfo=UTC),
}
_ASKED: tuple[tuple[str, dict[str, Answer]], ...] = (
    ("rewrite", {"report": "same"}),
    ("lookalike", {"report": "different"}),
    ("rewrite", {"lookalike": "different", "report": "same"}),
    ("update", {"report": "follow_up", "lookalike": "different"}),
)
"""Each new article, with the earlier ones that are shown and the right answer for each."""


class Case(NamedTuple):
    language: str
    question: Question
    right: list[Answer]


class ModelRefused(NewsfoldError):
    """The model answered the check, and got too much of it wrong."""


def _read_cases() -> list[Case]:
    cases = []
    for language, texts in tomllib.loads(files(__package__).joinpath("check.toml").read_text("utf-8")).items():
        articles = {
            role: Excerpt(f"{language}-{number}", **texts[role], source=f"Outlet {number}", published_at=published)
            for number, (role, published) in enumerate(_PUBLISHED.items(), 1)
        }
        for new, earlier in _ASKED:
            question = Question(articles[new], tuple(articles[role] for role in earlier))
            cases.append(Case(language, question, list(earlier.values())))
    return cases


CASES = _read_cases()
QUESTIONS = [case.question for case in CASES]


def require_passed(model: str | None, answers: Sequence[Sequence[Answer]]) -> None:
    """`answers` are those to `QUESTIONS`."""
    pairs = [
        (case.language, right, given)
        for case, its_answers in zip(CASES, answers, strict=True)
        for right, given in zip(case.right, its_answers, strict=True)
    ]
    mistakes = [(language, given) for language, right, given in pairs if given != right]
    harmful = sum(given == "same" for _, given in mistakes)
    if harmful or len(mistakes) > _MOST_HARMLESS_MISTAKES:
        languages = ", ".join(dict.fromkeys(language for language, _ in mistakes))
        harm = f", and {harmful} of those answers would hide news" if harmful else ""
        raise ModelRefused(
            f"the model {model} is refused: it failed the check at the start. It got {len(mistakes)} of {len(pairs)} "
            f"plain made-up pairs wrong ({languages}){harm}. Use a larger model. To use this one anyway, "
            "turn off llm_check"
        )
