"""The writes of one batch, gathered in memory until they are committed together."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from newsfold.index import layout, timeline
from newsfold.index.entry import Entry
from newsfold.index.groups import Groups
from newsfold.index.pages import Page, Repeat, Tombstone, is_shared
from newsfold.index.records import WITHDRAWAL, KnownText, Link, StoredArticle, StoredVerdict, Trace, encode, kind_of
from newsfold.index.regroup import merge
from newsfold.index.replacements import replace_withdrawn
from newsfold.index.versions import Remover, Version, still_counted
from newsfold.index.view import View
from newsfold.match.refs import Ref, ref_at, slice_of
from newsfold.match.scorer import Scorer
from newsfold.store.protocol import Change

_RECRAWL = kind_of("duplicate", "recrawl")


class Draft:
    """Judging, restoring and converting all change the index through `enter`, `repeat` and `withdraw`.

    Each change shows in the view at once. The view must have read an entry's page, and the text of one that is entered.
    """

    def __init__(
        self, view: View, scorer: Scorer, window: int, generation: int, now: float, *, with_openings: bool
    ) -> None:
        self.view, self.scorer, self.generation, self._with_openings = view, scorer, generation, with_openings
        self.groups = Groups(view, scorer, generation)
        self.change = Change()
        self._slices = timeline.OpenSlices(view.head, window, now)

    def enter(self, entry: Entry, stored: StoredVerdict) -> None:
        """Store an article under its verdict. This fills in the verdict's ref and its cluster's center."""
        view, match = self.view, stored.match
        stored.ref = self._next_ref(self._file(entry, stored))
        card, page = entry.card(stored.ref), view.page(entry.page)
        story_id, is_duplicate = stored.story_id or entry.event_id, stored.verdict == "duplicate"
        trace = Trace.of(Link.to(card), match if is_duplicate else None, story_id)
        if match:
            view.read(articles=[match.ref])
        matched = view.articles[match.ref] if match else None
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
        )
        if self._with_openings and article.fingerprint and not is_duplicate:
            article.opening = entry.opening
        view.articles.put(stored.ref, article, slice_of(stored.ref))

        if earlier := page.version_of(entry.event_id):  # a replay whose verdict was evicted
            page.versions.remove(earlier)
        if outdated := page.last_if_dropped(entry):
            stored.left.append(outdated)
            self.groups.outdate(outdated)
        for merged in stored.merged:
            merge(self.groups, merged, story_id)
        if match:
            self.groups.join_story(article, stored, match, page.live_versions(entry.item))
        else:
            self.groups.start_story(article)

        version = page.add(entry, trace)
        self.groups.note_if_shared(page.live_versions(entry.item))
        if match and stored.reason == "revision" and (replaced := page.version_of(match.event_id)):
            replaced.replaced_by = version.number
        self._save_page(entry.page, page)
        if entry.digest and not stored.flaw and (not matched or matched.key == entry.key):
            self._remember_text(entry.digest, trace, stored)

    def repeat(self, entry: Entry, repeat: Repeat, sequence: int) -> StoredVerdict:
        """Note a re-crawl. It joins no cluster, and leaves only a few bytes for its replay."""
        view = self.view
        page, version = view.page(entry.page), repeat.version
        if version is None or repeat.rule == "withdrawn_page":  # its text is withdrawn too
            known = (each for each in page.versions if each.withdrawn and each.outlines == entry.outlines)
            cause = page.tombstone_over(entry) or version
            version = next(known, None) or page.add(entry, version.trace if version else None)
            version.withdraw(cause.removed_by if cause else "", cause.edited if cause else 0)
        elif repeat.rule is None:
            version.note_crawl(entry)
            page.keep_body(version, entry)
        elif repeat.rule == "older_version":
            page.skip(entry)
        self._save_page(entry.page, page)
        stored = StoredVerdict(_RECRAWL, sequence, version=version.number, rule=repeat.rule)
        if version.trace:
            view.read(clusters=[version.trace.kept.ref])
            cluster = view.cluster(version.trace.kept.ref)
            stored.center_index = cluster.center_index if cluster else 0
        self._file(entry, stored)
        return stored

    def withdraw(self, entry: Entry, taken: Mapping[bytes, list[Version]], sequence: int, judged: int) -> StoredVerdict:
        """Take these versions of these links out of the index. Only their ids and checksums stay."""
        view = self.view
        stored = StoredVerdict(WITHDRAWAL, sequence, judged=judged, pages=list(taken))
        self._file(entry, stored)
        view.head.withdrawals += 1
        erased: list[Trace] = []
        for name, versions in taken.items():
            page, traces = view.page(name), list(dict.fromkeys(each.trace for each in versions if each.trace))
            if versions or entry.item.is_named or not is_shared(page.versions):
                item = versions[-1].item if versions else entry.item
                page.bury(Tombstone(entry.stamp, item, entry.edited, _remover(entry)))
            view.read_around(traces)
            erased += [each.trace for each in still_counted(versions) if each.trace and not each.withdrawn]
            self._erase(page, [each for each in versions if not each.withdrawn])
            for version in versions:
                version.withdraw(_remover(entry), entry.edited)
            stored.left += traces
            for part in (*view.parts_of(name), name):
                view.pages.put(part, view.page(part), self.generation)
        stored.match = replace_withdrawn(erased, entry.event_id, view, self.groups, self.generation)
        return stored

    def finish(self, dropped: Iterable[str] = (), *, unpublished: Iterable[Entry] = ()) -> Change:
        """The whole change, which also drops these tables.

        The verdicts of `unpublished` entries are copied to a table that is never evicted, so that a replay finds them.
        """
        self.view.write(self.change)
        for table in dropped:
            self.change.drop.append(table)
            self.change.put.pop(table, None)
        for entry in unpublished:
            if stored := self.view.verdicts[entry.event_id]:
                self.change.table(layout.table(layout.UNPUBLISHED, entry.arrival.lane))[entry.event_id] = encode(stored)
        return self.change

    def _file(self, entry: Entry, stored: StoredVerdict) -> int:
        """Store the verdict, and give the id of the entry's slice."""
        head, slice_id = self.view.head, self._slices.at(entry.time)
        slice_ = head.slices[slice_id]
        head.sequence = max(head.sequence, stored.sequence + 1)
        slice_.touched = head.generations[self.generation] = head.sequence - 1
        stored.time = entry.time
        self.view.verdicts.put(entry.event_id, stored, slice_.shared_verdicts or slice_id)
        return slice_id

    def _next_ref(self, slice_id: int) -> Ref:
        slice_ = self.view.head.slices[slice_id]
        slice_.size += 1
        slice_.largest_cluster = slice_.largest_cluster or 1
        return ref_at(slice_id, slice_.size - 1)

    def _remember_text(self, digest: bytes, trace: Trace, stored: StoredVerdict) -> None:
        """Make the exact copies of a text known for 30 days, whatever its date. Each copy starts the 30 days again."""
        view = self.view
        known = view.texts[digest]
        if not (
            known and stored.reason == "exact_copy" and known.trace.kept == trace.kept and view.stands(known.trace)
        ):
            kept = view.card(trace.kept.ref)
            known = KnownText(trace, stored.time, kept.outlet if kept and view.sources.avoids(kept) else "")
        view.texts.put(digest, known, self.generation)

    def _save_page(self, name: bytes, page: Page) -> None:
        self.view.pages.put(name, page, self.generation)
        if part := page.split_off_part():
            self.view.pages.put(self.view.parts_of(name)[-1], part, self.generation)

    def _erase(self, page: Page, versions: Sequence[Version]) -> None:
        """Take versions of one page out of their clusters and stories, and blank their articles."""
        view = self.view
        for version in reversed(versions):  # a revision stands for the earlier versions in its story
            version.withdrawn = True
            if (trace := version.trace) is None:
                continue
            if not version.was_released:
                self.groups.leave(trace)
            if article := view.articles[ref := trace.article.ref]:
                blank = replace(article, card=article.card.blank(), fingerprint=b"", adds=[], opening="")
                view.articles.put(ref, blank, slice_of(ref))
            view.withdrawn.put(trace.article.event_id, True, self.generation)
        self.groups.uncount_page(page, versions)


def _remover(withdrawal: Entry) -> Remover:
    article = withdrawal.article
    return "editor" if article.by_editor else "database" if article.is_row else "dated" if withdrawal.edited else ""
