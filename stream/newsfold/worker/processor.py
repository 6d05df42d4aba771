"""Opens messages and judges them, so that no single one can stop the stream. No I/O but the engine's."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from newsfold.article import Arrival, Article, Origin, make_event_id
from newsfold.corrections import Corrected, Received
from newsfold.engine.batch import Engine, Judged
from newsfold.engine.corrections import answer_of_failure, apply_correction
from newsfold.errors import NewsfoldError, Unusable
from newsfold.index.head import IndexLost, Progress
from newsfold.intake.payload import decode_payload
from newsfold.intake.reader import ArticleReader
from newsfold.kafka.corrections import read_request
from newsfold.kafka.outgoing import (
    OutputRecord,
    cluster_record,
    corrected_record,
    dead_letter,
    event_records,
    require_room,
    story_record,
    withdrawal_record,
)
from newsfold.kafka.registry import Headers, Registry

ENGINE_ERROR = "engine_error"
MOST_FAILURES_IN_A_ROW = 10

log = logging.getLogger(__name__)


class InputMessage(NamedTuple):
    """A message, opened."""

    origin: Origin
    lane: str
    produced: float
    key: bytes | None
    value: bytes | None
    content: Arrival | Received | Unusable

    @property
    def event_id(self) -> str:
        return make_event_id(self.lane, self.origin.offset or 0, self.value or b"")


class ProcessedBatch(NamedTuple):
    """Every message of a batch is in one of `judged` or in `refused`, but for the tombstone after a withdrawal."""

    judged: list[Judged]
    refused: list[tuple[InputMessage, Unusable]]
    withdrawn_keys: dict[str, str]
    """By lane, a digest of the last withdrawal's Kafka key."""
    corrected: list[Corrected]
    """The answers to the batch's corrections. What they changed is in `judged`."""


