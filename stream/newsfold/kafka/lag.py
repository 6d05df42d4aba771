"""How far the workers' group is behind its input, by what Kafka alone knows."""

import time
from collections.abc import Collection

from msgspec import Struct

from newsfold.kafka.clients import position_of
from newsfold.kafka.viewer import Viewer, time_of
from newsfold.settings import Servers


class PartitionLag(Struct):
    partition: int
    messages: int
    """The offsets from the oldest unprocessed message to the end. Markers among them count too."""
    seconds: float
    """That message's age, by its Kafka timestamp."""
    end: int


class GroupMember(Struct):
    id: str
    host: str
    partitions: list[int]


def read_lag(viewer: Viewer, settings: Servers, only: Collection[int] | None = None) -> list[PartitionLag]:
    """One for each input partition, or for `only` those. There are none while the topic is missing."""
    partitions = [at for at in viewer.partitions([settings.topics.raw]) if only is None or at[1] in only]
    committed = viewer.committed(partitions)
    extents = viewer.extents(partitions)  # after the commits, or one could lie beyond its end
    # Commit markers and aborted records take offsets, so only reading tells whether a message waits.
    oldest = viewer.first({at: _unprocessed(extent, committed.get(at)) for at, extent in extents.items()})
    now = time.time()
    lags = []
    for at, extent in extents.items():
        lag = PartitionLag(partition=at[1], messages=0, seconds=0, end=extent.stop)
        if (message := oldest.get(at)) is not None:
            lag.messages = extent.stop - position_of(message)[2]
            lag.seconds = round(now - time_of(message), 3) if 0 < time_of(message) < now else 0
        lags.append(lag)
    return lags


def read_members(viewer: Viewer) -> list[GroupMember]:
    return [
        GroupMember(
            id=member.group_instance_id or member.member_id,
            host=member.host.lstrip("/"),
            partitions=sorted(held.partition for held in member.assignment.topic_partitions),
        )
        for member in viewer.members()
    ]


def _unprocessed(extent: range, committed: int | None) -> range:
    """As a worker does, start from the beginning where no offset is committed, or none that the topic still has."""
    if committed is None or not extent.start <= committed <= extent.stop:
        return extent
    return range(committed, extent.stop)
