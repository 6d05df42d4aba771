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
"""Event id: `StoredVerdict`."""
CLUSTERS = "members"
"""The kept article's ref: `Cluster`. One that is only its kept article is not stored."""
SLICE_TABLES = (ARTICLES, BUCKETS, VERDICTS, CLUSTERS)

# A generation holds what was last seen in five days.
PAGES = "pages"
"""Digest of a page's name: `Page`."""
TEXTS = "texts"
"""Digest of a text: `KnownText`."""
STORIES = "stories"
"""Story id: `Story`. One that is only its first article is not stored."""
WITHDRAWN = "withdrawn"
"""Event id: true."""
GENERATION_TABLES = (PAGES, TEXTS, STORIES, WITHDRAWN)

PENDING = "unconfirmed"
"""For each lane, event id: `StoredVerdict`, of what may not be published yet. No eviction touches it."""

GENERATION = 5 * DAY
COPIES_KEPT = 30 * DAY
LATENESS = DAY
"""How far an article may lag the stream and still meet its whole window."""

NUMBER_BITS = 24
"""A ref says where an article is stored: its slice's id, and then its number there. 0 is nowhere."""
LAST_NUMBER = (1 << NUMBER_BITS) - 1


def table(kind: str, part: int | str) -> str:
    return f"{kind}:{part}"


def slice_length(window: int) -> int:
    """Half a window: shorter slices cost more look-ups, and longer ones more memory."""
    return window // 2 + window % 2


def slice_of(ref: int) -> int:
    return ref >> NUMBER_BITS
