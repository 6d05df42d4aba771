"""The index as one head describes it: its records, and the clusters and stories that they make.

Only the methods whose names start with `read` go to the store. All others use what was read before.
"""

from collections.abc import Iterable, Sequence
from string import hexdigits

from msgspec.msgpack import Decoder

from newsfold.index import layout, tables
from newsfold.index.buckets import refs_with_ids
from newsfold.index.entry import Entry
from newsfold.index.head import Head
from newsfold.index.keys import digest
from newsfold.index.pages import Page
from newsfold.index.records import KnownText, Link, StandIn, StoredArticle, StoredCorrection, StoredVerdict, Trace
from newsfold.index.tables import ByName, ByRef
from newsfold.index.versions import Version
from newsfold.match.cards import Card, Sources
from newsfold.match.clusters import Cluster
from newsfold.match.refs import Ref
from newsfold.match.stories import Story
from newsfold.store.protocol import Change, Store

_ARTICLE, _CLUSTER, _STORY = Decoder(StoredArticle).decode, Decoder(Cluster).decode, Decoder(Story).decode
_VERDICT, _PAGE, _TEXT = Decoder(StoredVerdict).decode, Decoder(Page).decode, Decoder(KnownText).decode
_CORRECTION, _TRACE = Decoder(StoredCorrection).decode, Decoder(Trace).decode
_WITHDRAWN = Decoder(bool | StandIn).decode
_EVENT_ID_DIGITS = 24


def is_event_id(id: str) -> bool:
    return len(id) == _EVENT_ID_DIGITS and set(id) <= set(hexdigits)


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
        self.moved = ByName(layout.MOVED, _TRACE, head.generations if head.moves else ())
        self.corrections = ByName(layout.CORRECTIONS, _CORRECTION, head.generations)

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
        """Fetch those records that were not read yet, in one round trip. A cluster comes with its kept article.

        A story that was merged comes with the one that took it in, which takes another round trip.
        """
        kept, stories = list(clusters), list(stories)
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
        while stories := [story.merged_into for id in stories if (story := self.stories[id]) and story.merged_into]:
            tables.read(self.store, [(self.stories, stories)])

    def read_around(self, traces: Sequence[Trace]) -> None:
        """Fetch these articles, with the clusters and stories that they are now in."""
        traces = self._read_moves(traces)
        self.read(
            articles=[trace.article.ref for trace in traces],
            clusters=[trace.kept.ref for trace in traces],
            stories=[trace.story_id for trace in traces],
        )

    def read_stories_of(self, traces: Sequence[Trace]) -> None:
        """Fetch what `current` needs to know of these articles."""
        self.read(stories={trace.story_id for trace in self._read_moves(traces)})

    def read_story(self, story_id: bytes) -> Story | None:
        """The story that has this id, or that took it in. None if the index knows no such story."""
        self.read(stories=[story_id])
        story_id = self.story_now(story_id)
        if story := self.stories[story_id]:
            return story
        self.read(verdicts=[story_id])
        if (first := self.verdicts[story_id]) is None or first.story_id or not first.ref:
            return None
        self.read(clusters=[first.ref])
        return self.story(story_id, first.ref)

    def read_standing(self, traces: Iterable[Trace]) -> None:
        """Fetch what `stands` needs to know of these articles."""
        if self.head.withdrawals:
            moved = self._read_moves(list(traces))
            self.read(withdrawn=[link.event_id for trace in moved for link in (trace.article, trace.kept)])

    def read_ids(self, ids: Sequence[str]) -> None:
        """Fetch the articles that have these ids or event ids, for `with_id`."""
        event_ids = [bytes.fromhex(id) for id in ids if is_event_id(id)]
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
        for records in (*kinds, self.moved, self.corrections):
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
        return not (self.withdrawn.get(trace.article.event_id) or self.withdrawn.get(self._moved(trace).kept.event_id))

    def story_now(self, story_id: bytes) -> bytes:
        """The id of the story after all its merges."""
        while (story := self.stories.get(story_id)) and story.merged_into:
            story_id = story.merged_into
        return story_id

    def current(self, trace: Trace) -> Trace:
        """Where an article stands after the merges, moves and folds since this trace of it was stored."""
        trace = self._moved(trace)
        story_id = self.story_now(trace.story_id)
        return trace if story_id == trace.story_id else Trace.of(trace.article, trace.duplicate_of, story_id)

    def kept_now(self, article: StoredArticle) -> tuple[StoredArticle | None, bytes]:
        """The kept article of the cluster that an article is now in, unless that is evicted, and its story's id."""
        kept = self.articles[article.cluster_ref]
        if kept and self.moved.get(kept.card.event_id):
            trace = self.current(Trace.of(Link.to(kept.card), None, kept.story_id))
            return self.articles[trace.kept.ref], trace.story_id
        return kept, self.story_now(article.story_id)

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
            story = self.stories[story_id] = Story.of(cluster)
        return story

    def with_id(self, id: str) -> list[StoredArticle]:
        """Of the articles that were read or entered, those with this id or event id, oldest first."""
        known = filter(None, self.articles.values())
        found = [each for each in known if each.card.id == id or each.card.event_id.hex() == id]
        return sorted(found, key=lambda article: article.sequence)

    def _moved(self, trace: Trace) -> Trace:
        """With the kept article and the story that editors have given its cluster."""
        while to := self.moved.get(cluster_id := trace.kept.event_id):
            trace = Trace.of(
                trace.article, None if to.kept.event_id == trace.article.event_id else to.kept, to.story_id
            )
            if to.kept.event_id == cluster_id:
                break
        return trace

    def _read_moves(self, traces: Sequence[Trace]) -> Sequence[Trace]:
        """Gives the traces as `_moved` does. A cluster may have been folded into one that was moved later."""
        while self.head.moves:
            traces = list(map(self._moved, traces))
            if not (unread := [each.kept.event_id for each in traces if each.kept.event_id not in self.moved]):
                break
            tables.read(self.store, [(self.moved, unread)])
        return traces
