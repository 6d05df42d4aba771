"""Kafka clients set up the way newsfold needs them, and their errors in plain words."""

import logging
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

from confluent_kafka import (
    Consumer,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, OffsetSpec

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.kafka.msk import msk_iam_options
from newsfold.settings import Servers

TIMEOUT = 10.0

T = TypeVar("T")
Options = dict[str, Any]
Partition = tuple[str, int]

FORBIDDEN = (
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.CLUSTER_AUTHORIZATION_FAILED,
    KafkaError.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
)
LACKS_ACL = "Kafka refuses this user, who needs"
_REFUSALS = (KafkaError._AUTHENTICATION, KafkaError._SSL, KafkaError.SASL_AUTHENTICATION_FAILED)
_NO_LEADER_YET = (KafkaError.NOT_LEADER_FOR_PARTITION, KafkaError.LEADER_NOT_AVAILABLE)
"""What a broker says for a moment of a new topic."""
_QUOTED_SECRET = re.compile(r"(?<=sasl\.oauthbearer\.config).*")
"""librdkafka goes on to quote the part of this option that it cannot read."""


class _NoRepeats(logging.Filter):
    """While a broker is down, librdkafka reports every attempt to connect: many a second."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if (minute := int(record.created // 60)) != self._minute:
            self._minute, self._seen = minute, set()
        gist = re.sub(r"\[.*?\]|\(after .*", "", record.getMessage())
        is_new = gist not in self._seen
        self._seen.add(gist)
        return is_new


_librdkafka_log = logging.getLogger("newsfold.librdkafka")
_librdkafka_log.addFilter(_NoRepeats())


def make_consumer(settings: Servers, defaults: Options | None = None, required: Options | None = None) -> Consumer:
    """It reads committed records only, and commits nothing by itself. Users' options cannot change `required`."""
    own = {"fetch.queue.backoff.ms": 10, "queued.max.messages.kbytes": 16_384, "fetch.max.bytes": 8 * 1024 * 1024}
    fixed = {
        "group.id": readers_group(settings),
        "isolation.level": "read_committed",
        "enable.auto.commit": False,
        "auto.offset.reset": "earliest",
        "allow.auto.create.topics": False,
    }
    with _checked_options():
        return Consumer(_options(settings, own | (defaults or {}), fixed | (required or {})))


def readers_group(settings: Servers) -> str:
    """A consumer must name a group even if it joins none, and Kafka checks the user's right to that name."""
    return f"{settings.name}.readers"


def make_producer(settings: Servers, defaults: Options | None = None, required: Options | None = None) -> Producer:
    """It partitions keys as Java does."""
    own = {"partitioner": "murmur2_random", "compression.type": "lz4"}
    fixed = {"enable.idempotence": True, "message.max.bytes": settings.max_message_bytes}
    with _checked_options():
        return Producer(_options(settings, own | (defaults or {}), fixed | (required or {})))


def make_admin(settings: Servers, timeout: float = TIMEOUT) -> AdminClient:
    """An admin client that has reached the cluster."""
    errors: list[KafkaError] = []
    with _checked_options():
        admin = AdminClient(_options(settings, {"log_level": 0}, {"error_cb": errors.append}))
    deadline = time.monotonic() + timeout
    while True:
        try:
            admin.list_topics(timeout=min(timeout, 2))
            return admin
        except KafkaException as failure:
            admin.poll(0)
            if refusal := next((error for error in errors if error.code() in _REFUSALS), None):
                why = _QUOTED_SECRET.sub("", refusal.str())
                raise NewsfoldError(f"Kafka at {settings.kafka} refused the connection: {why}") from None
            if time.monotonic() >= deadline:
                raise Unreachable(f"cannot reach Kafka at {settings.kafka}: {failure.args[0].str()}") from None


@contextmanager
def kafka_errors(settings: Servers) -> Iterator[None]:
    """Word librdkafka's exceptions for people."""
    try:
        yield
    except KafkaException as failure:
        kind = NewsfoldError if failure.args[0].code() in FORBIDDEN else Unreachable
        raise kind(f"cannot use Kafka at {settings.kafka}: {failure.args[0].str()}") from None


def missing_acl(acl: str) -> NewsfoldError:
    return NewsfoldError(f"{LACKS_ACL} {acl}. docs/kafka.md lists the ACLs")


@contextmanager
def refusals(acl: str) -> Iterator[None]:
    """Name the ACL that a refused request needed, as in "Read on the topic news.raw". The broker's answer does not."""
    try:
        yield
    except KafkaException as failure:
        if failure.args[0].code() in FORBIDDEN:
            raise missing_acl(acl) from None
        raise


def raise_error_of(message: Message, group: str) -> None:
    """If what was polled is an error, and more than the end of a partition. `group` is the consumer's."""
    if (error := message.error()) and error.code() != KafkaError._PARTITION_EOF:
        is_group = error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED
        with refusals(f"Describe on the group {group}" if is_group else f"Read on the topic {message.topic()}"):
            raise KafkaException(error)


def answer_of(answer: Future[T], timeout: float = TIMEOUT) -> T:
    """Bounded here too: a request that the client lost would otherwise be awaited for good."""
    try:
        return answer.result(timeout=2 * timeout)
    except TimeoutError:
        raise Unreachable("Kafka left a request unanswered") from None


def offsets_at(
    admin: AdminClient,
    partitions: Iterable[Partition],
    spec: OffsetSpec,
    level: IsolationLevel,
    timeout: float = TIMEOUT,
) -> dict[Partition, int]:
    """The offset of each partition that `spec` asks for: its earliest, its latest, or its first since some time."""
    asked = {TopicPartition(*partition): spec for partition in partitions}

    def ask() -> dict[Partition, int]:
        answers = admin.list_offsets(asked, isolation_level=level, request_timeout=timeout)
        return {(at.topic, at.partition): answer_of(answer, timeout).offset for at, answer in answers.items()}

    return ask_patiently(ask, _NO_LEADER_YET, timeout) if asked else {}


def ask_patiently(ask: Callable[[], T], passing: Collection[int], seconds: float) -> T:
    """Ask again, for this long, while the broker answers with one of these errors."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return ask()
        except KafkaException as failure:
            if failure.args[0].code() not in passing or time.monotonic() > deadline:
                raise
        time.sleep(0.1)


def find_leaders(client: Consumer | Producer, topics: Iterable[str], timeout: float = TIMEOUT) -> None:
    """Or a client's first record to or from each topic waits up to a second for that."""
    for topic in topics:
        client.list_topics(topic, timeout)


def position_of(message: Message) -> tuple[str, int, int]:
    return message.topic() or "", message.partition() or 0, message.offset() or 0


def headers_of(message: Message) -> dict[str, str]:
    headers = dict(message.headers() or ())
    return {name: value.decode(errors="replace") for name, value in headers.items() if isinstance(value, bytes)}


def _options(settings: Servers, defaults: Options, required: Options) -> Options:
    common = {"client.id": "newsfold", "logger": _librdkafka_log, "log_level": 3, "reconnect.backoff.max.ms": 2000}
    login = msk_iam_options(settings.msk_iam_region) if settings.msk_iam_region else {}
    return common | login | defaults | settings.kafka_options | {"bootstrap.servers": settings.kafka} | required


@contextmanager
def _checked_options() -> Iterator[None]:
    try:
        yield
    except KafkaException as failure:
        raise NewsfoldError(f"a Kafka option is wrong: {failure.args[0].str()}") from None
