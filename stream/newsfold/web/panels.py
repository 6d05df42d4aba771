"""The figures and short lists of the page's view of the pipeline."""

import heapq
from collections import Counter
from typing import get_args

from msgspec import Struct

from newsfold.events import Flaw, Pick, StoryState, Verdict
from newsfold.ops.health import health_of
from newsfold.ops.status import Problem, Status
from newsfold.web.access import Writing
from newsfold.web.articles import IS_CURRENT, Query, letters_with, search
from newsfold.web.database import Database
from newsfold.web.feed import Feed
from newsfold.web.history import LagHistory, LagPoint, Throughput, throughput
from newsfold.web.previews import ArticlePreview, DeadLetterPreview, TitlePreview
from newsfold.web.stories import StoryQuery, list_stories, whole_story

_COUNTED = f"{IS_CURRENT} ORDER BY position DESC LIMIT 10000"
_ARTICLES, _DEAD_LETTERS, _STORIES, _CLUSTERS, _SOURCES, _NAMES, _CATEGORIES = 20, 5, 4, 3, 6, 6, 30


class ClusterPreview(Struct):
    cluster_id: str
    center: TitlePreview
    size: int
    sources: list[str]


class StoryPreview(Struct):
    story_id: str
    best: Pick | None
    articles: int
    cluster_count: int
    source_count: int
    clusters: list[ClusterPreview]
    """The biggest few."""


class Source(Struct):
    source: str
    articles: int = 0
    """Less re-crawls and revisions."""
    repeats: int = 0
    """Its duplicates of other sources' articles."""
    repeated: dict[str, int] = {}
    """The sources that it repeats most, and how often."""
    most_repeated: str | None = None
    flaws: dict[Flaw, int] = {}
    """How many of its articles had a wall, an error title or garbled text."""


class Overview(Struct, kw_only=True):
    status: Status
    lag: list[LagPoint]
    throughput: Throughput
    verdicts: dict[Verdict, int]
    articles: list[ArticlePreview]
    stories: list[StoryPreview]
    sources: list[Source]
    dead_letters: list[DeadLetterPreview]
    dead_letter_count: int
    incomplete: str | None
    categories: list[str]
    """The most common ones, to narrow the stories by."""
    erasures: int
    """It rises whenever a page is withdrawn, so that a client knows when to drop the text that it shows."""
    writing: Writing
    """Whether the sender of this request may make corrections."""


def overview(feed: Feed, status: Status, lag: LagHistory, verdict: Verdict | None, writing: Writing) -> Overview:
    with feed.view() as db:
        if feed.trouble and status.lag:
            status.problems.append(Problem("kafka", "The page cannot read new articles", feed.trouble))
            status.health = health_of(sorted(status.problems, key=lambda problem: problem.level != "failing"))
        return Overview(
            status=status,
            lag=lag.points(),
            throughput=throughput(db, feed.counted_since),
            verdicts=count_verdicts(db),
            articles=search(db, Query(verdict=verdict), limit=_ARTICLES)[0],
            stories=[
                _preview(db, s)
                for s in list_stories(db, "biggest", StoryQuery(), None, _STORIES)[0]
                if s.article_count > 1
            ],
            sources=notable_sources(db),
            dead_letters=letters_with(db, "", limit=_DEAD_LETTERS)[0],
            dead_letter_count=db.size("letter"),
            incomplete=feed.shortfall(),
            categories=[name for name, _ in _count(db, "category").most_common(_CATEGORIES) if name],
            erasures=sum(db.value(f"SELECT max(rowid) FROM withdrawn_{kind}") or 0 for kind in ("events", "pages")),
            writing=writing,
        )


def count_verdicts(db: Database) -> dict[Verdict, int]:
    counts = _count(db, "verdict")
    return {verdict: counts[verdict] for verdict in get_args(Verdict)}


def _count(db: Database, column: str) -> Counter[str]:
    return Counter(db.column(f"SELECT {column} FROM articles a WHERE shelf != 'found' AND {_COUNTED}"))


def _preview(db: Database, story: StoryState) -> StoryPreview:
    clusters = [
        ClusterPreview(d.cluster_id, TitlePreview(d.event_id, d.title), d.article_count, d.sources[:_NAMES])
        for d in heapq.nlargest(_CLUSTERS, whole_story(db, story.story_id).developments, key=lambda d: d.article_count)
    ]
    return StoryPreview(
        story.story_id, story.best, story.article_count, story.cluster_count, story.source_count, clusters
    )


def notable_sources(db: Database) -> list[Source]:
    """Those with the most repeats of others, and then those with the most flawed articles."""
    sources: dict[str, Source] = {}
    repeated = "SELECT kept.source FROM articles kept WHERE kept.event_id = a.match AND a.verdict = 'duplicate'"
    counted = (
        f"SELECT source, reason, verdict, flaw, ({repeated}) FROM articles a WHERE shelf = 'article' AND {_COUNTED}"
    )
    for name, reason, verdict, flaw, other in db.run(counted):
        if name is None or reason == "revision":
            continue
        source = sources.get(name) or sources.setdefault(name, Source(name))
        source.articles += 1
        if flaw:
            source.flaws[flaw] = source.flaws.get(flaw, 0) + 1
        if verdict == "duplicate" and other != name:
            source.repeats += 1
            if other:
                source.repeated[other] = source.repeated.get(other, 0) + 1
    repeating = heapq.nlargest(_SOURCES, sources.values(), key=lambda source: (source.repeats, -source.articles))
    flawed = heapq.nlargest(_SOURCES, sources.values(), key=lambda source: sum(source.flaws.values()))
    chosen = {source.source: source for source in [s for s in repeating if s.repeats] + [s for s in flawed if s.flaws]}
    for source in chosen.values():
        source.repeated = dict(Counter(source.repeated).most_common(_CLUSTERS))
        source.most_repeated = next(iter(source.repeated), None)
    return list(chosen.values())