class Processor:
    """`rooms` is the largest record that each topic takes."""

    def __init__(self, engine: Engine, rooms: dict[str, int]) -> None:
        self._engine = engine
        self._settings = engine.settings
        self._reader = ArticleReader(engine.settings)
        url = engine.settings.schema_registry
        self._registry = Registry(url) if url else None
        topics = engine.settings.topics
        self._event_room = min(rooms[name] for name in (topics.unique, topics.duplicate, topics.related))
        self._dead_letter_room = rooms[topics.dead_letter]
        self._failures = 0

    def open(
        self,
        origin: Origin,
        lane: str,
        produced: float,
        key: bytes | None,
        value: bytes | None,
        headers: Headers | None = None,
    ) -> InputMessage:
        """Every check that can refuse a message is here, before admission."""
        content: Arrival | Received | Unusable
        is_correction = origin.topic == self._settings.corrections  # by its topic, and never by what it holds
        if self._registry and not is_correction:
            value = self._registry.with_frame(value, headers)
        offset = origin.offset or 0
        event_id = make_event_id(lane, offset, value or b"")
        try:
            if is_correction:
                content = Received(read_request(value), origin, event_id, produced, lane)
            else:
                article = self._read_article(key, value)
                content = Arrival(
                    article=article, origin=origin, event_id=event_id, received=produced, lane=lane, position=offset
                )
        except Unusable as refusal:
            content = refusal.with_traceback(None)
        except NewsfoldError:
            raise
        except Exception as error:
            content = _fault(origin, error)
        return InputMessage(origin, lane, produced, key, value, content)

    def judge(
        self, messages: Sequence[InputMessage], now: float, progress: Progress | None, withdrawn_keys: Mapping[str, str]
    ) -> ProcessedBatch:
        """`withdrawn_keys` are those that the batch before gave."""
        outcome = ProcessedBatch([], [], dict(withdrawn_keys), [])
        for message in messages:
            if isinstance(message.content, Arrival):
                if message.content.article.deleted and message.key:
                    outcome.withdrawn_keys[message.lane] = _digest(message.key)
            elif isinstance(message.content, Received):
                self._correct(message, message.content, now, progress, outcome)
            elif not _follows_withdrawal(message, message.content, outcome.withdrawn_keys):
                outcome.refused.append((message, message.content))
        self._judge_or_halve(messages, now, progress, outcome)
        faulty = {message.origin for message, refusal in outcome.refused if refusal.cause == ENGINE_ERROR}
        for message in messages:
            if message.origin in faulty:
                self._failures += 1
            elif isinstance(message.content, Arrival):
                self._failures = 0
            if self._failures >= MOST_FAILURES_IN_A_ROW:
                raise NewsfoldError(
                    f"{self._failures} articles in a row made the engine fail, so the fault is not theirs. "
                    "Stopping, with this batch left on the input topic"
                )
        return outcome

    def refuses_what_was_admitted(self, outcome: ProcessedBatch) -> bool:
        """A replay under other code, settings or limits can. That article would hide its copies."""
        by_lane: dict[str, list[str]] = {}
        for message, _ in outcome.refused:
            by_lane.setdefault(message.lane, []).append(message.event_id)
        return bool(by_lane) and self._engine.index.has_unpublished(by_lane)

    def records(self, outcome: ProcessedBatch) -> Iterator[OutputRecord]:
        for judged in outcome.judged:
            for event in judged.events:
                # Nothing else tells a rebuild that this text of a withdrawn page was seen.
                if event.reason != "recrawl" or self._settings.publish_recrawls or event.rule == "withdrawn_page":
                    yield from event_records(event, self._settings, judged.checksums.get(event.event_id))
            for withdrawal in judged.withdrawals:
                yield withdrawal_record(withdrawal, self._settings)
            for story in judged.stories:
                yield story_record(story, self._settings)
            for state in judged.clusters:
                yield cluster_record(state, self._settings)
        for corrected in outcome.corrected:
            yield corrected_record(corrected, self._settings)
        for message, refusal in outcome.refused:
            yield dead_letter(
                message.origin, message.key, message.value, refusal, self._settings, self._dead_letter_room
            )

    def _read_article(self, key: bytes | None, value: bytes | None) -> Article:
        decode = self._registry.decode if self._registry else decode_payload
        article = self._reader.read(decode(value), read_key=lambda: decode(key))
        require_room(article, self._event_room)
        return article

    def _correct(
        self, message: InputMessage, received: Received, now: float, progress: Progress | None, into: ProcessedBatch
    ) -> None:
        """A batch's corrections go before its articles, since an editor can correct only what is published."""
        try:
            corrected, effects = apply_correction(self._engine, received, now=now, progress=progress)
        except (NewsfoldError, IndexLost):
            raise
        except Exception as error:
            if progress:
                progress.require_published()
            into.refused.append((message, _fault(message.origin, error)))
            into.corrected.append(answer_of_failure(received))
        else:
            into.corrected.append(corrected)
            into.judged.append(effects)

    def _judge_or_halve(
        self, messages: Sequence[InputMessage], now: float, progress: Progress | None, into: ProcessedBatch
    ) -> None:
        """A batch that raises has admitted nothing, so halving it finds the article to blame."""
        usable = [(message, message.content) for message in messages if isinstance(message.content, Arrival)]
        try:
            into.judged.append(self._engine.judge([arrival for _, arrival in usable], now=now, progress=progress))
        except (NewsfoldError, IndexLost):
            raise
        except Exception as error:
            if progress:  # or it was the batch before that failed, and no article here is to blame
                progress.require_published()
            if not usable:
                raise
            if len(usable) == 1:
                into.refused.append((usable[0][0], _fault(usable[0][0].origin, error)))
                halves: list[Sequence[InputMessage]] = [[]]  # the marks must still move past it
            else:
                rest = [message for message, _ in usable]
                halves = [rest[: len(rest) // 2], rest[len(rest) // 2 :]]
        else:
            return
        for half in halves:
            self._judge_or_halve(half, now, progress, into)


def _follows_withdrawal(message: InputMessage, refusal: Unusable, withdrawn_keys: Mapping[str, str]) -> bool:
    """Debezium sends a tombstone after each delete, for compaction's sake. It says nothing more."""
    return refusal.cause == "tombstone" and withdrawn_keys.get(message.lane) == _digest(message.key or b"")


def _digest(key: bytes) -> str:
    return blake2b(key, digest_size=8).hexdigest()


def _fault(origin: Origin, error: Exception) -> Unusable:
    log.error("the message at %s/%s/%s raised", origin.topic, origin.partition, origin.offset, exc_info=error)
    return Unusable(ENGINE_ERROR, f"{type(error).__name__}: {error}")
