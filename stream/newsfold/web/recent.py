"""What the page remembers of the stream. Every part has a fixed limit, however much flows. Pure."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Generic, TypeVar, get_args

from msgspec import Struct

from newsfold.events import Verdict
from newsfold.web.previews import ArticlePreview, ClusterPreview, DeadLetterPreview, RecordOffset

T = TypeVar("T")

MOST_ARTICLES = 10_000
_ROWS = {"articles": 20, "stories": 4, "clusters": 3, "sources": 6, "dead letters": 5}
_BENEFIT_OF_DOUBT = 3  # articles added to each source's total, so that 9 of 10 is chosen before 1 of 1


class Story(Struct):
    story_id: str
    articles: int
    cluster_count: int
    clusters: list[ClusterPreview]
    """The biggest few."""


class Source(Struct):
    source: str
    articles: int
    repeats: int
    """Its duplicates, less those of its own articles."""
    most_repeated: str | None


class Newest(Generic[T]):
    """A mapping that forgets its oldest entries past a limit. Partitions are read in no common order of time."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._entries: dict[object, tuple[float, int, T]] = {}
        self._ages: list[tuple[float, int, object]] = []
        self._turns = count()

    def put(self, key: object, value: T, time: float) -> None:
        turn = next(self._turns)
        if key not in self._entries:
            heapq.heappush(self._ages, (time, turn, key))
        self._entries[key] = (time, turn, value)
        while len(self._entries) > self._limit:
            _, filed_turn, oldest = heapq.heappop(self._ages)
            latest_time, latest_turn, _ = self._entries[oldest]
            if latest_turn == filed_turn:
                del self._entries[oldest]
            else:  # it was put again since
                heapq.heappush(self._ages, (latest_time, latest_turn, oldest))

    def get(self, key: object) -> T | None:
        return self._entries[key][2] if key in self._entries else None

    def __iter__(self) -> Iterator[T]:
        """The newest first."""
        return (value for _, _, value in sorted(self._entries.values(), reverse=True))


class Recent:
    def __init__(self, limit: int = MOST_ARTICLES) -> None:
        self._articles = Newest[tuple[ArticlePreview, RecordOffset]](limit)
        self._clusters = Newest[ClusterPreview](limit)
        self._dead_letters = Newest[DeadLetterPreview](_ROWS["dead letters"])

    def add_article(self, article: ArticlePreview, place: RecordOffset) -> None:
        self._articles.put(article.event_id, (article, place), article.time or 0)

    def add_cluster(self, cluster: ClusterPreview, time: float) -> None:
        known = self._clusters.get(cluster.cluster_id)
        if known is None or known.version <= cluster.version:
            self._clusters.put(cluster.cluster_id, cluster, time)

    def add_dead_letter(self, dead_letter: DeadLetterPreview) -> None:
        self._dead_letters.put(dead_letter.origin, dead_letter, dead_letter.time)

    def place_of(self, event_id: str) -> RecordOffset | None:
        found = self._articles.get(event_id)
        return found[1] if found else None

    def articles(self, verdict: Verdict | None) -> list[ArticlePreview]:
        return [article for article, _ in self._articles if verdict in (None, article.verdict)][: _ROWS["articles"]]

    def dead_letters(self) -> list[DeadLetterPreview]:
        return list(self._dead_letters)

    def verdicts(self) -> dict[Verdict, int]:
        counts = Counter(article.verdict for article, _ in self._articles)
        return {verdict: counts[verdict] for verdict in get_args(Verdict)}

    def stories(self) -> list[Story]:
        """The biggest, leaving out those of a single article."""
        by_story = defaultdict(list)
        for cluster in sorted(self._clusters, key=lambda cluster: -cluster.size):
            by_story[cluster.story_id].append(cluster)
        stories = [
            Story(story_id, sum(cluster.size for cluster in clusters), len(clusters), clusters[: _ROWS["clusters"]])
            for story_id, clusters in by_story.items()
        ]
        told_twice = (story for story in stories if story.articles > 1)
        return heapq.nlargest(_ROWS["stories"], told_twice, key=lambda story: story.articles)

    def sources(self) -> list[Source]:
        """Those with the largest share of duplicates of other sources' articles."""
        totals = Counter[str]()
        repeated = defaultdict[str, Counter[str | None]](Counter)
        for article, _ in self._articles:
            if article.source is None:
                continue
            totals[article.source] += 1
            if article.verdict == "duplicate" and article.reason != "recrawl" and article.match:
                kept = self._articles.get(article.match.event_id)
                other = kept[0].source if kept else None
                if other != article.source:
                    repeated[article.source][other] += 1
        sources = [
            Source(source, totals[source], others.total(), others.most_common(1)[0][0])
            for source, others in repeated.items()
        ]
        chosen = heapq.nlargest(_ROWS["sources"], sources, key=lambda s: s.repeats / (s.articles + _BENEFIT_OF_DOUBT))
        return sorted(chosen, key=lambda source: -source.repeats / source.articles)
