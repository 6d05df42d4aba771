"""Child processes that end with their parent, however it ends."""

import os
import random
import re
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dev import ROOT
from dev.waiting import wait_until
from newsfold.errors import NewsfoldError

# Its input is a pipe from the parent, which the system closes even after kill -9.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"'


class Process:
    """A running command, in a process group of its own, with its output appended to a log."""

    def __init__(
        self,
        command: Sequence[str],
        log: Path,
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path = ROOT,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self.log = log
        with log.open("ab") as output:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=env,
                cwd=cwd,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        self.pid = self._child.pid
        self._watchdog = subprocess.Popen(
            ["sh", "-c", _WATCHDOG, str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @property
    def returncode(self) -> int | None:
        return self._child.poll()

    @property
    def running(self) -> bool:
        return self.returncode is None

    @property
    def output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")

    def tail(self, lines: int = 40) -> str:
        return "\n".join(self.output.splitlines()[-lines:])

    def wait_for_output(self, pattern: str, timeout: float = 60) -> re.Match[str]:
        wait_until(lambda: not self.running or re.search(pattern, self.output), repr(pattern), timeout=timeout)
        if found := re.search(pattern, self.output):
            return found
        raise NewsfoldError(f"a process ended too soon. It said:\n{self.tail()}")

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def wait(self, timeout: float | None = 60) -> int:
        """Its exit status, once it ends by itself."""
        status = self._child.wait(timeout)
        self.detach()
        return status

    def stop(self, timeout: float = 30) -> int:
        """Send SIGTERM, and SIGKILL if that does not end it in time. Returns the exit status."""
        self.signal(signal.SIGTERM)
        try:
            return self.wait(timeout)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int:
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        return self.wait()

    def detach(self) -> None:
        """Let it outlive this process."""
        if self._watchdog.returncode is None:
            self._watchdog.kill()
            self._watchdog.communicate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port() -> int:
    """A loopback port below the ephemeral range, so that no client takes it while its server restarts.

    This process keeps the UDP port of that number, so that no other call, here or in another process, gives it too.
    """
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with socket.socket() as probe, socket.socket(type=socket.SOCK_DGRAM) as claim, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            claim.bind(("127.0.0.1", port))
            claim.detach()
            return port
