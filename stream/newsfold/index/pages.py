"""A page's versions, and which of them an article repeats or may revise. Pure."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from newsfold.index.entry import Entry
from newsfold.index.outlines import is_start, length, start_alike
from newsfold.index.records import Stamp, Trace

Outlines = tuple[bytes, bytes]
"""Of a title and a body."""

_MOST_VERSIONS, _MOST_SKIPPED = 1024, 8
_REVISABLE = 3
"""A page that carries one text after another is revised only in its latest few."""
_MOST_OF_CUT, _MOST_OF_OPENING = 0.9, 0.6
"""A text's start is a cut-off form of it up to this share: if it breaks off, and if it ends with a whole sentence."""


class Version(Struct, array_like=True, gc=False):
    number: int
    trace: Trace | None
    """None for a text that was withdrawn before it came."""
    raw: bytes
    outlines: Outlines
    outlet: int
    stamp: Stamp | None
    """Of its latest crawl."""
    age: int = 0
    """The milliseconds from its first crawl to that one."""
    edited: int = 0
    key: str = ""
    replaced_by: int = 0
    withdrawn: bool = False

    @property
    def was_delivered(self) -> bool:
        return bool(self.trace and not self.trace.duplicate_of)

    @property
    def is_held(self) -> bool:
        """Readers have it."""
        return self.was_delivered and not (self.replaced_by or self.withdrawn)

    @property
    def lacks_body(self) -> bool:
        return not length(self.outlines[1])

    def is_delivery_of(self, entry: Entry) -> bool:
        """It is this very entry, and readers still have it."""
        return self.is_held and self.trace is not None and self.trace.article.event_id == entry.event_id

    def note_crawl(self, entry: Entry) -> None:
        self.raw, self.edited = entry.raw, max(self.edited, entry.edited)
        if self.stamp and entry.stamp and self.stamp.is_before(entry.stamp):
            self.age, self.stamp = self.age + entry.stamp.produced - self.stamp.produced, entry.stamp

    def is_newer_than(self, entry: Entry) -> bool:
        if self.edited and entry.edited and self.edited != entry.edited:
            return self.edited > entry.edited
        return bool(entry.stamp and self.stamp and entry.stamp.is_before(self.stamp))

    def came_after(self, stamp: Stamp | None) -> bool:
        """Even its first crawl did."""
        own = self.stamp
        return bool(stamp and own and stamp.is_before(own) and stamp.produced < own.produced - self.age)

    def holds_body_of(self, entry: Entry) -> bool:
        """The entry's body is this one, cut off."""
        body, ours = entry.outlines[1], self.outlines[1]
        share = _MOST_OF_CUT if entry.news.is_cut else _MOST_OF_OPENING
        return length(body) < share * length(ours) and (not length(body) or is_start(body, ours))

    def holds_all_of(self, entry: Entry) -> bool:
        """The entry is this text, with its title or its body cut off."""
        (title, body), (our_title, our_body) = entry.outlines, self.outlines
        if title == our_title:
            return self.holds_body_of(entry)
        is_cut = entry.text.title.endswith("...") and is_start(title, our_title)
        return is_cut and (body == our_body or self.holds_body_of(entry))

    def is_summed_up_by(self, entry: Entry) -> bool:
        """A feed's summary or a search excerpt of a page must not take the place of its whole text."""
        (title, body), (our_title, our_body) = entry.outlines, self.outlines
        return title == our_title and not entry.is_whole and 2 * length(body) < length(our_body)

    def starts_like(self, entry: Entry) -> bool:
        (title, body), (our_title, our_body) = entry.outlines, self.outlines
        return bool(length(title) and title == our_title) or start_alike(our_body, body)


class Repeat(NamedTuple):
    version: Version | None
    """None if the page was withdrawn before any version came."""
    rule: str | None = None

    @property
    def rests_on_another_page(self) -> bool:
        """The version was dropped, so it counts only while the article that hid it is not withdrawn."""
        return bool(self.version and self.version.trace and self.version.trace.duplicate_of)


