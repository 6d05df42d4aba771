"""Puts one published event into a draft, as the decision that it reports did at first."""

from newsfold.events import Event, Result, Withdrawal
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry
from newsfold.index.pages import Repeat
from newsfold.index.records import Link, StoredVerdict, Trace, in_thousandths, kind_of
from newsfold.index.results import USUAL_RULES
from newsfold.index.versions import Version
from newsfold.match.refs import NOWHERE


def reenter(draft: Draft, entry: Entry, result: Result) -> None:
    """The view must have read the entry's page and text, and the verdicts of the articles that the event names."""
    if isinstance(result, Withdrawal):
        _withdraw(draft, entry, result)
    elif is_resent(result):
        _repeat(draft, entry, result)
    else:
        _enter_article(draft, entry, result)


def is_resent(result: Result) -> bool:
    """A re-crawl that has no `rule` is from before pages were known, and is a member of its cluster."""
    return isinstance(result, Event) and result.reason == "recrawl" and result.rule is not None


def _link(draft: Draft, event_id: str, id: str, *, is_gone: bool = False) -> Link:
    stored = None if is_gone else draft.view.verdicts[bytes.fromhex(event_id)]
    return Link(stored.ref if stored else NOWHERE, bytes.fromhex(event_id), id)


def _enter_article(draft: Draft, entry: Entry, event: Event) -> None:
    filing, match, scores, is_duplicate = event.filing, event.match, event.scores, event.verdict == "duplicate"
    had_left = filing.kept_at is None and bool(is_duplicate or filing.judged)
    match_id = event.duplicate_of or event.related_to or ""
    stored = StoredVerdict(
        kind_of(event.verdict, event.reason),
        filing.sequence,
        rule=_own_rule(event),
        judged=filing.judged,
        story_id=b"" if event.story_id == event.event_id else bytes.fromhex(event.story_id),
        match=_link(draft, match.event_id, match_id, is_gone=had_left) if match else None,
        scored=_link(draft, event.compared.event_id, event.compared.id) if event.compared else None,
        scores=in_thousandths(scores.match, scores.title, scores.body) if scores else None,
        center_id=event.center_id if is_duplicate else None,
        flaw=event.flaw,
        takes_over=bytes.fromhex(event.takes_over or ""),
        merged=list(map(bytes.fromhex, filing.merged)),
    )
    page = draft.view.page(entry.page)
    dropped = page.latest_form_of(bytes.fromhex(event.released_from)) if event.released_from else None
    if dropped and dropped.trace and not (dropped.withdrawn or dropped.was_delivered):
        draft.groups.leave(dropped.trace)
        stored.left.append(dropped.trace)
        dropped.replaced_by = page.versions[-1].number + 1
    draft.enter(entry, stored)
    if event.adds and (article := draft.view.articles[stored.ref]):
        article.note_adds(event.adds, entry.whole_text)


def _repeat(draft: Draft, entry: Entry, event: Event) -> None:
    page, rule = draft.view.page(entry.page), _own_rule(event)
    if event.compared and event.match:
        own = Link(NOWHERE, bytes.fromhex(event.compared.event_id), event.compared.id)
        version = page.version_of(own.event_id)
        if version is None and rule in (None, "withdrawn_text"):
            kept = _link(draft, event.match.event_id, event.duplicate_of or "")
            if kept.ref and rule is None:  # Kafka has what is older, so that version is unpublished, and judged afresh
                return
            trace = Trace.of(own, None if kept == own else kept, bytes.fromhex(event.story_id))
            version = _forgotten(draft, entry, trace)
            version.withdrawn |= rule is not None
        if version is None:
            return
    else:  # the page was withdrawn before any version came
        draft.view.read_standing(each.trace for each in page.versions if each.trace)
        known = page.repeated_by(entry, draft.view.stands)
        version, rule = known if known and known.version and not known.version.trace else (None, rule)
    draft.repeat(entry, Repeat(version, rule), event.filing.sequence)


def _forgotten(draft: Draft, entry: Entry, trace: Trace) -> Version:
    """Kafka no longer has the version that the entry repeats, but their texts are the same."""
    version = draft.view.page(entry.page).add(entry, trace)
    draft.view.read(withdrawn=[trace.article.event_id])
    version.withdrawn = bool(draft.view.withdrawn[trace.article.event_id])
    return version


def _withdraw(draft: Draft, entry: Entry, withdrawal: Withdrawal) -> None:
    """It may name versions that Kafka no longer has, or that are not published yet."""
    view, filing = draft.view, withdrawal.filing
    names, event_ids = list(map(bytes.fromhex, filing.pages)), set(map(bytes.fromhex, withdrawal.event_ids))
    view.read_whole_pages(names)
    taken = {
        name: [each for each in view.all_versions(name) if each.trace and each.trace.article.event_id in event_ids]
        for name in names
    }
    for event_id in event_ids:
        view.withdrawn.put(event_id, True, draft.generation)
    draft.withdraw(entry, taken, filing.sequence, filing.judged)


def _own_rule(event: Event) -> str | None:
    return None if event.rule == USUAL_RULES.get(event.reason) else event.rule
