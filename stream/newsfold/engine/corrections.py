"""Applies one correction of an editor, in one commit. A replay gets the same answer and changes nothing."""

from functools import partial
from typing import NamedTuple

from newsfold.article import Arrival, Article
from newsfold.corrections import Answer, Corrected, PageNames, Received
from newsfold.engine.batch import Engine, Judged
from newsfold.engine.recall import Batch, recall
from newsfold.engine.regroup import carry_out, find_article, plan_regrouping, unchanged
from newsfold.engine.release import answer_release, released_event
from newsfold.engine.restore import Entered, enter_events, fingerprinted, states_after, write_postings
from newsfold.engine.withdrawals import taken_by
from newsfold.events import Filing, Result, Withdrawal
from newsfold.index import layout
from newsfold.index.corrections import remember
from newsfold.index.head import Progress
from newsfold.index.view import View


class Applied(NamedTuple):
    corrected: Corrected
    effects: Judged
    """What readers are told: a released article or a withdrawal, and the states that have changed."""


def apply_correction(engine: Engine, received: Received, *, now: float, progress: Progress | None = None) -> Applied:
    """Like `Engine.judge`, it either admits the correction or raises."""
    answer = None
    if received.request.correction.action == "withdraw":
        arrival = _as_arrival(received)
        if (answer := _already_withdrawn(engine, arrival, now, progress)) is None:
            # It may have passed a backlog, so its time says nothing of how far the stream has come.
            effects = engine.judge([arrival], now=now, progress=progress, evict=False)
            [withdrawal] = effects.withdrawals
            return Applied(_corrected(received, _answer_of(withdrawal), withdrawal.filing), effects)
    return engine.index.retry(partial(_attempt, engine, received, answer, now, progress))


def answer_of_failure(received: Received) -> Corrected:
    """For a correction that made the engine raise. It was never admitted, so its filing has no time."""
    answer = Answer("refused", "The worker failed on this correction and changed nothing. Its log says why.")
    return _corrected(received, answer, Filing(0, 0, received.lane))


def _attempt(
    engine: Engine, received: Received, answer: Answer | None, now: float, progress: Progress | None
) -> Applied | None:
    """None if another worker committed first. `answer` is given if it is known already."""
    index, event_id = engine.index, bytes.fromhex(received.event_id)

    # 1. Read the head, and the answer that a replay got at first.
    view, _, published_lanes = recall(index, Batch.of([], None, now, progress, evicts=False))
    view.read(corrections=[event_id])

    # 2. Answer a new correction, and carry it out in a draft.
    if replayed := view.corrections[event_id]:
        corrected, entered = replayed.corrected, enter_events(engine, view, [])
    else:
        corrected, entered = _decide(engine, view, received, answer, now)

    # 3. Word what readers are told, and commit.
    results = _told_to_readers(view, received, corrected)
    clusters, stories = states_after(view, [*results, corrected])
    write_postings(entered)
    change = entered.draft.finish(layout.table(layout.UNPUBLISHED, lane) for lane in published_lanes)
    if progress:
        progress.require_published()
    if index.store.disturbed or not index.commit(view.head, change):
        return None
    index.note_committed(view, entered.entries)
    effects = Judged(
        results,
        clusters,
        stories,
        replays=int(bool(replayed)),
        too_old=0,
        conflicts=0,
        seconds={},
        epoch=view.head.epoch,
        checksums={},
        llm=None,
    )
    return Applied(corrected, effects)


def _decide(
    engine: Engine, view: View, received: Received, answer: Answer | None, now: float
) -> tuple[Corrected, Entered]:
    """A release enters the index as its event does in a rebuild. It takes two sequence numbers, the first for that."""
    head, correction, dropped = view.head, received.request.correction, received.request.dropped
    sequence = max(head.sequence, dropped.filing.sequence + 1) + 1 if dropped else head.sequence
    produced = round(received.received * 1000)
    filing = Filing(sequence, head.stream_time or int(now), received.lane, produced=produced, judged=int(now))
    if dropped:
        corrected = _corrected(received, answer_release(view, dropped), filing)
        events = [*_told_to_readers(view, received, corrected), corrected]
        return corrected, enter_events(engine, view, fingerprinted(engine, events))

    answer = answer or plan_regrouping(view, correction, received.event_id)
    entered, head.sequence = enter_events(engine, view, []), sequence + 1
    if answer.outcome == "done" and not carry_out(entered.draft.groups, correction.action, answer):
        answer = unchanged(correction.action, answer)
    corrected = _corrected(received, answer, filing)
    remember(view, corrected, {}, entered.draft.generation)
    return corrected, entered


def _told_to_readers(view: View, received: Received, corrected: Corrected) -> list[Result]:
    dropped, page = received.request.dropped, received.request.page
    if corrected.outcome != "done":
        return []
    if dropped:
        return [released_event(view, dropped, corrected)]
    if not (corrected.action == "fold" and page and corrected.id and corrected.into):
        return []
    host = find_article(view, corrected.into)
    card = view.card(host.article.ref) if host else None
    folded = Withdrawal(
        event_id=corrected.event_id,
        event_ids=[corrected.id],
        id=page.id or "",
        url=page.url,
        source=page.source,
        replacement=card.pick() if card else None,
        origin=corrected.origin,
        filing=corrected.filing,
        reason="repeat",
    )
    return [folded]


def _corrected(received: Received, answer: Answer, filing: Filing) -> Corrected:
    action = received.request.correction.action
    return Corrected(
        event_id=received.event_id, action=action, origin=received.origin, filing=filing, **answer._asdict()
    )


def _as_arrival(withdrawal: Received) -> Arrival:
    """The engine takes it like a crawler's delete, but knows that it is an editor's."""
    page = withdrawal.request.page or PageNames()
    id = page.id or page.url or ""
    return Arrival(
        article=Article(id=id, url=page.url, source=page.source, id_derived=not page.id, deleted=True, by_editor=True),
        origin=withdrawal.origin,
        event_id=withdrawal.event_id,
        received=withdrawal.received,
        lane=withdrawal.lane,
        position=withdrawal.origin.offset or 0,
    )


def _already_withdrawn(engine: Engine, arrival: Arrival, now: float, progress: Progress | None) -> Answer | None:
    """The answer, if another correction has withdrawn all that this one would. Its own replay is not `fresh`."""
    view, fresh, _ = recall(engine.index, Batch.of([arrival], None, now, progress, evicts=False))
    versions = [version for entry in fresh for taken in taken_by(entry, view).values() for version in taken]
    known = [version.trace.article for version in versions if version.trace]
    if not known or any(version.removed_by != "editor" for version in versions):
        return None
    return Answer("unchanged", f"{known[-1].id!r} was already withdrawn.", known[-1].event_id.hex())


def _answer_of(withdrawal: Withdrawal) -> Answer:
    versions = withdrawal.event_ids
    if not versions:
        return Answer("done", "No version of that page is known. Readers that hold an older one are told all the same.")
    counted = f"{len(versions)} version{'s' * (len(versions) > 1)}"
    return Answer(
        "done", f"{withdrawal.id!r} is withdrawn, with {counted}, by event {withdrawal.event_id}.", versions[-1]
    )
