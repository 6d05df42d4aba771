"""What a reader of the delivered articles misses and sees twice, by labels that sort articles into reports."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from newsfold.article import Article
from newsfold.evaluation.figures import b_cubed, share
from newsfold.evaluation.labels import Stream
from newsfold.events import Event

FIGURES = ("news hidden", "widely carried", "repeats delivered", "strangers", "split")
_FLASH = 400
"""A body of fewer characters is a flash or a caption, and readers still want the full report after it."""
_MARKUP = re.compile("<[^>]*>")


class Report(NamedTuple):
    events: list[Event]
    repeats: list[Event]
    """Those that came after the report had been delivered."""

    @property
    def is_hidden(self) -> bool:
        return all(event.verdict == "duplicate" for event in self.events)


class Reading(NamedTuple):
    """What became of one stream's sorted articles."""

    reports: list[Report]
    """One that was hidden by an unsorted article is left out, since that article may tell the same."""
    repeats: list[Event]
    articles: int
    strangers: float
    split: float


def reading_of(stream: Stream, events: Sequence[Event]) -> Reading:
    reports, sorted_ids = list(_reports(stream, events)), {events[place].id for place in stream.piles}
    known = [
        report
        for report in reports
        if not report.is_hidden or all(event.duplicate_of in sorted_ids for event in report.events)
    ]
    found = [events[place].story_id for place in stream.piles]
    precision, _, _ = b_cubed([pile.subject for pile in stream.piles.values()], found)
    _, recall, _ = b_cubed([pile.story for pile in stream.piles.values()], found)
    return Reading(known, [event for each in reports for event in each.repeats], len(found), 1 - precision, 1 - recall)


def figures(readings: Sequence[Reading]) -> dict[str, float | None]:
    """Each of `FIGURES`, or None where the labels hold nothing to count it on."""
    reports = [report for each in readings for report in each.reports]
    articles = sum(each.articles for each in readings)
    shares = (
        share(report.is_hidden for report in reports),
        share(report.is_hidden for report in reports if len(report.events) > 1),
        share(event.verdict != "duplicate" for each in readings for event in each.repeats),
        sum(each.strangers * each.articles for each in readings) / articles,
        sum(each.split * each.articles for each in readings) / articles,
    )
    return dict(zip(FIGURES, shares, strict=True))


def is_fuller(article: Article, earlier: Article) -> bool:
    """It is the full text after a flash, which is no repeat."""
    length, before = _length(article), _length(earlier)
    return before < _FLASH < length and length > 2 * before


def _reports(stream: Stream, events: Sequence[Event]) -> Iterator[Report]:
    members: dict[Hashable, list[int]] = defaultdict(list)
    for place, pile in stream.piles.items():
        members[pile.report].append(place)
    for places in members.values():
        delivered: list[Article] = []
        repeats = []
        for place in places:
            if delivered and not is_fuller(stream.articles[place], max(delivered, key=_length)):
                repeats.append(events[place])
            if events[place].verdict != "duplicate":
                delivered.append(stream.articles[place])
        yield Report([events[place] for place in places], repeats)


def _length(article: Article) -> int:
    return len(_MARKUP.sub("", article.body))
