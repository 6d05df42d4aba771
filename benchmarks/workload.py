"""The articles that a run measures."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from msgspec import json

from dev.articles import START, abridged, copy_of, make_articles
from newsfold.article import Article
from newsfold.errors import NewsfoldError
from newsfold.files.read.inputs import Inputs
from newsfold.files.terminal import open_terminal
from newsfold.intake.payload import decode_payload
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

MADE_UP_ARTICLES = 6_000
_WARM_UP_ARTICLES = 300
_WORD = re.compile(r"[\u4e00-\u9fff]{1,3}\s*|\S+\s*")  # Chinese has no spaces to cut at

_reader = ArticleReader(Settings())


def read(payload: bytes) -> Article:
    """As a worker does."""
    return _reader.read(decode_payload(payload))


class Workload:
    """Messages, as the input topic would hold them."""

    def __init__(self, file: Path | None, limit: int | None) -> None:
        self.name = file.name if file else "made-up articles"
        records = _from_file(file) if file else _made_up(limit or MADE_UP_ARTICLES)
        self.payloads = [json.encode(record) for record in islice(records, limit)]
        if not self.payloads:
            raise NewsfoldError(f"{self.name} holds no article")
        self.articles = [read(payload) for payload in self.payloads]

    def __len__(self) -> int:
        return len(self.payloads)

    def warm_up(self, date: datetime | None = None) -> list[bytes]:
        """Other articles, to be judged before the clock starts. They have the file's first date, or this one."""
        start = date or next((article.published_at for article in self.articles if article.published_at), START)
        return [json.encode(each) for each in make_articles(_WARM_UP_ARTICLES, seed=1, start=start, step=timedelta())]

    def crowd(self, start: int, stop: int, published: datetime | None = None) -> list[bytes]:
        """Distinct articles of the file's lengths and dates, in words drawn from the whole file.

        They share its words, the rare ones too, and so crowd its buckets more than other real news would.
        """
        random = Random(start)
        title_words, body_words = self._words
        return [
            json.encode(
                {
                    "title": "".join(random.choices(title_words, k=title_length)),
                    "body": "".join(random.choices(body_words, k=body_length)),
                    "url": f"https://crowd.example/news/{number}",
                    "source": article.source,
                    "published_at": published or article.published_at,
                }
            )
            for number in range(start, stop)
            for article, title_length, body_length in [self._lengths[number % len(self)]]
        ]

    @cached_property
    def _lengths(self) -> list[tuple[Article, int, int]]:
        return [(each, len(_WORD.findall(each.title)), len(_WORD.findall(each.body))) for each in self.articles]

    @cached_property
    def _words(self) -> tuple[list[str], list[str]]:
        sample = self.articles[:: 1 + len(self) // 10_000]
        return _words_of([each.title for each in sample]), _words_of([each.body for each in sample])


def _words_of(texts: Sequence[str]) -> list[str]:
    return _WORD.findall(" ".join(texts) + " ") or [" "]


def _from_file(file: Path) -> Iterator[dict[str, Any]]:
    with open_terminal() as terminal:
        yield from (entry.record for entry in Inputs(Settings(), terminal, None, None).read([file.expanduser()]))


def _made_up(count: int) -> Iterator[dict[str, Any]]:
    """A quarter repeat one of the last 2,000, mostly not word for word."""
    random = Random(0)
    originals: list[dict[str, Any]] = []
    for number, article in enumerate(make_articles(count)):
        if originals and random.random() < 0.25:
            repeat = copy_of if random.random() < 0.2 else abridged
            yield repeat(random.choice(originals[-2_000:]), number) | {"published_at": article["published_at"]}
        else:
            originals.append(article)
            yield article
