"""What a worker writes beside each offset that it commits, for the next worker and for `newsfold status`."""

from msgspec import DecodeError, Struct, json

_PREFIX = "newsfold"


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
