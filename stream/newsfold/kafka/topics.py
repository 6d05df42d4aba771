"""Creates the topics that are missing, and says where an existing one falls short."""

import logging
import time
from collections.abc import Collection, Iterable

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic, ResourceType

from newsfold.errors import NewsfoldError
from newsfold.intake.limits import MAX_BYTES
from newsfold.kafka.clients import FORBIDDEN, TIMEOUT, answer_of, kafka_errors, make_admin, refusals
from newsfold.settings import Servers

_MOST_REPLICAS = 3
_STATE_SHARE = 12
"""Each partition that a batch writes costs a request, and states are small, so their topics get a twelfth as many."""
_DAY_MS = 86_400_000
_RETENTION_MS = 30 * _DAY_MS
_SMALL_SEGMENTS = {"segment.bytes": str(50 << 20)}
"""The newest segment is never compacted. Some managed services do not let its size be set."""
_NOT_DESCRIBED = (*FORBIDDEN, KafkaError.UNSUPPORTED_VERSION, KafkaError._UNSUPPORTED_FEATURE)
_NOT_ALLOWED = (KafkaError.POLICY_VIOLATION, KafkaError.INVALID_CONFIG)
_BAD_SHAPE = (*_NOT_ALLOWED, KafkaError.INVALID_REPLICATION_FACTOR, KafkaError.INVALID_PARTITIONS)

Config = dict[str, str]

log = logging.getLogger(__name__)


def ensure_topics(settings: Servers, *, inputs: bool = True) -> dict[str, int]:
    """Gives the largest record that can be sent to each output, as far as the broker will tell."""
    with kafka_errors(settings):
        admin = make_admin(settings)
        own = (settings.corrections, *settings.outputs)
        create_missing(admin, settings, (*settings.named_inputs, *own) if inputs else own)
        actual = _describe(admin, settings.outputs)
    rooms = dict.fromkeys(settings.outputs, settings.max_message_bytes)
    for name, config in actual.items():
        rooms[name] = min(rooms[name], int(config.get("max.message.bytes", rooms[name])))
        wanted = _config(settings, name)
        for shortfall in _shortfalls(wanted | config, wanted):
            log.warning("topic %s %s", name, shortfall)
    return rooms


def without_compacted(admin: AdminClient, settings: Servers, inputs: Collection[str]) -> list[str]:
    """Compaction can remove an article between a crash and its replay, when its copies are already dropped.

    A named topic that is compacted so soon is refused. One that only matches a pattern is left unread.
    """
    safe = set(inputs)
    for name, config in _describe(admin, inputs).items():
        if "compact" in config.get("cleanup.policy", "") and int(config.get("min.compaction.lag.ms", 0)) < _DAY_MS:
            why = (
                f"the input topic {name} is compacted, so a crash could lose an article: "
                f"set min.compaction.lag.ms={_DAY_MS} or more on it, or cleanup.policy=delete"
            )
            if name in settings.named_inputs:
                raise NewsfoldError(why)
            log.error("%s. Until then, and a restart, it is not read", why)
            safe.remove(name)
    return sorted(safe)


def create_missing(admin: AdminClient, settings: Servers, names: Collection[str]) -> None:
    cluster = admin.list_topics(timeout=TIMEOUT)
    replicas = settings.replicas or min(_MOST_REPLICAS, len(cluster.brokers))
    missing = [name for name in names if name not in cluster.topics]
    for name in missing:
        _create(admin, settings, name, replicas, _SMALL_SEGMENTS if name == settings.checkpoints else {})
    deadline = time.monotonic() + TIMEOUT  # brokers learn of a topic a moment after the controller
    while missing and missing - admin.list_topics(timeout=TIMEOUT).topics.keys() and time.monotonic() < deadline:
        time.sleep(0.05)


def _create(admin: AdminClient, settings: Servers, name: str, replicas: int, extras: Config) -> None:
    """It does without the `extras` if the broker does not allow them."""
    topic = NewTopic(name, _partitions(settings, name), replicas, config=_config(settings, name) | extras)
    try:
        with refusals(f"{_use_of(settings, name)} on the topic {name}, and Create if that topic is missing"):
            admin.create_topics([topic])[name].result()
        log.info("created topic %s", name)
    except KafkaException as failure:
        error = failure.args[0]
        if extras and error.code() in _NOT_ALLOWED:
            _create(admin, settings, name, replicas, {})
        elif error.code() in _BAD_SHAPE:
            raise NewsfoldError(
                f"Kafka refused to create the topic {name}: {error.str().rstrip('.')}. "
                "Set --partitions, --replicas or --max-message-bytes to suit it, or create the topic yourself"
            ) from None
        elif error.code() != KafkaError.TOPIC_ALREADY_EXISTS:  # another worker was quicker
            raise


def _use_of(settings: Servers, name: str) -> str:
    """A topic is hidden from a user who has no right to it, and so looks missing."""
    return "Read or Write" if name in (*settings.named_inputs, settings.corrections) else "Read and Write"


def _partitions(settings: Servers, name: str) -> int:
    if name in (settings.topics.clusters, settings.topics.stories):
        return -(-settings.partitions // _STATE_SHARE)
    is_in_one_order = name in (settings.checkpoints, settings.requests, settings.corrections, settings.corrected)
    return 1 if is_in_one_order else settings.partitions


def _config(settings: Servers, name: str) -> Config:
    if name == settings.requests:
        return {"cleanup.policy": "delete", "retention.ms": str(2 * _DAY_MS)}
    if name not in (*settings.outputs, settings.corrections):
        return {"max.message.bytes": str(min(MAX_BYTES + 65_536, settings.max_message_bytes))}
    if name == settings.checkpoints:
        return {"cleanup.policy": "compact"}
    return {
        "cleanup.policy": "compact,delete" if name in (settings.topics.clusters, settings.topics.stories) else "delete",
        "retention.ms": str(_RETENTION_MS),
        "max.message.bytes": str(settings.max_message_bytes),
    }


def _describe(admin: AdminClient, names: Iterable[str]) -> dict[str, Config]:
    """Those topics' settings that this user may see, on a broker that has the call."""
    configs = {}
    resources = [ConfigResource(ResourceType.TOPIC, name) for name in names]
    for resource, answer in (admin.describe_configs(resources, request_timeout=TIMEOUT) if resources else {}).items():
        try:
            entries = answer_of(answer).items()
        except KafkaException as failure:
            if failure.args[0].code() not in _NOT_DESCRIBED:
                raise
        else:
            configs[resource.name] = {name: entry.value for name, entry in entries if entry.value is not None}
    return configs


def _shortfalls(actual: Config, wanted: Config) -> list[str]:
    found = []
    if "retention.ms" in wanted and 0 <= int(actual["retention.ms"]) < _RETENTION_MS:
        found.append(f"keeps less than 30 days, so a rebuild would forget articles: set retention.ms={_RETENTION_MS}")
    if (size := wanted.get("max.message.bytes")) and int(actual["max.message.bytes"]) < int(size):
        found.append(f"has no room for the largest events: set max.message.bytes={size}")
    if ("compact" in actual["cleanup.policy"]) != ("compact" in wanted["cleanup.policy"]):
        found.append(f"has cleanup.policy={actual['cleanup.policy']}: set it to {wanted['cleanup.policy']}")
    return found
