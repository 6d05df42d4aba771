"""Turns the editors' corrections in Kafka into a stream and its labels, for `newsfold train`."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from newsfold.corrections import Corrected
from newsfold.errors import NewsfoldError
from newsfold.events import Event, Withdrawal
from newsfold.kafka.viewer import decoded, read_topics
from newsfold.pair.sides import others_of
from newsfold.settings import Servers
from newsfold.withdrawn import erased_by, is_withdrawn

_NEWEST_ARTICLES = 3_000
"""Beside the corrections' own stories. They show training which words are common."""
_FIELDS = ("title", "body", "url", "source", "category", "region", "published_at")
_SAME, _RELATED, _DIFFERENT = "S", "R", "D"

_Pair = tuple[Event, Event, str]
"""Two articles in either order, and the letter that an editor has given them."""


class Lessons(NamedTuple):
    stream: list[dict[str, Any]]
    labels: list[dict[str, Any]]
    corrections: int
    unlearnable: int
    """Corrections that are left out: one of their articles is withdrawn or gone, or the two have the same text."""


def read_lessons(settings: Servers) -> Lessons:
    topics = settings.topics
    withdrawals = decoded(read_topics(settings, [topics.withdrawn]), Withdrawal)
    erased = {event_id for withdrawal in withdrawals for event_id in erased_by(withdrawal)}
    answers = decoded(read_topics(settings, [settings.corrected]), Corrected)
    corrected = [each for each in answers if each.outcome == "done" and each.action in ("merge", "move", "fold", "pin")]
    corrected = [each for each in corrected if each.id or each.into]  # undoing a pin says nothing of any article
    named = {name for each in corrected for name in (each.id, each.story_id, each.into) if name}

    def events() -> Iterator[Event]:
        for verdict in ("unique", "related", "duplicate"):
            for event in decoded(read_topics(settings, [getattr(topics, verdict)]), Event):
                if event.verdict == verdict and not is_withdrawn(event, erased):
                    yield event

    touched = [event for event in events() if event.released_from or event.event_id in named]
    releases = [event for event in touched if event.released_from]
    if not (releases or corrected):
        raise NewsfoldError("no article has been released or corrected, so there is nothing to learn from")
    chosen = _choose(events(), named | {event.story_id for event in touched})
    return make_lessons(sorted([*releases, *corrected], key=_sequence), chosen)


def make_lessons(corrections: Sequence[Event | Corrected], events: Sequence[Event]) -> Lessons:
    """Both come in order, and a release comes as its kept event. Of two corrections of one pair, the later counts.

    Articles go by their event ids, as a crawler's ids need not be unique.
    """
    articles = {event.event_id: event for event in events}
    letters: defaultdict[str, dict[str, str]] = defaultdict(dict)
    learnt = 0
    for correction in corrections:
        if isinstance(correction, Event) and correction.released_from in articles:
            articles[correction.event_id] = articles[correction.released_from]
        pairs = [pair for pair in _pairs(correction, articles) if pair[2] == _SAME or not _is_same_text(*pair[:2])]
        learnt += bool(pairs)
        for one, other, letter in pairs:
            earlier, later = sorted((one, other), key=_sequence)
            letters[later.event_id][earlier.event_id] = letter
    corrected = [_corrected_label(event_id, earlier) for event_id, earlier in letters.items()]
    stream = [{"id": event.event_id} | {name: getattr(event, name) for name in _FIELDS} for event in events]
    return Lessons(stream, corrected, learnt, len(corrections) - learnt)


def _pairs(correction: Event | Corrected, articles: Mapping[str, Event]) -> Iterator[_Pair]:
    """What the correction says of pairs of articles. A story's id is that of its first article."""
    if isinstance(correction, Event):
        if (dropped := articles.get(correction.event_id)) and dropped.reason != "exact_copy":
            yield from ((dropped, other, _RELATED) for other in _compared_with(dropped, articles))
        return
    article, first, into = (articles.get(name or "") for name in (correction.id, correction.story_id, correction.into))
    kept = articles.get(article.cluster_id) if article else None
    match correction.action:
        case "fold" if article and into:
            yield article, into, _SAME
        case "merge" if first and into:
            yield first, into, _RELATED
        case "pin" if kept and first and kept is not first:
            yield kept, first, _RELATED
        case "move" if kept:
            followers = [each for each in articles.values() if each.match and each.match.event_id == kept.event_id]
            linked = _compared_with(kept, articles) + [each for each in followers if each.reason == "follow_up"]
            yield from ((kept, other, _DIFFERENT) for other in (*linked, first) if other and other is not kept)
            if into and into is not kept:
                yield kept, into, _RELATED


def _corrected_label(event_id: str, earlier: dict[str, str]) -> dict[str, Any]:
    label = "duplicate" if _SAME in earlier.values() else "related" if _RELATED in earlier.values() else "new"
    return {"id": event_id, "label": label, "earlier": earlier, "correction": True}


def _compared_with(event: Event, articles: Mapping[str, Event]) -> list[Event]:
    others = (articles[event_id] for event_id in others_of(event) if event_id in articles)
    return [other for other in others if _sequence(other) < _sequence(event)]


def _is_same_text(one: Event, other: Event) -> bool:
    """No weights can keep two such articles apart."""
    return (one.title, one.body) == (other.title, other.body)


def _choose(events: Iterable[Event], story_ids: Collection[str]) -> list[Event]:
    """In the order in which they were judged. A released article is there as it was dropped."""
    on_story: list[Event] = []

    def others() -> Iterator[Event]:
        for event in events:
            if event.reason not in ("recrawl", "released"):
                if event.story_id in story_ids:
                    on_story.append(event)
                else:
                    yield event

    newest = heapq.nlargest(_NEWEST_ARTICLES, others(), key=_sequence)
    return sorted(on_story + newest, key=_sequence)


def _sequence(each: Event | Corrected) -> int:
    return each.filing.sequence
