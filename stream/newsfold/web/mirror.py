"""Writes what was published into the database. Records may come in any order, and more than once."""

from math import log2
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct, json

from newsfold.events import Event, Result, StoryState, Withdrawal
from newsfold.text.language import language_of
from newsfold.web import history
from newsfold.web.database import Database
from newsfold.web.previews import DeadLetterPreview, preview_article
from newsfold.web.withdrawals import Withdrawals, letter_text, pages_named, without_text
from newsfold.web.words import OF_ARTICLES, Texts, digest, plain_url, words_of
from newsfold.withdrawn import erased_by, is_withdrawn, version_id, without_withdrawn_text

HALF_LIFE_SECONDS = 8 * 3600
"""For the order of top stories, an outlet counts half when its last article on the story is this much older."""
_OPENING = 1_000
_BATCH_SECONDS = 10
"""How far apart the records of one batch may be stamped."""
_POSITIONS_A_SEQUENCE = 4
"""A release may get the sequence number of another article, and each needs a position of its own."""


class Place(NamedTuple):
    """Where and when a record was published."""

    lane: str
    offset: int
    time: float


class ClusterLink(Struct):
    """The part of a cluster state that says which story the cluster is in."""

    cluster_id: str
    story_id: str
    version: int


class Mirror:
    """For one transaction: add records, and then call `settle`."""

    def __init__(self, db: Database) -> None:
        self._db, self._withdrawals = db, Withdrawals(db)
        self._clusters: set[str] = set()
        self._stories: set[str] = set()
        self._withdrawn: set[str] = set()

    def add_event(self, event: Event, place: Place, *, is_listed: bool = True) -> None:
        db, is_recrawl = self._db, event.reason == "recrawl"
        if known := db.run("SELECT shelf FROM articles WHERE event_id = ?", event.event_id):
            if not is_listed or known != [("found",)]:
                return
            _remove_articles(db, "event_id = ?", event.event_id)
        position = event.filing.sequence * _POSITIONS_A_SEQUENCE - is_recrawl
        while not is_recrawl and db.run("SELECT 1 FROM articles WHERE position = ? AND reason != 'recrawl'", position):
            position += 1
        article = preview_article(without_withdrawn_text(event, self._withdrawals), place.time)
        link = plain_url(event.url) if event.url else ""
        original = _original_of(event)
        if is_withdrawn(event, self._withdrawals) or original in self._withdrawals:
            self._withdrawn.add(event.event_id)
            self._withdrawals.erase_letters(event.url, event.id, event.source)
        elif not is_recrawl:
            headline = "\n".join(map(words_of, (event.title, article.source or "", link)))
            Texts(db, "headline").add(position, headline)
            Texts(db, "article").add(position, f"{headline}\n{words_of(event.body)}", event.body[:_OPENING])
        row: dict[str, object] = {
            "shelf": "found" if not is_listed else "recrawl" if is_recrawl else "article",
            "position": position,
            "link": digest(link) if link else None,
            "original": original,
            "match": event.match and event.match.event_id,
            "compared": event.compared and event.compared.event_id,
            "story": event.story_id,
            "cluster": event.cluster_id,
            "category": event.category,
            "language": language_of(f"{event.title[:100]} {event.body[:300]}"),
            "date": event.filing.time,
            "preview": json.encode(article),
        }
        row |= {name: getattr(article, name) for name in ("event_id", "id", "verdict", "reason", "flaw", "source")}
        row |= place._asdict() | {"doubt": 1 - (article.score or 0)}
        db.run(f"INSERT INTO articles ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values())
        self._clusters.add(event.cluster_id)
        if is_listed and not event.released_from:
            history.count(db, event, place.time)

    def add_withdrawal(self, withdrawal: Withdrawal) -> None:
        if withdrawal.reason != "repeat":
            self._withdrawn.update(erased_by(withdrawal), [_text_name(withdrawal)] if withdrawal.url is None else [])
            self._withdrawals.erase_letters(withdrawal.url, withdrawal.id, withdrawal.source)
        elif withdrawal.replacement:
            for event_id in withdrawal.event_ids:
                self._db.run("REPLACE INTO folds VALUES (?, ?)", event_id, withdrawal.replacement.event_id)
            self._clusters.update(withdrawal.event_ids)

    def add_cluster(self, cluster: ClusterLink, time: float) -> None:
        cluster_id, story_id, version = cluster.cluster_id, cluster.story_id, cluster.version
        if not self._db.run("SELECT 1 FROM clusters WHERE cluster_id = ? AND version > ?", cluster_id, version):
            self._db.run("REPLACE INTO clusters VALUES (?, ?, ?, ?)", cluster_id, story_id, version, time)
            self._clusters.add(cluster_id)

    def add_story(self, story: StoryState, time: float) -> None:
        if self._db.run("SELECT 1 FROM stories WHERE story_id = ? AND version > ?", story.story_id, story.version):
            return
        figures = (story.source_count, story.article_count, story.first_seen.timestamp(), story.last_seen.timestamp())
        values = (story.story_id, story.version, time, story.merged_into, *figures, crc32(story.story_id.encode()))
        self._db.run("REPLACE INTO stories VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?, 0, ?)", *values, json.encode(story))
        self._stories.add(story.story_id)
        if story.merged_into:
            self._clusters.update(self._db.column("SELECT cluster FROM articles WHERE story = ?", story.story_id))

    def add_letter(self, letter: DeadLetterPreview, value: bytes, place: Place) -> None:
        text = letter_text(value)
        pages = pages_named(text)
        if self._withdrawals.has_any(pages):
            letter = without_text(letter)
        insert = "INSERT OR IGNORE INTO letters VALUES (NULL, ?, ?, ?, ?, ?) RETURNING position"
        position = self._db.value(insert, *place, letter.cause, json.encode(letter))
        if position and not letter.withdrawn:
            Texts(self._db, "letter").add(position, words_of(f"{letter.cause} {letter.detail} {text}"))
            for page in pages:
                self._db.run("INSERT INTO letter_pages VALUES (?, ?)", page, position)

    def settle(self) -> None:
        """Erase what is withdrawn, put each changed cluster in its story, and weigh each changed story."""
        self._stories |= self._withdrawals.erase(self._withdrawn)
        for cluster_id in self._clusters:
            self._place(cluster_id)
        for story_id in self._stories:
            if packed := self._db.value("SELECT state FROM stories WHERE story_id = ?", story_id):
                story = self._withdrawals.story(json.decode(packed, type=StoryState))
                update = "UPDATE stories SET is_shown = ?, weight = ?, state = ? WHERE story_id = ?"
                self._db.run(update, story.best is not None, self._weight(story), json.encode(story), story_id)

    def _place(self, cluster_id: str) -> None:
        db = self._db
        kept = _follow(db, "SELECT folded_into FROM folds WHERE event_id = ?", cluster_id)
        had = db.column("SELECT DISTINCT story FROM articles WHERE cluster = ?", cluster_id)
        stories = [*db.column("SELECT story_id FROM clusters WHERE cluster_id = ?", kept), *had]
        if had:
            story = present_story(db, stories[0])
            self._stories.update([story, *had])
            if (kept, had) != (cluster_id, [story]):
                db.run("UPDATE articles SET cluster = ?, story = ? WHERE cluster = ?", kept, story, cluster_id)

    def _weight(self, story: StoryState) -> float:
        """The logarithm of the outlets' summed weights. All weights fall alike, so the order holds as time passes.

        An article that is dated in the future counts from when it came.
        """
        of_outlets = (
            "SELECT max(min(date, time)) FROM articles WHERE story = ? AND reason != 'recrawl' AND NOT withdrawn"
        )
        dates = self._db.column(f"{of_outlets} GROUP BY lower(source)", story.story_id)
        ages = [date / HALF_LIFE_SECONDS for date in dates] or [0]
        newest = max(ages)
        return float(newest + log2(sum(2 ** (age - newest) for age in ages)))


def present_story(db: Database, story_id: str) -> str:
    """The story that has taken this one in, or else itself."""
    return _follow(db, "SELECT merged_into FROM stories WHERE story_id = ?", story_id)


def horizon(db: Database, shelf: str) -> float:
    """The time before which a full shelf needs no record. It is 0 while there is room."""
    if db.size(shelf) < db.limit:
        return 0
    return db.value("SELECT min(time) FROM letters") if shelf == "letter" else oldest_time(db, shelf) - _BATCH_SECONDS


def oldest_time(db: Database, shelf: str) -> float:
    """When the verdict of the shelf's oldest article was published, or 0."""
    return float(db.value("SELECT time FROM articles WHERE shelf = ? ORDER BY position LIMIT 1", shelf) or 0)


def forget_old(db: Database, starts: dict[str, int]) -> None:
    """Remove what Kafka no longer has before these offsets, and the oldest rows of each shelf that is too full."""
    for lane, start in starts.items():
        _remove_articles(db, "lane = ? AND offset < ?", lane, start)
        _remove_letters(db, "lane = ? AND offset < ?", lane, start)
    for shelf, excess in db.run("SELECT shelf, size - ?1 FROM shelves WHERE size > ?1", db.limit):
        if shelf == "letter":
            _remove_letters(db, "position IN (SELECT position FROM letters ORDER BY time, offset LIMIT ?)", excess)
        else:
            oldest = "SELECT rowid FROM articles WHERE shelf = ? ORDER BY position, time LIMIT ?"
            _remove_articles(db, f"rowid IN ({oldest})", shelf, excess)


def forget_states(db: Database) -> None:
    """Remove the stories and clusters that last changed before the oldest article. Call it when none is unread."""
    for table in ("stories", "clusters"):
        db.run(f"DELETE FROM {table} WHERE time < ?", oldest_time(db, "article") - _BATCH_SECONDS)


def _original_of(event: Event) -> str | None:
    """If this event only repeats the text of its own page, the name by which a withdrawal takes both."""
    if event.reason == "recrawl":
        return version_id(event)
    is_nameless_drop = event.verdict == "duplicate" and event.filing.id_derived and not event.url
    return _text_name(event) if is_nameless_drop else event.released_from


def _text_name(result: Result) -> str:
    """An article with no id and no URL has no re-crawls. Its made-up id is the same each time that its text is sent."""
    return f"{result.id} from {result.source}"


def _remove_articles(db: Database, where: str, *values: object) -> None:
    removed = db.run(f"DELETE FROM articles WHERE {where} RETURNING position, reason", *values)
    for kind in OF_ARTICLES:
        Texts(db, kind).remove([position for position, reason in removed if reason != "recrawl"])


def _remove_letters(db: Database, where: str, *values: object) -> None:
    Texts(db, "letter").remove(db.column(f"DELETE FROM letters WHERE {where} RETURNING position", *values))


def _follow(db: Database, step: str, name: str) -> str:
    seen = {name}
    while (following := db.value(step, name)) and following not in seen:
        seen.add(name := following)
    return name
