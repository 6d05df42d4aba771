"""Puts published events back into an index, with the verdicts and ids that they have. Nothing is judged again."""

from collections.abc import Collection, Sequence

from newsfold.article import Arrival, Article
from newsfold.engine.batch import Engine
from newsfold.events import ClusterState, Event
from newsfold.index.buckets import Buckets
from newsfold.index.draft import Draft, wanted_ids
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.head import Rebuilding
from newsfold.index.index import Lookup
from newsfold.index.records import StoredVerdict
from newsfold.match.clusters import Cluster

_NOWHERE = 0
"""The ref of what has left the window."""


def restore(
    engine: Engine, events: Sequence[Event], *, epoch: int, since: int = 0, unpublished: Collection[str] = ()
) -> list[ClusterState]:
    """Enter events in the order of their sequence numbers, skipping those already there. Gives the changed clusters.

    Of events before `since` only the digest is kept. Those whose ids are in `unpublished` await their replay.
    Raises `Rebuilding` if the index is no longer that of `epoch`.
    """
    index = engine.index
    entries = [_entry(event, engine.settings.key) for event in events]
    times: dict[str, int | None] = {
        other: None for event in events if event.filing.time >= since for other in _referenced(event)
    }
    times.update((event.event_id, event.filing.time) for event in events)

    def attempt() -> list[ClusterState] | None:
        head, verdicts, originals = index.begin(Lookup(times, [each for entry in entries for each in entry.digests]))
        if head is None or head.epoch != epoch:
            raise Rebuilding
        index.sync_counts(head)
        todo = [(entry, event) for entry, event in zip(entries, events, strict=True) if event.event_id not in verdicts]
        recent = [(entry, event) for entry, event in todo if entry.time >= since or event.event_id in unpublished]
        printed = [entry for entry, event in recent if event.reason not in ("exact_copy", "recrawl")]
        prints = add_fingerprints(printed, engine.scorer, index.counts)
        place = {entry.arrival.event_id: number for number, entry in enumerate(printed)}
        buckets = Buckets(printed, prints, index.window)
        found = index.store.read(buckets.wanted(head.slices) | wanted_ids((entry for entry, _ in recent), index.window))
        buckets.load(found)
        clusters = index.fetch([], {stored.cluster_ref for stored in verdicts.values()})
        draft = Draft(head, index.window, clusters, found, originals, unpublished)

        def cluster_of(event_id: str) -> Cluster | None:
            return draft.cluster(verdicts[event_id].cluster_ref) if event_id in verdicts else None

        for entry, event in todo:
            if entry.time < since and event.event_id not in unpublished:
                draft.remember_text(entry, _stored_verdict(entry, event, _NOWHERE, _NOWHERE, None))
                continue
            ref = draft.file(entry)
            linked = cluster_of(event.match.event_id) if event.match else None
            if event.released_from and (left := cluster_of(event.released_from)):
                draft.leave(event.released_from, left)
            if event.verdict != "duplicate":
                cluster_ref = draft.found(entry, ref, event.story_id, linked.depth + 1 if linked else 0).kept.ref
            elif linked:
                draft.join(entry, ref, linked)
                cluster_ref = linked.kept.ref
            else:
                cluster_ref = _NOWHERE
            if linked and event.verdict == "duplicate" and linked.key != entry.key:
                entry.digests = []  # the key has changed, and its kept article is not for this one's readers
            elif cluster_ref and event.event_id in place:
                buckets.post(draft.change, place[event.event_id], ref, cluster_ref)
            verdicts[event.event_id] = _stored_verdict(
                entry, event, ref, cluster_ref, linked.kept.ref if linked else None
            )
            draft.record(entry, verdicts[event.event_id])
        states = [cluster.state() for cluster in draft.finish()]
        if not index.commit(head, draft.change, draft.fingerprints):
            return None
        index.counts.add([made.terms for made in prints])
        return states

    return index.retry(attempt)


def _referenced(event: Event) -> list[str]:
    return [other for other in (event.match.event_id if event.match else None, event.released_from) if other]


def _entry(event: Event, key_field: str | None) -> Entry:
    article = Article(
        id=event.id,
        title=event.title,
        body=event.body,
        url=event.url,
        source=event.source,
        category=event.category,
        region=event.region,
        published_at=event.published_at,
        extra=event.extra,
        id_derived=event.filing.id_derived,
    )
    arrival = Arrival(
        article=article,
        origin=event.origin,
        event_id=event.event_id,
        received=event.filing.time,
        lane=event.filing.lane,
        position=event.origin.offset or 0,
    )
    entry = Entry.of(arrival, key_field)
    entry.time = event.filing.time
    return entry


def _stored_verdict(entry: Entry, event: Event, ref: int, cluster_ref: int, compared: int | None) -> StoredVerdict:
    return StoredVerdict(
        id=event.id,
        title=entry.title,
        key=event.key,
        verdict=event.verdict,
        reason=event.reason,
        kept_id=event.duplicate_of or event.related_to,
        match=event.match,
        scores=event.scores,
        cluster_id=event.cluster_id,
        center_id=event.center_id,
        story_id=event.story_id,
        filing=event.filing,
        ref=ref,
        cluster_ref=cluster_ref,
        compared=compared,
    )
