"""The one record that every batch reads and writes: what the index is, and how far it has come."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct, msgpack

from newsfold.errors import NewsfoldError

FORMAT = 1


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


class PartitionMark(Struct):
    """How far the index has followed one partition. It never expires."""

    stop: int = 0
    unconfirmed: int | None = None
    """From this offset on, admitted articles may be unpublished."""


class Pace(Struct):
    """The times of an active partition's latest articles."""

    times: list[int] = []
    active_at: float = 0


class Slice(Struct):
    size: int = 0
    touched: int = 0
    """The sequence number of the last article filed in it."""
    largest_cluster: int = 0


class Head(Struct, kw_only=True):
    format: int = FORMAT
    shape: dict[str, str]
    epoch: int
    """Rises with every rebuild."""
    rebuild_beat: int | None = None
    """Set during a rebuild, and rising while its worker lives. Negative once that has given up."""
    sequence: int = 0
    """The next article's number."""
    counts_version: int = 0
    marks: dict[str, PartitionMark] = {}
    slices: dict[int, Slice] = {}
    generations: dict[int, int] = {}
    """For each generation of originals, the sequence number of the last article filed in it."""
    paces: dict[str, Pace] = {}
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

    def require_shape(self, shape: Mapping[str, str]) -> None:
        names = sorted(name for name in self.shape.keys() | shape.keys() if self.shape.get(name) != shape.get(name))
        if names:
            changes = "; ".join(f"{name} is {self.shape.get(name)} there, {shape.get(name)} here" for name in names)
            raise NewsfoldError(
                f"the index in Redis was made with other settings ({changes}). Use the old ones, or another --name, "
                "or stop the workers and run `newsfold rebuild` with the new ones"
            )

    def require_open(self, shape: Mapping[str, str]) -> None:
        self.require_shape(shape)
        if self.rebuild_beat is not None:
            raise Rebuilding((self.epoch, self.rebuild_beat))

    def require_reached(self, lane: str, committed: int | None) -> None:
        reached = self.marks.get(lane, PartitionMark()).stop
        if (committed or 0) > reached:
            raise IndexLost(f"it has followed a partition to offset {reached}, and Kafka to {committed}", self.epoch)

    def follow(self, spans: Mapping[str, Span]) -> list[str]:
        """Move the marks over a batch. Returns the lanes whose earlier batches are now known to be published."""
        confirmed = []
        for lane, span in spans.items():
            self.require_reached(lane, span.start)
            mark = self.marks.setdefault(lane, PartitionMark())
            start = span.start or 0
            if start == mark.stop:
                confirmed.append(lane)
            if start == mark.stop or mark.unconfirmed is None:
                mark.unconfirmed = start
            mark.stop = max(mark.stop, span.stop)
        return confirmed


class _Format(Struct):
    format: int


def decode_head(packed: bytes) -> Head:
    found = msgpack.decode(packed, type=_Format).format
    if found != FORMAT:
        raise NewsfoldError(
            f"the index in Redis has format {found}, and this newsfold reads {FORMAT}: upgrade newsfold"
        )
    return msgpack.decode(packed, type=Head)
