"""Keeps the clusters and stories of a draft up to date, as articles join and leave them."""

from collections.abc import Iterable

from newsfold.index.records import Link, StoredArticle, StoredVerdict, Trace
from newsfold.index.view import View
from newsfold.match.clusters import Cluster, Member
from newsfold.match.refs import slice_of
from newsfold.match.scorer import Scorer
from newsfold.match.stories import Story, outlet_number


class Groups:
    """Each method reads what it needs. That costs nothing if the batch has read it already."""

    def __init__(self, view: View, scorer: Scorer, generation: int) -> None:
        self._view, self._scorer, self._generation = view, scorer, generation
        self._sketches: dict[bytes, bytes] = {}

    def sketch(self, fingerprints: Iterable[bytes]) -> None:
        """Prepare articles that are likely to join a cluster, or to be joined. Many at once are far quicker."""
        if lacking := [each for each in set(fingerprints) if each and each not in self._sketches]:
            self._sketches.update(zip(lacking, self._scorer.sketches(lacking), strict=True))

    def start_story(self, article: StoredArticle) -> None:
        """Nothing is stored, because the view makes a cluster and a story of one article from that article."""
        self._view.clusters[article.card.ref] = self._view.stories[article.story_id] = None

    def join_story(self, article: StoredArticle, stored: StoredVerdict, match: Link, *, is_new_page: bool) -> None:
        """A duplicate joins the cluster of `match`. Any other article starts a cluster in that story."""
        view, card, time = self._view, article.card, article.time
        view.read(clusters=[match.ref], stories=[article.story_id])
        story, matched = view.story(article.story_id, match.ref), view.cluster(match.ref)
        if stored.verdict == "duplicate":
            cluster = matched and self._join_cluster(matched, article, stored)
            if story is None:  # only a digest of its kept article is left
                return
        else:
            view.clusters[card.ref] = None
            cluster = view.cluster(card.ref)
        if story is None:
            story, is_new_page = Story(article.key, time, time, 0), True
        if stored.reason == "revision":
            story.revise(match.event_id, card)
            if matched:
                matched.is_replaced = True
                view.clusters.put(match.ref, matched, slice_of(match.ref))
        story.cluster_count += stored.verdict != "duplicate"
        story.first_seen, story.last_seen = min(story.first_seen, time), max(story.last_seen, time)
        if is_new_page:
            story.count_page(outlet_number(card), 1)
        if cluster:
            story.update(cluster, view.sources, [card])
        self._save_story(article.story_id, story)

    def leave(self, trace: Trace) -> None:
        """Take an article out of its cluster and its story."""
        story, cluster = self._read_with_members(trace)
        if cluster:
            cluster.remove(trace.article.ref, self._view.card)
            self._save_cluster(cluster)
        if story:
            story.remove(trace.article.event_id, trace.kept.event_id)
            self._choose_again(trace.story_id, story, cluster)

    def outdate(self, trace: Trace) -> None:
        """The page of this dropped article has changed, so its story must not show it any more."""
        story, cluster = self._read_with_members(trace)
        if story:
            story.outdate(trace.article.event_id)
            self._choose_again(trace.story_id, story, cluster)

    def uncount_page(self, trace: Trace, outlet: int) -> None:
        """The page of this article has no version left in the story."""
        self._view.read_around([trace])
        if story := self._view.story(trace.story_id, trace.kept.ref):
            story.count_page(outlet, -1)

    def replacement(self, withdrawn: list[Trace]) -> Link | None:
        """The best article that is left in the clusters of these withdrawn ones."""
        view, clusters = self._view, {trace.kept.event_id for trace in withdrawn}
        for trace in reversed(withdrawn):
            if (story := view.stories[trace.story_id]) and (best := story.best(view.sources, clusters)):
                return Link.to(best)
        return None

    def _read_with_members(self, trace: Trace) -> tuple[Story | None, Cluster | None]:
        view = self._view
        view.read_around([trace])
        story, cluster = view.story(trace.story_id, trace.kept.ref), view.cluster(trace.kept.ref)
        view.read(articles=[member.ref for member in cluster.members] if cluster else ())
        return story, cluster

    def _choose_again(self, story_id: bytes, story: Story, cluster: Cluster | None) -> None:
        """Choose which member of the cluster the story shows."""
        if cluster:
            cards = (self._view.card(member.ref) for member in cluster.members)
            story.update(cluster, self._view.sources, filter(None, cards))
        story.drop_empty_clusters()
        self._save_story(story_id, story)

    def _join_cluster(self, cluster: Cluster, article: StoredArticle, stored: StoredVerdict) -> Cluster:
        text_ref = article.card.ref if article.fingerprint or not stored.compared else stored.compared.ref
        member = Member(article.card.ref, text_ref)
        if cluster.has_room:
            self._add_sketch(cluster.members[0])
            self._add_sketch(member)
        cluster.add(member, article.card.source, article.time, self._view.read_card)
        if cluster.center_index and stored.center_id is None:
            stored.center_id = cluster.center.id
        self._save_cluster(cluster)
        return cluster

    def _add_sketch(self, member: Member) -> None:
        if member.sketch:
            return
        self._view.read(articles=[member.text_ref])
        if (text := self._view.articles[member.text_ref]) and text.fingerprint:
            self.sketch([text.fingerprint])
            member.sketch = self._sketches[text.fingerprint]

    def _save_cluster(self, cluster: Cluster) -> None:
        head, slice_id = self._view.head, slice_of(cluster.kept.ref)
        cluster.version = max(cluster.version + 1, head.sequence)
        head.slices[slice_id].largest_cluster = max(head.slices[slice_id].largest_cluster, cluster.size)
        self._view.clusters.put(cluster.kept.ref, cluster, slice_id)

    def _save_story(self, story_id: bytes, story: Story) -> None:
        story.version = max(story.version + 1, self._view.head.sequence)
        self._view.stories.put(story_id, story, self._generation)
