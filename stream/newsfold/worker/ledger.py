"""What a worker has committed on its own partitions, and what it commits next. Pure."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from confluent_kafka import TopicPartition
from msgspec import structs

from newsfold.index.head import Span
from newsfold.kafka.notes import Note
from newsfold.worker.dead_letter_runs import DeadLetterRuns
from newsfold.worker.offsets import PartitionOffsets
from newsfold.worker.processor import InputMessage, ProcessedBatch


class Ledger:
    """It runs ahead of a commit, so make a new one after any that fails."""

    def __init__(self, positions: Mapping[str, PartitionOffsets], now: float) -> None:
        self._positions = positions
        self._committed = {lane: position.committed for lane, position in positions.items()}
        self._notes = {lane: structs.replace(position.note or Note()) for lane, position in positions.items()}
        by_age = sorted(positions, key=lambda lane: self._notes[lane].read_at)
        self._latest = {positions[lane].at[0]: structs.replace(self._notes[lane]) for lane in by_age}
        for lane, position in positions.items():
            if position.deleted_unread:
                self._notes[lane].deleted += position.deleted_unread
                self._notes[lane].deleted_at = int(now)
        self.withdrawn_keys = {lane: note.withdrawn_key for lane, note in self._notes.items()}
        self._runs = DeadLetterRuns()

    def first_spans(self) -> dict[str, Span]:
        """To commit before any batch, so that every partition has an offset, a note and a checkpoint that hold."""
        return {
            lane: Span(each.committed, each.next_offset)
            for lane, each in self._positions.items()
            if each.deleted_unread or self._notes[lane].abandoned or not self._notes[lane].committed_at
        }

    def topics(self, lanes: Iterable[str]) -> set[str]:
        return {self._positions[lane].at[0] for lane in lanes}

    def spans(self, messages: Sequence[InputMessage], taken_up_to: Mapping[str, int]) -> dict[str, Span]:
        lanes = {message.lane for message in messages}
        return {
            lane: Span(self._committed[lane], stop)
            for lane, stop in taken_up_to.items()
            if lane in lanes or stop > (self._committed[lane] or 0)
        }

    def count(self, messages: Sequence[InputMessage], outcome: ProcessedBatch, now: float) -> None:
        causes = {message.origin: refusal.cause for message, refusal in outcome.refused}
        for message in messages:
            latest = self._latest[message.origin.topic or ""]
            latest.read_at, latest.cause = round(now, 3), causes.get(message.origin, "")
            latest.refused = latest.refused + 1 if latest.cause else 0
            self._runs.count(message, bool(latest.cause), self._notes[message.lane], now)
        dead_letters = Counter(message.lane for message, _ in outcome.refused)
        for lane, count in Counter(message.lane for message in messages).items():
            self._notes[lane].recent = self._notes[lane].recent.plus(count, dead_letters[lane], now)
        self.withdrawn_keys = outcome.withdrawn_keys

    def advance(self, spans: Mapping[str, Span], abandoned: bool, now: float) -> list[TopicPartition]:
        """The offsets to commit, each with its note."""
        offsets = []
        for lane, span in spans.items():
            topic, number = self._positions[lane].at
            note, latest = self._notes[lane], self._latest[topic]
            note.committed_at, note.abandoned, note.withdrawn_key = int(now), abandoned, self.withdrawn_keys[lane]
            note.read_at, note.refused, note.cause = latest.read_at, latest.refused, latest.cause
            self._committed[lane] = span.stop
            offsets.append(TopicPartition(topic, number, span.stop, note.pack()))
        return offsets

    def offsets(self) -> dict[str, int]:
        return {lane: offset or 0 for lane, offset in self._committed.items()}
