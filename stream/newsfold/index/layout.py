"""The tables of an index. Everything that ages is in the tables of a slice or a generation, and goes with them."""

DAY = 86_400

HEAD = "head"
"""The `Head` under `HEAD_FIELD`, and the shared term counts under `COUNTS_FIELD`."""
HEAD_FIELD = b"head"
COUNTS_FIELD = b"counts"
ORIGINALS = "originals:"

GENERATION = 5 * DAY
COPIES_KEPT = 30 * DAY
LATENESS = DAY
"""How far an article may lag the stream and still meet its whole window."""


def slice_length(window: int) -> int:
    """Half a window: shorter slices cost more look-ups, and longer ones more memory."""
    return window // 2 + window % 2


def make_ref(slice_: int, sequence: int) -> int:
    """Where an article is stored. 32 bits of its sequence number tell it from the rest of its slice."""
    return slice_ << 32 | sequence & 0xFFFF_FFFF


def slice_of(ref: int) -> int:
    return ref >> 32


def field_of(ref: int) -> bytes:
    return (ref & 0xFFFF_FFFF).to_bytes(4)


def buckets(slice_: int) -> str:
    """LSH bucket: its newest entries."""
    return f"buckets:{slice_}"


def fingerprints(slice_: int) -> str:
    """Ref: packed fingerprint."""
    return f"fingerprints:{slice_}"


def clusters(slice_: int) -> str:
    """The kept article's ref: `Cluster`."""
    return f"clusters:{slice_}"


def verdicts(slice_: int) -> str:
    """Event id: `StoredVerdict`."""
    return f"rulings:{slice_}"


def ids(slice_: int) -> str:
    """Hash of a crawler's id: its newest event ids."""
    return f"ids:{slice_}"


def slice_tables(slice_: int) -> list[str]:
    return [table(slice_) for table in (buckets, fingerprints, clusters, verdicts, ids)]


def originals(generation: int) -> str:
    """Digest of a text: `KnownText`."""
    return f"{ORIGINALS}{generation}"


def pending(lane: str) -> str:
    """Event id: `StoredVerdict`, for what a partition may not have published yet. No eviction touches it."""
    return f"pending:{lane}"
