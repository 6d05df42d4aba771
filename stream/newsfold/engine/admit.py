"""What a batch needs before its commit: the events to publish, and the change to the index."""

from collections.abc import Sequence
from typing import NamedTuple

from newsfold.engine.decider import FollowUp
from newsfold.engine.recall import Batch, Recalled
from newsfold.events import ClusterState, Result, StoryState
from newsfold.index import layout, timeline
from newsfold.index.buckets import Buckets
from newsfold.index.draft import Draft
from newsfold.index.index import Index
from newsfold.index.results import results_of, states_of
from newsfold.index.view import View
from newsfold.match.scorer import Quotable, Scorer
from newsfold.store.protocol import Change


class Outcome(NamedTuple):
    """What a batch publishes."""

    results: list[Result]
    clusters: list[ClusterState]
    stories: list[StoryState]


def make_outcome(
    batch: Batch, follow_ups: Sequence[FollowUp], view: View, scorer: Scorer, *, with_states: bool
) -> Outcome:
    """This also stores each related article's `adds` in the view, so call it before `prepare_change`."""
    _note_what_is_added(follow_ups, view, scorer)
    verdicts = [(entry, view.verdict(entry)) for entry in batch.entries]
    by_event_id = {result.event_id: result for result in results_of(verdicts, view)}
    clusters, stories = states_of(verdicts, view) if with_states else ([], [])
    return Outcome([by_event_id[arrival.event_id] for arrival in batch.arrivals], clusters, stories)


def prepare_change(
    batch: Batch, recalled: Recalled, buckets: Buckets, draft: Draft, clock: timeline.Clock, index: Index
) -> Change:
    """The draft's records and the buckets, and the tables that are no longer needed."""
    view = draft.view
    buckets.write(draft.change, view.head.slices, view.verdict)
    dropped = [layout.table(layout.UNPUBLISHED, lane) for lane in recalled.published_lanes]
    if batch.evicts:
        watermark = timeline.note_backlogs(view.head, batch.arrivals, batch.progress, batch.now)
        dropped += timeline.evict(view.head, clock.stream_time, watermark, index.window, index.store.spare)
    return draft.finish(dropped, unpublished=recalled.fresh if batch.progress else ())


def _note_what_is_added(follow_ups: Sequence[FollowUp], view: View, scorer: Scorer) -> None:
    """Store with each related article the sentences in which it tells what the earlier ones did not."""
    told, earlier = [], []
    for entry, adds_to in follow_ups:
        if (own := view.articles[view.verdict(entry).ref]) and not own.card.withdrawn:
            told.append((entry, own))
            earlier.append([old.fingerprint for ref in adds_to if (old := view.articles[ref]) and old.fingerprint])
    added = scorer.adds([Quotable(entry.article.body, entry.gist) for entry, _ in told], earlier)
    for (entry, own), sentences in zip(told, added, strict=True):
        own.note_adds(sentences, entry.whole_text)
