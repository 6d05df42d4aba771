"""How far the workers' group is behind its input, by what Kafka alone knows."""

import time
from collections.abc import Collection

from confluent_kafka import TopicPartition
from msgspec import Struct

from newsfold.kafka.checkpoints import recent_offsets
from newsfold.kafka.clients import Partition, position_of
from newsfold.kafka.notes import Note, read_note
from newsfold.kafka.viewer import Viewer, time_of

AGENT_CLIENT_ID = "newsfold-faust-agent"
"""The Faust agent is in the workers' group only to keep workers out. It reads its input in the app's own group."""


class PartitionLag(Struct, kw_only=True):
    topic: str
    partition: int
    messages: int = 0
    """The offsets from the oldest unprocessed message to the end. Markers among them count too."""
    seconds: float = 0
    """That message's age, by its Kafka timestamp."""
    end: int
    deleted: int = 0
    """The offsets that Kafka has ever deleted before a worker read them."""


class GroupMember(Struct):
    id: str
    host: str
    partitions: list[int]
    """Those of all topics together."""
    topics: dict[str, list[int]]


def read_lag(
    viewer: Viewer, only: Collection[Partition] | None = None
) -> tuple[list[PartitionLag], dict[Partition, Note]]:
    """The lag of each input partition, or of `only` those, and the workers' notes. A missing topic has none."""
    lanes = viewer.inputs()
    commits = viewer.commits(at for at in lanes if only is None or at in only)
    if commits and all(commit.offset < 0 for commit in commits.values()):  # Kafka may have forgotten them
        saved = recent_offsets(viewer)
        commits = {at: TopicPartition(*at, saved.get(lanes[at], -1)) for at in commits}
    extents = viewer.extents(commits)  # after the commits, or one could lie beyond its end
    # Commit markers and aborted records take offsets, so only reading tells whether a message waits.
    oldest = viewer.first({at: _unprocessed(extent, commits[at].offset) for at, extent in extents.items()})
    now = time.time()
    lags, notes = [], {}
    for at, extent in sorted(extents.items()):
        note = notes[at] = read_note(commits[at].metadata) or Note()
        if 0 <= commits[at].offset < extent.start:  # no worker has noticed yet
            note.deleted, note.deleted_at = note.deleted + extent.start - commits[at].offset, int(now)
        lag = PartitionLag(topic=at[0], partition=at[1], end=extent.stop, deleted=note.deleted)
        if (message := oldest.get(at)) is not None:
            lag.messages = extent.stop - position_of(message)[2]
            lag.seconds = round(now - time_of(message), 3) if 0 < time_of(message) < now else 0
        lags.append(lag)
    return lags, notes


def read_members(viewer: Viewer) -> list[GroupMember]:
    members = []
    for member in viewer.members():
        if member.client_id == AGENT_CLIENT_ID:
            continue
        assigned = member.assignment.topic_partitions
        held = sorted((each.partition, each.topic) for each in assigned if each.topic != viewer.settings.corrections)
        topics: dict[str, list[int]] = {}
        for number, topic in held:
            topics.setdefault(topic, []).append(number)
        id = member.group_instance_id or member.member_id
        members.append(GroupMember(id, member.host.lstrip("/"), [number for number, _ in held], topics))
    return members


def _unprocessed(extent: range, committed: int) -> range:
    """As a worker does, start from the beginning where no offset is committed, or none that the topic still has."""
    return range(committed, extent.stop) if extent.start <= committed <= extent.stop else extent
