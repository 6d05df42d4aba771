"""The same articles through each kind of file and frame."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from email.utils import format_datetime
from functools import partial
from html import escape
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import pandas
import polars
from msgspec import json

import newsfold
from newsfold.article import Article
from newsfold.files.dedupe import Job, dedupe_files
from newsfold.files.read.inputs import Inputs
from newsfold.files.terminal import open_terminal
from newsfold.files.write.writers import writer_for

_FIELDS = ("id", "title", "body", "url", "source", "published_at")
_TIMED_ARTICLES, _ROUNDS = 1_500, 3

FRAMES: dict[str, Callable[[Any], Any]] = {"pandas": pandas.DataFrame, "Polars": polars.DataFrame}


def records_of(articles: Sequence[Article]) -> list[dict[str, Any]]:
    return [{name: getattr(article, name) for name in _FIELDS} for article in articles]


def save_files(articles: Sequence[Article], folder: Path) -> dict[str, Path]:
    """By the format's name, with JSON Lines first."""
    records = records_of(articles)
    tables = {"JSON Lines": "jsonl", "JSON": "json", "CSV": "csv", "TSV": "tsv", "xlsx": "xlsx", "Parquet": "parquet"}
    paths = {name: folder / f"articles.{suffix}" for name, suffix in tables.items()}
    for path in paths.values():
        writer_for(path)(path, dict.fromkeys(_FIELDS), records)
    others = {
        "Gzipped JSON Lines": gzip.compress(paths["JSON Lines"].read_bytes()),
        "Debezium": json.Encoder().encode_lines({"op": "c", "before": None, "after": record} for record in records),
        "RSS": f"<rss version='2.0'><channel>{''.join(map(_item, articles))}</channel></rss>".encode(),
        "Atom": f"<feed xmlns='http://www.w3.org/2005/Atom'>{''.join(map(_entry, articles))}</feed>".encode(),
    }
    for name, content in others.items():
        paths[name] = folder / name
        paths[name].write_bytes(content)
    return paths


def dedupe_file(path: Path, output: Path) -> None:
    settings = newsfold.Settings()
    with open_terminal() as terminal:
        dedupe_files(settings, Job(files=[path], output=output), Inputs(settings, terminal, None, None))


def shares_of_json_lines(articles: Sequence[Article]) -> Iterator[tuple[str, float]]:
    """Each way's rate of whole runs, in CPU time, against that of JSON Lines in and out."""
    articles = articles[:_TIMED_ARTICLES]
    with TemporaryDirectory(prefix="newsfold-") as name:
        output, paths = Path(name, "out.jsonl"), save_files(articles, Path(name))
        lines = paths.pop("JSON Lines")
        ways = {f"{name} in": partial(dedupe_file, path, output) for name, path in paths.items()}
        for kind in ("CSV", "xlsx", "Parquet"):
            ways[f"{kind} out"] = partial(dedupe_file, lines, output.with_suffix(paths[kind].suffix))
        for kind, make in FRAMES.items():
            ways[f"{kind} in and out"] = partial(newsfold.dedupe, make(records_of(articles)))
        plain = partial(dedupe_file, lines, output)
        for kind, way in ways.items():
            yield kind, median(_seconds(plain) / _seconds(way) for _ in range(_ROUNDS))


def _seconds(work: Callable[[], object]) -> float:
    started = process_time()
    work()
    return process_time() - started


def _item(article: Article) -> str:
    date = format_datetime(article.published_at) if article.published_at else None
    texts = {"guid": article.id, "title": article.title, "description": article.body, "link": article.url}
    return f"<item>{_elements(texts | {'source': article.source, 'pubDate': date})}</item>"


def _entry(article: Article) -> str:
    date = article.published_at.isoformat() if article.published_at else None
    texts = _elements({"id": article.id, "title": article.title, "content": article.body, "published": date})
    source = _elements({"title": article.source})
    return f"<entry>{texts}<link href='{escape(article.url or '')}'/><source>{source}</source></entry>"


def _elements(texts: dict[str, str | None]) -> str:
    return "".join(f"<{name}>{escape(text)}</{name}>" for name, text in texts.items() if text)
