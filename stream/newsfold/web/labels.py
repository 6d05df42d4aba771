"""Turns the releases in Kafka into a stream and its labels, for `newsfold train`."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from newsfold.errors import NewsfoldError
from newsfold.events import Event, Withdrawal
from newsfold.kafka.viewer import read_topics
from newsfold.pair.sides import others_of
from newsfold.settings import Servers
from newsfold.web.previews import Filed, decode
from newsfold.web.withdrawals import Withdrawals

_NEWEST_ARTICLES = 3_000
"""Beside the releases' own stories. Their drops keep training from learning to keep everything."""
_FIELDS = ("title", "body", "url", "source", "category", "region", "published_at")
_LETTERS = {"copy": "C?", "same_report": "S?"}


class Lessons(NamedTuple):
    stream: list[dict[str, Any]]
    labels: list[dict[str, Any]]
    corrections: int
    unlearnable: int
    """Releases that are left out: what they were dropped for is withdrawn, gone, or the very same text."""


def read_lessons(settings: Servers) -> Lessons:
    topics, withdrawals = settings.topics, Withdrawals()
    for message in read_topics(settings, [topics.withdrawn]):
        if withdrawal := decode(message.value(), Withdrawal):
            withdrawals.add(withdrawal)

    def events(*names: str) -> Iterator[Event]:
        for message in read_topics(settings, names):
            event = decode(message.value(), Event)
            if event and message.topic() == getattr(topics, event.verdict) and not withdrawals.cover(Filed.of(event)):
                yield event

    releases = [event for event in events(topics.related) if event.released_from]
    if not releases:
        raise NewsfoldError("no article has been released, so there is nothing to learn from")
    return make_lessons(releases, events(topics.unique, topics.related, topics.duplicate))


def make_lessons(releases: Sequence[Event], events: Iterable[Event]) -> Lessons:
    """Articles go by their event ids, as a crawler's ids need not be unique."""
    chosen = {event.event_id: event for event in _choose(events, {release.story_id for release in releases})}
    released = {release.released_from for release in releases}
    labels = []
    for event in chosen.values():
        earlier = [chosen[id] for id in others_of(event) if id in chosen]
        earlier = [each for each in earlier if each.filing.sequence < event.filing.sequence]
        if event.event_id in released:
            is_same = any((each.title, each.body) == (event.title, event.body) for each in earlier)
            if earlier and not is_same and event.reason != "exact_copy":
                letters = {each.event_id: "R" for each in earlier}
                labels.append({"id": event.event_id, "label": "related", "earlier": letters, "correction": True})
        elif earlier and event.reason in _LETTERS and event.verdict == "duplicate":
            letters = {earlier[0].event_id: _LETTERS[event.reason]}
            labels.append({"id": event.event_id, "label": "duplicate", "earlier": letters})
    stream = [{"id": id} | {name: getattr(event, name) for name in _FIELDS} for id, event in chosen.items()]
    corrections = sum("correction" in label for label in labels)
    return Lessons(stream, labels, corrections, len(released) - corrections)


def _choose(events: Iterable[Event], story_ids: set[str]) -> list[Event]:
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


def _sequence(event: Event) -> int:
    return event.filing.sequence
