"""What the page remembers of the stream, up to a fixed limit, and the lists that it makes of that. Pure."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile, islice
from operator import itemgetter
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from newsfold.events import StoryState, Verdict
from newsfold.web.previews import ArticlePreview, DeadLetterPreview, ListRow, fold
from newsfold.web.withdrawals import Withdrawals

T = TypeVar("T")

ArticleOrder = Literal["newest", "closest"]
StoryOrder = Literal["biggest", "newest"]
Age = tuple[float, int]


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


class Newest(Generic[T]):
    """A mapping that forgets its oldest entries past a limit. Partitions are read in no common order of time."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._entries: dict[str, tuple[Age, str, T]] = {}
        self._ordered: list[tuple[Age, str, T]] = []
        self._unordered: list[tuple[Age, str, T]] = []
        self._has_replaced = False

    def put(self, key: str, value: T, age: Age) -> None:
        self._has_replaced |= key in self._entries
        self._entries[key] = entry = (age, key, value)
        self._unordered.append(entry)
        if len(self._unordered) > self._limit // 4:
            self.entries()

    def get(self, key: str) -> T | None:
        return self._entries[key][2] if key in self._entries else None

    def entries(self) -> list[tuple[Age, str, T]]:
        """The oldest first."""
        if self._unordered:
            entries = self._ordered + self._unordered
            if self._has_replaced:
                entries = [entry for entry in entries if self._entries[entry[1]] is entry]
            entries.sort(key=itemgetter(0))
            for _, key, _ in entries[: -self._limit]:
                del self._entries[key]
            self._ordered, self._unordered, self._has_replaced = entries[-self._limit :], [], False
        return self._ordered

    def __iter__(self) -> Iterator[T]:
        """The newest first."""
        return map(itemgetter(2), reversed(self.entries()))


def one_page(items: Iterable[T], name: Callable[[T], str], after: str | None, limit: int) -> tuple[list[T], str | None]:
    """Those that follow the one named `after`, and the name to pass for the next page."""
    if after:
        items = islice(dropwhile(lambda item: name(item) != after, items), 1, None)
    page = list(islice(items, limit + 1))
    return page[:limit], name(page[limit - 1]) if len(page) > limit else None


class Recent:
    """All that it gives out has passed through `withdrawals`, but for rows."""

    def __init__(self, limit: int) -> None:
        self.withdrawals = Withdrawals()
        self._articles = Newest[ListRow](limit)
        self._recrawls = Newest[ListRow](limit)  # apart, or a feed's re-sends would push out all else
        self._stories = Newest[StoryState](limit)
        self._dead_letters = Newest[tuple[DeadLetterPreview, tuple[bytes, ...]]](limit)
        self._releases = Newest[str](limit)

    def add_article(self, row: ListRow) -> None:
        article = row.article
        age = (article.time or 0, row.filed.sequence)
        (self._recrawls if article.reason == "recrawl" else self._articles).put(article.event_id, row, age)
        if article.released_from:
            self._releases.put(article.released_from, article.event_id, age)

    def add_story(self, story: StoryState, time: float) -> None:
        known = self._stories.get(story.story_id)
        if known is None or known.version <= story.version:
            self._stories.put(story.story_id, story, (time, story.version))

    def add_dead_letter(self, letter: DeadLetterPreview, pages: tuple[bytes, ...], offset: int) -> None:
        self._dead_letters.put(letter.id, (letter, pages), (letter.time, offset))

    def row(self, event_id: str) -> ListRow | None:
        return self._articles.get(event_id) or self._recrawls.get(event_id)

    def released_as(self, event_id: str) -> str | None:
        return self._releases.get(event_id)

    def rows(self, *, recrawls: bool = True) -> Iterator[ListRow]:
        """The newest first. A released article is there once, as kept."""
        rows: Iterator[ListRow] = iter(self._articles)
        if recrawls and self._recrawls.entries():
            both = (reversed(each.entries()) for each in (self._articles, self._recrawls))
            rows = map(itemgetter(2), heapq.merge(*both, key=itemgetter(0), reverse=True))
        released = {key for _, key, _ in self._releases.entries()}
        return (row for row in rows if row.article.event_id not in released) if released else rows

    def reach(self) -> Reach:
        entries = self._articles.entries()
        return Reach(len(entries), entries[0][0][0] if entries else None)

    def articles(
        self,
        words: str = "",
        *,
        source: str | None = None,
        verdict: Verdict | None = None,
        order: ArticleOrder = "newest",
    ) -> Iterator[ArticlePreview]:
        """Those that have all these words in their title, source or URL. A withdrawn page has none."""
        rows: Iterable[ListRow] = self.rows(recrawls=not (words or source or order == "closest"))
        for word in dict.fromkeys(map(fold, words.split())):
            rows = [row for row in rows if word in row.words]
        if source:
            rows = (row for row in rows if row.article.source == source)
        if verdict:
            rows = (row for row in rows if row.article.verdict == verdict)
        if order == "closest":
            drops = (row for row in rows if row.article.verdict == "duplicate" and row.article.reason != "exact_copy")
            rows = sorted(drops, key=lambda row: row.article.score or 0)
        articles = map(self.withdrawals.article, rows)
        return (each for each in articles if not each.withdrawn) if words or order == "closest" else articles

    def story(self, story_id: str) -> StoryState | None:
        story = self._stories.get(story_id)
        return story and self.withdrawals.story(story)

    def stories(self, order: StoryOrder) -> Iterator[StoryState]:
        """The biggest have the most outlets, and the newest have most lately had an article."""
        stories = list(self._stories)
        if order == "biggest":
            stories.sort(key=lambda story: (story.source_count, story.article_count), reverse=True)
        else:
            stories.sort(key=lambda story: story.last_seen, reverse=True)
        return (story for story in map(self.withdrawals.story, stories) if story.best)

    def dead_letters(self, cause: str | None, after: str | None, limit: int) -> DeadLetterPage:
        causes = Counter(letter.cause for letter, _ in self._dead_letters)
        chosen = (each for each in self._dead_letters if cause in (None, each[0].cause))
        page, last = one_page(chosen, lambda each: each[0].id, after, limit)
        letters = [self.withdrawals.dead_letter(*each) for each in page]
        return DeadLetterPage(letters, last, causes.total(), dict(causes.most_common()))
