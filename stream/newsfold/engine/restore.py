"""Puts published events back into an index, with the verdicts and ids that they have. Nothing is judged again."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from newsfold.article import Arrival, Article
from newsfold.corrections import Answer, Corrected
from newsfold.engine.batch import Engine
from newsfold.engine.reenter import is_resent, reenter
from newsfold.engine.regroup import carry_out
from newsfold.events import ClusterState, Event, Result, StoryState, Withdrawal
from newsfold.index import timeline
from newsfold.index.buckets import Buckets, Packed, post
from newsfold.index.corrections import changed_versions, remember, states_changed_by
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.head import Rebuilding
from newsfold.index.inspect import open_view
from newsfold.index.results import states_of
from newsfold.index.view import View
from newsfold.store.protocol import Change, StoreFull

States = tuple[list[ClusterState], list[StoryState]]
Published = Result | Corrected
Restored = tuple[Entry, Published]


class Entered(NamedTuple):
    """Events that are in a draft, which is not committed yet."""

    draft: Draft
    entries: list[Entry]
    """Those that were not in the index already."""
    postings: dict[int, Packed]
    """By slice. They are not in the draft."""
    stream_time: int


def restore(engine: Engine, results: Sequence[Published], *, epoch: int) -> States:
    """Fingerprint and enter a few events. Gives the states of their clusters and stories."""

    def finish(entered: Entered) -> Change:
        write_postings(entered)
        return entered.draft.finish()

    commit_events(engine, fingerprinted(engine, results), epoch, finish)
    return states_around(engine, results)


def fingerprinted(engine: Engine, results: Sequence[Published]) -> list[Restored]:
    pairs = [(entry_of(result, engine.settings.key), result) for result in results]
    add_fingerprints([entry for entry, each in pairs if needs_fingerprint(each)], engine.scorer, engine.index.counts)
    return pairs


def rebuild_batch(
    engine: Engine,
    pairs: Sequence[Restored],
    *,
    epoch: int,
    unpublished: Collection[str],
    watermark: timeline.Watermark,
) -> list[dict[int, Packed]]:
    """Enter one batch of a rebuild, and evict what is due. Gives its postings, for the caller to write later.

    The events whose ids are in `unpublished` still wait for their replay.
    """
    index = engine.index

    def finish(entered: Entered) -> Change:
        head = entered.draft.view.head
        dropped = timeline.evict(head, entered.stream_time, watermark, index.window, index.store.spare)
        waiting = [entry for entry in entered.entries if entry.arrival.event_id in unpublished]
        return entered.draft.finish(dropped, unpublished=waiting)

    return [entered.postings for entered in commit_events(engine, pairs, epoch, finish)]


def commit_events(
    engine: Engine, pairs: Sequence[Restored], epoch: int, finish: Callable[[Entered], Change]
) -> list[Entered]:
    """Enter events in order, and commit the change that `finish` makes of them. Those already there are skipped.

    Raises `Rebuilding` if the index is not that of `epoch`.
    """
    index = engine.index

    def attempt(pairs: Sequence[Restored]) -> Entered | None:
        head = index.begin()
        if head is None or head.epoch != epoch:
            raise Rebuilding
        index.sync_counts(head)
        entered = enter_events(engine, index.view(head), pairs)
        if not index.commit(head, finish(entered)):
            return None
        index.note_committed(entered.draft.view, entered.entries)
        return entered

    try:
        return [index.retry(partial(attempt, pairs))]
    except StoreFull:  # Redis counts a commit's own bytes too, so two smaller ones may fit
        if len(pairs) < 2:
            raise
    halves = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    return [entered for half in halves for entered in commit_events(engine, half, epoch, finish)]


def write_postings(entered: Entered) -> None:
    view = entered.draft.view
    for slice_id, postings in entered.postings.items():
        post(view.store, entered.draft.change, slice_id, view.head.slices[slice_id], postings)


def states_around(engine: Engine, results: Sequence[Published]) -> States:
    """The states of the clusters and stories that these events changed, as they now stand."""
    if (view := open_view(engine.index.store, engine.index.sources)) is None:
        raise Rebuilding
    return states_after(view, results)


def states_after(view: View, results: Sequence[Published]) -> States:
    entries = [entry_of(result, None) for result in results]
    view.read(verdicts=[entry.event_id for entry in entries])
    clusters, stories = states_of(
        [(each, stored) for each in entries if (stored := view.verdicts[each.event_id])], view
    )
    corrections = [bytes.fromhex(each.event_id) for each in results if isinstance(each, Corrected)]
    more_clusters, more_stories = states_changed_by(view, corrections)
    return clusters + more_clusters, stories + more_stories


def needs_fingerprint(result: Published) -> bool:
    return isinstance(result, Event) and result.reason not in ("exact_copy", "recrawl")


def entry_of(result: Published, key_field: str | None) -> Entry:
    filing = result.filing
    if isinstance(result, Corrected):
        article = Article(id=result.event_id)
    else:
        article = Article(id=result.id, url=result.url, source=result.source, id_derived=filing.id_derived)
    if isinstance(result, Event):
        article.title, article.body, article.published_at = result.title, result.body, result.published_at
        article.category, article.region, article.extra = result.category, result.region, result.extra
    article.is_row, article.by_editor = filing.is_row, isinstance(result, Withdrawal) and result.reason == "editor"
    article.updated_at = datetime.fromtimestamp(filing.edited, UTC) if filing.edited else None
    arrival = Arrival(
        article=article,
        origin=result.origin,
        event_id=(isinstance(result, Event) and result.released_from) or result.event_id,  # for its page
        received=filing.produced / 1000,
        lane=filing.lane,
        position=result.origin.offset or result.origin.row or 0,
    )
    entry = Entry(arrival, key_field)
    entry.time, arrival.received = filing.time, arrival.received or time.time()
    entry.event_id, arrival.event_id = bytes.fromhex(result.event_id), result.event_id
    return entry


def enter_events(engine: Engine, view: View, pairs: Sequence[Restored]) -> Entered:
    """Put those that the index lacks into a new draft."""
    index, head, now = engine.index, view.head, time.time()
    _read_surroundings(view, pairs)
    todo = {entry.event_id: (entry, result) for entry, result in pairs if view.verdicts[entry.event_id] is None}
    entries = [entry for entry, _ in todo.values()]
    articles = [entry for entry, result in todo.values() if isinstance(result, Event) and not is_resent(result)]
    view.read(texts=[entry.digest for entry in articles if entry.digest])
    view.read_standing(known.trace for known in view.texts.values() if known)

    times = []
    if head.rebuild_beat is not None or head.is_old:  # in an open index, only the workers move the stream's time
        dated = [(entry.arrival, entry.time) for entry in articles if entry.article.published_at]
        timeline.assign_times(head, dated, index.window, now)
        times = [entry.time for entry in entries]
    stream_time = timeline.advance(head, times, now)

    generation = timeline.current_generation(head, stream_time, now)
    draft = Draft(view, engine.scorer, index.window, generation, now, with_openings=engine.keeps_openings)
    draft.groups.sketches.prepare(_clustered(todo))
    draft.groups.themes.prepare(_linked(todo, view))
    for entry, result in todo.values():
        if isinstance(result, Corrected):
            _enter_correction(draft, result)
        else:
            reenter(draft, entry, result)
    return Entered(draft, entries, Buckets(articles, index.window).postings(view.verdict), stream_time)


def _enter_correction(draft: Draft, corrected: Corrected) -> None:
    """A release and a withdrawal change the index through their own events."""
    view, before = draft.view, changed_versions(draft.view)
    view.head.sequence = max(view.head.sequence, corrected.filing.sequence + 1)
    if corrected.outcome == "done":
        answer = Answer(corrected.outcome, corrected.detail, corrected.id, corrected.story_id, corrected.into)
        carry_out(draft.groups, corrected.action, answer)
    remember(view, corrected, before, draft.generation)


def _read_surroundings(view: View, pairs: Sequence[Restored]) -> None:
    """Read the events' pages, and the articles that they name with their clusters and stories."""
    events = [result for _, result in pairs if isinstance(result, Event) and result.match]
    named = [bytes.fromhex(link.event_id) for event in events for link in (event.match, event.compared) if link]
    merged = [bytes.fromhex(story_id) for event in events for story_id in event.filing.merged]
    view.read(
        verdicts=named + merged + [entry.event_id for entry, _ in pairs], pages=[entry.page for entry, _ in pairs]
    )
    view.read(
        clusters=[stored.ref for stored in view.verdicts.values() if stored],
        stories=merged + [bytes.fromhex(event.story_id) for event in events],
    )


def _linked(todo: Mapping[bytes, Restored], view: View) -> Iterator[bytes]:
    """The fingerprints of the related articles, and of those that they follow."""
    for entry, result in todo.values():
        if isinstance(result, Event) and result.verdict == "related" and result.match:
            followed = bytes.fromhex(result.match.event_id)
            earlier, _ = todo.get(followed, (entry, None))
            yield from (each.fingerprint.packed for each in (entry, earlier) if each.fingerprint)
            if (stored := view.verdicts[followed]) and (article := view.articles[stored.ref]):
                yield article.fingerprint


def _clustered(todo: Mapping[bytes, Restored]) -> Iterator[bytes]:
    """The fingerprints of the duplicates, and of those kept articles that come with them."""
    for entry, result in todo.values():
        if isinstance(result, Event) and result.verdict == "duplicate":
            kept, _ = todo.get(bytes.fromhex(result.cluster_id), (entry, None))
            yield from (each.fingerprint.packed for each in (entry, kept) if each.fingerprint)
