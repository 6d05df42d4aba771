"""A page's versions, and which of them an article repeats or may revise. Pure."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from newsfold.index.entry import Entry
from newsfold.index.outlines import is_start, length, shared_start
from newsfold.index.records import Trace

_MOST_VERSIONS = 1024
_REVISABLE = 3
"""A page that carries one text after another is revised only in its latest few."""
_MOST_OF_CUT, _MOST_OF_OPENING = 0.9, 0.6
"""A text's start is a cut-off form of it up to this share: if it breaks off, and if it ends with a whole sentence."""


class Version(Struct, array_like=True, omit_defaults=True, gc=False):
    number: int
    trace: Trace | None
    """None for a text that was withdrawn before it came."""
    raw: bytes
    outlines: tuple[bytes, bytes]
    outlet: int
    produced: int
    """The Kafka timestamp of its latest crawl."""
    edited: int = 0
    key: str = ""
    replaced_by: int = 0
    withdrawn: bool = False

    @property
    def was_delivered(self) -> bool:
        return bool(self.trace and not self.trace.duplicate_of)

    @property
    def lacks_body(self) -> bool:
        return not length(self.outlines[1])

    def is_newer_than(self, entry: Entry) -> bool:
        if self.edited and entry.edited and self.edited != entry.edited:
            return self.edited > entry.edited
        return 0 < entry.produced < self.produced

    def holds_all_of(self, entry: Entry) -> bool:
        """The entry is this text, cut off."""
        (title, body), (our_title, our_body) = entry.outlines, self.outlines
        share = _MOST_OF_CUT if entry.news.is_cut else _MOST_OF_OPENING
        is_cut = not length(body) or (is_start(body, our_body) and length(body) <= share * length(our_body))
        title_fits = title == our_title or (entry.text.title.endswith("...") and is_start(title, our_title))
        return title_fits and (is_cut or body == our_body)

    def is_summed_up_by(self, entry: Entry) -> bool:
        """A feed's summary or a search excerpt of a page must not take the place of its whole text."""
        (title, body), (our_title, our_body) = entry.outlines, self.outlines
        return title == our_title and not entry.news.is_whole and 2 * length(body) < length(our_body)

    def starts_like(self, entry: Entry) -> bool:
        (title, body), (our_title, our_body) = entry.outlines, self.outlines
        return bool(length(title) and title == our_title) or 4 * shared_start(body, our_body) > length(our_body)


class Repeat(NamedTuple):
    version: Version | None
    """None if the page was withdrawn before any version came."""
    rule: str | None = None


class Page(Struct, array_like=True, omit_defaults=True, gc=False):
    versions: list[Version] = []
    withdrawal: tuple[int, str] | None = None
    """The Kafka timestamp and the lane of the last one."""

    def add(self, entry: Entry, trace: Trace | None, outlet: int) -> Version:
        number = self.versions[-1].number + 1 if self.versions else 1
        version = Version(number, trace, entry.raw, entry.outlines, outlet, entry.produced, entry.edited, entry.key)
        self.versions.append(version)
        del self.versions[:-_MOST_VERSIONS]
        return version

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
        if self._came_before_withdrawal(entry):
            return Repeat(current[0] if current else None, "withdrawn_page")
        if latest := self.changed_back_from(entry):
            if latest.withdrawn:
                return Repeat(latest)
            if latest.is_newer_than(entry) or self.version_of(entry.event_id):
                return Repeat(latest, "older_version")
            if min(map(self._times_delivered, (entry.outlines, latest.outlines))) >= 2:
                return Repeat(latest, "alternating_versions")
        return None

    def changed_back_from(self, entry: Entry) -> Version | None:
        """If the entry is a text that was replaced, the version that now stands in its place."""
        latest = None
        for each in self.versions:
            is_same = each.replaced_by and each.key == entry.key and each.outlines == entry.outlines
            if is_same or (latest and latest.replaced_by == each.number):
                latest = each
        return latest

    def revisable(self, key: str) -> list[Version]:
        """Those that readers hold, newest first."""
        held = [v for v in self.versions if v.key == key and v.was_delivered and not (v.replaced_by or v.withdrawn)]
        return held[: -_REVISABLE - 1 : -1]

    def _current(self, key: str, stands: Callable[[Trace], bool]) -> list[Version]:
        """Newest first. A dropped text no longer counts once readers have got a later one of the page."""
        current, delivered_since = [], False
        for each in reversed(self.versions):
            if each.key != key or each.replaced_by:
                continue
            if each.withdrawn or each.was_delivered or (not delivered_since and each.trace and stands(each.trace)):
                current.append(each)
            delivered_since |= each.was_delivered
        return current

    def _came_before_withdrawal(self, entry: Entry) -> bool:
        """It was produced first, and took longer on another partition."""
        if self.withdrawal is None:
            return False
        produced, lane = self.withdrawal
        return lane != entry.arrival.lane and 0 < entry.produced <= produced

    def _times_delivered(self, outlines: tuple[bytes, bytes]) -> int:
        return sum(each.was_delivered and each.outlines == outlines for each in self.versions)
