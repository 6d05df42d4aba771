"""Sets scorers side by side on labelled streams, and lists what one gets most wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from newsfold.engine.batch import Engine
from newsfold.errors import NewsfoldError
from newsfold.evaluation.figures import FIGURES, Outcome, figures, rule_calls, worst_errors
from newsfold.evaluation.labels import Stream, Truth
from newsfold.evaluation.trial import run_trial
from newsfold.llm.advisers import Adviser
from newsfold.printing import printable
from newsfold.settings import Settings
from newsfold.store.memory import MemoryStore

Trials = Mapping[str, Sequence[Outcome]]
"""Outcomes, by the scorer's name."""

_ERRORS: dict[Truth, str] = {"new": "lost", "related": "hidden", "duplicate": "missed"}


def rivals_of(settings: Settings, names: Sequence[str]) -> dict[str, Settings]:
    """The settings as they are, then without their language model, then each other scorer at its own thresholds."""
    rivals: dict[str, Settings] = {f"{settings.scorer} + llm": settings} if settings.llm_url else {}
    settings = rivals[settings.scorer] = replace(settings, llm_url=None)
    for name in names:
        given: dict[str, Any] = dict(zip(("scorer", "measure"), name.split(":", 1), strict=False))
        for field, value in given.items():
            if value not in (choices := get_args(get_type_hints(Settings)[field])):
                raise NewsfoldError(f"--beside {name!r}: the {field} must be one of {', '.join(choices)}")
        own = replace(settings, threshold=None, related_threshold=None, weights=None, **given)
        rivals[f"{name} (default)" if name == settings.scorer else name] = own
    return rivals


def run_trials(streams: Sequence[Stream], settings: Settings, adviser: Adviser | None = None) -> list[Outcome]:
    return [outcome for stream in streams for outcome in run_trial(stream, Engine(settings, MemoryStore(), adviser))]


def table_lines(trials: Trials) -> Iterator[str]:
    truths = Counter(outcome.label.truth for outcome in next(iter(trials.values())))
    yield f"{truths.total():,} labelled articles: " + ", ".join(f"{truths[truth]:,} {truth}" for truth in _ERRORS)
    yield ""
    width = max(map(len, ["scorer", *trials]))
    widths = [max(len(figure), 5) for figure in FIGURES]
    rows = {name: ["-" if x is None else f"{x:.3f}" for x in figures(own).values()] for name, own in trials.items()}
    for name, cells in {"scorer": list(FIGURES), **rows}.items():
        yield "  ".join([name.ljust(width), *map(str.rjust, cells, widths)])


def rule_lines(outcomes: Sequence[Outcome]) -> Iterator[str]:
    if calls := rule_calls(outcomes):
        yield f"\n{'rule':20}  right  wrong"
        yield from (f"{rule:20}  {right:5}  {wrong:5}" for rule, (right, wrong) in calls.items())


def error_lines(outcomes: Sequence[Outcome], most: int) -> Iterator[str]:
    wrong = worst_errors(outcomes)
    if wrong and most:
        yield f"\nThe worst {min(most, len(wrong))} of {len(wrong):,} errors"
    for outcome in wrong[:most]:
        event, error = outcome.event, _ERRORS[outcome.label.truth]
        yield printable(f"{error:6}  {outcome.best_match:.2f}  {event.id}  {event.title or event.body[:60]}")
        if outcome.dropped and event.match:
            yield printable(f"{'as':>12}  {event.duplicate_of}  {event.match.title or ''}")
        elif partner := outcome.partner:
            unseen = "" if outcome.partner_found else "  (not a candidate)"
            yield printable(f"{'repeats':>12}  {partner.id}  {partner.title}{unseen}")
