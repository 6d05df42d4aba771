"""Every metric that newsfold exports. docs/metrics.md is made from this list."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    name: str
    kind: Literal["counter", "gauge", "histogram"]
    help: str
    labels: tuple[str, ...] = ()
    """Only ever filled with fixed words, topics and partition numbers, never with a crawler's text."""


_PARTITION = ("topic", "partition")

ARTICLES = Metric("newsfold_articles_total", "counter", "Articles judged, by verdict.", ("verdict",))
DEAD_LETTERS = Metric(
    "newsfold_dead_letters_total", "counter", "Messages that could not be used, by cause.", ("cause",)
)
RECRAWLS = Metric("newsfold_recrawls_total", "counter", "Pages that came again unchanged, published or not.")
REVISIONS = Metric("newsfold_revisions_total", "counter", "Related articles that replace a version of their page.")
WITHDRAWALS = Metric("newsfold_withdrawals_total", "counter", "Withdrawals published.")
FLAWS = Metric(
    "newsfold_flawed_articles_total", "counter", "Paywall notices, error pages and unreadable texts.", ("flaw",)
)
DELETED = Metric(
    "newsfold_deleted_unread_total", "counter", "Messages that Kafka deleted before they were read.", ("topic",)
)
REPLAYS = Metric("newsfold_replays_total", "counter", "Messages that were read again and got their stored verdict.")
CONFLICTS = Metric(
    "newsfold_write_conflicts_total", "counter", "Index writes that were retried because another worker wrote first."
)
TOO_OLD = Metric("newsfold_too_old_total", "counter", "Articles that were too old to be compared with the stream.")
REBUILDS = Metric("newsfold_rebuilds_total", "counter", "Times that this worker rebuilt the index from Kafka.")
LLM_QUESTIONS = Metric("newsfold_llm_questions_total", "counter", "Close calls for the language model.")
LLM_FAILURES = Metric(
    "newsfold_llm_failures_total", "counter", "Close calls that got the scorer's verdict instead, by cause.", ("cause",)
)
LLM_TOKENS = Metric("newsfold_llm_tokens_total", "counter", "The model's `input` and `output` tokens.", ("kind",))
LLM_SECONDS = Metric("newsfold_llm_seconds_total", "counter", "The time that batches waited for the model.")
LLM_CHANGES = Metric(
    "newsfold_llm_changed_verdicts_total",
    "counter",
    "Articles that the model `dropped` or `kept`, against the scorer.",
    ("change",),
)
STAGE_SECONDS = Metric("newsfold_stage_seconds", "histogram", "The time that one batch spent in a stage.", ("stage",))
END_TO_END_SECONDS = Metric(
    "newsfold_end_to_end_seconds", "histogram", "The time from a message's Kafka timestamp to its commit."
)
PARTITIONS = Metric("newsfold_assigned_partitions", "gauge", "Input partitions that this worker holds.")
LAG_MESSAGES = Metric(
    "newsfold_lag_messages", "gauge", "Unprocessed messages in a partition that this worker holds.", _PARTITION
)
LAG_SECONDS = Metric(
    "newsfold_lag_seconds", "gauge", "The age of the oldest of those messages, by Kafka timestamp.", _PARTITION
)

GROUP_LAG_MESSAGES = Metric(
    "newsfold_group_lag_messages", "gauge", "Unprocessed messages in each input partition.", _PARTITION
)
GROUP_LAG_SECONDS = Metric(
    "newsfold_group_lag_seconds",
    "gauge",
    "The age of the oldest of those messages, by Kafka timestamp.",
    _PARTITION,
)
GROUP_DELETED = Metric(
    "newsfold_group_deleted_unread_total",
    "counter",
    "Messages that Kafka deleted before any worker read them.",
    _PARTITION,
)
PROBLEM = Metric(
    "newsfold_problem", "gauge", "1 while `newsfold status` reports this kind of problem, else 0.", ("kind",)
)
GROUP_MEMBERS = Metric("newsfold_group_members", "gauge", "Workers in the consumer group.")
INPUT = Metric("newsfold_input_messages_total", "counter", "The end offset of an input partition.", _PARTITION)

SERVER_UP = Metric(
    "newsfold_server_up", "gauge", "1 while `kafka`, `redis` or `registry` is usable, else 0.", ("server",)
)
INDEX_ARTICLES = Metric("newsfold_index_articles", "gauge", "Articles in the index.")
LARGEST_CLUSTER = Metric("newsfold_largest_cluster_articles", "gauge", "Articles in the index's largest cluster.")
REDIS_USED = Metric("newsfold_redis_used_bytes", "gauge", "The memory that Redis uses.")
REDIS_MAX = Metric("newsfold_redis_max_bytes", "gauge", "Redis's `maxmemory`, or 0 where it has none.")

FROM_WORKERS = (
    ARTICLES,
    RECRAWLS,
    REVISIONS,
    WITHDRAWALS,
    FLAWS,
    DEAD_LETTERS,
    DELETED,
    REPLAYS,
    CONFLICTS,
    TOO_OLD,
    REBUILDS,
    LLM_QUESTIONS,
    LLM_FAILURES,
    LLM_TOKENS,
    LLM_SECONDS,
    LLM_CHANGES,
    STAGE_SECONDS,
    END_TO_END_SECONDS,
    PARTITIONS,
    LAG_MESSAGES,
    LAG_SECONDS,
)
FROM_SERVE = (GROUP_LAG_MESSAGES, GROUP_LAG_SECONDS, GROUP_DELETED, GROUP_MEMBERS, INPUT, PROBLEM)
FROM_BOTH = (SERVER_UP, INDEX_ARTICLES, LARGEST_CLUSTER, REDIS_USED, REDIS_MAX)
