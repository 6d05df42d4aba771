"""The steps that read the index. They fetch all that deciding needs, in a few round trips for a whole batch."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from newsfold.article import Arrival
from newsfold.engine.ahead import PreparedTexts, adopt_prepared
from newsfold.engine.comparisons import Close
from newsfold.engine.migration.texts import adopt_converted_texts
from newsfold.index import layout
from newsfold.index.buckets import Buckets
from newsfold.index.entry import Entry, outline_all
from newsfold.index.head import Progress
from newsfold.index.index import Index
from newsfold.index.records import Link, Trace
from newsfold.index.view import View
from newsfold.match.refs import Refs, batch_ref, is_stored
from newsfold.match.scorer import Policy

_LIKELY_REPEATED = 8
"""A re-crawl nearly always repeats one of its page's latest versions. Any other is read when its event is made."""


class Batch(NamedTuple):
    """What the engine was asked to judge."""

    arrivals: Sequence[Arrival]
    entries: list[Entry]
    """One for each arrival, unless an event id comes twice."""
    now: float
    progress: Progress | None
    evicts: bool
    prepared: PreparedTexts

    @classmethod
    def of(
        cls,
        arrivals: Sequence[Arrival],
        key_field: str | None,
        now: float,
        progress: Progress | None,
        evicts: bool,
        prepared: PreparedTexts | None = None,
    ) -> Self:
        distinct = {arrival.event_id: arrival for arrival in arrivals}.values()
        entries = [Entry(arrival, key_field, batch_ref(position)) for position, arrival in enumerate(distinct)]
        adopt_prepared(entries, prepared or {})
        return cls(arrivals, entries, now, progress, evicts, prepared or {})


class Recalled(NamedTuple):
    view: View
    fresh: list[Entry]
    """The entries that have no stored verdict. The others are replays."""
    published_lanes: list[str]
    """The lanes whose earlier batches are now known to be published."""


class Candidates(NamedTuple):
    """Pairs of a new article and an earlier one, by new article and then best first."""

    new: Refs
    earlier: Refs
    buckets: Buckets
    """The buckets that were read, for writing them back."""


def recall(index: Index, batch: Batch) -> Recalled:
    """Read the head, the verdicts of replayed articles, and the pages."""
    head = index.require_intact(index.begin()) if batch.progress else index.begin_or_create(batch.now)
    spans = batch.progress.spans if batch.progress else {}
    published_lanes = head.follow(spans)
    index.sync_counts(head)

    view = index.view(head)
    view.verdicts.tables += [layout.table(layout.UNPUBLISHED, lane) for lane in spans]
    view.read(verdicts=[entry.event_id for entry in batch.entries], pages=[entry.page for entry in batch.entries])
    fresh = [entry for entry in batch.entries if view.verdicts[entry.event_id] is None]
    _read_withdrawn_pages([entry for entry in fresh if entry.article.deleted], view)
    view.read_standing(trace for trace in _page_traces(view) if trace.duplicate_of)
    adopt_converted_texts(fresh, view)
    return Recalled(view, fresh, published_lanes)


def find_candidates(articles: Sequence[Entry], view: View, window: int) -> Candidates:
    """Read the buckets of the articles, and then the earlier articles that share most of them."""
    buckets = Buckets(articles, window)
    wanted = buckets.wanted(view.head.slices)
    parts = view.store.stream(wanted) if wanted else ()
    outline_all(articles)  # while Redis looks for the buckets
    new, earlier = buckets.candidates(parts)
    view.read(articles=(stored := list(filter(is_stored, set(earlier.tolist())))))
    if view.head.withdrawals:
        view.read(articles=[article.cluster_ref for ref in stored if (article := view.articles[ref])])
    return Candidates(new, earlier, buckets)


def read_surroundings(articles: Sequence[Entry], close: Close, view: View, policy: Policy) -> None:
    """Read the clusters and stories that the batch may join, and the articles that its events may name."""
    refs = {candidate.ref for candidates in close.values() for candidate in candidates}
    candidates = [article for ref in filter(is_stored, refs) if (article := view.articles[ref])]
    originals = [known.trace for known in view.texts.values() if known]
    pages = [page for entry in articles if (page := view.pages[entry.page])]
    revisable = [version.trace for page in pages for version in page.held() if version.trace]
    # An event names the original of an exact copy, the version that it repeats, or the one that it revises.
    named = originals + _page_traces(view, latest=_LIKELY_REPEATED) + revisable
    # An article changes the story that it joins, and those that its page's earlier versions are in.
    changing = originals + [version.trace for page in pages for version in page.versions if version.trace]
    view.read(
        articles=[trace.article.ref for trace in named],
        clusters=[*(trace.kept.ref for trace in named), *(article.cluster_ref for article in candidates)],
        stories=[*(trace.story_id for trace in changing), *(article.story_id for article in candidates)],
    )
    if view.head.withdrawals:
        kept = filter(None, (view.articles[article.cluster_ref] for article in candidates))
        view.read(withdrawn=[article.card.event_id for article in kept if article.card.withdrawn])
    if view.head.moves:
        kept = filter(None, (view.articles[article.cluster_ref] for article in candidates))
        view.read_around([*changing, *(Trace.of(Link.to(each.card), None, each.story_id) for each in kept)])
    if policy.against == "center":
        view.read(articles=[member.text_ref for each in view.clusters.values() if each for member in each.members])


def _read_withdrawn_pages(withdrawals: Sequence[Entry], view: View) -> None:
    """Read every link that the withdrawals may name, with all its versions."""
    if not withdrawals:
        return
    if ids := [entry.article.id for entry in withdrawals if not entry.article.url]:
        view.read_ids(ids)
    view.read_whole_pages([*view.pages, *(article.page for article in view.articles.values() if article)])


def _page_traces(view: View, latest: int = 0) -> list[Trace]:
    """Of the versions of the pages that were read: all of them, or the latest few of each page."""
    pages = filter(None, view.pages.values())
    return [version.trace for page in pages for version in page.versions[-latest:] if version.trace]
