"""How a run's verdicts stand against labels."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from newsfold.article import Article
from newsfold.evaluation.labels import Label
from newsfold.events import Event

FIGURES = ("precision", "recall", "copies", "lost", "hidden", "linked", "links right", "candidates")


class Outcome(NamedTuple):
    """What became of one labelled article."""

    label: Label
    event: Event
    partner: Article | None
    """An article that it is labelled to repeat."""
    partner_found: bool
    """It was compared with such an article."""
    best_match: float
    """Its highest score with any candidate."""
    rule: str | None
    """The one that decided."""

    @property
    def dropped(self) -> bool:
        return self.event.verdict == "duplicate"


def figures(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    """Each of `FIGURES`, or None where the labels hold nothing to count it on."""
    repeats, follow_ups, new = (
        [each for each in outcomes if each.label.truth == truth] for truth in ("duplicate", "related", "new")
    )
    shares = (
        share(each.label.truth == "duplicate" for each in outcomes if each.dropped),
        share(each.dropped for each in repeats),
        share(each.dropped for each in repeats if "C" in each.label.earlier.values()),
        share(each.dropped for each in new),
        share(each.dropped for each in follow_ups),
        share(each.event.verdict == "related" for each in follow_ups),
        share(each.label.truth != "new" for each in outcomes if each.event.verdict == "related"),
        share(each.partner_found for each in repeats if each.partner),
    )
    return dict(zip(FIGURES, shares, strict=True))


def worst_errors(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Lost stories, then hidden follow-ups, each the surest first; then the repeats that scored lowest."""
    wrong = [each for each in outcomes if each.dropped != (each.label.truth == "duplicate")]
    rank = {"new": 0, "related": 1, "duplicate": 2}
    return sorted(wrong, key=lambda each: (rank[each.label.truth], each.best_match * (-1 if each.dropped else 1)))


def rule_calls(outcomes: Sequence[Outcome]) -> dict[str, tuple[int, int]]:
    """For each rule that decided, how often it was right and how often wrong to keep or to drop the article."""
    calls = Counter((each.rule, each.dropped == (each.label.truth == "duplicate")) for each in outcomes)
    return {rule: (calls[rule, True], calls[rule, False]) for rule in sorted({rule for rule, _ in calls if rule})}


def trade_off(outcomes: Sequence[Outcome]) -> list[tuple[float, float, float]]:
    """Threshold, recall and precision, as each article's best score would have them."""
    repeats = sum(each.label.truth == "duplicate" for each in outcomes)
    points: dict[float, tuple[float, float, float]] = {}
    right = 0
    for dropped, each in enumerate(sorted(outcomes, key=lambda each: -each.best_match), 1):
        right += each.label.truth == "duplicate"
        if each.best_match > 0 and repeats:
            points[each.best_match] = each.best_match, right / repeats, right / dropped
    return list(points.values())


def b_cubed(truth: Sequence[Hashable], found: Sequence[Hashable]) -> tuple[float, float, float]:
    """Precision, recall and F1 of a grouping, averaged over its articles."""
    true_sizes, found_sizes = Counter(truth), Counter(found)
    both = Counter(zip(truth, found, strict=True)).items()
    precision = sum(size * size / found_sizes[group] for (_, group), size in both) / len(truth)
    recall = sum(size * size / true_sizes[group] for (group, _), size in both) / len(truth)
    return precision, recall, 2 * precision * recall / (precision + recall)


def share(facts: Iterable[bool]) -> float | None:
    listed = list(facts)
    return sum(listed) / len(listed) if listed else None
