"""Keeps two pipelines from writing to one topic, where readers would get each article twice."""

from contextlib import closing, suppress

from newsfold.errors import NewsfoldError
from newsfold.kafka.checkpoints import Checkpoint, last_checkpoint
from newsfold.kafka.clients import headers_of
from newsfold.kafka.viewer import Viewer
from newsfold.settings import Servers
from newsfold.settings.servers import CHECKPOINTS, Topics


def require_own_outputs(settings: Servers, *, has_index: bool) -> None:
    """Refuse a topic that another pipeline's checkpoints name, or that a new pipeline finds already written."""
    with closing(Viewer(settings)) as viewer:
        topics = {settings.checkpoints, *(topic for topic in viewer.topics() if topic.endswith(CHECKPOINTS))}
        known = {topic: found for topic in sorted(topics) if (found := _checkpoint_in(viewer, topic))}
        for topic, other in known.items():
            shared = [name for name in settings.outputs if name in (*other.topics[1:], topic)]
            if shared and other.pipeline != settings.name:
                raise NewsfoldError(
                    f"the pipeline {other.pipeline} writes to the topic {shared[0]}. {_advice(settings, shared[0])} "
                    f"If {other.pipeline} is no longer used, delete the topic {topic}"
                )
        if has_index or settings.checkpoints in known:
            return
        if any(offset >= 0 for offset in viewer.committed(viewer.inputs()).values()):
            return
        for topic, usual in zip(settings.topics[1:], Servers(name=settings.name).topics[1:], strict=True):
            if topic != usual and _has_our_output(viewer, topic):
                raise NewsfoldError(
                    f"another pipeline has written to the topic {topic}. {_advice(settings, topic)} "
                    f"To have {settings.name} take it over, run `newsfold rebuild` first"
                )


def _advice(settings: Servers, topic: str) -> str:
    roles = (*Topics._fields[1:], "checkpoints", "corrected")
    role = roles[settings.outputs.index(topic)].replace("_", "-")
    return f"Give {settings.name} one of its own, as in --{role}-topic {settings.name}.{role}."


def _checkpoint_in(viewer: Viewer, topic: str) -> Checkpoint | None:
    with suppress(NewsfoldError):  # somebody else's topic may be closed to us, or be deleted just now
        return last_checkpoint(viewer, topic)
    return None


def _has_our_output(viewer: Viewer, topic: str) -> bool:
    with suppress(NewsfoldError):
        return any(
            (message.value() or b"").startswith(b'{"schema_version":') or "origin.topic" in headers_of(message)
            for message in viewer.tail(topic, every_partition=True)
        )
    return False
