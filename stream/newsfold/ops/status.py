"""The pipeline's state in one piece, as `newsfold status` and the page show it. Pure."""

from msgspec import Struct

from newsfold.kafka.lag import GroupMember, PartitionLag
from newsfold.ops.health import Health, find_problems, health_of
from newsfold.ops.health import Problem as Problem
from newsfold.ops.readings import GroupState, IndexState
from newsfold.settings import Settings


class TopicLag(Struct):
    topic: str
    messages: int
    seconds: float


class Lag(Struct):
    messages: int
    seconds: float
    partitions: list[PartitionLag]
    topics: list[TopicLag] = []


class Rates(Struct):
    """Messages a second."""

    input: float
    processed: float
    over_seconds: float


class Status(Struct, kw_only=True):
    """What cannot be known, because Kafka or Redis is down, is null."""

    name: str
    time: float
    health: Health
    problems: list[Problem]
    """The worst first."""
    lag: Lag | None = None
    members: list[GroupMember] | None = None
    rates: Rates | None = None
    index: IndexState | None = None


def make_status(
    settings: Settings, group: GroupState | str, earlier: GroupState | None, index: IndexState | str, now: float
) -> Status:
    """In place of a state stands the reason why it could not be read. Rates are measured since `earlier`."""
    problems = find_problems(settings, group, index, now)
    status = Status(name=settings.name, time=round(now, 3), health=health_of(problems), problems=problems)
    if isinstance(group, GroupState):
        status.members = group.members
        if group.lags:
            status.lag = total_lag(group)
            status.rates = _rates(earlier, group) if earlier and earlier.lags and earlier.time < group.time else None
    if isinstance(index, IndexState):
        status.index = index
    return status


def total_lag(group: GroupState) -> Lag:
    topics: dict[str, TopicLag] = {}
    for lag in group.lags:
        total = topics.setdefault(lag.topic, TopicLag(lag.topic, 0, 0))
        total.messages, total.seconds = total.messages + lag.messages, max(total.seconds, lag.seconds)
    seconds = max((lag.seconds for lag in group.lags), default=0)
    return Lag(sum(lag.messages for lag in group.lags), seconds, group.lags, list(topics.values()))


def _rates(earlier: GroupState, later: GroupState) -> Rates:
    seconds = later.time - earlier.time
    before = {(lag.topic, lag.partition): lag for lag in earlier.lags}
    pairs = [(before.get((lag.topic, lag.partition), lag), lag) for lag in later.lags]
    arrived = sum(new.end - old.end for old, new in pairs)
    processed = arrived - sum(new.messages - old.messages for old, new in pairs)
    # A rewind or a new input topic moves offsets backwards.
    return Rates(round(max(arrived, 0) / seconds, 3), round(max(processed, 0) / seconds, 3), round(seconds, 1))
