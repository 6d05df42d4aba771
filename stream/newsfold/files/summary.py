"""What a run counted, and its closing words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from newsfold.article import Article
from newsfold.events import Verdict
from newsfold.intake.dates import needs_order
from newsfold.intake.fields import Fields
from newsfold.intake.names import find_path, follow
from newsfold.intake.reader import OWN_KEYS
from newsfold.settings import Settings

_GAPS = {"title": "a title", "body": "a body", "published_at": "a date, so the window did not apply"}
_FILES_NAMED = 5


class Summary:
    def __init__(self, settings: Settings) -> None:
        self.articles = self.bad_rows = self.bad_dates = self.too_old = 0
        self.verdicts: Counter[Verdict] = Counter()
        self._chosen = settings.field
        self._first_bad_date = ("", "")
        self._gaps: dict[str, list[str]] = {}
        self._unseen_key = None if settings.key == "place" else settings.key
        self._unseen_fields = {ours: theirs for ours, theirs in settings.field.items() if theirs}

    def note_gaps(self, file: str, article: Article) -> None:
        """Keeps, for each file, the fields that none of its articles has. An unusable date has its own note."""
        if gaps := self._gaps.get(file, list(_GAPS)):
            given = {
                "title": article.title,
                "body": article.body,
                "published_at": article.published_at or article.bad_date,
            }
            self._gaps[file] = [ours for ours in gaps if not given[ours]]

    def count_article(self, record: Mapping[str, Any], article: Article, place: str) -> None:
        self.articles += 1
        if article.bad_date:
            self.bad_dates += 1
            if self.bad_dates == 1:
                self._first_bad_date = Fields(record, self._chosen).first("published_at").text.strip()[:40], place
        if (key := self._unseen_key) and (getattr(article, key) if key in OWN_KEYS else key in article.extra):
            self._unseen_key = None
        self._unseen_fields = {ours: theirs for ours, theirs in self._unseen_fields.items() if not _has(record, theirs)}

    def describe_verdicts(self) -> str:
        unique, related, duplicate = self.verdicts["unique"], self.verdicts["related"], self.verdicts["duplicate"]
        return (
            f"{counted(self.articles, 'article')}: {unique + related:,} kept ({unique:,} unique, {related:,} related), "
            f"{counted(duplicate, 'duplicate')}."
        )

    def notes(self) -> Iterator[str]:
        """Whatever the user should know before trusting the result."""
        if self.bad_rows:
            yield f"{counted(self.bad_rows, 'bad row')} left out."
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
                "may have been kept. Sort the file by date, or widen --window."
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
                more = f" and {len(files) - _FILES_NAMED:,} more" if len(files) > _FILES_NAMED else ""
                yield (
                    f"No article in {', '.join(files[:_FILES_NAMED])}{more} has {what}. "
                    f"If it is there under another name, give --field {ours}=NAME."
                )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _has(record: Mapping[str, Any], name: str) -> bool:
    path = find_path(list(record), name)
    return path is not None and follow(record, path) is not None
