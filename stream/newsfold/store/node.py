"""One connection to one Redis server, and its errors in the user's words."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import hiredis
from redis import exceptions

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.store.protocol import StoreFull
from newsfold.store.url import Address, address_of, connection_for

RedisCommand = tuple[Any, ...]

_FREEING_SECONDS = 30
_PIECE_BYTES = 8_000
_SUBCOMMANDS = ("CLUSTER", "SENTINEL")


class RedisUnreachable(Unreachable):
    pass


class RedisFull(RedisUnreachable, StoreFull):
    pass


class OtherSlot(RedisUnreachable):
    """A cluster's node does not serve all of a command's keys, or not now."""


class NotAllowed(NewsfoldError):
    """The user may not run a command, or the server has it turned off."""


class LoginRefused(NewsfoldError):
    pass


class Node:
    """Nothing is retried behind the caller's back."""

    def __init__(self, options: Address, kind: str = "Redis") -> None:
        self.options = options
        self.name = f"{kind} at {address_of(options)}"
        self.watching = False
        """A WATCH belongs to its connection, so `close` resets this."""
        self.unanswered = 0
        """The commands that were sent, and whose replies are not taken yet."""
        self._connection = connection_for(options)

    @property
    def connected(self) -> bool:
        return bool(self._connection.is_connected)

    def call(self, *commands: RedisCommand) -> list[Any]:
        """One round trip."""
        self.send(commands)
        return self.receive(commands)

    def send(self, commands: Sequence[RedisCommand]) -> None:
        if self.unanswered:  # their replies would be taken for these commands'
            self.close()
        self.unanswered = len(commands)
        with self._closing_on_failure():
            self._connection.send_packed_command(_in_pieces(commands))

    def receive(self, commands: Sequence[RedisCommand]) -> list[Any]:
        """Takes the reply to each command, even if it then raises the first error among them."""
        replies, errors = [], []
        with self._closing_on_failure():
            for command in commands:
                self.unanswered -= 1
                try:
                    replies.append(self._connection.read_response())
                except exceptions.ResponseError as error:
                    errors.append((error, command))
        if errors:
            raise self.explain(*errors[0])
        return replies

    def explain(self, error: Exception, command: RedisCommand) -> NewsfoldError:
        text = str(error)
        name = " ".join(command[: 2 if command[0] in _SUBCOMMANDS else 1])
        if isinstance(error, exceptions.OutOfMemoryError):
            return RedisFull(f"{self.name} is out of memory: raise its maxmemory, or shorten the window")
        if isinstance(error, exceptions.AskError | exceptions.TryAgainError | exceptions.ClusterCrossSlotError):
            return OtherSlot(f"{self.name} does not serve the index's slots now: {error.status_code} {text}")
        if text.startswith("unknown command"):  # the rest quotes the arguments
            return NotAllowed(f"{self.name} has no command {name}, or has it turned off, and newsfold needs it")
        if isinstance(error, exceptions.NoPermissionError) or "ACL failure" in text or "user executing" in text:
            return NotAllowed(
                f"{self.name} gives its user no permission for {name} ({text}). docs/redis.md has the least ACL"
            )
        if "WRONGTYPE" in text:
            return NewsfoldError(f"something else writes to the index's keys in {self.name}: {text}")
        self.close()  # a primary that has become a replica must be looked up again
        return RedisUnreachable(f"cannot use {self.name}: {text}")

    def memory_info(self) -> dict[str, str]:
        """Empty where INFO is not allowed."""
        try:
            lines = self.call(("INFO", "memory"))[0].decode().splitlines()
        except NotAllowed:
            return {}
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def wait_until_freed(self) -> None:
        """A server may free what was deleted in the background."""
        deadline = time.monotonic() + _FREEING_SECONDS
        while int(self.memory_info().get("lazyfree_pending_objects", 0)) and time.monotonic() < deadline:
            time.sleep(0.01)

    def close(self) -> None:
        self.watching, self.unanswered = False, 0
        self._connection.disconnect()

    @contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        """Closing also ends a half-sent MULTI, and leaves no reply to be taken for another command's."""
        try:
            try:
                yield
            except BaseException:
                self.close()
                raise
        except (exceptions.AuthenticationError, exceptions.AuthenticationWrongNumberOfArgsError):
            raise LoginRefused(f"{self.name} refused the user or the password in its URL") from None
        except exceptions.ResponseError as error:  # to a command that opens the connection
            if "cluster mode" in str(error) or "out of range" in str(error):
                raise NewsfoldError(f"{self.name} has no database {self.options['db']}: {error}") from None
            raise self.explain(error, ("SELECT",)) from None
        except (exceptions.RedisError, OSError) as error:
            raise RedisUnreachable(f"cannot use {self.name}: {error}") from None


def _in_pieces(commands: Sequence[RedisCommand]) -> Iterator[bytes]:
    """Redis works on one while the next is made."""
    piece = b""
    for command in commands:
        if len(piece := piece + hiredis.pack_command(command)) >= _PIECE_BYTES:
            yield piece
            piece = b""
    yield piece
