"""The record of one link: its versions, and which of them an article repeats or may revise. Pure.

Most links are one page. A home page or a list page is shared by many, and their versions are all in its record.
"""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from newsfold.article import kept_body
from newsfold.index.entry import Entry
from newsfold.index.items import Item, Kinship
from newsfold.index.records import Stamp, Trace
from newsfold.index.versions import Outlines, Remover, Version

_MOST_VERSIONS, _IN_A_PART = 1024, 256
"""A record that outgrows the first number moves its oldest versions to a part. Only a withdrawal reads the parts."""
_MOST_SKIPPED, _MOST_TOMBSTONES = 8, 64
_REVISABLE = 3
"""If a link carries one text after another and no id tells them apart, only its latest few can be revised."""
_TURNS = 2
"""Two texts that take turns are each delivered this often."""


class Repeat(NamedTuple):
    """An article tells readers nothing, because of this version and by this rule."""

    version: Version | None
    """None if the page was withdrawn before any version came."""
    rule: str | None = None

    @property
    def rests_on_another_page(self) -> bool:
        """The version was dropped, so it counts only while the article that hid it is not withdrawn."""
        return bool(self.version and self.version.trace and self.version.trace.duplicate_of)


class Tombstone(Struct, array_like=True, gc=False):
    """A withdrawal, kept for the texts that are older than it and arrive after it."""

    stamp: Stamp | None
    item: Item = Item()
    edited: int = 0
    removed_by: Remover = ""

    def covers(self, entry: Entry, written: int) -> bool:
        """`written` is when the entry's text was written, or 0."""
        if self.item.kinship(entry.item) in (Kinship.OTHER_ID, Kinship.NEIGHBOURS):
            return False
        if self.edited and written:
            return written <= self.edited
        return bool(self.stamp and entry.stamp and not self.stamp.is_before(entry.stamp))


class Page(Struct, array_like=True, gc=False):
    versions: list[Version] = []
    old_withdrawal: Stamp | None = None
    """Index format 2 kept one withdrawal for the whole link. It becomes a tombstone when it is read."""
    skipped: list[Outlines] = []
    """Older texts that came too late to be delivered. A withdrawal covers them too."""
    tombstones: list[Tombstone] = []
    parts: int = 0

    def __post_init__(self) -> None:
        if self.old_withdrawal:
            self.tombstones, self.old_withdrawal = [Tombstone(self.old_withdrawal)], None

    def add(self, entry: Entry, trace: Trace | None) -> Version:
        number = self.versions[-1].number + 1 if self.versions else 1
        version = Version(number, trace, entry.raw, entry.outlines, entry.outlet_number, entry.stamp, key=entry.key)
        version.edited, version.published, version.item = entry.edited, entry.published, entry.item
        self.versions.append(version)
        self.keep_body(version, entry)
        return version

    def keep_body(self, version: Version, entry: Entry) -> None:
        """The entry is what its row now holds, so a later update that leaves the body out means this one."""
        if not entry.article.is_row:
            return
        for each in self.versions:
            if each.item == entry.item:
                each.packed_body = b""
        if not version.withdrawn and (body := kept_body(entry.article)):
            version.packed_body = zlib.compress(body.encode())

    def split_off_part(self) -> "Page | None":
        """If the record has too many versions, takes the oldest out as its next part."""
        if len(self.versions) <= _MOST_VERSIONS:
            return None
        part, self.versions = Page(self.versions[:_IN_A_PART]), self.versions[_IN_A_PART:]
        self.parts += 1
        return part

    def skip(self, entry: Entry) -> None:
        if entry.outlines not in self.skipped:
            self.skipped = [*self.skipped, entry.outlines][-_MOST_SKIPPED:]

    def bury(self, tombstone: Tombstone) -> None:
        self.tombstones = [*self.tombstones, tombstone][-_MOST_TOMBSTONES:]

    def tombstone_over(self, entry: Entry) -> Tombstone | None:
        if not self.tombstones:
            return None
        # A page keeps its date of publication when it is edited, so that date tells only of its first text.
        is_first_text = not any(each.trace for each in self.versions)
        written = entry.edited or (entry.published if is_first_text else 0)
        return next((each for each in reversed(self.tombstones) if each.covers(entry, written)), None)

    def numbered(self, number: int) -> Version | None:
        return next((each for each in reversed(self.versions) if each.number == number), None)

    def latest_form_of(self, event_id: bytes) -> Version | None:
        """That version or, if it was revised or released, the one that now stands in its place."""
        version = self.version_of(event_id)
        while version and version.replaced_by and (later := self.numbered(version.replaced_by)):
            version = later
        return version

    def version_of(self, event_id: bytes) -> Version | None:
        return next((v for v in self.versions if v.trace and v.trace.article.event_id == event_id), None)

    def held(self) -> list[Version]:
        return [each for each in self.versions if each.is_held]

    def versions_for(self, entry: Entry) -> list[Version]:
        """The versions that may be of the entry's page, oldest first. A withdrawn one counts under every key."""
        return [
            each
            for each in self.versions
            if (not each.is_brought_back_by(entry) if each.withdrawn else each.key == entry.key)
            and each.may_be_page_of(entry)
        ]

    def repeated_by(self, entry: Entry, stands: Callable[[Trace], bool]) -> Repeat | None:
        """Why the entry tells readers nothing. `stands` is false for a duplicate whose kept article was withdrawn."""
        own = self.versions_for(entry)
        current = _current(own, stands)
        if same := next((v for v in current if v.raw == entry.raw), None) or _first(
            current, Version.has_text_of, entry
        ):
            return Repeat(same)
        if whole := _first(current, _is_cut_off_to, entry):
            return Repeat(whole, "cut_off")
        if self.tombstone_over(entry):
            return Repeat(current[0] if current else None, "withdrawn_page")
        return _repeats_replaced(own, entry) or self._repeats_withdrawn(current, entry)

    def revisable(self, entry: Entry) -> list[Version]:
        """The versions that readers hold and that the entry may replace, most likely first."""
        held = [each for each in reversed(self.versions_for(entry)) if each.is_held]
        return ([each for each in held if each.kinship(entry) is Kinship.SAME] or held)[:_REVISABLE]

    def changed_back_from(self, entry: Entry) -> Version | None:
        """If the entry is a text that was replaced, the version that now stands in its place."""
        return _successor(self.versions_for(entry), Version.has_text_of, entry)

    def last_if_dropped(self, entry: Entry) -> Trace | None:
        """The last text of the entry's page, if that was dropped as a duplicate."""
        own = (each for each in reversed(self.versions_for(entry)) if each.kinship(entry) is not Kinship.OTHER_ID)
        last = next(own, None)
        return last.trace if last and not last.withdrawn and not last.was_delivered else None

    def live_versions(self, item: Item) -> list[Version]:
        """The versions of the page with this id and anchor that are not withdrawn."""
        live = (each for each in self.versions if not each.withdrawn and each.trace)
        return [each for each in live if each.item == item or each.item.kinship(item) is not Kinship.NEIGHBOURS]

    def _repeats_withdrawn(self, current: list[Version], entry: Entry) -> Repeat | None:
        """Other forms of a withdrawn text stay withdrawn. After an editor's withdrawal, so do edits of it."""
        is_back = any(each.is_held for each in current)
        for each in current:
            if not each.withdrawn:
                continue
            has_other_id = each.kinship(entry) is Kinship.OTHER_ID
            is_summary = each.is_shortened_to(entry) and not has_other_id
            was_skipped = entry.outlines in self.skipped and not (has_other_id and is_shared(self.versions))
            is_barred = each.removed_by == "editor" and not is_back and each.is_continued_by(entry)
            if is_summary or is_barred or was_skipped:
                return Repeat(each, "withdrawn_page")
        return None


