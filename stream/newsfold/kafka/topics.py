"""Creates the topics that are missing, and says where an existing one falls short."""

import logging
import time
from collections.abc import Collection

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic, ResourceType

from newsfold.intake.limits import MAX_BYTES
from newsfold.kafka.clients import LARGEST_RECORD, TIMEOUT, kafka_errors, make_admin
from newsfold.settings import Servers

PARTITIONS = 12
REPLICAS = 3
RETENTION_MS = 30 * 86_400_000

log = logging.getLogger(__name__)


def ensure_topics(settings: Servers, only: Collection[str] | None = None) -> dict[str, int]:
    """Gives the largest record that can be sent to each topic."""
    wanted = {name: config for name, config in _configs(settings).items() if only is None or name in only}
    with kafka_errors(settings):
        admin = make_admin(settings)
        _create_missing(admin, wanted)
        answers = admin.describe_configs([ConfigResource(ResourceType.TOPIC, name) for name in wanted])
        actual = {
            resource.name: {name: entry.value for name, entry in answer.result().items()}
            for resource, answer in answers.items()
        }
    for name, config in actual.items():
        if name != settings.topics.raw:
            for shortfall in _shortfalls(config, wanted[name]):
                log.warning("topic %s %s", name, shortfall)
        elif "compact" in config["cleanup.policy"]:
            log.warning("topic %s is compacted, so a crash could lose an article: set cleanup.policy=delete", name)
    return {name: min(int(config["max.message.bytes"]), LARGEST_RECORD) for name, config in actual.items()}


def _configs(settings: Servers) -> dict[str, dict[str, str]]:
    topics = settings.topics
    output = {"cleanup.policy": "delete", "retention.ms": str(RETENTION_MS), "max.message.bytes": str(LARGEST_RECORD)}
    return dict.fromkeys(topics, output) | {
        topics.raw: {"max.message.bytes": str(MAX_BYTES + 65_536)},
        **dict.fromkeys((topics.clusters, topics.stories), output | {"cleanup.policy": "compact,delete"}),
    }


def _create_missing(admin: AdminClient, wanted: dict[str, dict[str, str]]) -> None:
    cluster = admin.list_topics(timeout=TIMEOUT)
    replicas = min(REPLICAS, len(cluster.brokers))
    missing = [
        NewTopic(name, PARTITIONS, replicas, config=wanted[name]) for name in wanted if name not in cluster.topics
    ]
    if not missing:
        return
    for name, answer in admin.create_topics(missing).items():
        try:
            answer.result()
            log.info("created topic %s", name)
        except KafkaException as failure:
            if failure.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:  # another worker was quicker
                raise
    deadline = time.monotonic() + TIMEOUT  # brokers learn of a topic a moment after the controller
    while not wanted.keys() <= admin.list_topics(timeout=TIMEOUT).topics.keys() and time.monotonic() < deadline:
        time.sleep(0.05)


def _shortfalls(actual: dict[str, str], wanted: dict[str, str]) -> list[str]:
    found = []
    if 0 <= int(actual["retention.ms"]) < RETENTION_MS:
        found.append(f"keeps less than 30 days, so a rebuild would forget articles: set retention.ms={RETENTION_MS}")
    if int(actual["max.message.bytes"]) < LARGEST_RECORD:
        found.append(f"has no room for the largest events: set max.message.bytes={LARGEST_RECORD}")
    if ("compact" in actual["cleanup.policy"]) != ("compact" in wanted["cleanup.policy"]):
        found.append(f"has cleanup.policy={actual['cleanup.policy']}: set it to {wanted['cleanup.policy']}")
    return found
