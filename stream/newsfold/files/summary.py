"""What a run counted, and its closing words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from newsfold.article import Article
from newsfold.events import Event, Flaw, Result
from newsfold.intake.dates import needs_order
from newsfold.intake.fields import Fields
from newsfold.intake.names import find_path, follow
from newsfold.intake.reader import OWN_KEYS
from newsfold.llm.usage import Usage
from newsfold.pair.wording import FLAWS
from newsfold.settings import Settings

_GAPS = {"title": "a title", "body": "a body", "published_at": "a date, so the window did not apply"}
_NAMED = 5
"""The most files or sources in one note."""
_MOSTLY = 0.75
"""A file is newest first if this share of its changes of date go back. Each of its sections may start afresh."""


@dataclass
class _DateOrder:
    """How the date changes from one row of a file to the next."""

    last: datetime
    back: int = 0
    forward: int = 0

    def add(self, date: datetime) -> None:
        self.back, self.forward, self.last = self.back + (date < self.last), self.forward + (date > self.last), date

    @property
    def is_newest_first(self) -> bool:
        return self.back > 0 and self.back >= _MOSTLY * (self.back + self.forward)


class Summary:
    def __init__(self, settings: Settings) -> None:
        self.articles = self.bad_rows = self.removed = self.bad_dates = self.too_old = self.seen_before = 0
        self.keeps_first = False
        self.llm_usage: Usage | None = None
        self.verdicts: Counter[str] = Counter()
        self._orders: dict[str, _DateOrder] = {}
        self._reasons: Counter[str] = Counter()
        self._unknown_pages = 0
        self._flaws: dict[Flaw, Counter[str]] = defaultdict(Counter)
        self._chosen = settings.field
        self._first_bad_date = ("", "")
        self._gaps: dict[str, list[str]] = {}
        self._unseen_key = None if settings.key == "place" else settings.key
        self._unseen_fields = {ours: theirs for ours, theirs in settings.field.items() if theirs}

    def note_gaps(self, file: str, article: Article) -> None:
        """Keeps, for each file, the fields that none of its articles has. An unusable date has its own note."""
        if not article.deleted and (gaps := self._gaps.get(file, list(_GAPS))):
            given = {
                "title": article.title,
                "body": article.body,
                "published_at": article.published_at or article.bad_date,
            }
            self._gaps[file] = [ours for ours in gaps if not given[ours]]

    def count_article(self, record: dict[str, Any], article: Article, place: str) -> None:
        self.articles += 1
        if article.bad_date:
            self.bad_dates += 1
            if self.bad_dates == 1:
                given = Fields(record, self._chosen).first("published_at")
                self._first_bad_date = given.text.strip()[:40], place
        if (key := self._unseen_key) and (getattr(article, key) if key in OWN_KEYS else key in article.extra):
            self._unseen_key = None
        if unseen := self._unseen_fields:
            self._unseen_fields = {ours: theirs for ours, theirs in unseen.items() if not _has(record, theirs)}

    def count_result(self, result: Result) -> None:
        self.verdicts[result.verdict] += 1
        if not isinstance(result, Event):
            self._unknown_pages += not result.event_ids
            return
        self._reasons[result.reason] += 1
        if result.published_at and result.reason != "recrawl":
            self._orders.setdefault(result.origin.file or "", _DateOrder(result.published_at)).add(result.published_at)
        if result.flaw:
            self._flaws[result.flaw][_source_of(result)] += 1

    def describe_verdicts(self) -> str:
        unique, related, duplicate = self.verdicts["unique"], self.verdicts["related"], self.verdicts["duplicate"]
        return (
            f"{counted(unique + related + duplicate, 'article')}: {unique + related:,} kept ({unique:,} unique, "
            f"{related:,} related), {counted(duplicate, 'duplicate')}."
        )

    def notes(self) -> Iterator[str]:
        """Whatever the user should know before trusting the result."""
        pages = {"revision": self._reasons["revision"], "re-crawl": self._reasons["recrawl"]}
        if any(pages.values()):
            yield f"Among them: {' and '.join(counted(count, noun) for noun, count in pages.items() if count)}."
        if withdrawn := self.verdicts["withdrawn"]:
            unknown = f", of which {self._unknown_pages:,} named no known page" if self._unknown_pages else ""
            yield f"{counted(withdrawn, 'withdrawal')}{unknown}."
        if self.llm_usage:
            yield f"The language model: {self.llm_usage.describe()}."
        if self.bad_rows:
            yield f"{counted(self.bad_rows, 'bad row')} left out."
        if self.removed:
            yield f"{counted(self.removed, 'row')} left out that only said [Removed]."
        if self.seen_before:
            every = "All " if self.seen_before == self.articles - withdrawn > 1 else ""
            yield (
                f"{every}{counted(self.seen_before, 'article')} dropped as seen before, in an earlier run with this "
                "Redis. To judge a file afresh, give another --name."
            )
        newest_first = [file for file, order in self._orders.items() if order.is_newest_first]
        if newest_first and self.keeps_first and self.verdicts["duplicate"] > self._reasons["recrawl"]:
            yield (
                f"The articles in {_list(newest_first)} are newest first, so later copies were kept and earlier ones "
                "were dropped. To keep the earliest, give --keep earliest."
            )
        for flaw, sources in self._flaws.items():
            named = _list([f"{source} {count:,}" for source, count in sources.most_common()])
            yield f"{counted(sources.total(), 'article')} had {FLAWS[flaw]}. By source: {named}."
        if self.bad_dates:
            date, place = self._first_bad_date
            hint = " Say how to read it with --date-order." if needs_order(date) else ""
            yield (
                f"{counted(self.bad_dates, 'article')} had an unusable date and took the stream's time. "
                f"The first is {date!r} in {place}.{hint}"
            )
        if self.too_old:
            yield (
                f"{counted(self.too_old, 'article')} too old to compare with everything in the window, so some repeats "
                "may have been kept. This Redis has moved past their dates: run older files first."
            )
        if not self.articles:
            return
        if self._unseen_key:
            yield f"Warning: no article has the --key field {self._unseen_key!r}, so all share one key."
        for ours, theirs in self._unseen_fields.items():
            yield f"Warning: no article has the field {theirs!r} that --field names for {ours}."
        for ours, what in _GAPS.items():
            files = [file for file, gaps in self._gaps.items() if ours in gaps]
            if files and self._chosen.get(ours) != "" and ours not in self._unseen_fields:
                yield (
                    f"No article in {_list(files)} has {what}. "
                    f"If it is there under another name, give --field {ours}=NAME."
                )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _has(record: dict[str, Any], name: str) -> bool:
    path = find_path(list(record), name)
    return path is not None and follow(record, path) is not None


def _list(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")


def _source_of(event: Event) -> str:
    host = None
    with suppress(ValueError):
        host = urlsplit(event.url or "").hostname
    return (event.source or host or "(none)")[:40]
