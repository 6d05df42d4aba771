"""Publishes records, and commits offsets with them, all or nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message, TopicCollection, TopicPartition
from confluent_kafka.admin import AclOperation

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.kafka.clients import find_leaders, make_admin, make_producer, missing_acl, refusals
from newsfold.kafka.outgoing import OutputRecord
from newsfold.settings import Servers

_TIMEOUT_MS = 10_000
"""A dead worker's open transaction holds readers up for this long, plus the broker's check interval."""
_ATTEMPTS = 6
_SECONDS_AN_ATTEMPT = 2

# librdkafka goes on waiting for a group's coordinator that it has dropped from its brokers, whatever the timeout.
# The first option keeps it from dropping them all in an outage. With the others it soon forgets such a coordinator,
# and looks again when an idle connection closes, so that the call ends and its thread and client are freed.
_NO_ENDLESS_WAIT = {
    "metadata.recovery.strategy": "none",
    "metadata.max.age.ms": 6_000,
    "topic.metadata.refresh.interval.ms": 2_000,
    "connections.max.idle.ms": 20_000,
}


class TooLarge(NewsfoldError):
    def __init__(self, topic: str) -> None:
        super().__init__(f"the topic {topic} refused a message as too large")
        self.topic = topic


class Publisher:
    """After any exception, make a new one with the same id: that aborts whatever this one left open."""

    def __init__(self, settings: Servers, transactional_id: str, room: int = 1_000_000) -> None:
        self._settings = settings
        self._needs: dict[str, AclOperation] = {}
        self._offsets: Future[None] | None = None
        failures: dict[int, str] = {}
        self._failures = failures

        def note(error: KafkaError, message: Message) -> None:
            failures.setdefault(error.code(), message.topic() or "")

        defaults = {
            "transaction.timeout.ms": _TIMEOUT_MS,
            "retry.backoff.ms": 2,  # a transaction that closely follows another is told to try again
            "linger.ms": 50,  # a commit flushes at once
            "batch.size": min(room // 2, 500_000),
        }
        required = {
            "transactional.id": transactional_id,
            "allow.auto.create.topics": False,
            "delivery.report.only.error": True,
            "on_delivery": note,
        }
        self._producer = make_producer(settings, defaults | _NO_ENDLESS_WAIT, required)
        with refusals(f"Write on the transactional id {transactional_id}"):
            _repeat(self._producer.init_transactions)

    def close(self) -> None:
        """Free its threads and connections now, though a traceback may hold on to this object."""
        del self._producer

    def find_leaders(self, topics: Iterable[str]) -> None:
        find_leaders(self._producer, topics)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._producer.begin_transaction()
        self._needs.clear()
        try:
            yield
            self._wait_for_offsets()
            _repeat(self._producer.commit_transaction)
        except BaseException as failure:
            with suppress(KafkaException, Unreachable):
                self._wait_for_offsets()
            with suppress(KafkaException):  # the broker's timeout aborts it otherwise
                self._producer.abort_transaction(_SECONDS_AN_ATTEMPT)
            if not isinstance(failure, KafkaException):
                raise
            if topic := self._failures.get(KafkaError.MSG_SIZE_TOO_LARGE):
                raise TooLarge(topic) from None
            if KafkaError.TOPIC_AUTHORIZATION_FAILED in (failure.args[0].code(), *self._failures):
                raise missing_acl(_refused(self._settings, self._needs)) from None
            with refusals(f"Read on the groups {self._settings.name}.*"):
                raise

    def send(self, records: Iterable[OutputRecord]) -> None:
        """A record that is refused here or by the broker fails the transaction."""
        for topic, key, value, headers, partition in records:
            self._needs[topic] = AclOperation.WRITE
            try:
                self._producer.produce(topic, value, key, partition, headers=headers)
            except KafkaException as failure:
                self._failures.setdefault(failure.args[0].code(), topic)
                if failure.args[0].code() == KafkaError._STATE:  # the transaction has failed, and this raises why
                    self._producer.begin_transaction()
                raise

    def send_offsets(self, offsets: Sequence[TopicPartition], group: Any) -> None:
        """Returns at once, so that its two round trips pass while the records are made and sent."""
        self._wait_for_offsets()
        self._needs |= {offset.topic: AclOperation.READ for offset in offsets}
        answer: Future[None] = Future()
        send = self._producer.send_offsets_to_transaction

        def call() -> None:
            try:
                _repeat(lambda timeout: send(list(offsets), group, timeout))
                answer.set_result(None)
            except KafkaException as error:
                answer.set_exception(KafkaException(*error.args))  # its traceback would keep the client alive

        self._offsets = answer
        Thread(target=call, daemon=True).start()

    def flush(self) -> None:
        """Wait until the broker has answered for everything. That is bounded by the transaction's timeout."""
        self._producer.flush()
        self._wait_for_offsets()

    def _wait_for_offsets(self) -> None:
        answer, self._offsets = self._offsets, None
        try:
            if answer:
                answer.result(_TIMEOUT_MS / 1000)
        except TimeoutError:
            raise Unreachable("the group's coordinator in Kafka does not answer") from None


def _refused(settings: Servers, needs: dict[str, AclOperation]) -> str:
    """The broker fails a transaction without saying over which topic."""
    admin = make_admin(settings)
    answers = admin.describe_topics(TopicCollection(list(needs)), include_authorized_operations=True)
    refused = [
        topic
        for topic, answer in answers.items()
        if answer.exception() or needs[topic] not in (answer.result().authorized_operations or ())
    ]
    return " and ".join(f"{needs[topic].name.title()} on the topic {topic}" for topic in refused or needs)


def _repeat(call: Callable[[float], None]) -> None:
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            return call(_SECONDS_AN_ATTEMPT)
        except KafkaException as failure:
            if not (attempts_left and failure.args[0].retriable()):
                raise
    return None