class Page(Struct, array_like=True, gc=False):
    versions: list[Version] = []
    withdrawal: Stamp | None = None
    skipped: list[Outlines] = []
    """Older texts that came too late to be delivered. A withdrawal covers them too."""

    def add(self, entry: Entry, trace: Trace | None, outlet: int) -> Version:
        number = self.versions[-1].number + 1 if self.versions else 1
        version = Version(number, trace, entry.raw, entry.outlines, outlet, entry.stamp, 0, entry.edited, entry.key)
        self.versions.append(version)
        del self.versions[:-_MOST_VERSIONS]
        return version

    def skip(self, entry: Entry) -> None:
        if entry.outlines not in self.skipped:
            self.skipped = [*self.skipped, entry.outlines][-_MOST_SKIPPED:]

    def numbered(self, number: int) -> Version | None:
        return next((each for each in reversed(self.versions) if each.number == number), None)

    def version_of(self, event_id: bytes) -> Version | None:
        return next((v for v in self.versions if v.trace and v.trace.article.event_id == event_id), None)

    def is_in_story(self, story_id: bytes) -> bool:
        return any(each.trace and each.trace.story_id == story_id and not each.withdrawn for each in self.versions)

    def repeated_by(self, entry: Entry, stands: Callable[[Trace], bool]) -> Repeat | None:
        """Why the entry tells readers nothing. `stands` is false for a duplicate whose kept article was withdrawn."""
        current = self._current(entry.key, stands)
        for version in current:
            if version.raw == entry.raw:
                return Repeat(version)
        for version in current:
            if version.outlines == entry.outlines:
                return Repeat(version)
        for version in current:
            if version.holds_all_of(entry):
                return Repeat(version, "cut_off")
        if self.withdrawal and entry.stamp and not self.withdrawal.is_before(entry.stamp):
            return Repeat(current[0] if current else None, "withdrawn_page")
        return self._repeats_replaced(entry) or self._repeats_withdrawn(entry, current)

    def changed_back_from(self, entry: Entry) -> Version | None:
        """If the entry is a text that was replaced, the version that now stands in its place."""
        return self._successor(entry, lambda each: each.outlines == entry.outlines)

    def held(self) -> list[Version]:
        return [each for each in self.versions if each.is_held]

    def last_if_dropped(self, key: str) -> Trace | None:
        """The page's last text, if that was dropped as a duplicate."""
        last = next((each for each in reversed(self.versions) if each.key == key), None)
        return last.trace if last and not last.withdrawn and not last.was_delivered else None

    def revisable(self, key: str) -> list[Version]:
        """Those that readers hold, newest first."""
        held = [each for each in self.held() if each.key == key]
        return held[: -_REVISABLE - 1 : -1]

    def _current(self, key: str, stands: Callable[[Trace], bool]) -> list[Version]:
        """Newest first. A dropped text no longer counts once readers have got a later one of the page."""
        current, delivered_since = [], False
        for each in reversed(self.versions):
            if each.withdrawn:
                current.append(each)
            elif each.key == key and not each.replaced_by:
                if each.was_delivered or (not delivered_since and each.trace and stands(each.trace)):
                    current.append(each)
                delivered_since |= each.was_delivered
        return current

    def _repeats_replaced(self, entry: Entry) -> Repeat | None:
        """A feed goes on sending the teaser of an old text, and a cache the old text itself."""
        if latest := self.changed_back_from(entry):
            if latest.holds_body_of(entry):
                return Repeat(latest, "cut_off")
            if latest.is_newer_than(entry) or self.version_of(entry.event_id):
                return Repeat(latest, "older_version")
            if min(map(self._times_delivered, (entry.outlines, latest.outlines))) >= 2:
                return Repeat(latest, "alternating_versions")
        elif latest := self._successor(entry, lambda each: each.holds_all_of(entry)):
            return Repeat(latest, "cut_off")
        return None

    def _repeats_withdrawn(self, entry: Entry, current: list[Version]) -> Repeat | None:
        for each in current:
            if each.withdrawn and (each.is_summed_up_by(entry) or entry.outlines in self.skipped):
                return Repeat(each, "withdrawn_page")
        return None

    def _successor(self, entry: Entry, fits: Callable[[Version], bool]) -> Version | None:
        """The version that stands in the place of the last replaced one which fits."""
        latest = None
        for each in self.versions:
            if (latest and latest.replaced_by == each.number) or (
                each.replaced_by and each.key == entry.key and fits(each)
            ):
                latest = each
        return None if latest is None or latest.withdrawn else latest

    def _times_delivered(self, outlines: Outlines) -> int:
        return sum(each.was_delivered and each.outlines == outlines for each in self.versions)
