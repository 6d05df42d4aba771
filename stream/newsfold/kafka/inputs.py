"""Which input topics there are now, and the lanes that name their partitions."""

from collections.abc import Callable, Iterable

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient

from newsfold.kafka.clients import TIMEOUT, Partition, answer_of, refusals
from newsfold.settings import Servers
from newsfold.settings.servers import CHECKPOINTS


def input_names(admin: AdminClient, settings: Servers) -> list[str]:
    """Those that are named, though they may be missing, and those that a pattern matches and no pipeline writes."""
    listed = admin.list_topics(timeout=TIMEOUT).topics if settings.input_patterns else ()
    pipelines = (topic.removesuffix(CHECKPOINTS) for topic in listed if topic.endswith(CHECKPOINTS))
    others = [Servers(name=name) for name in pipelines if name]
    written = {topic for other in others for topic in (*other.outputs, other.corrections)}
    return sorted({*settings.named_inputs, *(set(filter(settings.is_input, listed)) - written)})


def ask_lanes(
    admin: AdminClient, topics: Iterable[str], timeout: float = TIMEOUT
) -> Callable[[], dict[Partition, str]]:
    """Sends the question, and gives a function that waits for the answer. A missing topic has no lanes.

    Lanes are named after the topic's id, so those of a recreated topic are new.
    """
    names = list(topics)
    answers = admin.describe_topics(TopicCollection(names), request_timeout=timeout) if names else {}

    def wait() -> dict[Partition, str]:
        lanes: dict[Partition, str] = {}
        for topic, answer in answers.items():
            try:
                with refusals(f"Read on the topic {topic}"):
                    found = answer_of(answer, timeout)
            except KafkaException as failure:
                if failure.args[0].code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
                    raise
                continue
            has_id = found.topic_id.get_most_significant_bits() or found.topic_id.get_least_significant_bits()
            name = str(found.topic_id) if has_id else topic
            lanes |= {(topic, number): f"{name}:{number}" for number in range(len(found.partitions))}
        return lanes

    return wait
