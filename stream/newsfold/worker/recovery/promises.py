"""Articles that published events name, and that a dead worker has left unpublished. Readers were promised them."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec import json, structs

from newsfold.article import Arrival, Origin
from newsfold.engine.batch import Engine
from newsfold.engine.restore import entry_of
from newsfold.events import Event, Filing, Match
from newsfold.index.entry import Entry
from newsfold.index.timeline import believable_date
from newsfold.kafka.clients import position_of
from newsfold.kafka.viewer import Viewer, time_of
from newsfold.worker.offsets import PartitionOffsets
from newsfold.worker.processor import Processor
from newsfold.worker.recovery.spool import Spool


def keep_promises(
    engine: Engine, spool: Spool, viewer: Viewer, positions: Mapping[str, PartitionOffsets], beat: Callable[[], None]
) -> list[Event]:
    """Read them from the input, and add them to the spool as kept in their stories. Their replay publishes them.

    The duplicates of one that will never be replayed are taken out, so that they hide nothing.
    """
    first_named: dict[str, tuple[int, int, str]] = {}
    kept_at: set[tuple[str, int]] = set()
    duplicates: list[tuple[str, str]] = []
    for event in spool.orphans():
        match, filing = event.match.event_id if event.match else event.story_id, event.filing
        for event_id in (each for each in (match, event.story_id) if each not in spool):
            first_named.setdefault(event_id, (filing.sequence, filing.time, event.story_id))
        if match in first_named and filing.kept_at:  # without that, it had left the index, and was published long ago
            kept_at.add(filing.kept_at)
            duplicates += [(event.event_id, match)] * (event.verdict == "duplicate")
        beat()
    for withdrawal in spool.withdrawals() if first_named else ():  # an article goes in before what takes it out
        for event_id in first_named.keys() & withdrawal.event_ids:
            first_named[event_id] = min(
                first_named[event_id], (withdrawal.filing.sequence - 1, *first_named[event_id][1:])
            )
        beat()

    stories: defaultdict[str, list[Arrival]] = defaultdict(list)
    for arrival in _read_back(engine, viewer, positions, first_named.keys(), kept_at, beat) if first_named else ():
        stories[first_named[arrival.event_id][2]].append(arrival)
    promised = []
    for story_id, arrivals in stories.items():
        arrivals.sort(key=lambda each: (each.event_id != story_id, each.received, each.position))
        for number, arrival in enumerate(arrivals):
            sequence, neighbours_time, _ = min(first_named[each.event_id] for each in arrivals[number:])
            rank = number - len(arrivals)
            before = {each.event_id for each in arrivals[:number]}
            earlier = [e for e in spool.story(story_id) if e.filing.sequence < sequence or e.event_id in before]
            event = _as_kept(arrival, story_id, earlier, Filing(sequence, neighbours_time, arrival.lane))
            spool.add(event, json.encode(event), rank)
            promised.append(event)
            beat()
    for event_id, match in duplicates:
        if match not in spool:
            spool.remove(event_id)
    return promised


def _read_back(
    engine: Engine,
    viewer: Viewer,
    positions: Mapping[str, PartitionOffsets],
    wanted: Collection[str],
    kept_at: Collection[tuple[str, int]],
    beat: Callable[[], None],
) -> list[Arrival]:
    """An unpublished batch starts at the committed offset. Only a story's first article has no known offset."""
    settings = engine.settings
    processor = Processor(engine, dict.fromkeys(settings.outputs, settings.max_message_bytes))
    lanes = {position.at: lane for lane, position in positions.items()}
    unread = viewer.extents(lanes)
    unread = {at: range(max(each.start, positions[lanes[at]].next_offset), each.stop) for at, each in unread.items()}
    known = [(positions[lane].at, offset) for lane, offset in kept_at if lane in positions]
    searches = [{at: offsets[: 2 * settings.batch_size] for at, offsets in unread.items()}]
    searches += [{at: range(n, n + 1)} for at, n in known if n in unread[at] and n not in searches[0][at]]
    found = []
    for message in (message for ranges in searches for message in viewer.read(ranges)):
        topic, partition, offset = position_of(message)
        origin, produced = Origin(topic=topic, partition=partition, offset=offset), time_of(message)
        sent = message.key(), message.value(), message.headers()
        content = processor.open(
            origin, lanes[topic, partition], produced if produced > 0 else time.time(), *sent
        ).content
        if isinstance(content, Arrival) and content.event_id in wanted:
            found.append(content)
        beat()
    return found


def _as_kept(arrival: Arrival, story_id: str, earlier: Sequence[Event], filing: Filing) -> Event:
    """It is its story's first article, a revision if its page is in the story, or else a follow-up."""
    article, entry, now = arrival.article, Entry(arrival, None), time.time()
    kept = [each for each in earlier if each.verdict != "duplicate" and arrival.event_id != story_id]
    revised = next((each for each in reversed(kept) if entry_of(each, None).page == entry.page), None)
    match = revised or next(iter(kept), None)
    return Event(
        event_id=arrival.event_id,
        verdict="related" if match else "unique",
        reason="revision" if revised else "follow_up" if match else "new",
        key="",
        duplicate_of=None,
        related_to=match.id if match else None,
        match=Match(match.event_id, match.title, match.url) if match else None,
        cluster_id=arrival.event_id,
        center_id=article.id,
        story_id=story_id,
        scores=None,
        origin=arrival.origin,
        filing=structs.replace(
            filing,
            time=believable_date(arrival, now) or filing.time,
            kept_at=(match.filing.lane, match.origin.offset or 0) if match else None,
            id_derived=article.id_derived,
            edited=entry.edited,
            produced=round(arrival.received * 1000),
            judged=int(now),
        ),
        **{name: getattr(article, name) for name in article.__struct_fields__ if name in Event.__struct_fields__},
    )
