"""One text that a link has had, and what it is to a new article on the same link. Pure."""

import zlib
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from newsfold.index.entry import Entry
from newsfold.index.items import Item, Kinship
from newsfold.index.layout import DAY
from newsfold.index.outlines import is_start, length, start_alike
from newsfold.index.records import Stamp, Trace

Outlines = tuple[bytes, bytes]
"""Of a title and a body."""

Remover = Literal["", "database", "dated", "editor"]
"""Who withdrew a page: a crawler, a database that deleted its row, a feed that said when, or an editor."""

_MOST_OF_CUT, _MOST_OF_OPENING = 0.9, 0.6
"""A text's start is a cut-off form of it up to this share: if it breaks off, and if it ends with a whole sentence."""
_MOST_OF_SUMMARY, _MOST_OF_LONG_SUMMARY = 0.5, 0.25
"""A summary has up to this share of its page's length: if it is a few lines, and if it could be a report by itself."""
_HALF_HOUR = 1800
_MIDNIGHTS = {"ko": 15 * 3600, "zh": 16 * 3600}
"""In UTC, for the zone that a date in this language gets by default."""


class Version(Struct, array_like=True, omit_defaults=True, gc=False):
    number: int
    trace: Trace | None
    """None for a text that was withdrawn before it came."""
    raw: bytes
    outlines: Outlines
    outlet: int
    """A checksum of its source or, without one, its host. Unlike its card, this outlasts the window."""
    stamp: Stamp | None
    """Of its latest crawl."""
    age: int = 0
    """The milliseconds from its first crawl to that one."""
    edited: int = 0
    """Its `updated_at` or, if that is later, the time that a feed gave for its withdrawal."""
    key: str = ""
    replaced_by: int = 0
    withdrawn: bool = False
    item: Item = Item()
    """As its latest crawl gave it."""
    published: int = 0
    removed_by: Remover = ""
    packed_body: bytes = b""
    """Only the newest version of a database's row has it."""

    @property
    def body(self) -> str:
        return zlib.decompress(self.packed_body).decode()

    @property
    def was_delivered(self) -> bool:
        return bool(self.trace and not self.trace.duplicate_of)

    @property
    def was_released(self) -> bool:
        """It has left its cluster and its story. The version in `replaced_by` stands for it."""
        return bool(self.trace and self.trace.duplicate_of and self.replaced_by)

    @property
    def is_held(self) -> bool:
        """Readers have it."""
        return self.was_delivered and not (self.replaced_by or self.withdrawn)

    @property
    def lacks_body(self) -> bool:
        return not length(self.outlines[1])

    def note_crawl(self, entry: Entry) -> None:
        self.raw, self.edited = entry.raw, max(self.edited, entry.edited)
        self.published = max(self.published, entry.published)
        self.item = Item(
            entry.item.id or self.item.id, self.item.anchor or entry.item.anchor, entry.item.is_on_home_page
        )
        if self.stamp and entry.stamp and self.stamp.is_before(entry.stamp):
            self.age, self.stamp = self.age + entry.stamp.produced - self.stamp.produced, entry.stamp

    def withdraw(self, remover: Remover, edited: int) -> None:
        """No later withdrawal makes an editor's easier to undo."""
        self.withdrawn, self.edited = True, max(self.edited, edited)
        self.removed_by = "editor" if self.removed_by == "editor" else remover
        if self.removed_by != "database":  # which may bring the row back without sending its body
            self.packed_body = b""

    # Is it the same page?

    def kinship(self, entry: Entry) -> Kinship:
        if entry.item.id and self.trace and self.trace.article.id == entry.article.id:
            return Kinship.SAME
        return self.item.kinship(entry.item)

    def may_be_page_of(self, entry: Entry) -> bool:
        """A neighbour counts too if it has this very text and date, because then only its id has changed."""
        if self.kinship(entry) is not Kinship.NEIGHBOURS:
            return True
        is_issued_again = self.item != entry.item and 0 < self.published < entry.published
        return self.has_text_of(entry) and not is_issued_again

    def is_row_of(self, entry: Entry) -> bool:
        """It is what the entry's row held until now."""
        return entry.article.is_row and bool(self.packed_body) and self.kinship(entry) is Kinship.SAME

    def is_delivery_of(self, entry: Entry) -> bool:
        """It is this very entry, and readers still have it."""
        return self.is_held and self.trace is not None and self.trace.article.event_id == entry.event_id

    # Which is newer?

    def has_other_date_than(self, entry: Entry) -> bool:
        """Both dates of publication are known, and the earlier one is not just the day of the later one."""
        earlier, later = sorted((self.published, entry.published))
        if not 0 < earlier < later:
            return False
        is_midnight = earlier % DAY == _MIDNIGHTS.get(entry.text.language, 0)
        return not is_midnight or may_be_a_day(later) or later - earlier >= DAY

    def is_edited_by(self, entry: Entry) -> bool:
        """The publisher says that the entry is newer: by its time of edit, or as the next change to the same row."""
        if self.edited and entry.edited and self.edited != entry.edited:
            return entry.edited > self.edited
        return self.is_row_of(entry)

    def is_newer_than(self, entry: Entry) -> bool:
        """By `updated_at`, else by the dates that one outlet gave them, and else by their order in Kafka."""
        if self.edited and entry.edited and self.edited != entry.edited:
            return self.edited > entry.edited
        if self.outlet == entry.outlet_number and self.has_other_date_than(entry):
            return self.published > entry.published
        return bool(entry.stamp and self.stamp and entry.stamp.is_before(self.stamp))

    def came_after(self, withdrawal: Entry) -> bool:
        """It was edited after the time that the withdrawal gives, or was first produced after the withdrawal."""
        if withdrawal.edited and self.edited:
            return self.edited > withdrawal.edited
        own, stamp = self.stamp, withdrawal.stamp
        return bool(stamp and own and stamp.is_before(own) and stamp.produced < own.produced - self.age)

    def is_brought_back_by(self, entry: Entry) -> bool:
        """Only the one who withdrew a text can bring it back, and a crawl is not that."""
        if self.removed_by == "database":
            return entry.article.is_row
        return self.removed_by == "dated" and self.is_edited_by(entry)

    # Is it the same text?

    def has_text_of(self, entry: Entry) -> bool:
        return self.raw == entry.raw or self.outlines == entry.outlines

    def has_title_of(self, entry: Entry) -> bool:
        return self.outlines[0] == entry.outlines[0]

    def holds_body_of(self, entry: Entry) -> bool:
        """The entry's body is this one, cut off or left out."""
        body, ours = entry.outlines[1], self.outlines[1]
        share = _MOST_OF_CUT if entry.news.is_cut else _MOST_OF_OPENING
        return length(body) < share * length(ours) and (not length(body) or is_start(body, ours))

    def holds_all_of(self, entry: Entry) -> bool:
        """The entry is this text, with its title or its body cut off."""
        if self.has_title_of(entry):
            return self.holds_body_of(entry)
        (title, body), (our_title, our_body) = entry.outlines, self.outlines
        is_cut = entry.text.title.endswith("...") and is_start(title, our_title)
        return is_cut and (body == our_body or self.holds_body_of(entry))

    def is_start_of(self, entry: Entry) -> bool:
        """The entry is this text with more added."""
        return self.has_title_of(entry) and is_start(self.outlines[1], entry.outlines[1])

    def dwarfs(self, entry: Entry) -> bool:
        """The entry is so much shorter that it may be a summary of this text, or a notice in its place."""
        most = _MOST_OF_LONG_SUMMARY if entry.is_whole else _MOST_OF_SUMMARY
        return length(entry.outlines[1]) < most * length(self.outlines[1])

    def is_shortened_to(self, entry: Entry) -> bool:
        return self.has_title_of(entry) and self.dwarfs(entry)

    def is_continued_by(self, entry: Entry) -> bool:
        """The entry is an edit of this text, as far as checksums can tell.

        Notices from one template share a title or a start, so that is enough only if an id or a date agrees.
        """
        kinship = self.kinship(entry)
        has_title = length(self.outlines[0]) > 0 and self.has_title_of(entry)
        has_start = start_alike(self.outlines[1], entry.outlines[1])
        is_other_date = self.has_other_date_than(entry)
        if kinship is Kinship.SAME or (kinship is Kinship.UNKNOWN and not is_other_date):
            return has_title or has_start
        return has_title and has_start and (entry.is_whole or not is_other_date)


def may_be_a_day(published: int) -> bool:
    """A date with no time of day is stored as midnight, in some time zone."""
    return published % _HALF_HOUR == 0


def still_counted(versions: Sequence[Version]) -> list[Version]:
    """Without those that a release has left behind: the dropped version, and those that it had revised."""
    numbers, left_behind = {each.number for each in versions}, set()
    for each in reversed(versions):
        if each.replaced_by in left_behind or (each.was_released and each.replaced_by in numbers):
            left_behind.add(each.number)
    return [each for each in versions if each.number not in left_behind]
