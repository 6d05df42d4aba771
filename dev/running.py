"""`make up` and `make down`: a Kafka and a Redis at newsfold's default addresses, left running."""

import fcntl
import os
import signal
import sys
from pathlib import Path

from dev import LOCAL
from dev.entry import run
from dev.kafka_server import Kafka
from dev.redis_server import Redis
from dev.server import Server
from dev.waiting import wait_until

KAFKA = Kafka(LOCAL / "kafka", 19092)
REDIS = Redis(LOCAL / "redis", 16379)


def up() -> None:
    for server in (REDIS, KAFKA):
        if not _running_pid(server):
            _start(server)
        print(f"{type(server).__name__} is running on {server.address}")
    print("Stop them with: make down")


def down() -> None:
    for server in (KAFKA, REDIS):
        _stop(server)
    print(f"Kafka and Redis are stopped. Their data stays in {LOCAL}")


def _pid_file(server: Server) -> Path:
    return server.directory / "pid"


def _start(server: Server) -> None:
    """The server inherits a lock on its pid file, so a pid left from before a reboot is never mistaken for it."""
    server.directory.mkdir(parents=True, exist_ok=True)
    with _pid_file(server).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        server.start(pass_fds=[file.fileno()])
        assert server.process
        file.write(str(server.process.pid))
    server.process.detach()


def _stop(server: Server) -> None:
    if pid := _running_pid(server):
        os.kill(pid, signal.SIGTERM)
        wait_until(lambda: not _running_pid(server), f"process {pid} to end")


def _running_pid(server: Server) -> int | None:
    if not _pid_file(server).exists():
        return None
    with _pid_file(server).open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return int(wait_until(file.read, "another `make up` to finish"))
    return None


if __name__ == "__main__":
    run({"up": up, "down": down}[sys.argv[1]])
