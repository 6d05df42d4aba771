"""Publishes records, and commits offsets with them, all or nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message, TopicPartition

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.kafka.clients import make_producer, refusals
from newsfold.kafka.outgoing import OutputRecord
from newsfold.settings import Servers

_TIMEOUT_MS = 10_000
"""A dead worker's open transaction holds readers up for this long, plus the broker's check interval."""
_ATTEMPTS = 6
_SECONDS_AN_ATTEMPT = 2


class TooLarge(NewsfoldError):
    def __init__(self, topic: str) -> None:
        super().__init__(f"the topic {topic} refused a message as too large")
        self.topic = topic


class Publisher:
    """After any exception, make a new one with the same id: that aborts whatever this one left open."""

    def __init__(self, settings: Servers, transactional_id: str, room: int = 1_000_000) -> None:
        defaults = {
            "transaction.timeout.ms": _TIMEOUT_MS,
            "retry.backoff.ms": 10,
            "linger.ms": 50,  # a commit flushes at once
            "batch.size": min(room // 2, 500_000),
        }
        self._topics: set[str] = set()
        refused: dict[int, str] = {}

        def note(error: KafkaError, message: Message) -> None:
            refused.setdefault(error.code(), message.topic() or "")

        required = {
            "transactional.id": transactional_id,
            "allow.auto.create.topics": False,
            "delivery.report.only.error": True,
            "on_delivery": note,
        }
        self._refused = refused
        self._producer = make_producer(settings, defaults, required)
        with refusals(f"use the transactional id {transactional_id}"):
            _repeat(self._producer.init_transactions)

    def close(self) -> None:
        del self._producer

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._producer.begin_transaction()
        self._topics.clear()
        try:
            yield
            _repeat(self._producer.commit_transaction)
        except BaseException as failure:
            with suppress(KafkaException):  # the broker's timeout aborts it otherwise
                self._producer.abort_transaction(_SECONDS_AN_ATTEMPT)
            if not isinstance(failure, KafkaException):
                raise
            if topic := self._refused.get(KafkaError.MSG_SIZE_TOO_LARGE):
                raise TooLarge(topic) from None
            with refusals(f"write to the topic {' or '.join(sorted(self._topics))}"):
                raise

    def send(self, records: Iterable[OutputRecord]) -> None:
        """A record that is refused here or by the broker fails the transaction."""
        for topic, key, value, headers, partition in records:
            self._topics.add(topic)
            self._producer.produce(topic, value, key, partition, headers=headers)

    def send_offsets(self, offsets: Sequence[TopicPartition], group: Any) -> None:
        """librdkafka can block here for good once the group's coordinator has restarted, whatever the timeout.

        So the call has a thread of its own, which is then left behind.
        """
        answer: Future[None] = Future()

        def call() -> None:
            try:
                _repeat(lambda timeout: self._producer.send_offsets_to_transaction(list(offsets), group, timeout))
                answer.set_result(None)
            except Exception as error:
                answer.set_exception(error)

        Thread(target=call, daemon=True).start()
        try:
            answer.result(_TIMEOUT_MS / 1000)
        except TimeoutError:
            raise Unreachable("the group's coordinator in Kafka does not answer") from None

    def flush(self) -> None:
        """Wait until the broker has answered for every record. That is bounded by the transaction's timeout."""
        self._producer.flush()


def _repeat(call: Callable[[float], None]) -> None:
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            return call(_SECONDS_AN_ATTEMPT)
        except KafkaException as failure:
            if not (attempts_left and failure.args[0].retriable()):
                raise
    return None
