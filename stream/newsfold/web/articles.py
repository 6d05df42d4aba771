"""Lists of articles and of dead letters, from the database."""

from typing import Any, Literal

from msgspec import Struct, json
from msgspec.structs import replace

from newsfold.events import Verdict
from newsfold.web.database import Condition, Database, all_of
from newsfold.web.previews import ArticlePreview, DeadLetterPreview
from newsfold.web.words import Texts, digest, plain_url

ArticleOrder = Literal["newest", "closest"]
ArticlePage = tuple[list[ArticlePreview], str | None]

_RELEASE = (
    "SELECT r.event_id FROM articles r INDEXED BY articles_by_original WHERE r.reason = 'released' AND r.original ="
)
IS_CURRENT = f"NOT EXISTS ({_RELEASE} a.event_id)"
"""A released article is listed once, as kept."""
_COLUMNS = (
    f"a.preview, a.story, a.cluster, ({_RELEASE} iif(a.reason = 'recrawl', a.original, a.event_id)), "
    "(SELECT folded_into FROM folds WHERE folds.event_id = a.event_id)"
)
_AMONG_NAMED, _FIRST = "n", "first"
"""An `after` that goes on among the named articles starts with the one, and the other starts those with the words."""
BY_TERMS = "article_terms f CROSS JOIN articles a INDEXED BY articles_newest ON a.position = f.rowid"
_FEW_ARTICLES = 5_000
_NEWEST = "a.position, a.time, a.rowid"
_IS_SCORED_DROP = "verdict = 'duplicate' AND reason NOT IN ('recrawl', 'exact_copy')"


class Reach(Struct):
    """How far back the lists go."""

    articles: int
    since: float | None
    """When the oldest one's verdict was published."""


class DeadLetterPage(Struct):
    dead_letters: list[DeadLetterPreview]
    next: str | None
    total: int
    """Of all causes."""
    causes: dict[str, int]
    incomplete: str | None


def reach(db: Database) -> Reach:
    oldest = db.value("SELECT time FROM articles WHERE shelf = 'article' ORDER BY position LIMIT 1")
    return Reach(db.value("SELECT size FROM shelves WHERE shelf = 'article'"), oldest)


def is_named(name: str) -> Condition:
    """The article has this id, event id or URL."""
    return "a.id = ? OR a.event_id = ? OR a.link IS ?", [name, name, digest(plain_url(name))]


def _narrowed_to(source: str, verdict: Verdict | None) -> list[Condition]:
    return [(f"a.{name} = ?", [value]) for name, value in (("source", source), ("verdict", verdict)) if value]


def few_articles(db: Database, tables: str, conditions: list[Condition]) -> list[int] | None:
    """The rows that meet the conditions, or None if they are many.

    A few are quickest found first and then sorted. Many are soon met when a list is walked in its own order.
    """
    where, values = all_of(conditions)
    found = db.column(f"SELECT a.rowid FROM {tables} WHERE {where} LIMIT {_FEW_ARTICLES}", *values)
    return found if len(found) < _FEW_ARTICLES else None


def articles_where(db: Database, condition: Condition, order: str = "a.position") -> list[ArticlePreview]:
    where, values = condition
    return _previews(db.run(f"SELECT {_COLUMNS} FROM articles a WHERE {where} ORDER BY {order}", *values))


def article(db: Database, event_id: str) -> ArticlePreview | None:
    return next(iter(articles_where(db, ("a.event_id = ?", [event_id]))), None)


def search(
    db: Database,
    text: str,
    is_name: bool,
    source: str,
    verdict: Verdict | None,
    order: ArticleOrder,
    after: str | None,
    limit: int,
) -> ArticlePage:
    """First the articles that `text` names, with their re-crawls. Then, unless it `is_name`, those with its words."""
    named: list[ArticlePreview] = []
    if text and (not after or after.startswith(_AMONG_NAMED)):
        where, values = is_named(text)
        conditions = [(f"a.rowid IN (SELECT a.rowid FROM articles a WHERE {where})", values)]
        conditions += _narrowed_to(source, verdict)
        rows, last = db.page(_COLUMNS, "articles a NOT INDEXED", conditions, _NEWEST, after and after[1:], limit)
        named, after = _previews(rows), None
        if last or is_name:
            return named, last and _AMONG_NAMED + last
    room = limit - len(named)
    listed, last = listed_articles(db, text, source, verdict, order, None if after == _FIRST else after, room or 1)
    return (named + listed, last) if room else (named, _FIRST if listed else None)


def listed_articles(
    db: Database,
    words: str = "",
    source: str = "",
    verdict: Verdict | None = None,
    order: ArticleOrder = "newest",
    after: str | None = None,
    limit: int = 100,
) -> ArticlePage:
    """With `words`, those that have all of them in their title, source, URL or body, less those that they name."""
    texts, tables, keys = Texts(db, "article"), "articles a", _NEWEST
    conditions = [*_narrowed_to(source, verdict), ("a.shelf != 'found'", []), (IS_CURRENT, [])]
    if words or source:
        conditions.append(("a.reason != 'recrawl'", []))
    if order == "closest":
        conditions.append((f"{_IS_SCORED_DROP} AND NOT withdrawn", []))
        tables, keys = "articles a INDEXED BY articles_closest", "a.doubt, a.rowid"
    if words:
        named, values = is_named(words)
        conditions += [(f"NOT ({named})", values), texts.has("a.position", words)]
        candidates = texts.candidates(f"{words} {source}")
        if order == "newest" or few_articles(db, BY_TERMS, [candidates]) is not None:
            tables, keys = BY_TERMS, "f.rowid" if order == "newest" else keys
            conditions.append(candidates)
    rows, last = db.page(_COLUMNS, tables, conditions, keys, after, limit)
    return _previews(rows), last


def letters_with(
    db: Database, words: str, cause: str = "", after: str | None = None, limit: int = 20
) -> tuple[list[DeadLetterPreview], str | None]:
    texts = Texts(db, "letter")
    conditions: list[Condition] = [("cause = ?", [cause])] if cause else []
    if words:
        where, values = all_of([texts.candidates(words), texts.has("f.rowid", words)])
        conditions.append((f"position IN (SELECT f.rowid FROM {texts.terms} f WHERE {where})", values))
    rows, last = db.page("preview", "letters", conditions, "time, offset, position", after, limit)
    return [json.decode(packed, type=DeadLetterPreview) for (packed,) in rows], last


def _previews(rows: list[Any]) -> list[ArticlePreview]:
    names = ("story_id", "cluster_id", "released_as", "folded_into")
    return [
        replace(json.decode(packed, type=ArticlePreview), **dict(zip(names, now, strict=True))) for packed, *now in rows
    ]
