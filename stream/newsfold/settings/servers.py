"""Where Kafka and Redis are, and what things are called there."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from newsfold.errors import NewsfoldError
from newsfold.settings.fields import Group, require_between, setting

CHECKPOINTS = ".checkpoints"


class Topics(NamedTuple):
    raw: str
    """The input topic that newsfold itself writes to: the first that is named, or else NAME.raw."""
    unique: str
    duplicate: str
    related: str
    clusters: str
    stories: str
    withdrawn: str
    dead_letter: str


@dataclass(frozen=True, kw_only=True)
class Servers(Group):
    """Kafka and Redis"""

    kafka: str = setting("127.0.0.1:19092", "Kafka's bootstrap servers, separated by commas.")
    kafka_options: dict[str, str] = setting(
        {}, "Any librdkafka option, as in security.protocol=SASL_SSL.", flags=("--kafka-option", "-X"), secret=True
    )
    msk_iam_region: str | None = setting(None, "Log in to Amazon MSK with IAM, in this AWS region.")
    schema_registry: str | None = setting(None, "Schema Registry's URL, to read Avro and Protobuf.", secret=True)
    redis: str = setting(
        "redis://127.0.0.1:16379", "The URL of Redis, a Cluster's node or Sentinel. Use rediss:// for TLS.", secret=True
    )
    name: str = setting("news", "The prefix of the topics, the consumer group and every Redis key.")
    raw_topic: tuple[str, ...] = setting((), "An input topic, or a ^pattern, if not NAME.raw. There may be several.")
    unique_topic: str | None = setting(None, "The topic of kept articles, if not NAME.unique.")
    duplicate_topic: str | None = setting(None, "The topic of duplicates, if not NAME.duplicate.")
    related_topic: str | None = setting(None, "The topic of related articles, if not NAME.related.")
    clusters_topic: str | None = setting(None, "The topic of cluster states, if not NAME.clusters.")
    stories_topic: str | None = setting(None, "The topic of story states, if not NAME.stories.")
    withdrawn_topic: str | None = setting(None, "The topic of withdrawals, if not NAME.withdrawn.")
    dead_letter_topic: str | None = setting(None, "The topic of unusable input, if not NAME.dead-letter.")
    checkpoints_topic: str | None = setting(None, "The topic of the workers' offsets, if not NAME.checkpoints.")
    requests_topic: str | None = setting(None, "The topic of receipts for posted articles, if not NAME.requests.")
    corrections_topic: str | None = setting(None, "The topic of editors' corrections, if not NAME.corrections.")
    corrected_topic: str | None = setting(None, "The topic of what became of each correction, if not NAME.corrected.")
    related_to_unique: bool = setting(True, "Send related articles to the unique topic too.")
    partitions: int = setting(12, "The number of partitions of each article topic that newsfold creates.")
    replicas: int | None = setting(None, "The number of replicas of each new topic. By default, up to 3.")
    max_message_bytes: int = setting(8 << 20, "The largest message to write. New topics get the same limit.")

    @property
    def group(self) -> str:
        """The workers' consumer group."""
        return f"{self.name}.workers"

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.named_inputs[0], *map(self._topic_for, Topics._fields[1:]))

    @property
    def checkpoints(self) -> str:
        """The topic that the workers keep for themselves."""
        return self.checkpoints_topic or self.name + CHECKPOINTS

    @property
    def requests(self) -> str:
        """The topic that `serve` keeps for itself, if articles are posted to it."""
        return self._topic_for("requests")

    @property
    def corrections(self) -> str:
        """The topic that editors' commands write and the workers read. It is not one of the crawlers' inputs."""
        return self._topic_for("corrections")

    @property
    def corrected(self) -> str:
        """The topic on which the workers say what became of each correction."""
        return self._topic_for("corrected")

    @property
    def outputs(self) -> tuple[str, ...]:
        """Every topic that a worker writes."""
        return (*self.topics[1:], self.checkpoints, self.corrected)

    @cached_property
    def named_inputs(self) -> tuple[str, ...]:
        named = (name.strip() for entry in self.raw_topic if not entry.startswith("^") for name in entry.split(","))
        return tuple(dict.fromkeys(filter(None, named))) or (f"{self.name}.raw",)

    @property
    def input_patterns(self) -> tuple[str, ...]:
        return tuple(entry for entry in self.raw_topic if entry.startswith("^"))

    def is_input(self, topic: str) -> bool:
        """No pattern matches the pipeline's own outputs, or the topics that Kafka and other pipelines keep to work."""
        if topic in (*self.outputs, self.requests, self.corrections, *self.named_inputs):
            return topic in self.named_inputs
        is_internal = topic.startswith("_") or topic.endswith((CHECKPOINTS, ".requests"))
        return not is_internal and any(re.match(pattern, topic) for pattern in self.input_patterns)

    def is_read(self, topic: str) -> bool:
        """The workers read the inputs and the corrections."""
        return topic == self.corrections or self.is_input(topic)

    def _topic_for(self, role: str) -> str:
        return getattr(self, f"{role}_topic") or f"{self.name}.{role.replace('_', '-')}"

    def __post_init__(self) -> None:
        super().__post_init__()
        topics = (*self.named_inputs, *self.outputs, self.requests, self.corrections)
        for name in (self.name, *topics):
            if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
                hint = ". A pattern of input topics begins with ^" if name in self.named_inputs else ""
                raise NewsfoldError(f"{name!r} cannot name a topic: use letters, digits, '.', '_' and '-'{hint}")
        if len(set(topics)) < len(topics):
            raise NewsfoldError("each topic needs a name of its own")
        for pattern in self.input_patterns:
            try:
                re.compile(pattern)
            except re.error as error:
                raise NewsfoldError(f"raw_topic {pattern!r} is no regular expression: {error}") from None
        if self.schema_registry and not self.schema_registry.startswith(("http://", "https://")):
            raise NewsfoldError("schema_registry must look like https://USER:PASSWORD@HOST:PORT")
        require_between("partitions", self.partitions, 1, 10_000)
        require_between("replicas", self.replicas, 1, 100)
        require_between("max_message_bytes", self.max_message_bytes, 65_536, 999_999_999)
