"""Keeps the Faust agent and workers from running under one name, where each would publish every article.

The agent joins the workers' consumer group too, with a way of sharing partitions that no worker has. A broker lets a
member join only if it has one in common with the others, so whichever kind comes second is refused.
"""

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from newsfold.errors import NewsfoldError
from newsfold.kafka.clients import make_consumer, refusals
from newsfold.kafka.lag import AGENT_CLIENT_ID
from newsfold.settings import Servers


def raise_join_error(message: Message, settings: Servers, other_kind: str) -> None:
    """Raises why the group refused this member, if the polled message says so."""
    if not (error := message.error()):
        return
    if error.code() == KafkaError.INCONSISTENT_GROUP_PROTOCOL:
        raise NewsfoldError(
            f"{other_kind} is running under the name {settings.name}. Workers and the Faust agent cannot share a name, "
            "because each would publish every article. Stop the one, or give the other a name of its own"
        )
    with refusals(f"Read on the group {settings.group}"):
        raise KafkaException(error)


class AgentPresence:
    """The agent's membership of the workers' group. It reads nothing. Call `renew` at least once a minute."""

    def __init__(self, settings: Servers) -> None:
        self._settings = settings
        self._has_joined = False
        required = {
            "group.id": settings.group,
            "group.protocol": "classic",
            "partition.assignment.strategy": "cooperative-sticky",
            "client.id": AGENT_CLIENT_ID,
            "auto.offset.reset": "latest",
        }
        self._consumer = make_consumer(
            settings, {"session.timeout.ms": 10_000, "heartbeat.interval.ms": 1_000}, required
        )
        self._consumer.subscribe([settings.checkpoints], self._on_assign)

    def renew(self) -> None:
        """Waits until the agent has joined. Raises if workers have the name."""
        while (message := self._consumer.poll(0 if self._has_joined else 0.1)) is not None or not self._has_joined:
            if message is not None:
                raise_join_error(message, self._settings, "a worker")

    def close(self) -> None:
        self._consumer.close()

    def _on_assign(self, _: Consumer, __: list[TopicPartition]) -> None:
        self._has_joined = True
