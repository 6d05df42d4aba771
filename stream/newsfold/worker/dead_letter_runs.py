"""Notices a Kafka key whose messages are all dead-lettered. Many crawlers use their own name as the key. Pure."""

from newsfold.kafka.notes import LETTERS_IN_A_ROW, BrokenKey, Note
from newsfold.worker.processor import InputMessage

_MOST_KEYS = 1_000
_LONGEST_KEY = 60


class DeadLetterRuns:
    """For each key, the different dead letters that it has sent since its last usable message."""

    def __init__(self) -> None:
        self._runs: dict[str, set[int]] = {}

    def count(self, message: InputMessage, is_dead_letter: bool, note: Note, now: float) -> None:
        """Names a broken key in the note of its partition, until the key sends a usable message."""
        if not message.key or not (is_dead_letter or self._runs or note.broken_key):
            return
        key = message.key[:_LONGEST_KEY].decode(errors="replace")
        run = self._runs.pop(key, set())
        if not is_dead_letter:
            if note.broken_key and note.broken_key.key == key:
                note.broken_key = None
            return
        # Where the key is an article's URL, one unusable article that is sent again and again is no broken crawler.
        if len(run) < LETTERS_IN_A_ROW:
            run.add(hash(message.value))
        if len(run) == LETTERS_IN_A_ROW:
            note.broken_key = BrokenKey(key, int(now))
        self._runs[key] = run
        if len(self._runs) > _MOST_KEYS:
            del self._runs[next(iter(self._runs))]
