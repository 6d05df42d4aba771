"""The pipeline's state in one piece, as `newsfold status` and the page show it. Pure."""

from typing import Literal

from msgspec import Struct

from newsfold.kafka.lag import GroupMember, PartitionLag
from newsfold.ops.readings import GroupState, IndexState
from newsfold.ops.redaction import redact
from newsfold.settings import Settings

_NEARLY_FULL = 0.8


class Problem(Struct):
    kind: Literal["kafka", "redis", "topic", "workers", "memory", "rebuilding"]
    summary: str
    detail: str


class Lag(Struct):
    messages: int
    seconds: float
    partitions: list[PartitionLag]


class Rates(Struct):
    """Messages a second."""

    input: float
    processed: float
    over_seconds: float


class Status(Struct, kw_only=True):
    """What cannot be known, because Kafka or Redis is down, is null."""

    name: str
    time: float
    problems: list[Problem]
    lag: Lag | None = None
    members: list[GroupMember] | None = None
    rates: Rates | None = None
    index: IndexState | None = None


def make_status(
    settings: Settings, group: GroupState | str, earlier: GroupState | None, index: IndexState | str, now: float
) -> Status:
    """In place of a state stands the reason why it could not be read. Rates are measured since `earlier`."""
    problems = _group_problems(group, settings) + _index_problems(index, settings)
    status = Status(name=settings.name, time=round(now, 3), problems=problems)
    if isinstance(group, GroupState):
        status.members = group.members
        if group.lags:
            status.lag = total_lag(group)
            status.rates = _rates(earlier, group) if earlier and earlier.lags and earlier.time < group.time else None
    if isinstance(index, IndexState):
        status.index = index
    return status


def total_lag(group: GroupState) -> Lag:
    seconds = max((lag.seconds for lag in group.lags), default=0)
    return Lag(sum(lag.messages for lag in group.lags), seconds, group.lags)


def _rates(earlier: GroupState, later: GroupState) -> Rates:
    seconds = later.time - earlier.time
    arrived = sum(lag.end for lag in later.lags) - sum(lag.end for lag in earlier.lags)
    processed = arrived - (total_lag(later).messages - total_lag(earlier).messages)
    # A rewind or a new input topic moves offsets backwards.
    return Rates(round(max(arrived, 0) / seconds, 3), round(max(processed, 0) / seconds, 3), round(seconds, 1))


def _group_problems(group: GroupState | str, settings: Settings) -> list[Problem]:
    if isinstance(group, str):
        return [Problem("kafka", "Kafka is down", _sentence(group, settings))]
    if not group.lags:
        detail = f"A worker creates {settings.topics.raw} when it starts. If one has, check --name and --kafka."
        return [Problem("topic", "There is no input topic", detail)]
    if not group.members:
        detail = f"Articles wait in {settings.topics.raw} until one starts. Run: newsfold worker"
        return [Problem("workers", "No worker is running", detail)]
    return []


def _index_problems(index: IndexState | str, settings: Settings) -> list[Problem]:
    if isinstance(index, str):
        return [Problem("redis", "Redis is down", f"{_sentence(index, settings)} Workers wait for it.")]
    problems = []
    if index.rebuilding:
        problems.append(Problem("rebuilding", "The index is being rebuilt", "Workers go on when that is done."))
    if index.max_bytes and index.used_bytes and index.used_bytes >= _NEARLY_FULL * index.max_bytes:
        summary = f"Redis is {index.used_bytes / index.max_bytes:.0%} full"
        problems.append(Problem("memory", summary, "Raise its maxmemory: workers wait while it is full."))
    return problems


def _sentence(reason: str, settings: Settings) -> str:
    text = redact(reason, settings).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."
