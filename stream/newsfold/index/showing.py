"""Finds other articles for a story to show, when one that it showed is gone. The story's roster says where they are."""

from collections.abc import Mapping, Sequence

from newsfold.index.records import StoredArticle
from newsfold.index.view import View
from newsfold.match.cards import Card
from newsfold.match.clusters import LISTED_SOURCES, Cluster
from newsfold.match.refs import Ref, slice_of
from newsfold.match.shortlist import LENGTH, StoryCluster, ranked, shortened
from newsfold.match.stories import Story

_MOST_CONSIDERED = 64
"""A cluster's best article is chosen among so many of those that are left."""


def live_articles(refs: Sequence[Ref], view: View) -> list[StoredArticle]:
    """Those of the refs that are neither evicted nor withdrawn."""
    view.read(articles=refs)
    return [article for ref in refs if (article := view.articles[ref]) and not article.card.withdrawn]


def showable(story: Story, cluster_id: bytes, cluster: Cluster | None, view: View) -> list[Card]:
    """The earliest articles of a cluster that are in the index, and that the story may show."""
    # An index of format 2 has no roster, but each cluster knows its first members.
    members = [member.ref for member in cluster.members[1:]] if cluster else []
    listed = dict.fromkeys([*story.roster.get(cluster_id, ()), *members])
    refs = [ref for ref in listed if slice_of(ref) in view.head.slices][:_MOST_CONSIDERED]
    return [each.card for each in live_articles(refs, view) if each.card.event_id not in story.outdated]


def best_of_clusters(story: Story, kept_refs: Mapping[bytes, Ref], view: View) -> Card | None:
    """The best article in the index, in these clusters of the story. They go by their ids."""
    listed = [each for each in story.clusters if each.cluster_id in kept_refs]
    cards = [each.best for each in ranked(listed, story.theme, view.sources)]
    for cluster_id, kept_ref in kept_refs.items():
        cards += showable(story, cluster_id, view.cluster(kept_ref), view)
    return max((card for card in cards if card and view.read_card(card.ref)), key=view.sources.rank, default=None)


def refill(story: Story, view: View) -> None:
    """Read the story's articles again, if it lacks a first article, some outlets or some clusters to show."""
    shown = {each.cluster_id for each in story.clusters if each.best}
    lacks_clusters = len(shown) < LENGTH // 2 and not shown.issuperset(story.roster)
    lacks_sources = len(story.sources) < min(story.source_count, LISTED_SOURCES)
    if story.first and not (lacks_clusters or lacks_sources):
        return
    view.read(articles=[ref for refs in story.roster.values() for ref in refs])
    for each in story.clusters:  # these may have left the index. A cluster's time is that of its kept article.
        card = each.kept or each.better
        if card and (each.kept or slice_of(card.ref) not in view.head.slices):
            story.note_time(card, each.founded)
    for cluster_id, refs in story.roster.items():
        articles = live_articles(refs, view)
        for article in articles:
            story.note_time(article.card, (article.time, article.sequence))
        if articles and lacks_clusters and cluster_id not in shown:
            story.clusters = [each for each in story.clusters if each.cluster_id != cluster_id]
            story.clusters.append(_listing(cluster_id, articles, view))
    story.clusters = shortened(story.clusters, story.theme, view.sources)


def _listing(cluster_id: bytes, articles: list[StoredArticle], view: View) -> StoryCluster:
    cards, earliest = [article.card for article in articles], articles[0]
    kept = next((card for card in cards if card.event_id == cluster_id), None)
    best = max(cards, key=view.sources.rank)
    outlets = len({card.outlet for card in cards if card.source})
    founded = earliest.time, earliest.sequence
    return StoryCluster(cluster_id, founded, len(cards), kept, None if best == kept else best, outlets)
