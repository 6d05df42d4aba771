"""What the model was asked, what that cost, and what it changed."""

from typing import Literal

from msgspec import Struct

Cause = Literal["timeout", "unreachable", "rate_limited", "server_error", "refused", "bad_answer", "not_asked"]
"""Why a question has no answer. `refused` is a 4xx status, and `not_asked` means that no request was sent."""


class Usage(Struct, kw_only=True):
    """The counts of one batch, or the sum of many."""

    questions: int = 0
    failures: dict[Cause, int] = {}
    """The questions that got no answer, by cause. Their articles got the scorer's verdict."""
    input_tokens: int = 0
    output_tokens: int = 0
    """Both are as the server reports them."""
    seconds: float = 0
    """The time spent waiting for answers."""
    dropped: int = 0
    """The articles that were dropped, and that the scorer alone would have kept."""
    kept: int = 0
    """The articles that were kept, and that the scorer alone would have dropped."""
    problem: str | None = None
    """Why the model was out of use at the end, if it was."""

    @property
    def unanswered(self) -> int:
        return sum(self.failures.values())

    def plus(self, later: "Usage") -> "Usage":
        causes = self.failures | later.failures
        return Usage(
            questions=self.questions + later.questions,
            failures={cause: self.failures.get(cause, 0) + later.failures.get(cause, 0) for cause in causes},
            input_tokens=self.input_tokens + later.input_tokens,
            output_tokens=self.output_tokens + later.output_tokens,
            seconds=self.seconds + later.seconds,
            dropped=self.dropped + later.dropped,
            kept=self.kept + later.kept,
            problem=later.problem,
        )

    def describe(self) -> str:
        return (
            f"{self.questions:,} question{'' if self.questions == 1 else 's'}, {self.unanswered:,} unanswered, "
            f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out, {self.seconds:,.1f} s of waiting. "
            f"Changed verdicts: {self.dropped:,} dropped and {self.kept:,} kept"
        )
