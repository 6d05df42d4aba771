"""Keeps the clusters and stories of a draft up to date, as articles join and leave them."""

from collections.abc import Sequence

from msgspec.structs import replace

from newsfold.events import ClusterState, StoryState
from newsfold.index.pages import Page
from newsfold.index.records import Link, StoredArticle, StoredVerdict, Trace
from newsfold.index.showing import best_of_clusters, refill, showable
from newsfold.index.versions import Version, still_counted
from newsfold.index.view import View
from newsfold.match.cards import Card
from newsfold.match.clusters import Cluster, Member
from newsfold.match.derived import Derived
from newsfold.match.refs import Ref, slice_of
from newsfold.match.scorer import Scorer
from newsfold.match.stories import Story, outlet_number
from newsfold.match.themes import Theme, Weights, added, removed


def page_key(versions: Sequence[Version]) -> bytes:
    """Among stories, a page goes by the event id of its first version."""
    return next((each.trace.article.event_id for each in versions if each.trace), b"")


class Groups:
    """Each method reads what it needs. That costs nothing if the batch has read it already.

    A trace may be given as it was stored. Merges, moves and folds since then are followed here.
    """

    def __init__(self, view: View, scorer: Scorer, generation: int) -> None:
        self.view, self.generation = view, generation
        self.sketches, self.themes = Derived(scorer.sketches), Derived(scorer.themes)
        self._pruned: set[bytes] = set()

    def start_story(self, article: StoredArticle) -> None:
        """Nothing is stored, because the view makes a cluster and a story of one article from that article."""
        self.view.clusters[article.card.ref] = self.view.stories[article.story_id] = None

    def join_story(
        self, article: StoredArticle, stored: StoredVerdict, match: Link, earlier: Sequence[Version]
    ) -> None:
        """A duplicate joins the cluster of `match`. Any other article starts a cluster in that story.

        `earlier` are the versions that its page already has.
        """
        view, card, time = self.view, article.card, article.time
        view.read(clusters=[match.ref], stories=[article.story_id])
        story_id, matched = view.story_now(article.story_id), view.cluster(match.ref)
        story = view.story(story_id, match.ref)
        if stored.verdict == "duplicate":
            cluster = matched and self._join_cluster(matched, article, stored)
            if story is None:  # only a digest of its kept article is left
                return
        else:
            view.clusters[card.ref] = None
            cluster = view.cluster(card.ref)
        if story is None:
            story = Story(article.key, time, time, 0, began=stored.sequence)
        if stored.verdict != "duplicate":
            self._add_cluster(story, article, match, is_revision=stored.reason == "revision")
        story.extend(time, time)
        if not story.outlets or story_id not in self.stories_of(earlier):
            story.count_page(outlet_number(card), 1)
        cluster_id = match.event_id if stored.verdict == "duplicate" else card.event_id
        story.enrol(card, cluster_id, (time, stored.sequence))
        if cluster:
            story.update(cluster, view.sources, [card])
            self._note_terms(story, cluster.kept)
        elif not story.clusters:
            refill(story, view)
        self.save_story(story_id, story)

    def leave(self, trace: Trace) -> None:
        """Take an article out of its cluster and its story."""
        trace, story, cluster = self.locate(trace)
        if cluster:
            self.view.read(articles=[member.ref for member in cluster.members])
            self._hand_on_text(trace.article.ref, cluster)
            cluster.remove(trace.article.ref, self.view.card)
            self.save_cluster(cluster)
        if story:
            if (article := self.view.articles[trace.article.ref]) and article.cluster_ref == trace.article.ref:
                story.theme = removed(story.theme, self.theme_at(trace.article.ref).weights)
            listed = story.listed(trace.kept.event_id)
            if listed:
                listed.size -= 1
            if (emptied := cluster or listed) and emptied.size <= 0:
                story.cluster_count -= 1
                story.clusters = [each for each in story.clusters if each is not listed]
            self._hide(trace, story, cluster)

    def outdate(self, trace: Trace) -> None:
        """The page of this dropped article has changed, so its story must not show it any more."""
        trace, story, cluster = self.locate(trace)
        if story:
            story.outdate(trace.article.event_id)
            self._hide(trace, story, cluster)

    def uncount_page(self, page: Page, withdrawn: Sequence[Version]) -> None:
        """These versions have left. Their stories stop counting the page, unless they have another version of it."""
        located = [(self.locate(each.trace), each) for each in still_counted(withdrawn) if each.trace]
        stories = {trace.story_id: (story, version) for (trace, story, _), version in reversed(located) if story}
        for story_id, (story, version) in stories.items():
            if story_id not in self.stories_of(page.live_versions(version.item)):
                story.count_page(version.outlet, -1)
                story.shared_pages.pop(page_key(withdrawn), None)
                refill(story, self.view)

    def note_if_shared(self, versions: Sequence[Version]) -> None:
        """A page whose versions lie in several stories is counted in each. They are told so, in case they merge."""
        if len(versions) > 1 and len(found := self.stories_of(versions)) > 1:
            for story_id, kept_ref in found.items():
                self.view.read(clusters=[kept_ref])
                if story := self.view.story(story_id, kept_ref):
                    story.shared_pages[page_key(versions)] = versions[-1].outlet
                    self.view.stories.put(story_id, story, self.generation)

    def replacement(self, withdrawn: Sequence[Trace]) -> Link | None:
        """The best article that is left in the clusters of these withdrawn ones."""
        traces = [self.locate(trace)[0] for trace in withdrawn]
        clusters = {trace.kept.event_id: trace.kept.ref for trace in traces}
        stories = filter(None, (self.view.stories[id] for id in dict.fromkeys(t.story_id for t in reversed(traces))))
        best = next(filter(None, (best_of_clusters(story, clusters, self.view) for story in stories)), None)
        return Link.to(best) if best else None

    def locate(self, trace: Trace) -> tuple[Trace, Story | None, Cluster | None]:
        """Where the article stands now, with its story and its cluster."""
        view = self.view
        view.read_around([trace])
        trace = view.current(trace)
        return trace, view.story(trace.story_id, trace.kept.ref), view.cluster(trace.kept.ref)

    def stories_of(self, versions: Sequence[Version]) -> dict[bytes, Ref]:
        """The stories that count a page with these versions, each with the ref of a kept article in it."""
        if not (traces := [each.trace for each in still_counted(versions) if each.trace]):
            return {}
        self.view.read_stories_of(traces)
        return {trace.story_id: trace.kept.ref for trace in map(self.view.current, traces)}

    def changed_states(self) -> tuple[list[ClusterState], list[StoryState]]:
        """Of every cluster and story that the draft has changed."""
        view = self.view
        clusters = [each.state() for each in view.clusters.changed().values()]
        return clusters, [story.state(id, view.sources) for id, story in view.stories.changed().items()]

    def theme_at(self, ref: Ref) -> Theme:
        """Of an article that the view has read. It is empty once the article is evicted or withdrawn."""
        article = self.view.articles[ref]
        return self.themes.of(article.fingerprint) if article and article.fingerprint else Theme({})

    def theme_of(self, story: Story, kept_ref: Ref) -> Weights:
        """`kept_ref` is that of any kept article in the story."""
        return story.theme or self.theme_at(kept_ref).weights

    def store_theme(self, story: Story) -> None:
        """A story of one cluster has no theme of its own, and needs one before it takes in another."""
        if not story.theme:
            cards = [each.kept for each in story.clusters if each.kept]
            self.view.read(articles=[card.ref for card in cards])
            for card in cards:
                story.theme = added(story.theme, self.theme_at(card.ref).weights)
                self._note_terms(story, card)

    def save_cluster(self, cluster: Cluster) -> None:
        head, slice_id = self.view.head, slice_of(cluster.kept.ref)
        cluster.version = max(cluster.version + 1, head.sequence)
        head.slices[slice_id].largest_cluster = max(head.slices[slice_id].largest_cluster, cluster.size)
        self.view.clusters.put(cluster.kept.ref, cluster, slice_id)

    def save_story(self, story_id: bytes, story: Story) -> None:
        head = self.view.head
        if head.forgotten > story.first_seen and story_id not in self._pruned:
            self._pruned.add(story_id)
            left = ((id, [ref for ref in refs if slice_of(ref) in head.slices]) for id, refs in story.roster.items())
            story.roster = {id: refs for id, refs in left if refs}
        story.version = max(story.version + 1, head.sequence)
        self.view.stories.put(story_id, story, self.generation)

    def _add_cluster(self, story: Story, kept: StoredArticle, match: Link, *, is_revision: bool) -> None:
        self.store_theme(story)
        theme = self.theme_of(story, match.ref)
        if is_revision:
            theme = removed(theme, self.theme_at(match.ref).weights)
            story.revise(match.event_id, match.ref, kept.card)
            if revised := self.view.cluster(match.ref):
                revised.is_replaced = True
                self.view.clusters.put(match.ref, revised, slice_of(match.ref))
        story.theme = added(theme, self.theme_at(kept.card.ref).weights)
        story.cluster_count += 1

    def _note_terms(self, story: Story, kept: Card) -> None:
        if story.theme and (listed := story.listed(kept.event_id)) and not listed.terms:
            listed.terms = self.theme_at(kept.ref).heaviest

    def _hide(self, trace: Trace, story: Story, cluster: Cluster | None) -> None:
        """The story stops showing the article, and chooses again among the rest."""
        story.hide(trace.article.event_id, trace.article.ref, trace.kept.event_id)
        if cluster and cluster.size > 0:
            members = showable(story, trace.kept.event_id, cluster, self.view)
            story.update(cluster, self.view.sources, (card for card in members if card.ref != trace.article.ref))
        refill(story, self.view)
        self.save_story(trace.story_id, story)

    def _hand_on_text(self, leaving: Ref, cluster: Cluster) -> None:
        """Exact copies have no fingerprint of their own. The first one takes over that of an article that leaves."""
        articles = self.view.articles
        copies = [each for each in cluster.members if each.text_ref == leaving != each.ref and articles[each.ref]]
        if copies and (original := articles[leaving]) and (heir := articles[copies[0].ref]):
            articles.put(heir.card.ref, replace(heir, fingerprint=original.fingerprint), slice_of(heir.card.ref))
            for each in copies:
                each.text_ref = heir.card.ref

    def _join_cluster(self, cluster: Cluster, article: StoredArticle, stored: StoredVerdict) -> Cluster:
        text_ref = article.card.ref if article.fingerprint or not stored.compared else stored.compared.ref
        member = Member(article.card.ref, text_ref)
        if cluster.has_room:
            self._add_sketch(cluster.members[0])
            self._add_sketch(member)
        cluster.add(member, article.card.source, article.time, self.view.read_card)
        if cluster.center_index and stored.center_id is None:
            stored.center_id = cluster.center.id
        self.save_cluster(cluster)
        return cluster

    def _add_sketch(self, member: Member) -> None:
        if member.sketch:
            return
        self.view.read(articles=[member.text_ref])
        if (text := self.view.articles[member.text_ref]) and text.fingerprint:
            member.sketch = self.sketches.of(text.fingerprint)
