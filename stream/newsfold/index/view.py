"""The index as one head describes it: its records, and the clusters and stories that they make.

Only the methods whose names start with `read` go to the store. All others use what was read before.
"""

from collections.abc import Iterable, Sequence
from string import hexdigits

from msgspec.msgpack import Decoder

from newsfold.corrections import Corrected
from newsfold.index import layout, tables
from newsfold.index.buckets import refs_with_ids
from newsfold.index.entry import Entry
from newsfold.index.head import Head
from newsfold.index.keys import digest
from newsfold.index.pages import Page
from newsfold.index.records import KnownText, StandIn, StoredArticle, StoredVerdict, Trace
from newsfold.index.tables import ByName, ByRef
from newsfold.index.versions import Version
from newsfold.match.cards import Card, Sources
from newsfold.match.clusters import Cluster
from newsfold.match.refs import Ref
from newsfold.match.stories import Story, outlet_number
from newsfold.store.protocol import Change, Store

_ARTICLE, _CLUSTER, _STORY = Decoder(StoredArticle).decode, Decoder(Cluster).decode, Decoder(Story).decode
_VERDICT, _PAGE, _TEXT = Decoder(StoredVerdict).decode, Decoder(Page).decode, Decoder(KnownText).decode
_CORRECTED = Decoder(Corrected).decode
_WITHDRAWN = Decoder(bool | StandIn).decode
_EVENT_ID_DIGITS = 24


class View:
    def __init__(
        self, store: Store, head: Head, sources: Sources, cache: dict[Ref, StoredArticle] | None = None
    ) -> None:
        self.store, self.head, self.sources = store, head, sources
        self.articles = ByRef(layout.ARTICLES, _ARTICLE, head.slices, cache)
        self.clusters = ByRef(layout.CLUSTERS, _CLUSTER, head.slices)
        self.verdicts = ByName(layout.VERDICTS, _VERDICT, head.verdict_tables())
        self.stories = ByName(layout.STORIES, _STORY, head.generations)
        self.pages = ByName(layout.PAGES, _PAGE, head.generations)
        self.texts = ByName(layout.TEXTS, _TEXT, head.generations)
        self.withdrawn = ByName(layout.WITHDRAWN, _WITHDRAWN, head.generations if head.withdrawals else ())
        self.corrections = ByName(layout.CORRECTIONS, _CORRECTED, head.generations)

    def read(
        self,
        *,
        articles: Iterable[Ref] = (),
        clusters: Iterable[Ref] = (),
        stories: Iterable[bytes] = (),
        verdicts: Iterable[bytes] = (),
        pages: Iterable[bytes] = (),
        texts: Iterable[bytes] = (),
        withdrawn: Iterable[bytes] = (),
        corrections: Iterable[bytes] = (),
    ) -> None:
        """Fetch those records that were not read yet, in one round trip. A cluster comes with its kept article."""
        kept = list(clusters)
        wanted = (
            (self.articles, [*articles, *kept]),
            (self.clusters, kept),
            (self.stories, stories),
            (self.verdicts, verdicts),
            (self.pages, pages),
            (self.texts, texts),
            (self.withdrawn, withdrawn),
            (self.corrections, corrections),
        )
        tables.read(self.store, wanted)

    def read_around(self, traces: Sequence[Trace]) -> None:
        """Fetch these articles, with their clusters and stories."""
        self.read(
            articles=[trace.article.ref for trace in traces],
            clusters=[trace.kept.ref for trace in traces],
            stories=[trace.story_id for trace in traces],
        )

    def read_standing(self, traces: Iterable[Trace]) -> None:
        """Fetch what `stands` needs to know of these articles."""
        if self.head.withdrawals:
            self.read(withdrawn=[link.event_id for trace in traces for link in (trace.article, trace.kept)])

    def read_ids(self, ids: Sequence[str]) -> None:
        """Fetch the articles that have these ids or event ids, for `with_id`."""
        event_ids = [bytes.fromhex(id) for id in ids if len(id) == _EVENT_ID_DIGITS and set(id) <= set(hexdigits)]
        self.read(verdicts=event_ids, pages=[digest("event", id) for id in ids])
        by_event_id = [stored.ref for event_id in event_ids if (stored := self.verdicts[event_id])]
        self.read(articles=by_event_id)
        own_ids = [article.card.id for ref in by_event_id if (article := self.articles[ref])]
        self.read(articles=refs_with_ids(self.store, self.head.slices, [*ids, *own_ids]))

    def read_whole_pages(self, names: Sequence[bytes]) -> None:
        """Fetch these links' records with their older parts, for `all_versions`."""
        self.read(pages=names)
        self.read(pages=[part for name in names for part in self.parts_of(name)])

    def read_card(self, ref: Ref) -> Card | None:
        if ref not in self.articles:
            self.read(articles=[ref])
        return self.card(ref)

    def write(self, change: Change) -> None:
        """Add every record that was put to the change."""
        kinds = self.articles, self.clusters, self.verdicts, self.stories, self.pages, self.texts, self.withdrawn
        for records in (*kinds, self.corrections):
            records.write(change)

    def verdict(self, entry: Entry) -> StoredVerdict:
        """Of an entry that has one."""
        stored = self.verdicts[entry.event_id]
        assert stored
        return stored

    def page(self, name: bytes) -> Page:
        """A page that is not known is an empty one."""
        if (page := self.pages[name]) is None:
            page = self.pages[name] = Page()
        return page

    def parts_of(self, name: bytes) -> list[bytes]:
        """The names of the records that hold a link's older versions, oldest first."""
        page = self.pages[name]
        return [digest("part", name.hex(), str(number)) for number in range(page.parts if page else 0)]

    def all_versions(self, name: bytes) -> list[Version]:
        parts = filter(None, (self.pages[each] for each in (*self.parts_of(name), name)))
        return [version for part in parts for version in part.versions]

    def stand_in(self, cluster_id: bytes) -> StandIn | None:
        found = self.withdrawn.get(cluster_id)
        return found if isinstance(found, StandIn) else None

    def card(self, ref: Ref) -> Card | None:
        """None once the article is evicted or withdrawn."""
        article = self.articles[ref]
        return article.card if article and not article.card.withdrawn else None

    def stands(self, trace: Trace) -> bool:
        """Neither the article nor its kept article was withdrawn, so it may hide another."""
        return not (self.withdrawn.get(trace.article.event_id) or self.withdrawn.get(trace.kept.event_id))

    def cluster(self, kept_ref: Ref) -> Cluster | None:
        """None once its kept article is evicted. A cluster of one article is not stored, so it is made here."""
        cluster = self.clusters[kept_ref]
        if cluster is None and (kept := self.articles[kept_ref]):
            cluster = Cluster.of(kept.card, kept.story_id, kept.key, kept.time, kept.sequence)
            self.clusters[kept_ref] = cluster
        return cluster

    def story(self, story_id: bytes, kept_ref: Ref) -> Story | None:
        """A story of one article is not stored, so it is made here, from the unchanged cluster at `kept_ref`."""
        story = self.stories[story_id]
        if story is None and (cluster := self.cluster(kept_ref)):
            time = cluster.first_seen
            story = Story(cluster.key, time, time, cluster.version, 1, {outlet_number(cluster.kept): 1})
            story.update(cluster, self.sources)
            self.stories[story_id] = story
        return story

    def with_id(self, id: str) -> list[StoredArticle]:
        """Of the articles that were read or entered, those with this id or event id, oldest first."""
        known = filter(None, self.articles.values())
        found = [each for each in known if each.card.id == id or each.card.event_id.hex() == id]
        return sorted(found, key=lambda article: article.sequence)
