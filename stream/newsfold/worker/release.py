"""Publishes a wrongly dropped article as kept."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import DecodeError, structs

from newsfold.article import make_event_id
from newsfold.engine.batch import Engine
from newsfold.engine.restore import restore
from newsfold.errors import NewsfoldError
from newsfold.events import Event, decode_event
from newsfold.index.head import IndexLost
from newsfold.index.inspect import read_head
from newsfold.kafka.clients import kafka_errors, read_topics
from newsfold.kafka.outgoing import cluster_record, event_records, story_record
from newsfold.kafka.transactions import Publisher
from newsfold.settings import Servers


class Release(NamedTuple):
    event: Event
    """The kept event."""
    is_new: bool
    """False if readers had it already."""


def release(engine: Engine, ids: Sequence[str]) -> list[Release]:
    """Each id is an article's `id` or `event_id`. If one names no article, or several, nothing is released."""
    settings, topics = engine.settings, engine.settings.topics
    try:
        head = engine.index.require_intact(read_head(engine.index.store))
    except IndexLost:
        raise NewsfoldError("the index is empty: start a worker or run `newsfold rebuild` first") from None
    with kafka_errors(settings):
        # With one id for every release, a second one that runs at the same time fences this one off.
        publisher = Publisher(settings, f"{settings.name}.release")
        dropped = _find(settings, [topics.duplicate], ids)
        kept = _find(settings, [topics.unique, topics.related], {*ids, *(event.id for event in dropped)})
        chosen = [_choose(id, dropped, kept, head.sequence) for id in ids]
        releases = list({each.event.event_id: each for each in chosen}.values())

        # Kafka first: an article that is in the index but not published would hide its copies.
        with publisher.transaction():
            publisher.send(record for each in releases if each.is_new for record in event_records(each.event, settings))
        clusters, stories = restore(
            engine, [each.event for each in releases if each.event.released_from], epoch=head.epoch
        )
        with publisher.transaction():
            publisher.send(cluster_record(state, settings) for state in clusters)
            publisher.send(story_record(state, settings) for state in stories)
    return releases


def _find(settings: Servers, topics: Sequence[str], ids: Collection[str]) -> list[Event]:
    found: dict[str, Event] = {}
    for message in read_topics(settings, topics):
        try:
            event = decode_event(message.value() or b"")
        except DecodeError:
            continue
        if event.id in ids or event.event_id in ids:
            found[event.event_id] = event
    return sorted(found.values(), key=lambda event: event.filing.sequence)


def _choose(id: str, dropped: Sequence[Event], kept: Sequence[Event], sequence: int) -> Release:
    """Crawls of one text under one id are one article: readers get it once."""
    texts: dict[tuple[str, str], Event] = {}
    for event in dropped:
        if id in (event.id, event.event_id):
            texts.setdefault((event.title, event.body), event)
    article_ids = {id, *(event.id for event in texts.values())}
    delivered = {(event.title, event.body): event for event in kept if {event.id, event.event_id} & article_ids}
    waiting = [event for text, event in texts.items() if text not in delivered]
    if len(waiting) > 1:
        choices = ", ".join(event.event_id for event in waiting)
        raise NewsfoldError(f"{len(waiting)} different dropped articles have the id {id!r}. Name one of {choices}")
    if waiting:
        return Release(_as_kept(waiting[0], sequence), True)
    if not delivered:
        raise NewsfoldError(f"no article on the verdict topics has the id {id!r}")
    return Release(delivered[next(iter(texts or delivered))], False)


def _as_kept(dropped: Event, sequence: int) -> Event:
    """It starts a cluster of its own in the same story, under a new event id."""
    event_id = make_event_id("release", 0, dropped.event_id.encode())
    return structs.replace(
        dropped,
        event_id=event_id,
        verdict="related",
        reason="released",
        duplicate_of=None,
        related_to=dropped.duplicate_of,
        cluster_id=event_id,
        center_id=dropped.id,
        filing=structs.replace(dropped.filing, sequence=max(sequence, dropped.filing.sequence + 1), kept_at=None),
        rule=None,
        released_from=dropped.event_id,
    )
