"""The index as one head describes it: its records, and the clusters and stories that they make."""

from collections.abc import Iterable
from string import hexdigits

from msgspec.msgpack import Decoder

from newsfold.index import layout
from newsfold.index.buckets import refs_with_id
from newsfold.index.head import Head
from newsfold.index.pages import Page
from newsfold.index.records import KnownText, StoredArticle, StoredVerdict, Trace
from newsfold.index.tables import ByName, ByRef, fetch
from newsfold.match.cards import Card, Sources
from newsfold.match.clusters import Cluster
from newsfold.match.stories import Story, outlet_number
from newsfold.store.protocol import Store

_ARTICLE, _CLUSTER, _STORY = Decoder(StoredArticle).decode, Decoder(Cluster).decode, Decoder(Story).decode
_VERDICT, _PAGE, _TEXT = Decoder(StoredVerdict).decode, Decoder(Page).decode, Decoder(KnownText).decode


class View:
    def __init__(
        self, store: Store, head: Head, sources: Sources, cache: dict[int, StoredArticle] | None = None
    ) -> None:
        self.store, self.head, self.sources = store, head, sources
        self.articles = ByRef(store, layout.ARTICLES, _ARTICLE, head.slices, cache)
        self.clusters = ByRef(store, layout.CLUSTERS, _CLUSTER, head.slices, None)
        self.verdicts = ByName(store, layout.VERDICTS, _VERDICT, head.slices)
        self.stories = ByName(store, layout.STORIES, _STORY, head.generations)
        self.pages = ByName(store, layout.PAGES, _PAGE, head.generations)
        self.texts = ByName(store, layout.TEXTS, _TEXT, head.generations)
        self.withdrawn = ByName(store, layout.WITHDRAWN, bool, head.generations if head.withdrawals else ())

    def fetch_around(self, refs: Iterable[int], cluster_refs: Iterable[int], story_ids: Iterable[bytes]) -> None:
        kept = set(cluster_refs)
        fetch((self.articles, kept.union(refs)), (self.clusters, kept), (self.stories, story_ids))

    def page(self, name: bytes) -> Page:
        """An empty one if it is not known."""
        if (page := self.pages[name]) is None:
            page = self.pages[name] = Page()
        return page

    def card(self, ref: int) -> Card | None:
        """None once the article is evicted or withdrawn."""
        article = self.articles[ref]
        return article.card if article and not article.card.withdrawn else None

    def stands(self, trace: Trace) -> bool:
        """Neither the article nor its kept one was withdrawn, so it may hide another."""
        is_withdrawn = self.withdrawn.get
        return not (
            self.head.withdrawals and (is_withdrawn(trace.article.event_id) or is_withdrawn(trace.kept.event_id))
        )

    def cluster(self, kept_ref: int) -> Cluster | None:
        """None once its kept article is evicted."""
        cluster = self.clusters[kept_ref]
        if cluster is None and (kept := self.articles[kept_ref]):
            cluster = Cluster.of(kept.card, kept.story_id, kept.key, kept.time, kept.sequence)
            self.clusters[kept_ref] = cluster
        return cluster

    def story(self, story_id: bytes, kept_ref: int) -> Story | None:
        """`kept_ref` is that of one of its clusters, which must not have been changed yet."""
        story = self.stories[story_id]
        if story is None and (cluster := self.cluster(kept_ref)):
            story = self.stories[story_id] = self.story_of(cluster)
        return story

    def story_of(self, cluster: Cluster) -> Story:
        """One that is only this cluster's kept article."""
        kept, time = cluster.kept, cluster.first_seen
        story = Story(cluster.key, time, time, cluster.version, 1, {outlet_number(kept): 1})
        story.update(cluster, self.sources)
        return story

    def with_id(self, id: str) -> list[StoredArticle]:
        """The articles that have this id or event id, oldest first."""
        refs = refs_with_id(self.store, self.head.slices, id)
        if len(id) == 24 and set(id) <= set(hexdigits) and (stored := self.verdicts[bytes.fromhex(id)]):
            refs.append(stored.ref)
        fetch((self.articles, refs))
        known = filter(None, self.articles.values())  # with those of this batch, which are in no bucket yet
        found = [each for each in known if each.card.id == id or each.card.event_id.hex() == id]
        return sorted(found, key=lambda article: article.sequence)
