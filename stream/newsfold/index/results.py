"""From stored verdicts to what is published. A first verdict and its replay are both worded here, and so are equal."""

from collections.abc import Mapping, Sequence
from math import floor

from newsfold.events import ClusterState, Compared, Event, Filing, Match, Reason, Result, Scores, StoryState, Withdrawal
from newsfold.index.entry import Entry
from newsfold.index.outlines import is_start, length
from newsfold.index.records import WITHDRAWAL, Link, StoredVerdict, Trace
from newsfold.index.versions import Version
from newsfold.index.view import View
from newsfold.match.cards import Card
from newsfold.match.clusters import Cluster
from newsfold.match.refs import NOWHERE, Ref
from newsfold.match.stories import Story

Verdicts = Sequence[tuple[Entry, StoredVerdict]]

_IDENTICAL = Scores(1.0, 1.0, 1.0)
USUAL_RULES: Mapping[Reason, str] = {"recrawl": "same_page", "exact_copy": "same_text", "revision": "changed_page"}


def traces_in(entry: Entry, stored: StoredVerdict) -> list[Trace]:
    """The articles whose clusters and stories this verdict changed."""
    return [*stored.left, trace_of(entry.event_id, entry.article.id, stored)] if stored.ref else stored.left


def trace_of(event_id: bytes, id: str, stored: StoredVerdict) -> Trace:
    """Of an article that was entered with this verdict."""
    duplicate_of = stored.match if stored.verdict == "duplicate" else None
    return Trace.of(Link(stored.ref, event_id, id), duplicate_of, stored.story_id or event_id)


def results_of(verdicts: Verdicts, view: View) -> list[Result]:
    """Reads the articles that the events name. The view must have read the pages of re-crawls."""
    repeated = [v.trace for entry, stored in verdicts if (v := _repeated(entry, stored, view)) and v.trace]
    links = [link for _, stored in verdicts for link in (stored.match, stored.compared) if link]
    view.read(
        articles=[*(s.ref for _, s in verdicts), *(link.ref for link in links), *(t.article.ref for t in repeated)],
        clusters=[trace.kept.ref for trace in repeated],
    )
    return [(_withdrawal if stored.kind == WITHDRAWAL else _event)(entry, stored, view) for entry, stored in verdicts]


def states_of(verdicts: Verdicts, view: View) -> tuple[list[ClusterState], list[StoryState]]:
    """Of the clusters and stories that these verdicts changed, as they now stand."""
    clusters: dict[bytes, Cluster] = {}
    stories: dict[bytes, Story] = {}
    changes = [(entry, stored, trace) for entry, stored in verdicts for trace in traces_in(entry, stored)]
    view.read_around([trace for *_, trace in changes])
    for entry, stored, filed in changes:
        trace = view.current(filed)
        story, cluster = view.story(trace.story_id, trace.kept.ref), view.cluster(trace.kept.ref)
        if stored.kind == WITHDRAWAL:  # the last state of what has left the index may show the page
            cluster = cluster or _emptied(trace, entry.key, stored)
            story = story or Story(entry.key, stored.time, stored.time, stored.sequence + 1)
        if cluster:
            cluster.story_id = trace.story_id
            clusters[trace.kept.event_id] = cluster
        if story:
            stories[trace.story_id] = story
    view.read(stories=(merged := [story_id for _, stored in verdicts for story_id in stored.merged]))
    stories |= {story_id: story for story_id in merged if (story := view.stories[story_id])}
    return [each.state() for each in clusters.values()], [each.state(id, view.sources) for id, each in stories.items()]


def _repeated(entry: Entry, stored: StoredVerdict, view: View) -> Version | None:
    return view.page(entry.page).numbered(stored.version) if stored.version else None


