"""What a run counted, and its closing words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from newsfold.article import Article
from newsfold.events import Verdict
from newsfold.intake.names import find_fields, find_path, follow
from newsfold.intake.reader import OWN_KEYS
from newsfold.intake.values import text_of
from newsfold.settings import Settings


class Summary:
    def __init__(self, settings: Settings) -> None:
        self.articles = self.bad_rows = self.bad_dates = self.too_old = 0
        self.verdicts: Counter[Verdict] = Counter()
        self._chosen = settings.field
        self._first_bad_date = ""
        self._has_body = False
        self._unseen_key = None if settings.key == "place" else settings.key
        self._unseen_fields = {ours: theirs for ours, theirs in settings.field.items() if theirs}

    def count_article(self, record: Mapping[str, Any], article: Article, place: str) -> None:
        self.articles += 1
        self._has_body |= bool(article.body)
        if article.bad_date:
            self.bad_dates += 1
            self._first_bad_date = self._first_bad_date or f"{self._date_in(record)[:40]!r} in {place}"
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
            yield (
                f"{counted(self.bad_dates, 'unusable date')}, such as {self._first_bad_date}: those articles took the "
                "stream's time. A date such as 01/02/2024 needs --date-order."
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
        if not self._has_body and "body" not in self._chosen:
            yield "No article has a body, so only titles are compared. If there is one, name it with --field body=NAME."

    def _date_in(self, record: Mapping[str, Any]) -> str:
        paths = find_fields(list(record), self._chosen).get("published_at", [])
        return next(filter(None, (text_of(follow(record, path)).strip() for path in paths)), "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _has(record: Mapping[str, Any], name: str) -> bool:
    path = find_path(list(record), name)
    return path is not None and follow(record, path) is not None
