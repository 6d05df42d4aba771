"""What the commands and the API call to correct something. A worker does it, and these wait for its answer.

Each raises `Unanswered` if none comes within `wait` seconds. The correction then takes effect later.
`search` limits the seconds that each may spend on looking for an article in Kafka.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from math import inf
from typing import NamedTuple

from newsfold.corrections import Corrected, Correction
from newsfold.errors import NewsfoldError
from newsfold.events import Event, Withdrawal
from newsfold.kafka.corrections import Unanswered, ask_workers
from newsfold.kafka.viewer import Viewer, decoded
from newsfold.settings import Servers
from newsfold.store.protocol import Store
from newsfold.worker.lookup import CLOCK_SECONDS, FETCH_BYTES, find_events
from newsfold.worker.naming import Naming

__all__ = ["Release", "Unanswered", "correct", "correct_all", "find_withdrawal", "release", "withdraw"]

WAIT_SECONDS = 30


class Release(NamedTuple):
    event: Event
    """The kept event."""
    is_new: bool
    """False if readers had it already."""


def correct_all(
    settings: Servers,
    store: Store,
    corrections: Sequence[Correction],
    *,
    wait: float = WAIT_SECONDS,
    search: float = inf,
) -> list[Corrected]:
    """If one of them has a wrong name, none is sent. One that the worker refuses is in the list, with its reason."""
    with _searching(settings, search) as viewer:
        requests = list(map(Naming(viewer, store).request, corrections))
    return ask_workers(settings, requests, wait)


def correct(
    settings: Servers, store: Store, correction: Correction, *, wait: float = WAIT_SECONDS, search: float = inf
) -> Corrected:
    """A refusal raises."""
    [corrected] = correct_all(settings, store, [correction], wait=wait, search=search)
    if corrected.outcome == "refused":
        raise NewsfoldError(corrected.detail)
    return corrected


def release(settings: Servers, store: Store, name: str, *, wait: float = WAIT_SECONDS, search: float = inf) -> Release:
    corrected = correct(settings, store, Correction("release", name), wait=wait, search=search)
    with _searching(settings, search) as viewer:
        for found in find_events(viewer, store, settings, corrected.into or ""):
            return Release(found.event, corrected.outcome == "done")
    raise NewsfoldError(f"{corrected.detail} That event is not in Kafka now")


def withdraw(
    settings: Servers, store: Store, name: str, *, wait: float = WAIT_SECONDS, search: float = inf
) -> Withdrawal:
    """The withdrawal of a URL that is not known has no `event_ids`. A second withdrawal gives the first again."""
    corrected = correct(settings, store, Correction("withdraw", name), wait=wait, search=search)
    return find_withdrawal(settings, corrected, search=search)


def find_withdrawal(settings: Servers, corrected: Corrected, *, search: float = inf) -> Withdrawal:
    """The event that tells readers of an editor's withdrawal."""
    with _searching(settings, search) as viewer:
        extents = viewer.extents(viewer.partitions([settings.topics.withdrawn]))
        recent = viewer.since(extents, max(corrected.filing.judged - CLOCK_SECONDS, 0))
        for ranges in (recent, extents):  # it is older if the page was withdrawn before
            for withdrawal in decoded(viewer.read(ranges), Withdrawal):
                was_sent_before = corrected.outcome == "unchanged" and corrected.id in withdrawal.event_ids
                if withdrawal.event_id == corrected.event_id or (was_sent_before and withdrawal.reason == "editor"):
                    return withdrawal
    raise NewsfoldError(f"{corrected.detail} That event is not in Kafka now")


def _searching(settings: Servers, seconds: float) -> "closing[Viewer]":
    """It waits for open transactions, because the partitions of one become readable one after another."""
    viewer = Viewer(settings, fetch_bytes=FETCH_BYTES, while_waiting=lambda: None)
    viewer.deadline = time.monotonic() + seconds
    return closing(viewer)
