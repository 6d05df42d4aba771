"""Runs a labelled stream through the real engine, and notes what each article was compared with."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from newsfold.article import Arrival, Article, Origin
from newsfold.engine.batch import Engine
from newsfold.evaluation.figures import Outcome
from newsfold.evaluation.labels import Stream
from newsfold.evaluation.readers import Reading, reading_of
from newsfold.events import Event
from newsfold.match.scorer import Fingerprint, Pairs, Score, Scorer
from newsfold.text.clean import Text, clean
from newsfold.text.counts import TermCounts


class Trial(NamedTuple):
    """The results for each of the two forms of labels."""

    outcomes: list[Outcome]
    readings: list[Reading]


def pooled(trials: Sequence[Trial]) -> Trial:
    return Trial([x for each in trials for x in each.outcomes], [x for each in trials for x in each.readings])


def judge_all(articles: Sequence[Article], engine: Engine) -> list[Event]:
    now, size = time.time(), engine.settings.batch_size
    arrivals = [
        Arrival(article=article, origin=Origin(row=n), event_id=f"{n:024x}", received=now, lane="trial", position=n)
        for n, article in enumerate(articles)
    ]
    batches = (arrivals[start : start + size] for start in range(0, len(arrivals), size))
    return [event for batch in batches for event in engine.judge(batch, now=now).events]


def run_trial(stream: Stream, engine: Engine) -> Trial:
    """`engine` starts empty, and is of no use afterwards."""
    watched = _Watched(engine.scorer)
    engine.scorer = cast(Scorer, watched)
    events = judge_all(stream.articles, engine)
    outcomes = []
    for label in stream.labels:
        event = events[label.article]
        partners = [stream.articles[place] for place, letter in label.earlier.items() if letter[0] in "CS"]
        scores = watched.scores[_key(clean(stream.articles[label.article]))]
        is_exact = event.reason in ("exact_copy", "recrawl")
        found = is_exact or any(_key(clean(partner)) in scores for partner in partners)
        best = 1 if is_exact else max((score.match for score in scores.values()), default=0)
        # An event that is linked to nothing names no rule, though one may have ruled out its closest candidate.
        closest = max(scores.values(), key=lambda score: score.body, default=None)
        rule = closest.rule if closest and not (event.match or event.rule) else event.rule
        outcomes.append(Outcome(label, event, next(iter(partners), None), found, best, rule))
    return Trial(outcomes, [reading_of(stream, events)] if stream.piles else [])


def _key(text: Text) -> int:
    return hash((text.title, text.body))


class _Watched:
    """A scorer that remembers the scores of every pair that it is asked about."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._texts: dict[int, int] = {}
        self.scores: dict[int, dict[int, Score]] = defaultdict(dict)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scorer, name)

    def fingerprint(self, texts: Sequence[Text], counts: TermCounts) -> list[Fingerprint]:
        prints = self._scorer.fingerprint(texts, counts)
        self._texts |= {hash(made.packed): _key(text) for made, text in zip(prints, texts, strict=True)}
        return prints

    def score(self, pairs: Pairs) -> list[Score]:
        scores = self._scorer.score(pairs)
        texts = [self._texts[hash(packed)] for packed in pairs.packed]
        for new, earlier, score in zip(pairs.new.tolist(), pairs.earlier.tolist(), scores, strict=True):
            self.scores[texts[new]].setdefault(texts[earlier], score)
        return scores
