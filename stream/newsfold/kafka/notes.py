"""What a worker writes beside each offset that it commits, for the next worker and for `newsfold status`."""

from msgspec import DecodeError, Struct, json

LETTERS_IN_A_ROW = 5
"""Fewer dead letters than this may be chance, and are not a problem of the pipeline."""
_PREFIX = "newsfold"
_HALF_LIFE_SECONDS = 600


class Tally(Struct, frozen=True, array_like=True):
    """A partition's recent messages, and the dead letters among them. The older a message is, the less it counts."""

    messages: float = 0
    dead_letters: float = 0
    time: float = 0

    def at(self, now: float) -> "Tally":
        weight = 0.5 ** (max(now - self.time, 0) / _HALF_LIFE_SECONDS)
        return Tally(self.messages * weight, self.dead_letters * weight, now)

    def plus(self, messages: int, dead_letters: int, now: float) -> "Tally":
        aged = self.at(now)
        return Tally(aged.messages + messages, aged.dead_letters + dead_letters, now)


class BrokenKey(Struct, frozen=True, array_like=True):
    """A Kafka key whose latest messages were all dead letters, and the time of the last."""

    key: str
    time: int


class Note(Struct, omit_defaults=True):
    """Times are epoch seconds."""

    committed_at: int = 0
    abandoned: bool = False
    """The commit passed an article that was admitted to the index and not published."""
    read_at: float = 0
    """When the worker last finished a message of this topic."""
    refused: int = 0
    """How many of the topic's messages in a row it had then dead-lettered."""
    cause: str = ""
    """That of the last of them."""
    deleted: int = 0
    """How many of this partition's offsets Kafka has deleted unread."""
    deleted_at: int = 0
    withdrawn_key: str = ""
    """A digest of the Kafka key of this partition's last withdrawal, which a tombstone may follow."""
    recent: Tally = Tally()
    broken_key: BrokenKey | None = None

    def pack(self) -> str:
        return _PREFIX + json.encode(self).decode()


def read_note(metadata: str | None) -> Note | None:
    """An offset that an operator set has none."""
    if not metadata or not metadata.startswith(_PREFIX):
        return None
    try:
        return json.decode(metadata.removeprefix(_PREFIX) or "{}", type=Note)
    except DecodeError:
        return None
