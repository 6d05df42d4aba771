"""What the local Kafka and Redis have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from dev.process import Process, free_port, is_listening
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError


class Server(ABC):
    """A server on loopback. It can stop or be killed, and start again on the same port with the same data."""

    def __init__(self, directory: Path, port: int | None = None) -> None:
        self.directory = directory
        self.port = port or free_port()
        self.process: Process | None = None

    @abstractmethod
    def prepare(self) -> list[str]:
        """Write what the server needs to its directory, and return the command that runs it."""

    @abstractmethod
    def answers(self) -> bool:
        """Whether it serves requests now."""

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.port}"

    def start(self, *, pass_fds: Sequence[int] = ()) -> Self:
        """Returns once it answers."""
        name = type(self).__name__
        if is_listening(self.port):
            raise NewsfoldError(f"cannot start {name}: something else listens on {self.address}")
        self.directory.mkdir(parents=True, exist_ok=True)
        process = self.process = Process(self.prepare(), self.directory / "server.log", pass_fds=pass_fds)
        wait_until(lambda: not process.running or self.answers(), f"{name} to start", timeout=180)
        if not process.running:
            raise NewsfoldError(f"{name} did not start. The end of its log:\n{process.tail(15)}")
        return self

    def stop(self) -> None:
        if self.process:
            self.process.stop()

    def kill(self) -> None:
        if self.process:
            self.process.kill()

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_: object) -> None:
        self.kill()
