"""Lists of stories, and one story whole, from the database."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from msgspec import Struct, json, structs

from newsfold.events import StoryState
from newsfold.scorers.adds import report_sentences
from newsfold.web.articles import IS_CURRENT, articles_where
from newsfold.web.database import Condition, Database, all_of, given
from newsfold.web.mirror import present_story
from newsfold.web.previews import ArticlePreview
from newsfold.web.words import Texts

StoryOrder = Literal["top", "biggest", "newest"]

_ORDERS = {"top": "weight, article_count, ", "biggest": "source_count, article_count, ", "newest": ""}
"""What decides before the dates do."""
_IS_LIVE = "a.reason != 'recrawl' AND NOT a.withdrawn"
_ENOUGH_EXCERPT = 160
"""An excerpt takes whole sentences until it has this many characters."""


class StoryQuery(NamedTuple):
    """A story is listed if one of its articles meets all that is given."""

    words: str = ""
    since: float | None = None
    until: float | None = None
    category: str | None = None
    language: str | None = None


class Story(StoryState, kw_only=True):
    excerpt: str
    """The first whole sentences of its best article. It is empty if that has none, or is out of reach."""


class Development(Struct, kw_only=True):
    """One cluster of a story, shown by its kept article or, if that is withdrawn, by its first remaining copy."""

    cluster_id: str
    event_id: str
    id: str
    title: str
    url: str | None
    source: str | None
    published_at: datetime | None
    adds: tuple[str, ...]
    article_count: int
    source_count: int
    sources: list[str]
    """In order of time."""


class WholeStory(Struct):
    story: Story | None
    """Null if it last changed before what this server remembers."""
    articles: list[ArticlePreview]
    """In the order of their dates, without re-crawls and withdrawn pages."""
    developments: list[Development]
    """By the date of each one's first article."""
    incomplete: str | None = None


def list_stories(
    db: Database, order: StoryOrder, query: StoryQuery, after: str | None, limit: int
) -> tuple[list[Story], str | None]:
    dates = given({"last_seen >=": query.since, "first_seen <": query.until})
    conditions = [("is_shown", []), *dates, *_has_article(db, query)]
    keys = f"{_ORDERS[order]}last_seen, first_seen, tie"
    rows, last = db.page("state", f"stories s INDEXED BY stories_{order}", conditions, keys, after, limit)
    return [_story(db, packed) for (packed,) in rows], last


def whole_story(db: Database, story_id: str) -> WholeStory:
    """The id of a merged story leads to the story that took it in."""
    story_id = present_story(db, story_id)
    packed = db.value("SELECT state FROM stories WHERE story_id = ?", story_id)
    is_member = f"a.story = ? AND {_IS_LIVE} AND {IS_CURRENT}"
    articles = articles_where(db, (is_member, [story_id]), "a.date, a.position")
    clusters = defaultdict(list)
    for article in articles:
        clusters[article.cluster_id].append(article)
    return WholeStory(_story(db, packed) if packed else None, articles, list(map(_development, clusters.values())))


def merged_ids(db: Database, story_id: str) -> list[str]:
    """The ids under which this story's articles were published."""
    merged = "SELECT ? UNION SELECT story_id FROM stories JOIN parts ON merged_into = id"
    return db.column(f"WITH RECURSIVE parts (id) AS ({merged}) SELECT id FROM parts", present_story(db, story_id))


def _has_article(db: Database, query: StoryQuery) -> Iterator[Condition]:
    """The last condition decides. One before it only spares most stories that test."""
    words, since, until, category, language = query
    tests = given({"a.date >=": since, "a.date <": until, "a.category =": category, "a.language =": language})
    texts = Texts(db, "article")
    if words and texts.is_rare(words):
        yield _among(texts.articles, [texts.candidates(words)])
        tests.append(texts.is_candidate("a.position", words))
    elif tests and db.are_few("articles a", tests):
        yield _among("articles a", tests)
    if words:
        tests.append(texts.has("a.position", words))
    if tests:
        where, values = all_of([(_IS_LIVE, []), *tests])
        members = "articles a INDEXED BY articles_by_story WHERE a.story = s.story_id"
        yield f"EXISTS (SELECT 1 FROM {members} AND {where})", values


def _among(tables: str, conditions: list[Condition]) -> Condition:
    where, values = all_of(conditions)
    return f"s.story_id IN (SELECT story FROM {tables} WHERE {where})", values


def _story(db: Database, packed: bytes) -> Story:
    state, excerpt = json.decode(packed, type=StoryState), ""
    of_article = "SELECT opening FROM articles JOIN article_texts USING (position) WHERE event_id = ?"
    if state.best and (opening := db.value(of_article, state.best.event_id)):
        for sentence in report_sentences(state.best.title, opening):
            if len(excerpt) < _ENOUGH_EXCERPT:
                excerpt = f"{excerpt} {sentence}".lstrip().replace("。 ", "。")
    return Story(**structs.asdict(state), excerpt=excerpt)


def _development(members: list[ArticlePreview]) -> Development:
    shown = next((member for member in members if member.event_id == member.cluster_id), members[0])
    outlets = {member.source.casefold(): member.source for member in members if member.source}
    return Development(
        **{name: getattr(shown, name) for name in ("cluster_id", "event_id", "id", "title", "url", "source", "adds")},
        published_at=None if shown.published_at is None else datetime.fromtimestamp(shown.published_at, UTC),
        article_count=len(members),
        source_count=len(outlets),
        sources=list(outlets.values()),
    )
