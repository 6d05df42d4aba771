"""Puts published events back into an index, with the verdicts and ids that they have. Nothing is judged again."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial

from newsfold.article import Arrival, Article
from newsfold.engine.batch import Engine
from newsfold.events import ClusterState, Event, Result, StoryState, Withdrawal
from newsfold.index import timeline
from newsfold.index.buckets import Buckets, Packed, post
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.head import Rebuilding
from newsfold.index.inspect import open_view
from newsfold.index.pages import Repeat, Version
from newsfold.index.records import Link, StoredVerdict, Trace, in_thousandths, kind_of
from newsfold.index.results import USUAL_RULES, states_of
from newsfold.index.tables import fetch
from newsfold.index.view import View
from newsfold.store.protocol import StoreFull

States = tuple[list[ClusterState], list[StoryState]]
Restored = tuple[Entry, Result]


def restore(engine: Engine, results: Sequence[Result], *, epoch: int) -> States:
    """Fingerprint and enter a few events. Gives the states of their clusters and stories."""
    pairs = [(entry_of(result, engine.settings.key), result) for result in results]
    add_fingerprints([entry for entry, each in pairs if needs_fingerprint(each)], engine.scorer, engine.index.counts)
    enter_all(engine, pairs, epoch=epoch)
    return states_around(engine, results)


def states_around(engine: Engine, results: Sequence[Result]) -> States:
    """Of the clusters and stories that these events changed, as they now stand."""
    if (view := open_view(engine.index.store, engine.index.sources)) is None:
        raise Rebuilding
    entries = [entry_of(result, None) for result in results]
    _fetch(view, entries, results)
    return states_of([(entry, stored) for entry in entries if (stored := view.verdicts[entry.event_id])], view)


def needs_fingerprint(result: Result) -> bool:
    return isinstance(result, Event) and result.reason not in ("exact_copy", "recrawl")


def is_resent(result: Result) -> bool:
    """A re-crawl that has no `rule` is from before pages were known, and is a member of its cluster."""
    return isinstance(result, Event) and result.reason == "recrawl" and result.rule is not None


def entry_of(result: Result, key_field: str | None) -> Entry:
    filing = result.filing
    article = Article(id=result.id, url=result.url, source=result.source, id_derived=filing.id_derived)
    if isinstance(result, Event):
        article.title, article.body, article.published_at = result.title, result.body, result.published_at
        article.category, article.region, article.extra = result.category, result.region, result.extra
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


def enter_all(
    engine: Engine,
    pairs: Sequence[Restored],
    *,
    epoch: int,
    unpublished: Collection[str] = (),
    watermark: timeline.Watermark | None = None,
    replacing: Mapping[bytes, Iterable[tuple[str, bytes]]] | None = None,
    post_later: Callable[[Mapping[int, Packed]], None] | None = None,
) -> None:
    """Enter events in order, skipping those already there. Raises `Rebuilding` if the index is not that of `epoch`.

    Those in `unpublished` await their replay. With a `watermark`, what is due is evicted. `replacing` gives, by event
    id, the tables and fields to delete in the commit that enters it. `post_later` takes the postings, which then are
    not written.
    """
    index = engine.index

    def attempt(pairs: Sequence[Restored]) -> bool | None:
        head, now = index.begin(), time.time()
        if head is None or head.epoch != epoch:
            raise Rebuilding
        index.sync_counts(head)
        draft = Draft(index, head, engine.scorer, now)
        draft.pending.update(map(bytes.fromhex, unpublished))
        _fetch(draft, [entry for entry, _ in pairs], [result for _, result in pairs])
        todo = {pair[0].event_id: pair for pair in pairs if draft.verdicts[pair[0].event_id] is None}
        articles = [entry for entry, result in todo.values() if isinstance(result, Event) and not is_resent(result)]
        fetch((draft.texts, filter(None, (entry.digest for entry in articles))))

        times = []
        if head.rebuild_beat is not None or head.is_old:  # the time of an open index is its workers'
            dated = [(entry.arrival, entry.time) for entry in articles if entry.article.published_at]
            timeline.assign_times(head, dated, index.window, now)
            times = [entry.time for entry, _ in todo.values()]
        stream_time = timeline.advance(head, times, now)
        draft.generation = timeline.open_generation(head, stream_time)
        draft.sketch(_clustered(todo))
        for entry, result in todo.values():
            _enter(draft, entry, result)
            for name, field in replacing[entry.event_id] if replacing else ():
                draft.change.table(name)[field] = b""
        entered = [draft.verdicts[entry.event_id] or StoredVerdict(0) for entry in articles]
        postings = Buckets(articles, index.window).postings(entered)
        for number, new in () if post_later else postings.items():
            post(index.store, draft.change, number, head.slices[number], new)
        dropped = timeline.evict(head, stream_time, watermark, index.window, index.store.spare) if watermark else []
        if not index.commit(head, draft.finish(dropped)):
            return None
        if post_later:
            post_later(postings)
        draft.articles.cache_written()
        index.counts.add([entry.fingerprint.terms for entry in articles if entry.fingerprint])
        return True

    parts = [pairs]
    while parts:
        try:
            index.retry(partial(attempt, some := parts.pop()))
        except StoreFull:  # Redis counts a commit's own bytes too
            if len(some) < 2:
                raise
            parts += some[len(some) // 2 :], some[: len(some) // 2]


def _fetch(view: View, entries: Sequence[Entry], results: Sequence[Result]) -> None:
    events = [each for each in results if isinstance(each, Event) and each.match]
    named = [bytes.fromhex(link.event_id) for event in events for link in (event.match, event.compared) if link]
    fetch((view.verdicts, [*named, *(each.event_id for each in entries)]), (view.pages, [e.page for e in entries]))
    refs = [stored.ref for stored in view.verdicts.values() if stored]
    view.fetch_around((), refs, (bytes.fromhex(event.story_id) for event in events))


def _clustered(todo: Mapping[bytes, Restored]) -> Iterator[bytes]:
    """The fingerprints of the duplicates, and of those kept articles that come with them."""
    for entry, result in todo.values():
        if isinstance(result, Event) and result.verdict == "duplicate":
            kept, _ = todo.get(bytes.fromhex(result.cluster_id), (entry, None))
            yield from (each.fingerprint.packed for each in (entry, kept) if each.fingerprint)


def _enter(draft: Draft, entry: Entry, result: Result) -> None:
    if isinstance(result, Withdrawal):
        _withdraw(draft, entry, result)
    elif is_resent(result):
        _repeat(draft, entry, result)
    else:
        _enter_article(draft, entry, result)


def _link(draft: Draft, event_id: str, id: str, *, is_gone: bool = False) -> Link:
    stored = None if is_gone else draft.verdicts[bytes.fromhex(event_id)]
    return Link(stored.ref if stored else 0, bytes.fromhex(event_id), id)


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
    )
    page = draft.page(entry.page)
    dropped = page.version_of(bytes.fromhex(event.released_from)) if event.released_from else None
    if dropped and dropped.trace and not dropped.withdrawn:
        draft.leave(dropped.trace)
        stored.left.append(dropped.trace)
        dropped.replaced_by = page.versions[-1].number + 1
    draft.enter(entry, stored)
    if event.adds and (article := draft.articles[stored.ref]):
        article.note_adds(event.adds, entry.whole_text)


def _repeat(draft: Draft, entry: Entry, event: Event) -> None:
    page, rule = draft.page(entry.page), _own_rule(event)
    if event.compared and event.match:
        own = Link(0, bytes.fromhex(event.compared.event_id), event.compared.id)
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
        known = page.repeated_by(entry, draft.stands)
        version, rule = known if known and known.version and not known.version.trace else (None, rule)
    draft.repeat(entry, Repeat(version, rule), event.filing.sequence)


def _forgotten(draft: Draft, entry: Entry, trace: Trace) -> Version:
    """Kafka no longer has the version that the entry repeats, but their texts are the same."""
    version = draft.page(entry.page).add(entry, trace, 0)
    version.withdrawn = bool(draft.withdrawn[trace.article.event_id])
    return version


def _withdraw(draft: Draft, entry: Entry, withdrawal: Withdrawal) -> None:
    """It may name versions that Kafka no longer has, or that are not published yet."""
    filing = withdrawal.filing
    pages = list(map(bytes.fromhex, filing.pages))
    known = {version.trace.article.event_id for name in pages for version in draft.page(name).versions if version.trace}
    for event_id in set(map(bytes.fromhex, withdrawal.event_ids)) - known:
        draft.withdrawn.put(event_id, True, draft.generation)
    draft.withdraw(entry, pages, filing.sequence, filing.judged)


def _own_rule(event: Event) -> str | None:
    return None if event.rule == USUAL_RULES.get(event.reason) else event.rule
