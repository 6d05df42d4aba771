"""Sets scorers side by side on labelled streams, and lists what one gets most wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from newsfold.engine.batch import Engine
from newsfold.errors import NewsfoldError
from newsfold.evaluation import readers
from newsfold.evaluation.figures import Outcome, figures, rule_calls, worst_errors
from newsfold.evaluation.labels import Stream, Truth
from newsfold.evaluation.trial import Trial, pooled, run_trial
from newsfold.llm.advisers import Adviser
from newsfold.printing import printable
from newsfold.settings import Settings
from newsfold.store.memory import MemoryStore

Trials = Mapping[str, Trial]
"""By the scorer's name."""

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


def run_trials(streams: Sequence[Stream], settings: Settings, adviser: Adviser | None = None) -> Trial:
    return pooled([run_trial(stream, Engine(settings, MemoryStore(), adviser)) for stream in streams])


def table_lines(trials: Trials) -> Iterator[str]:
    """A table for each form that the labels have. What readers get comes first."""
    first = next(iter(trials.values()))
    if first.readings:
        yield f"{sum(each.articles for each in first.readings):,} articles sorted into reports"
        yield from _table({name: readers.figures(own.readings) for name, own in trials.items() if own.readings})
    if first.readings and first.outcomes:
        yield ""
    if truths := Counter(outcome.label.truth for outcome in first.outcomes):
        yield f"{truths.total():,} labelled articles: " + ", ".join(f"{truths[truth]:,} {truth}" for truth in _ERRORS)
        yield from _table({name: figures(own.outcomes) for name, own in trials.items() if own.outcomes})


def _table(rows: Mapping[str, Mapping[str, float | None]]) -> Iterator[str]:
    heads = list(next(iter(rows.values())))
    width, widths = max(map(len, ["scorer", *rows])), [max(len(head), 5) for head in heads]
    cells = {name: ["-" if x is None else f"{x:.3f}" for x in own.values()] for name, own in rows.items()}
    yield ""
    for name, row in {"scorer": heads, **cells}.items():
        yield "  ".join([name.ljust(width), *map(str.rjust, row, widths)])


def hidden_lines(readings: Sequence[readers.Reading], most: int) -> Iterator[str]:
    """The reports that no reader got, the most widely carried first."""
    hidden = [report.events for each in readings for report in each.reports if report.is_hidden]
    if hidden and most:
        yield f"\n{min(most, len(hidden))} of {len(hidden):,} hidden reports, each with its count of articles"
    for events in sorted(hidden, key=len, reverse=True)[:most]:
        event = events[0]
        yield printable(f"{len(events):4}  {event.id}  {event.title or event.body[:60]}")
        yield printable(f"{'as':>4}  {event.duplicate_of}  {(event.match and event.match.title) or ''}")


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