def _event(entry: Entry, stored: StoredVerdict, view: View) -> Event:
    """Titles are read from the index, so those of articles that have left it are None."""
    arrival, article, verdict, reason = entry.arrival, entry.article, stored.verdict, stored.reason
    match, compared, story_id, center_id = stored.match, stored.compared, stored.story_id, stored.center_id
    scores = stored.scores and Scores(stored.scores[0] / 1000, stored.scores[1] / 1000, stored.scores[2] / 1000)
    version, rule = _repeated(entry, stored, view), stored.rule
    if version and version.withdrawn and rule != "withdrawn_page":
        rule = "withdrawn_text" if version.trace else "withdrawn_page"
    if version and (trace := version.trace):
        match, compared, story_id = trace.kept, trace.article, trace.story_id
        scores = Scores(1.0, *map(_share_known_alike, entry.outlines, version.outlines)) if stored.rule else _IDENTICAL
        center_id = _center_then(view, match.ref, stored.center_index) if stored.center_index else None
    kept = match if verdict == "duplicate" else None
    matched = view.articles[match.ref] if match else None
    card = view.card(match.ref) if match else None
    own = view.articles[stored.ref] if verdict == "related" else None
    kept_at = (matched.lane, matched.position) if matched and (kept or stored.judged) else None
    return Event(
        event_id=arrival.event_id,
        id=article.id,
        verdict=verdict,
        reason=reason,
        key=entry.key,
        duplicate_of=kept.id if kept else None,
        related_to=match.id if match and not kept else None,
        match=Match(match.event_id.hex(), card.title if card else None, card.url if card else None) if match else None,
        cluster_id=kept.event_id.hex() if kept else arrival.event_id,
        center_id=center_id or (kept.id if kept else article.id),
        story_id=story_id.hex() or arrival.event_id,
        scores=scores or None,
        title=article.title,
        body=article.body,
        url=article.url,
        source=article.source,
        category=article.category,
        region=article.region,
        published_at=article.published_at,
        extra=article.extra,
        origin=arrival.origin,
        filing=_filing(entry, stored, kept_at),
        revision_of=match.event_id.hex() if match and reason == "revision" else None,
        compared=_compared(compared, view) if compared else None,
        rule=rule or (USUAL_RULES.get(reason) if compared else None),
        adds=own.sentences_added(entry.whole_text) if own else [],
        flaw=stored.flaw,
        takes_over=stored.takes_over.hex() or None,
    )


def _share_known_alike(ours: bytes, theirs: bytes) -> float:
    """A re-crawl is never scored. Outlines show only that two texts are equal, or that one is the other's start."""
    if ours == theirs:
        return 1.0
    return floor(1000 * length(ours) / length(theirs)) / 1000 if is_start(ours, theirs) else 0.0


def _withdrawal(entry: Entry, stored: StoredVerdict, view: View) -> Withdrawal:
    arrival, article = entry.arrival, entry.article
    event_ids = [trace.article.event_id.hex() for trace in stored.left]
    # One that the same batch withdraws is named too, with no text. Its own withdrawal then leads on to the next copy.
    replacement = view.articles[stored.match.ref] if stored.match else None
    return Withdrawal(
        event_id=arrival.event_id,
        event_ids=event_ids,
        id=stored.left[-1].article.id
        if stored.left and (article.id_derived or article.id in event_ids)
        else article.id,
        url=article.url,
        source=article.source,
        replacement=replacement.card.pick() if replacement else None,
        origin=arrival.origin,
        filing=_filing(entry, stored, None),
        reason="editor" if article.by_editor else None,
    )


def _center_then(view: View, kept_ref: Ref, index: int) -> str | None:
    cluster = view.cluster(kept_ref)
    if cluster is None or index >= len(cluster.members):
        return None
    card = cluster.center if index == cluster.center_index else view.read_card(cluster.members[index].ref)
    return card.id if card else None


def _compared(link: Link, view: View) -> Compared:
    card = view.card(link.ref)
    return Compared(link.event_id.hex(), link.id, card.title if card else None)


def _emptied(trace: Trace, key: str, stored: StoredVerdict) -> Cluster:
    kept = Card(NOWHERE, trace.kept.event_id, trace.kept.id, withdrawn=not trace.duplicate_of)
    cluster = Cluster.of(kept, trace.story_id, key, stored.time, stored.sequence)
    cluster.size = 0
    return cluster


def _filing(entry: Entry, stored: StoredVerdict, kept_at: tuple[str, int] | None) -> Filing:
    """Only a worker's events are ever restored, so only they say when they came."""
    is_stamped = stored.judged or stored.version
    stamps = (entry.edited, entry.stamp.produced) if entry.stamp and is_stamped else (0, 0)
    pages = tuple([page.hex() for page in stored.pages])
    return Filing(
        stored.sequence,
        stored.time,
        entry.arrival.lane,
        kept_at,
        entry.article.id_derived,
        *stamps,
        stored.judged,
        pages,
        is_row=entry.article.is_row,
        merged=tuple([story_id.hex() for story_id in stored.merged]),
    )
