"""Decides whether a dropped article can be released, and words the event that delivers it."""

from itertools import count

from msgspec.structs import replace

from newsfold.article import make_event_id
from newsfold.corrections import Answer, Corrected
from newsfold.engine.restore import entry_of
from newsfold.events import Event, Match
from newsfold.index.records import Trace
from newsfold.index.view import View
from newsfold.withdrawn import is_withdrawn, version_id


def release_id(dropped: Event, earlier_releases: int = 0) -> str:
    """The event id under which the article is delivered. One that was folded after its release is released anew."""
    return make_event_id("release", earlier_releases, (dropped.released_from or dropped.event_id).encode())


def answer_release(view: View, dropped: Event) -> Answer:
    """`into` is the event that readers have, or are to get. They get each text of a page once."""
    entry, own_id = entry_of(dropped, None), bytes.fromhex(version_id(dropped))
    view.read(pages=[entry.page], withdrawn=[own_id])
    page = view.page(entry.page)
    own = page.version_of(own_id)
    if is_withdrawn(dropped, ()) or view.withdrawn[own_id] or (own and own.withdrawn):
        return Answer("refused", f"The page of {dropped.id!r} was withdrawn, so it cannot be released.")

    same_text = [page.version_of(entry.event_id), *(each for each in page.versions if each.raw == entry.raw)]
    for earlier_releases in count():
        new_id = release_id(dropped, earlier_releases)
        if (released := page.version_of(bytes.fromhex(new_id))) is None:
            break
        same_text.append(released)
    delivered = [each.trace.article.event_id.hex() for each in same_text if each and each.trace and each.was_delivered]
    if own is None and dropped.verdict != "duplicate":  # the index has forgotten its page
        delivered.append(dropped.event_id)
    trace = _dropped_at(view, dropped)
    story_id = trace.story_id.hex() if trace else dropped.story_id
    if delivered:
        detail = f"{dropped.id!r} was already delivered as event {delivered[-1]}."
        return Answer("unchanged", detail, dropped.event_id, story_id, delivered[-1])
    return Answer("done", f"{dropped.id!r} is released as event {new_id}.", dropped.event_id, story_id, new_id)


def released_event(view: View, dropped: Event, corrected: Corrected) -> Event:
    """It starts a cluster of its own in the same story. Its sequence number comes just before the correction's."""
    assert corrected.into and corrected.story_id
    match, related_to = dropped.match, dropped.duplicate_of
    filing = replace(dropped.filing, sequence=corrected.filing.sequence - 1, judged=corrected.filing.judged)
    trace = _dropped_at(view, dropped)
    if trace and trace.duplicate_of and trace.kept.event_id.hex() != dropped.cluster_id:  # an editor has folded it
        host, card = view.articles[trace.kept.ref], view.card(trace.kept.ref)
        match = Match(trace.kept.event_id.hex(), card.title if card else None, card.url if card else None)
        related_to, filing = trace.kept.id, replace(filing, kept_at=(host.lane, host.position) if host else None)
    return replace(
        dropped,
        event_id=corrected.into,
        verdict="related",
        reason="released",
        duplicate_of=None,
        related_to=related_to,
        match=match,
        cluster_id=corrected.into,
        center_id=dropped.id,
        story_id=corrected.story_id,
        filing=filing,
        rule=None,
        released_from=dropped.released_from or dropped.event_id,
        revision_of=None,
        takes_over=None,
    )


def _dropped_at(view: View, dropped: Event) -> Trace | None:
    """Where the article stands now, after any merge, move or fold. After a release, where it was dropped last."""
    name = entry_of(dropped, None).page
    view.read(pages=[name])
    page = view.page(name)
    version = page.version_of(bytes.fromhex(version_id(dropped)))
    while version and (later := page.numbered(version.replaced_by)) and not later.was_delivered:
        version = later
    if version is None or version.trace is None:
        return None
    view.read_around([version.trace])
    return view.current(version.trace)
