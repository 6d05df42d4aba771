"""Two articles, judged by the engine and then scored by every scorer and measure."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from msgspec import Struct

from newsfold.article import Article, Origin
from newsfold.engine.run import Run, arrive
from newsfold.errors import NewsfoldError
from newsfold.events import Compared, Event, Flaw, Reason, Verdict
from newsfold.match.scorer import Score, Scorer
from newsfold.pair.contrast import Contrast, contrast
from newsfold.scorers.factory import make_scorer
from newsfold.scorers.one_pair import score_pair
from newsfold.settings import Settings
from newsfold.settings.methods import Measure
from newsfold.store.memory import MemoryStore
from newsfold.text.analyzers import make_analyzers


class ScorerRow(Struct, kw_only=True):
    """What one scorer makes of the pair."""

    scorer: str
    match: float
    title: float
    body: float
    threshold: float
    verdict: Verdict
    """What its thresholds make of its scores."""


class Comparison(Struct, kw_only=True):
    earlier: str
    new: str
    """The two titles."""
    keys: tuple[str, str]
    """In the same order. The engine compares two articles only if these agree."""
    verdict: Verdict
    reason: Reason
    """What `dedupe` gives the second article, with the same settings."""
    compared: Compared | None
    rule: str | None
    adds: list[str]
    flaw: Flaw | None
    names: Contrast
    numbers: Contrast
    scorers: list[ScorerRow]
    skipped: dict[str, str]
    """Why a scorer could not run."""


def compare(earlier: Article, new: Article, settings: Settings) -> Comparison:
    now = time.time()
    arrivals = [arrive(article, Origin(row=row), "compare", row, now) for row, article in enumerate((earlier, new), 1)]
    first, event = Run(replace(settings, llm_url=None), MemoryStore()).results(arrivals)
    if not (isinstance(first, Event) and isinstance(event, Event)):
        raise NewsfoldError("compare takes two articles, and no withdrawal")
    rows, skipped = [], {}
    for name, variant in _variants(settings):
        try:
            scorer = make_scorer(variant)
        except NewsfoldError as error:
            if variant.scorer != "embedding":
                raise
            skipped[name] = str(error)
            continue
        rows.append(_row(name, score_pair(scorer, earlier, new), scorer))
    names, numbers = contrast(new, earlier, make_analyzers(settings))
    return Comparison(
        earlier=earlier.title,
        new=new.title,
        keys=(first.key, event.key),
        verdict=event.verdict,
        reason=event.reason,
        compared=event.compared,
        rule=event.rule,
        adds=event.adds,
        flaw=event.flaw,
        names=names,
        numbers=numbers,
        scorers=rows,
        skipped=skipped,
    )


def _variants(settings: Settings) -> Iterator[tuple[str, Settings]]:
    """The user's thresholds are for the chosen scorer. The others keep their own."""
    plain = replace(settings, threshold=None, related_threshold=None)
    for scorer in ("learned", "cosine", "tfidf", "embedding"):
        yield scorer, settings if scorer == settings.scorer else replace(plain, scorer=scorer)
    for measure in get_args(Measure):
        is_chosen = (settings.scorer, settings.measure) == ("title", measure)
        yield f"title:{measure}", settings if is_chosen else replace(plain, scorer="title", measure=measure)


def _row(name: str, score: Score, scorer: Scorer) -> ScorerRow:
    verdict: Verdict = "related" if score.story >= scorer.policy.related else "unique"
    return ScorerRow(
        scorer=name,
        match=round(score.match, 3),
        title=round(score.title, 3),
        body=round(score.body, 3),
        threshold=scorer.policy.duplicate,
        verdict="duplicate" if score.match >= scorer.policy.duplicate else verdict,
    )
