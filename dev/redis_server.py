"""The system's redis-server, with append-only persistence."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from dev.server import Server


class Redis(Server):
    """`config` takes any of Redis's directives, such as maxmemory. It is read at each start."""

    def __init__(
        self,
        directory: Path,
        port: int | None = None,
        *,
        password: str | None = None,
        config: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(directory, port)
        self.password = password
        self.config = dict(config or {})

    @property
    def url(self) -> str:
        login = f":{quote(self.password, safe='')}@" if self.password else ""
        return f"redis://{login}{self.address}"

    def client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, protocol=2, retry=Retry(NoBackoff(), 0))

    def ask(self, *command: object) -> Any:
        """Run one command, and give its reply as it came."""
        with self.client() as client:
            client.response_callbacks.clear()
            return client.execute_command(*command)

    def info(self, section: str) -> Any:
        with self.client() as client:
            return client.info(section)

    def has_all_of(self, primary: "Redis") -> bool:
        """Whether it is a replica that has all of the primary's writes so far."""
        written, own = primary.info("replication")["master_repl_offset"], self.info("replication")
        return bool(own.get("master_link_status") == "up" and own["slave_repl_offset"] >= written)

    def prepare(self) -> list[str]:
        config = {"bind": "127.0.0.1", "port": str(self.port), "dir": str(self.directory)}
        config |= {"appendonly": "yes", "save": "", "repl-diskless-sync-delay": "0"}
        if self.password:
            config["requirepass"] = config["masterauth"] = self.password
        command = ["redis-server"]
        for name, value in (config | self.config).items():
            command += [*f"--{name}".split(), value]
        return command

    def answers(self) -> bool:
        try:
            with self.client() as client:
                return bool(client.ping())
        except redis.ConnectionError:  # also while it loads its data
            return False
