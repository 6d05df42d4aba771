"""The writes of one batch, gathered in memory until they are committed together."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from newsfold.index import layout, timeline
from newsfold.index.entry import Entry
from newsfold.index.head import Head
from newsfold.index.index import Index
from newsfold.index.pages import Page, Repeat, Version
from newsfold.index.records import WITHDRAWAL, KnownText, Link, StoredArticle, StoredVerdict, Trace, encode, kind_of
from newsfold.index.tables import fetch
from newsfold.index.view import View
from newsfold.match.clusters import Cluster, Member
from newsfold.match.scorer import Scorer
from newsfold.match.stories import Story, outlet_number
from newsfold.store.protocol import Change

_RECRAWL = kind_of("duplicate", "recrawl")


class Draft(View):
    """Judging, restoring and converting all change the index through `enter`, `repeat` and `withdraw`."""

    def __init__(self, index: Index, head: Head, scorer: Scorer, now: float) -> None:
        super().__init__(index.store, head, index.sources, index.cache)
        self.change = Change()
        self.generation = 0
        self.pending: set[bytes] = set()
        """The event ids that are not published yet."""
        self._window, self._scorer, self._now = index.window, scorer, now
        self._sketches: dict[bytes, bytes] = {}
        self._pending: list[tuple[Entry, StoredVerdict]] = []

    def enter(self, entry: Entry, stored: StoredVerdict) -> None:
        """Store an article under its verdict. This fills in where it is, and its cluster's center."""
        number = self._file(entry, stored)
        slice_ = self.head.slices[number]
        stored.ref = ref = number << layout.NUMBER_BITS | slice_.size
        slice_.size += 1
        slice_.largest_cluster = slice_.largest_cluster or 1
        card, match, page = entry.card(ref), stored.match, self.page(entry.page)
        story_id, is_duplicate = stored.story_id or entry.event_id, stored.verdict == "duplicate"
        trace = Trace.of(Link.to(card), match if is_duplicate else None, story_id)
        matched = self.articles[match.ref] if match else None
        depth = matched.depth + (stored.reason != "revision" and not is_duplicate) if matched else 0
        article = StoredArticle(
            card=card,
            fingerprint=entry.fingerprint.packed if entry.fingerprint and stored.reason != "exact_copy" else b"",
            time=entry.time,
            sequence=stored.sequence,
            lane=entry.arrival.lane,
            position=entry.arrival.position,
            page=entry.page,
            cluster_ref=trace.kept.ref,
            key=entry.key,
            other_story=stored.story_id,
            depth=depth,
        )
        self.articles.put(ref, article, number)
        if earlier := page.version_of(entry.event_id):  # a replay whose verdict was evicted
            page.versions.remove(earlier)
        self._outdate(page, entry, stored)
        if match is None:
            self.clusters[ref] = self.stories[story_id] = None  # they follow from the article
        else:
            self._join_story(article, stored, match, is_new_page=not page.is_in_story(story_id))

        version = page.add(entry, trace, outlet_number(card))
        if match and stored.reason == "revision" and (replaced := page.version_of(match.event_id)):
            replaced.replaced_by = version.number
        self.pages.put(entry.page, page, self.generation)
        if entry.digest and not stored.flaw and (not matched or matched.key == entry.key):
            self._remember_text(entry.digest, trace, entry.time)

    def repeat(self, entry: Entry, repeat: Repeat, sequence: int | None = None) -> StoredVerdict:
        """Note a re-crawl. It joins no cluster, and leaves only a few bytes for its replay."""
        page, version = self.page(entry.page), repeat.version
        if version is None or repeat.rule == "withdrawn_page":  # its text is withdrawn too
            known = (each for each in page.versions if each.withdrawn and each.outlines == entry.outlines)
            version = next(known, None) or page.add(entry, version.trace if version else None, 0)
            version.withdrawn = True
        elif repeat.rule is None:
            version.note_crawl(entry)
        elif repeat.rule == "older_version":
            page.skip(entry)
        self.pages.put(entry.page, page, self.generation)
        cluster = self.cluster(version.trace.kept.ref) if version.trace else None
        stored = StoredVerdict(_RECRAWL, self.head.sequence if sequence is None else sequence, 0, version.number)
        stored.center_index, stored.rule = cluster.center_index if cluster else 0, repeat.rule
        self._file(entry, stored)
        return stored

    def withdraw(self, entry: Entry, names: Sequence[bytes], sequence: int, judged: int) -> StoredVerdict:
        """Take every version of these pages out of the index, but for ids and checksums."""
        stored = StoredVerdict(WITHDRAWAL, sequence, judged=judged, pages=list(names))
        self._file(entry, stored)
        self.head.withdrawals += 1
        for name in names:
            page = self.page(name)
            if not (page.withdrawal and entry.stamp and entry.stamp.is_before(page.withdrawal)):
                page.withdrawal = entry.stamp
            versions = [each for each in page.versions if each.withdrawn or not each.came_after(entry.stamp)]
            traces = list(dict.fromkeys(each.trace for each in versions if each.trace))
            self.fetch_traces(traces)
            for version in reversed(versions):  # a revision stands for the earlier versions in its story
                self._erase(page, version)
            stored.left += traces
            self.pages.put(name, page, self.generation)
        clusters = {trace.kept.event_id for trace in stored.left}
        stories = (self.stories[trace.story_id] for trace in reversed(stored.left))
        if best := next(filter(None, (story and story.best(self.sources, clusters) for story in stories)), None):
            stored.match = Link.to(best)
        return stored

    def leave(self, trace: Trace) -> None:
        """Take an article out of its cluster, which is all that a release does to the dropped one."""
        story, cluster = self.story(trace.story_id, trace.kept.ref), self.cluster(trace.kept.ref)
        if cluster:
            fetch((self.articles, [member.ref for member in cluster.members]))
            cluster.remove(trace.article.ref, self.card)
            self._save_cluster(cluster)
        if story:
            story.remove(trace.article.event_id, trace.kept.event_id)
            self._choose_again(story, trace)

    def fetch_traces(self, traces: Iterable[Trace]) -> None:
        listed = list(traces)
        self.fetch_around((t.article.ref for t in listed), (t.kept.ref for t in listed), (t.story_id for t in listed))

    def sketch(self, fingerprints: Iterable[bytes]) -> None:
        """Those that are likely to join a cluster, or to be joined. Many at once are far quicker."""
        if lacking := [each for each in set(fingerprints) if each and each not in self._sketches]:
            self._sketches.update(zip(lacking, self._scorer.sketches(lacking), strict=True))

    def finish(self, dropped: Iterable[str]) -> Change:
        for records in (
            self.articles,
            self.clusters,
            self.verdicts,
            self.stories,
            self.pages,
            self.texts,
            self.withdrawn,
        ):
            records.write(self.change)
        for name in dropped:
            self.change.drop.append(name)
            self.change.put.pop(name, None)
        for entry, stored in self._pending:
            self.change.table(layout.table(layout.PENDING, entry.arrival.lane))[entry.event_id] = encode(stored)
        return self.change

    def _file(self, entry: Entry, stored: StoredVerdict) -> int:
        """Gives its slice."""
        head = self.head
        number = timeline.open_slice(head, entry.time, self._window, self._now)
        head.sequence = max(head.sequence, stored.sequence + 1)
        head.slices[number].touched = head.generations[self.generation] = head.sequence - 1
        stored.time = entry.time
        self.verdicts.put(entry.event_id, stored, number)
        if entry.event_id in self.pending:
            self._pending.append((entry, stored))
        return number

    def _outdate(self, page: Page, entry: Entry, stored: StoredVerdict) -> None:
        """If the page's last text was dropped, no story is to show that any more."""
        last = next((each for each in reversed(page.versions) if each.key == entry.key), None)
        if last and not last.withdrawn and (trace := last.trace) and trace.duplicate_of:
            stored.left.append(trace)
            if story := self.story(trace.story_id, trace.kept.ref):
                story.outdate(trace.article.event_id)
                self._choose_again(story, trace)

    def _choose_again(self, story: Story, trace: Trace) -> None:
        if cluster := self.cluster(trace.kept.ref):
            refs = [member.ref for member in cluster.members]
            fetch((self.articles, refs))
            story.update(cluster, self.sources, filter(None, map(self.card, refs)))
        story.drop_empty_clusters()
        self._save_story(trace.story_id, story)

    def _join_story(self, article: StoredArticle, stored: StoredVerdict, match: Link, *, is_new_page: bool) -> None:
        card, time = article.card, article.time
        story, matched = self.story(article.story_id, match.ref), self.cluster(match.ref)
        if stored.verdict == "duplicate":
            cluster = matched and self._join_cluster(matched, article, stored)
            if story is None:  # only a digest of its kept article is left
                return
        else:
            self.clusters[card.ref] = None
            cluster = self.cluster(card.ref)
        if story is None:
            story, is_new_page = Story(article.key, time, time, 0), True
        if stored.reason == "revision":
            story.revise(match.event_id, card)
            if matched:
                matched.is_replaced = True
                self.clusters.put(match.ref, matched, layout.slice_of(match.ref))
        story.cluster_count += stored.verdict != "duplicate"
        story.first_seen, story.last_seen = min(story.first_seen, time), max(story.last_seen, time)
        if is_new_page:
            story.count_page(outlet_number(card), 1)
        if cluster:
            story.update(cluster, self.sources, [card])
        self._save_story(article.story_id, story)

    def _join_cluster(self, cluster: Cluster, article: StoredArticle, stored: StoredVerdict) -> Cluster:
        text_ref = article.card.ref if article.fingerprint or not stored.compared else stored.compared.ref
        member = Member(article.card.ref, text_ref)
        for each in (cluster.members[0], member) if cluster.has_room else ():
            if not each.sketch and (text := self.articles[each.text_ref]) and text.fingerprint:
                self.sketch([text.fingerprint])
                each.sketch = self._sketches[text.fingerprint]
        cluster.add(member, article.card.source, article.time, self.card)
        if cluster.center_index and stored.center_id is None:
            stored.center_id = cluster.center.id
        self._save_cluster(cluster)
        return cluster

    def _remember_text(self, digest: bytes, trace: Trace, time: int) -> None:
        """Make its exact copies known for 30 days from now, whatever its date. Each copy starts them again."""
        known = self.texts[digest]
        if known is None or not trace.duplicate_of or known.trace.kept != trace.kept or not self.stands(known.trace):
            kept = self.card(trace.kept.ref)
            known = KnownText(trace, time, kept.outlet if kept and self.sources.avoids(kept) else "")
        self.texts.put(digest, known, self.generation)

    def _erase(self, page: Page, version: Version) -> None:
        trace, was_withdrawn, version.withdrawn = version.trace, version.withdrawn, True
        if trace is None or was_withdrawn:
            return
        was_released = trace.duplicate_of and version.replaced_by
        ref = trace.article.ref
        if not was_released:
            self.leave(trace)
        if (story := self.story(trace.story_id, trace.kept.ref)) and not page.is_in_story(trace.story_id):
            story.count_page(version.outlet, -1)
        if article := self.articles[ref]:
            blank = replace(article, card=article.card.blank(), fingerprint=b"", adds=[])
            self.articles.put(ref, blank, layout.slice_of(ref))
        self.withdrawn.put(trace.article.event_id, True, self.generation)

    def _save_cluster(self, cluster: Cluster) -> None:
        number = layout.slice_of(cluster.kept.ref)
        slice_ = self.head.slices[number]
        cluster.version = max(cluster.version + 1, self.head.sequence)
        slice_.largest_cluster = max(slice_.largest_cluster, cluster.size)
        self.clusters.put(cluster.kept.ref, cluster, number)

    def _save_story(self, story_id: bytes, story: Story) -> None:
        story.version = max(story.version + 1, self.head.sequence)
        self.stories.put(story_id, story, self.generation)
