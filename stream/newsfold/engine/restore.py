"""Puts published events back into an index, with the verdicts and ids that they have. Nothing is judged again."""

import time
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from newsfold.article import Arrival, Article
from newsfold.engine.batch import Engine
from newsfold.events import ClusterState, Event, Result, StoryState, Withdrawal
from newsfold.index import timeline
from newsfold.index.buckets import Buckets
from newsfold.index.draft import Draft
from newsfold.index.entry import Entry, add_fingerprints
from newsfold.index.head import Rebuilding
from newsfold.index.pages import Repeat
from newsfold.index.records import Link, StoredVerdict, in_thousandths, kind_of
from newsfold.index.results import USUAL_RULES, states_of
from newsfold.index.tables import fetch

States = tuple[list[ClusterState], list[StoryState]]


def restore(
    engine: Engine, results: Sequence[Result], *, epoch: int, since: int = 0, unpublished: Collection[str] = ()
) -> States:
    """Enter events in the order of their sequence numbers, skipping those already there. Gives what they changed.

    Articles from before `since` get no fingerprint, as they are soon evicted again. Those whose ids are in
    `unpublished` await their replay. Raises `Rebuilding` if the index is no longer that of `epoch`.
    """
    entries = [entry_of(result, engine.settings.key) for result in results]
    wanted = [
        entry
        for entry, result in zip(entries, results, strict=True)
        if needs_fingerprint(result) and (entry.time >= since or result.event_id in unpublished)
    ]
    add_fingerprints(wanted, engine.scorer, engine.index.counts)
    return enter_all(engine, entries, results, epoch=epoch, unpublished=unpublished, evict=since > 0)


def needs_fingerprint(result: Result) -> bool:
    return isinstance(result, Event) and result.reason not in ("exact_copy", "recrawl")


def entry_of(result: Result, key_field: str | None) -> Entry:
    filing = result.filing
    article = Article(id=result.id, url=result.url, source=result.source, id_derived=filing.id_derived)
    if isinstance(result, Event):
        for name in ("title", "body", "category", "region", "published_at", "extra"):
            setattr(article, name, getattr(result, name))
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
    entry.time, entry.event_id, arrival.event_id = filing.time, bytes.fromhex(result.event_id), result.event_id
    return entry


def enter_all(
    engine: Engine,
    entries: Sequence[Entry],
    results: Sequence[Result],
    *,
    epoch: int,
    unpublished: Collection[str] = (),
    evict: bool = True,
) -> States:
    """The same, for entries that have the fingerprints which they are to get."""
    index = engine.index

    def attempt() -> States | None:
        head, now = index.begin(), time.time()
        if head is None or head.epoch != epoch:
            raise Rebuilding
        index.sync_counts(head)
        draft = Draft(index, head, engine.scorer.sketch, now)
        draft.pending.update(map(bytes.fromhex, unpublished))
        named = [bytes.fromhex(id) for result in results for id in _named_by(result)]
        fetch((draft.verdicts, [*named, *(e.event_id for e in entries)]), (draft.pages, [e.page for e in entries]))
        todo = {
            entry.event_id: (entry, result)
            for entry, result in zip(entries, results, strict=True)
            if draft.verdicts.known[entry.event_id] is None
        }
        articles = [entry for entry, result in todo.values() if isinstance(result, Event) and not _is_resent(result)]
        buckets = Buckets(articles, index.window)
        wanted = buckets.wanted(head.slices, only_own=True)
        buckets.load(fetch((draft.texts, filter(None, (entry.digest for entry in articles))), also=wanted))
        refs = [stored.ref for stored in draft.verdicts.known.values() if stored]
        draft.fetch_around((), refs, (bytes.fromhex(each.story_id) for each in results if isinstance(each, Event)))

        dated = [(entry.arrival, entry.time) for entry in articles if entry.article.published_at]
        timeline.assign_times(head, dated, index.window, now)
        stream_time = timeline.advance(head, [entry.time for entry, _ in todo.values()], now)
        draft.generation = timeline.open_generation(head, stream_time)
        for entry, result in todo.values():
            _enter(draft, entry, result)
        verdicts = [(entry, stored) for entry in entries if (stored := draft.verdicts.known[entry.event_id])]
        entered = [draft.verdicts.known[entry.event_id] or StoredVerdict(0) for entry in articles]
        buckets.write(draft.change, head.slices, [v.ref for v in entered], [v.verdict != "duplicate" for v in entered])
        states = states_of(verdicts, draft)
        spare = index.store.spare
        dropped = timeline.evict(head, stream_time, timeline.Watermark(), index.window, spare) if evict else []
        if not index.commit(head, draft.finish(dropped)):
            return None
        draft.articles.cache_written()
        index.counts.add([entry.fingerprint.terms for entry in articles if entry.fingerprint])
        return states

    return index.retry(attempt)


def _named_by(result: Result) -> list[str]:
    if isinstance(result, Withdrawal):
        return []
    return [*(each.event_id for each in (result.match, result.compared) if each), *filter(None, [result.released_from])]


def _is_resent(event: Event) -> bool:
    """A re-crawl that has no `rule` is from before pages were known, and is a member of its cluster."""
    return event.reason == "recrawl" and event.rule is not None


def _enter(draft: Draft, entry: Entry, result: Result) -> StoredVerdict:
    filing, page = result.filing, draft.page(entry.page)
    if isinstance(result, Withdrawal):
        return draft.withdraw(entry, list(map(bytes.fromhex, filing.pages)), filing.sequence, filing.judged)
    rule = None if result.rule == USUAL_RULES.get(result.reason) else result.rule
    if _is_resent(result):
        version = page.version_of(bytes.fromhex(result.compared.event_id)) if result.compared else None
        if version is None and result.compared:  # Kafka no longer has the article that it repeats
            return StoredVerdict(0)
        return draft.repeat(entry, Repeat(version, rule), filing.sequence)

    def link(event_id: str, id: str) -> Link:
        stored = draft.verdicts.get(bytes.fromhex(event_id))
        return Link(stored.ref if stored else 0, bytes.fromhex(event_id), id)

    kept_id, scores = result.duplicate_of or result.related_to or "", result.scores
    stored = StoredVerdict(
        kind_of(result.verdict, result.reason),
        filing.sequence,
        rule=rule,
        judged=filing.judged,
        story_id=b"" if result.story_id == result.event_id else bytes.fromhex(result.story_id),
        match=link(result.match.event_id, kept_id) if result.match else None,
        compared=link(result.compared.event_id, result.compared.id) if result.compared else None,
        scores=in_thousandths(scores.match, scores.title, scores.body) if scores else None,
        center_id=result.center_id if result.verdict == "duplicate" else None,
        flaw=result.flaw,
    )
    if result.released_from and (dropped := page.version_of(bytes.fromhex(result.released_from))) and dropped.trace:
        draft.leave(dropped.trace)
        dropped.replaced_by = page.versions[-1].number + 1
    draft.enter(entry, stored)
    if article := draft.articles.get(stored.ref):
        article.adds = result.adds
    return stored
