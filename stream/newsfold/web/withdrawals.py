"""Takes the text of withdrawn pages out of the database, and out of all that is shown. Kafka still holds it."""

import re
from collections.abc import Iterable
from itertools import islice, product

from msgspec import json
from msgspec.structs import replace

from newsfold.events import Event, Result, StoryState
from newsfold.intake.vocabulary import WORDS
from newsfold.match.cards import outlet_of
from newsfold.web.database import Database
from newsfold.web.previews import ArticlePreview, DeadLetterPreview, TitlePreview
from newsfold.web.words import OF_ARTICLES, Texts, digest, plain_url
from newsfold.withdrawn import unless_withdrawn, without_withdrawn_text

# A dead letter may be no JSON, or be cut off, so its URLs, ids and sources are found as text.
_URL = re.compile(r"https?://([^\s\"'<>]+)")
_ID = re.compile(r'id"\s*:\s*"?([^",}]+)', re.IGNORECASE)
_SOURCE = re.compile(rf'(?:name|{"|".join(WORDS["source"].split())})"\s*:\s*"([^"]+)', re.IGNORECASE)
_MOST_NAMES = 10


def letter_text(value: bytes) -> str:
    """A dead letter's bytes as text, with JSON's escapes undone even where it is no JSON."""
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), value.decode(errors="replace"))
    return re.sub(r'\\(["/])', r"\1", text).replace("\\n", "\n").encode(errors="replace").decode()


def pages_named(text: str) -> set[bytes]:
    """The pages that a dead letter may be of."""
    urls, ids, sources = (
        [found[1].strip() for found in islice(pattern.finditer(text), _MOST_NAMES)] for pattern in (_URL, _ID, _SOURCE)
    )
    return _pages(urls, ids, sources)


def _pages(urls: list[str], ids: list[str], sources: list[str]) -> set[bytes]:
    """A page is named by its URL, or by its id together with its outlet, since two outlets may use one id."""
    outlets = [outlet_of(source, None) for source in sources] + [outlet_of(None, url) for url in urls]
    return {digest(plain_url(url)) for url in urls} | {digest(*pair) for pair in product(outlets or [""], ids)}


class Withdrawals:
    """Use it inside a transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def __contains__(self, event_id: object) -> bool:
        return bool(self._db.run("SELECT 1 FROM withdrawn_events WHERE event_id = ?", event_id))

    def result(self, result: Result) -> Result:
        if isinstance(result, Event):
            return without_withdrawn_text(result, self)
        return replace(result, replacement=unless_withdrawn(result.replacement, self))

    def story(self, story: StoryState) -> StoryState:
        picks = {name: unless_withdrawn(getattr(story, name), self) for name in ("best", "latest", "first")}
        return replace(story, **picks)

    def erase(self, event_ids: Iterable[str]) -> set[str]:
        """Erase these events, their re-crawls and releases, and what others quote of them. Gives their stories."""
        db, waiting, stories = self._db, list(event_ids), set()
        while waiting:
            event_id = waiting.pop()
            db.run("INSERT OR IGNORE INTO withdrawn_events VALUES (?)", event_id)
            named = "(event_id = ?1 OR original = ?1 OR match = ?1 OR compared = ?1) AND NOT withdrawn"
            rows = db.run(f"SELECT position, story, original, preview FROM articles WHERE {named}", event_id)
            for position, story, original, packed in rows:
                article = json.decode(packed, type=ArticlePreview)
                if event_id in (article.event_id, original):
                    stories.add(story)
                    waiting += filter(None, [article.event_id, article.released_from])
                    self.erase_letters(article.url, article.id, article.source)
                    for kind in OF_ARTICLES if article.reason != "recrawl" else ():
                        Texts(db, kind).remove([position], erase=True)
                    article = replace(article, title="", url=None, adds=(), withdrawn=True)
                    article.match, article.compared = _untitled(article.match), _untitled(article.compared)
                for name in ("match", "compared"):
                    if (quoted := getattr(article, name)) and quoted.event_id == event_id:
                        setattr(article, name, _untitled(quoted))
                update = "UPDATE articles SET withdrawn = ?, preview = ? WHERE event_id = ?"
                db.run(update, article.withdrawn, json.encode(article), article.event_id)
        return stories

    def erase_letters(self, url: str | None, id: str, source: str | None) -> None:
        """Erase the dead letters of a page, and remember the page for those that come later."""
        for page in _pages([url] if url else [], [id], [source] if source else []):
            self._db.run("INSERT OR IGNORE INTO withdrawn_pages VALUES (?)", page)
            letters = "DELETE FROM letter_pages WHERE page = ? RETURNING position"
            for position in self._db.column(letters, page):
                packed = self._db.value("SELECT preview FROM letters WHERE position = ?", position)
                letter = without_text(json.decode(packed, type=DeadLetterPreview))
                self._db.run("UPDATE letters SET preview = ? WHERE position = ?", json.encode(letter), position)
                Texts(self._db, "letter").remove([position], erase=True)

    def has_any(self, pages: Iterable[bytes]) -> bool:
        return any(self._db.run("SELECT 1 FROM withdrawn_pages WHERE page = ?", page) for page in pages)


def without_text(letter: DeadLetterPreview) -> DeadLetterPreview:
    return replace(letter, detail="", excerpt="", withdrawn=True)


def _untitled(quoted: TitlePreview | None) -> TitlePreview | None:
    return quoted and TitlePreview(quoted.event_id, "")