def is_shared(versions: Sequence[Version]) -> bool:
    """Readers got two pages from this link, side by side."""
    items = [each.item for each in versions if each.was_delivered and not each.replaced_by]
    ids, anchors = {item.id for item in items} - {0}, {item.anchor for item in items} - {0}
    return len(ids) > 1 or len(anchors) > 1 or (len(items) > 1 and items[-1].is_on_home_page)


def _current(own: list[Version], stands: Callable[[Trace], bool]) -> list[Version]:
    """Newest first. A dropped text no longer counts once readers have got a later one with its id."""
    current: list[Version] = []
    delivered_since: set[int] = set()
    for each in reversed(own):
        is_last_dropped = not (each.was_delivered or each.replaced_by or each.item.id in delivered_since)
        if each.withdrawn or each.is_held or (is_last_dropped and each.trace and stands(each.trace)):
            current.append(each)
        if each.is_held:
            delivered_since.add(each.item.id)
    return current


def _is_cut_off_to(version: Version, entry: Entry) -> bool:
    """A publisher's own cut is an edit. A missing body never is."""
    is_edit = version.is_edited_by(entry) and entry.has_body and not version.withdrawn
    return version.holds_all_of(entry) and not is_edit


def _repeats_replaced(own: list[Version], entry: Entry) -> Repeat | None:
    """A feed goes on sending the teaser of an old text, and a cache goes on sending the old text itself."""
    changed_back = _successor(own, Version.has_text_of, entry)
    latest = changed_back or _successor(own, Version.holds_all_of, entry)
    if latest is None or (latest.is_edited_by(entry) and entry.has_body):
        return None
    if not changed_back or latest.holds_body_of(entry):
        return Repeat(latest, "cut_off")
    is_replay = any(each.trace and each.trace.article.event_id == entry.event_id for each in own)
    if latest.is_newer_than(entry) or is_replay:
        return Repeat(latest, "older_version")
    delivered = [each.outlines for each in own if each.was_delivered]
    if min(delivered.count(entry.outlines), delivered.count(latest.outlines)) >= _TURNS:
        return Repeat(latest, "alternating_versions")
    return None


def _first(versions: list[Version], fits: Callable[[Version, Entry], bool], entry: Entry) -> Version | None:
    return next((each for each in versions if fits(each, entry)), None)


def _successor(own: list[Version], fits: Callable[[Version, Entry], bool], entry: Entry) -> Version | None:
    """The version that stands in the place of the last replaced one which fits the entry."""
    latest = None
    for each in own:
        if (latest and latest.replaced_by == each.number) or (each.replaced_by and fits(each, entry)):
            latest = each
    return latest if latest and latest.is_held else None
