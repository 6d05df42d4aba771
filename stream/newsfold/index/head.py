"""The one record that every batch reads and writes: what the index is, and how far it has come."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from msgspec import Struct, convert, field, msgpack

from newsfold.errors import NewsfoldError
from newsfold.index import layout
from newsfold.llm.usage import Usage

FORMAT = 3
"""Format 3 only adds fields to format 2, so an index of format 2 opens as it is."""


class IndexLost(Exception):
    """The index does not hold what Kafka says was published, or holds what never will be. It must be rebuilt."""

    def __init__(self, why: str, epoch: int | None) -> None:
        super().__init__(why)
        self.epoch = epoch
        """The epoch found wanting, or None for an empty store. Whoever finds another has nothing left to do."""


class Rebuilding(NewsfoldError):
    def __init__(self, progress: tuple[int, int] | None = None) -> None:
        super().__init__("the index is being rebuilt: try again when that is done")
        self.progress = progress
        """The rebuild's epoch and beat."""


class Span(NamedTuple):
    """The part of a partition that a batch covers, dead letters included."""

    start: int | None
    """The group's committed offset, if it has one."""
    stop: int


class Progress(NamedTuple):
    """What a worker tells the engine about its partitions, by lane."""

    spans: Mapping[str, Span]
    behind: frozenset[str] = frozenset()
    """Those with messages still unread. The stream's time waits for them."""
    require_published: Callable[[], None] = lambda: None
    """Waits until the spans' starts are committed, or raises. Until then the batch may be judged, but not admitted."""


class PartitionMark(Struct):
    """How far the index has followed one partition. It never expires."""

    stop: int = 0
    unpublished: int | None = field(default=None, name="unconfirmed")
    """From this offset on, admitted articles may be unpublished."""


class Slice(Struct, array_like=True):
    period: int
    """Its articles' times, divided by the length of a slice."""
    due: int
    """The stream's time after which no article needs it."""
    size: int = 0
    touched: int = 0
    """The sequence number of the last article filed in it."""
    largest_cluster: int = 0
    postings: int = 0
    blocks: int = 1
    """How many blocks the postings are spread over."""
    expired: tuple[int, float, int] | None = None
    """When it was first found due: the stream's time, the input's Kafka timestamp and the sequence number."""
    shared_verdicts: int = 0
    """The id of the earlier slice whose table holds its verdicts, or 0 if it has a table of its own."""


class Head(Struct, kw_only=True):
    format: int = FORMAT
    shape: dict[str, str]
    epoch: int
    """Rises with every rebuild."""
    rebuild_beat: int | None = None
    """Set during a rebuild, and rising while its worker lives. Negative once that has given up."""
    is_old: bool = False
    """It still has tables of format 1, which must be converted first."""
    converted_until: int | None = field(default=None, name="released_until")
    """The last generation that can hold texts of format 1."""
    sequence: int = 0
    """The next article's number."""
    withdrawals: int = 0
    counts_version: int = 0
    marks: dict[str, PartitionMark] = {}
    slices: dict[int, Slice] = {}
    last_slice: int = 0
    """No id is used twice, so a ref never comes to mean another article."""
    generations: dict[int, int] = {}
    """For each generation, the sequence number of the last article filed in it."""
    backlogs: dict[str, tuple[float, float]] = {}
    """For each lane that may have older articles to come: the Kafka timestamp that it has reached, and when."""
    times: list[int] = []
    """Those of the latest articles."""
    dates: list[int] = []
    """Those of the latest articles that had a believable one."""
    dated_at: float = 0
    """When the last of them was received."""
    stream_time: int = 0
    """The furthest that it has been."""
    forgotten: int = 0
    """The end of the newest slice that was evicted."""
    llm: Usage | None = None
    """The use of a language model since the index was built, by all who write to it."""
    moves: int = 0
    """How many clusters editors have moved or folded. While there are none, their table is not read."""

    def verdict_tables(self) -> list[int]:
        """The ids of the tables that hold verdicts, oldest first."""
        return sorted({each.shared_verdicts or slice_id for slice_id, each in self.slices.items()})

    def remove_slices(self, slice_ids: Collection[int]) -> list[str]:
        """Gives the tables that are no longer needed."""
        before = self.verdict_tables()
        for slice_id in slice_ids:
            del self.slices[slice_id]
        verdicts = [layout.table(layout.VERDICTS, each) for each in set(before).difference(self.verdict_tables())]
        return verdicts + [layout.table(kind, slice_id) for slice_id in slice_ids for kind in layout.SLICE_TABLES]

    def require_shape(self, shape: Mapping[str, str]) -> None:
        names = sorted(name for name in self.shape.keys() | shape.keys() if self.shape.get(name) != shape.get(name))
        if self.is_old and "fingerprint" in names:
            names.remove("fingerprint")
        if names:
            changes = "; ".join(f"{name} is {self.shape.get(name)} there, {shape.get(name)} here" for name in names)
            raise NewsfoldError(
                f"the index in Redis was made with other settings ({changes}). Use the old ones, or another --name, "
                "or stop the workers and run `newsfold rebuild` with the new ones"
            )

    def require_open(self, shape: Mapping[str, str]) -> None:
        self.require_shape(shape)
        if self.is_old:
            raise IndexLost("it has an older format", self.epoch)
        if self.rebuild_beat is not None:
            raise Rebuilding((self.epoch, self.rebuild_beat))

    def require_reached(self, lane: str, committed: int | None) -> None:
        reached = self.marks.get(lane, PartitionMark()).stop
        if (committed or 0) > reached:
            raise IndexLost(f"it has followed a partition to offset {reached}, and Kafka to {committed}", self.epoch)

    def follow(self, spans: Mapping[str, Span]) -> list[str]:
        """Move the marks over a batch. Returns the lanes whose earlier batches are now known to be published."""
        published = []
        for lane, span in spans.items():
            self.require_reached(lane, span.start)
            mark = self.marks.setdefault(lane, PartitionMark())
            start = span.start or 0
            if start == mark.stop:
                published.append(lane)
            if start == mark.stop or mark.unpublished is None:
                mark.unpublished = start
            mark.stop = max(mark.stop, span.stop)
        return published


class _Format(Struct):
    format: int


_CARRIED_OVER = ("shape", "epoch", "rebuild_beat", "sequence", "marks", "stream_time", "forgotten")


def decode_head(packed: bytes) -> Head:
    found = msgpack.decode(packed, type=_Format).format
    if found == 1:
        old = msgpack.decode(packed)
        return convert({name: old[name] for name in _CARRIED_OVER} | {"is_old": True}, Head)
    if found not in (2, FORMAT):
        raise NewsfoldError(
            f"the index in Redis has format {found}, and this newsfold reads {FORMAT}: upgrade newsfold"
        )
    head = msgpack.decode(packed, type=Head)
    head.format = FORMAT
    return head
