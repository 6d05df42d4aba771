"""Where Kafka and Redis are, and what things are called there."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from newsfold.errors import NewsfoldError
from newsfold.settings.fields import Group, setting


class Topics(NamedTuple):
    raw: str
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
    redis: str = setting("redis://127.0.0.1:16379", "Redis's URL. Use rediss:// for TLS.", secret=True)
    name: str = setting("news", "The prefix of the topics, the consumer group and every Redis key.")
    raw_topic: str | None = setting(None, "The input topic, if not NAME.raw.")
    unique_topic: str | None = setting(None, "The topic of kept articles, if not NAME.unique.")
    duplicate_topic: str | None = setting(None, "The topic of duplicates, if not NAME.duplicate.")
    related_topic: str | None = setting(None, "The topic of related articles, if not NAME.related.")
    clusters_topic: str | None = setting(None, "The topic of cluster states, if not NAME.clusters.")
    stories_topic: str | None = setting(None, "The topic of story states, if not NAME.stories.")
    withdrawn_topic: str | None = setting(None, "The topic of withdrawals, if not NAME.withdrawn.")
    dead_letter_topic: str | None = setting(None, "The topic of unusable input, if not NAME.dead-letter.")
    related_to_unique: bool = setting(True, "Send related articles to the unique topic too.")

    @property
    def group(self) -> str:
        """The workers' consumer group."""
        return f"{self.name}.workers"

    @property
    def topics(self) -> Topics:
        return Topics(
            *(getattr(self, f"{role}_topic") or f"{self.name}.{role.replace('_', '-')}" for role in Topics._fields)
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in (self.name, *self.topics):
            if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
                raise NewsfoldError(f"{name!r} cannot name a topic: use letters, digits, '.', '_' and '-'")
        if len(set(self.topics)) < len(self.topics):
            raise NewsfoldError("each topic needs a name of its own")
