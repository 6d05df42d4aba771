"""The questions that metrics, `newsfold status` and the page put to Kafka and Redis."""

import time
from datetime import datetime

from msgspec import Struct

from newsfold.errors import Unreachable
from newsfold.index.inspect import summarize
from newsfold.kafka.clients import Partition
from newsfold.kafka.lag import GroupMember, PartitionLag, read_lag, read_members
from newsfold.kafka.notes import Note
from newsfold.kafka.viewer import Viewer
from newsfold.llm.usage import Usage
from newsfold.ops.probe import Probe
from newsfold.settings import Settings
from newsfold.store.redis import RedisStore


class GroupState(Struct):
    time: float
    lags: list[PartitionLag]
    members: list[GroupMember]
    notes: dict[Partition, Note] = {}


class IndexState(Struct):
    articles: int
    largest_cluster: int
    stream_time: datetime | None
    rebuilding: bool
    used_bytes: int | None
    max_bytes: int | None
    """Redis's maxmemory, or 0 where it has none. Both are null for a user who may not ask."""
    refusal: str | None = None
    """Why Redis, which answers reads, takes no writes."""
    llm: Usage | None = None
    """The use of a language model since the index was built."""


def read_group(viewer: Viewer) -> GroupState:
    lags, notes = read_lag(viewer)
    return GroupState(time.time(), lags, read_members(viewer), notes)


def read_index(store: RedisStore) -> IndexState:
    summary = summarize(store)
    used, limit = store.memory() or (None, None)
    state = IndexState(summary.articles, summary.largest_cluster, summary.stream_time, summary.rebuilding, used, limit)
    state.llm = summary.llm
    try:
        store.require_writable()
    except Unreachable as error:
        state.refusal = str(error)
    return state


def probe_index(settings: Settings) -> Probe[IndexState]:
    store = RedisStore(settings.redis, settings.name)
    return Probe("Redis", lambda: read_index(store), store.close)
