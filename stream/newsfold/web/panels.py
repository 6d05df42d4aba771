"""The figures and short lists on the front of the page. Pure."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import get_args

from msgspec import Struct

from newsfold.events import Flaw, Pick, Verdict
from newsfold.web.previews import ArticlePreview, TitlePreview
from newsfold.web.recent import Recent

COUNTED_ARTICLES = 10_000
_STORIES, _CLUSTERS, _SOURCES, _NAMES = 4, 3, 6, 6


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


def count_verdicts(recent: Recent) -> dict[Verdict, int]:
    counts = Counter(row.article.verdict for row in islice(recent.rows(), COUNTED_ARTICLES))
    return {verdict: counts[verdict] for verdict in get_args(Verdict)}


def biggest_stories(recent: Recent) -> list[StoryPreview]:
    """Leaving out those of a single article."""
    stories = [story for story in islice(recent.stories("biggest"), _STORIES) if story.article_count > 1]
    members: dict[str, list[ArticlePreview]] = {story.story_id: [] for story in stories}
    for row in recent.rows(recrawls=False):
        if row.article.story_id in members and not recent.withdrawals.cover(row.filed):
            members[row.article.story_id].append(row.article)
    return [
        StoryPreview(
            s.story_id, s.best, s.article_count, s.cluster_count, s.source_count, _clusters(members[s.story_id])
        )
        for s in stories
    ]


def _clusters(newest_first: Iterable[ArticlePreview]) -> list[ClusterPreview]:
    clusters = defaultdict(list)
    for article in newest_first:
        clusters[article.cluster_id].append(article)
    previews = []
    for members in heapq.nlargest(_CLUSTERS, clusters.values(), key=len):
        center = next((member for member in members if member.id == members[0].center_id), members[-1])
        sources = list(dict.fromkeys(member.source for member in reversed(members) if member.source))
        title = TitlePreview(center.event_id, center.title)
        previews.append(ClusterPreview(center.cluster_id, title, len(members), sources[:_NAMES]))
    return previews


def notable_sources(recent: Recent) -> list[Source]:
    """Those with the most repeats of others, and then those with the most flawed articles."""
    sources: dict[str, Source] = {}
    for row in islice(recent.rows(recrawls=False), COUNTED_ARTICLES):
        article = row.article
        if article.source is None or article.reason == "revision":
            continue
        source = sources.get(article.source) or sources.setdefault(article.source, Source(article.source))
        source.articles += 1
        if article.flaw:
            source.flaws[article.flaw] = source.flaws.get(article.flaw, 0) + 1
        if article.verdict == "duplicate" and article.match:
            kept = recent.row(article.match.event_id)
            other = kept.article.source if kept else None
            source.repeats += other != article.source
            if other and other != article.source:
                source.repeated[other] = source.repeated.get(other, 0) + 1
    repeating = heapq.nlargest(_SOURCES, sources.values(), key=lambda source: (source.repeats, -source.articles))
    flawed = heapq.nlargest(_SOURCES, sources.values(), key=lambda source: sum(source.flaws.values()))
    chosen = {source.source: source for source in [s for s in repeating if s.repeats] + [s for s in flawed if s.flaws]}
    for source in chosen.values():
        source.repeated = dict(Counter(source.repeated).most_common(_CLUSTERS))
        source.most_repeated = next(iter(source.repeated), None)
    return list(chosen.values())
