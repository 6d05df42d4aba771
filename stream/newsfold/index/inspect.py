"""Read-only questions about an index, which need no scorer and no settings."""

from datetime import UTC, datetime
from typing import NamedTuple

from newsfold.article import Arrival, Article, Origin
from newsfold.events import Event, StoryState
from newsfold.index import layout
from newsfold.index.entry import Entry
from newsfold.index.head import Head, decode_head
from newsfold.index.keys import page_name
from newsfold.index.records import StoredArticle, StoredVerdict
from newsfold.index.results import results_of
from newsfold.index.view import View, is_event_id
from newsfold.llm.usage import Usage
from newsfold.match.cards import Card, Sources
from newsfold.match.clusters import Cluster
from newsfold.store.protocol import Store


class IndexSummary(NamedTuple):
    articles: int = 0
    largest_cluster: int = 0
    stream_time: datetime | None = None
    rebuilding: bool = False
    llm: Usage | None = None


class Finding(NamedTuple):
    """One article in the index. What has been evicted, withdrawn or never made is None or empty."""

    event: Event
    """With no body, date or `extra`. Its origin is only the offset or row in `filing.lane`."""
    withdrawn: bool
    cluster: Cluster | None
    members: list[Card]
    """The cluster's earliest."""
    compared: Card | None
    """The article that the scores are about."""
    fingerprint: bytes
    compared_fingerprint: bytes


def read_head(store: Store) -> Head | None:
    packed = store.read({layout.HEAD: [layout.HEAD_FIELD]})[layout.HEAD].get(layout.HEAD_FIELD)
    return decode_head(packed) if packed else None


def open_view(store: Store, sources: Sources | None = None) -> View | None:
    """None if there is no index."""
    head = read_head(store)
    return View(store, head, sources or Sources()) if head else None


def summarize(store: Store) -> IndexSummary:
    head = read_head(store)
    if head is None:
        return IndexSummary()
    return IndexSummary(
        articles=sum(slice_.size for slice_ in head.slices.values()),
        largest_cluster=max((slice_.largest_cluster for slice_ in head.slices.values()), default=0),
        stream_time=datetime.fromtimestamp(head.stream_time, UTC) if head.stream_time else None,
        rebuilding=head.rebuild_beat is not None or head.is_old,
        llm=head.llm,
    )


def read_story_state(store: Store, sources: Sources, story_id: str) -> StoryState | None:
    """Of the story that has this id, or that took it in."""
    if not is_event_id(story_id) or (view := open_view(store, sources)) is None:
        return None
    story = view.read_story(given := bytes.fromhex(story_id))
    return story.state(view.story_now(given), sources) if story else None


def look_up(store: Store, name: str) -> list[Finding]:
    """The articles with this id, event id or URL, oldest first. Re-crawls are not among them."""
    if (view := open_view(store)) is None:
        return []
    view.read(pages=[page := page_name(Article(id="", url=name), "")])
    refs = [version.trace.article.ref for version in view.page(page).versions if version.trace]
    view.read(articles=refs)
    view.read_ids([name])
    articles = {each.card.ref: each for each in filter(None, (*map(view.articles.get, refs), *view.with_id(name)))}
    view.read(
        verdicts=[each.card.event_id for each in articles.values()],
        clusters=[each.cluster_ref for each in articles.values()],
    )
    return [
        _finding(view, article, stored)
        for article in sorted(articles.values(), key=lambda each: each.sequence)
        if (stored := view.verdicts[article.card.event_id])
    ]


def _finding(view: View, article: StoredArticle, stored: StoredVerdict) -> Finding:
    card = article.card
    arrival = Arrival(
        article=Article(id=card.id, title=card.title, url=card.url, source=card.source),
        origin=Origin(offset=article.position),
        event_id=card.event_id.hex(),
        received=0,
        lane=article.lane,
        position=article.position,
    )
    entry = Entry(arrival, None)
    entry.key = article.key
    [event] = results_of([(entry, stored)], view)
    assert isinstance(event, Event)
    link = stored.compared or stored.match
    compared = view.articles[link.ref] if link else None
    theirs = compared.fingerprint if compared else b""
    ours = theirs if stored.reason == "exact_copy" and not card.withdrawn else article.fingerprint
    cluster = view.cluster(article.cluster_ref)
    refs = [member.ref for member in cluster.members] if cluster else []
    view.read(articles=refs)
    members = list(filter(None, map(view.card, refs)))
    return Finding(event, card.withdrawn, cluster, members, compared.card if compared else None, ours, theirs)
