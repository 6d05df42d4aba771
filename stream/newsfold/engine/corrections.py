"""Applies one correction of an editor, in one commit. A replay gets the same answer and changes nothing.

A correction is first answered, which only reads. The answer then enters the index just as it does in a rebuild.
"""

from functools import partial
from typing import NamedTuple

from newsfold.article import Arrival, Article
from newsfold.corrections import Answer, Corrected, PageNames, Received
from newsfold.engine.batch import Engine, Judged
from newsfold.engine.recall import Batch, recall
from newsfold.engine.release import answer_release, released_event
from newsfold.engine.restore import enter_events, fingerprinted, states_after, write_postings
from newsfold.events import Filing, Result, Withdrawal
from newsfold.index import layout
from newsfold.index.head import Progress
from newsfold.index.view import View


class Applied(NamedTuple):
    corrected: Corrected
    effects: Judged
    """What readers are told: a released article or a withdrawal, and the states that have changed."""


def apply_correction(engine: Engine, received: Received, *, now: float, progress: Progress | None = None) -> Applied:
    """Like `Engine.judge`, it either admits the correction or raises."""
    if received.request.correction.action == "withdraw":
        return _withdraw(engine, received, now, progress)
    return engine.index.retry(partial(_attempt, engine, received, now, progress))


def answer_of_failure(received: Received) -> Corrected:
    """For a correction that made the engine raise. It was never admitted, so its filing has no time."""
    answer = Answer("refused", "The worker failed on this correction and changed nothing. Its log says why.")
    return _corrected(received, answer, Filing(0, 0, received.lane))


def _attempt(engine: Engine, received: Received, now: float, progress: Progress | None) -> Applied | None:
    """None if another worker committed first."""
    index, event_id = engine.index, bytes.fromhex(received.event_id)
    view, _, published_lanes = recall(index, Batch.of([], None, now, progress, evicts=False))
    view.read(corrections=[event_id])
    stored = view.corrections[event_id]
    corrected = stored or _corrected(received, _answer(view, received), _filing(view, received, now))

    dropped = received.request.dropped
    results: list[Result] = [released_event(dropped, corrected)] if dropped and corrected.outcome == "done" else []
    entered = enter_events(engine, view, fingerprinted(engine, [] if stored else [*results, corrected]))
    write_postings(entered)
    clusters, stories = states_after(view, [*results, corrected])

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
        replays=int(bool(stored)),
        too_old=0,
        conflicts=0,
        seconds={},
        epoch=view.head.epoch,
        checksums={},
        llm=None,
    )
    return Applied(corrected, effects)


def _answer(view: View, received: Received) -> Answer:
    request = received.request
    if request.dropped:
        return answer_release(view, request.dropped)
    return Answer("refused", "This worker does not know that correction.")


def _filing(view: View, received: Received, now: float) -> Filing:
    """A release takes two sequence numbers, and its event has the first."""
    head, dropped = view.head, received.request.dropped
    sequence = max(head.sequence, dropped.filing.sequence + 1) + 1 if dropped else head.sequence
    produced = round(received.received * 1000)
    return Filing(sequence, head.stream_time or int(now), received.lane, produced=produced, judged=int(now))


def _corrected(received: Received, answer: Answer, filing: Filing) -> Corrected:
    action = received.request.correction.action
    return Corrected(
        event_id=received.event_id, action=action, origin=received.origin, filing=filing, **answer._asdict()
    )


def _withdraw(engine: Engine, received: Received, now: float, progress: Progress | None) -> Applied:
    """The engine takes it like a crawler's delete, but knows that it is an editor's."""
    page = received.request.page or PageNames()
    article = Article(
        id=page.id or page.url or "",
        url=page.url,
        source=page.source,
        id_derived=not page.id,
        deleted=True,
        by_editor=True,
    )
    arrival = Arrival(
        article=article,
        origin=received.origin,
        event_id=received.event_id,
        received=received.received,
        lane=received.lane,
        position=received.origin.offset or 0,
    )
    effects = engine.judge([arrival], now=now, progress=progress)
    [withdrawal] = effects.withdrawals
    return Applied(_corrected(received, _answer_of(withdrawal), withdrawal.filing), effects)


def _answer_of(withdrawal: Withdrawal) -> Answer:
    versions = withdrawal.event_ids
    if not versions:
        return Answer(
            "done", "No one page is known by that name. If articles share the link, name one by its event id."
        )
    counted = f"{len(versions)} version{'s' * (len(versions) > 1)}"
    return Answer(
        "done", f"{withdrawal.id!r} is withdrawn, with {counted}, by event {withdrawal.event_id}.", versions[-1]
    )
