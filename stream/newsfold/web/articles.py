"""Lists of articles and of dead letters, from the database."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from newsfold.events import Verdict
from newsfold.web.database import Condition, Database, given, wrong_after
from newsfold.web.mirror import oldest_time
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
_NEWEST = "a.position, a.time, a.rowid"
_IS_SCORED_DROP = "verdict = 'duplicate' AND reason NOT IN ('recrawl', 'exact_copy') AND NOT withdrawn"


class Query(NamedTuple):
    text: str = ""
    """Words, or an id, an event id or a URL."""
    is_name: bool = False
    """The text is not to be taken as words."""
    source: str = ""
    verdict: Verdict | None = None
    order: ArticleOrder = "newest"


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
    return Reach(db.size("article"), oldest_time(db, "article") or None)


def is_named(name: str) -> Condition:
    """The article has this id, event id or URL."""
    return "a.id = ? OR a.event_id = ? OR a.link IS ?", [name, name, digest(plain_url(name))]


def articles_where(db: Database, condition: Condition, order: str = "a.position") -> list[ArticlePreview]:
    where, values = condition
    return _previews(db.run(f"SELECT {_COLUMNS} FROM articles a WHERE {where} ORDER BY {order}", *values))


def article(db: Database, event_id: str) -> ArticlePreview | None:
    return next(iter(articles_where(db, ("a.event_id = ?", [event_id]))), None)


def search(db: Database, query: Query, after: str | None = None, limit: int = 100) -> ArticlePage:
    """One page of the query's selections, one after the other. `after` starts with the number of a selection."""
    number, _, keys = (after or "0:").partition(":")
    selections = dict(enumerate(_selections(db, query)))
    if number not in map(str, selections):
        raise wrong_after()
    found: list[ArticlePreview] = []
    for at in range(int(number), len(selections)):
        room = limit - len(found)
        rows, last = db.page(_COLUMNS, *selections[at], keys, room or 1)
        if rows and not room:
            return found, f"{at}:"
        found, keys = found + _previews(rows), ""
        if last:
            return found, f"{at}:{last}"
    return found, None


def _selections(db: Database, query: Query) -> Iterator[tuple[str, list[Condition], str]]:
    """The articles that the text names, then those with its words in the headline, and then those with them elsewhere.

    Each selection is its tables, its conditions and its order.
    """
    text, source, (named, names) = query.text, query.source, is_named(query.text)
    narrowing = given({"a.source =": source, "a.verdict =": query.verdict})
    listed = [*narrowing, (f"a.shelf != 'found' AND {IS_CURRENT}", [])]
    if text or source:
        listed.append(("a.reason != 'recrawl'", []))
    if text:
        among_named = f"a.rowid IN (SELECT a.rowid FROM articles a WHERE {named})"
        yield "articles a NOT INDEXED", [(among_named, names), *narrowing], _NEWEST
        listed.append((f"NOT ({named})", names))
    if query.is_name:
        return
    headlines, wholes = Texts(db, "headline"), Texts(db, "article")
    if query.order == "closest":
        if text and wholes.is_rare(text):
            listed.append(wholes.is_candidate("a.position", text))
        listed += [(_IS_SCORED_DROP, []), *([wholes.has("a.position", text)] if text else [])]
        yield "articles a INDEXED BY articles_closest", listed, "a.doubt, a.position"
    elif text:
        for texts in (headlines, wholes):
            has, words = texts.has("f.rowid", text)
            yield texts.articles, [texts.candidates(f"{text} {source}"), (has, words), *listed], "f.rowid"
            listed.append((f"NOT {has}", words))
    else:
        yield "articles a", listed, _NEWEST


def letters_with(
    db: Database, words: str, cause: str = "", after: str | None = None, limit: int = 20
) -> tuple[list[DeadLetterPreview], str | None]:
    texts = Texts(db, "letter")
    conditions = given({"cause =": cause})
    if words:
        conditions += [texts.is_candidate("letters.position", words), texts.has("letters.position", words)]
    rows, last = db.page("preview", "letters", conditions, "time, offset, position", after, limit)
    return [json.decode(packed, type=DeadLetterPreview) for (packed,) in rows], last


def _previews(rows: list[Any]) -> list[ArticlePreview]:
    names = ("story_id", "cluster_id", "released_as", "folded_into")
    return [
        replace(json.decode(packed, type=ArticlePreview), **dict(zip(names, now, strict=True))) for packed, *now in rows
    ]
