"""The tables of an index. Everything that ages is in the tables of a slice or a generation, and goes with them."""

DAY = 86_400

HEAD = "head"
"""The `Head` under `HEAD_FIELD`, and the shared term counts under `COUNTS_FIELD`."""
HEAD_FIELD = b"head"
COUNTS_FIELD = b"counts"

# A slice holds half a window of articles.
ARTICLES = "articles"
"""Ref: `StoredArticle`."""
BUCKETS = "lsh"
"""Block number: the postings of a few LSH buckets."""
VERDICTS = "verdicts"
"""Event id: `StoredVerdict`. When there are many slices, several share one such table."""
CLUSTERS = "members"
"""The kept article's ref: `Cluster`. One that is only its kept article is not stored."""
SLICE_TABLES = (ARTICLES, BUCKETS, CLUSTERS)

# A generation holds what was last seen in five days.
PAGES = "pages"
"""Digest of a page's name: `Page`."""
TEXTS = "texts"
"""Digest of a text: `KnownText`."""
STORIES = "stories"
"""Story id: `Story`. One that is only its first article is not stored."""
WITHDRAWN = "withdrawn"
"""Event id: true or, for a kept article that a member of its cluster has replaced, a `StandIn`."""
CORRECTIONS = "corrections"
"""A correction's event id: `StoredCorrection`."""
MOVED = "moved"
"""The id of a cluster that an editor moved or folded: the `Trace` of its articles' kept article and story now."""
GENERATION_TABLES = (PAGES, TEXTS, STORIES, WITHDRAWN, MOVED, CORRECTIONS)

UNPUBLISHED = "unconfirmed"
"""For each lane, event id: `StoredVerdict`. It holds those that may not be published yet, and is never evicted."""

GENERATION = 5 * DAY
COPIES_KEPT = 30 * DAY
LATENESS = DAY
"""How far an article may lag the stream and still meet its whole window."""


def table(kind: str, part: int | str) -> str:
    return f"{kind}:{part}"


def part_of(table: str) -> int:
    """The id of the slice or the generation that a table belongs to."""
    return int(table.partition(":")[2])


def slice_length(window: int) -> int:
    """Half a window: shorter slices cost more look-ups, and longer ones more memory."""
    return window // 2 + window % 2
