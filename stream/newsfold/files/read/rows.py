"""What every format's reader gives."""

from typing import Any, NamedTuple

from newsfold.errors import NewsfoldError, Unusable


class Row(NamedTuple):
    place: str
    """Where a person finds it in the file, such as `line 12`."""
    content: dict[str, Any] | Unusable


class BadFile(NewsfoldError):
    """A file, or the rest of it, cannot be read. The message does not name it."""
