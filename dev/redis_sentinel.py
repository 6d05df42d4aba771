"""The system's redis-server as a Sentinel."""

from collections.abc import Mapping
from pathlib import Path

from dev.redis_server import Redis

SERVICE = "news"


class Sentinel(Redis):
    """It watches a primary under the name `SERVICE`, and decides on a failover alone."""

    def __init__(
        self,
        directory: Path,
        primary: Redis,
        *,
        password: str | None = None,
        config: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(directory, password=password, config=config)
        self._primary = primary

    def prepare(self) -> list[str]:
        port = self._primary.config.get("tls-port", self._primary.port)
        lines = ["bind 127.0.0.1", f"port {self.port}", f"dir {self.directory}"]
        lines += [f"{name} {value}" for name, value in self.config.items()]
        lines += [f"sentinel monitor {SERVICE} 127.0.0.1 {port} 1", f"sentinel down-after-milliseconds {SERVICE} 2000"]
        lines += [f"sentinel failover-timeout {SERVICE} 5000"]
        if self.password:
            lines.append(f'requirepass "{self.password}"')
        if self._primary.password:
            lines.append(f'sentinel auth-pass {SERVICE} "{self._primary.password}"')
        file = self.directory / "sentinel.conf"
        file.write_text("\n".join(lines) + "\n")
        return ["redis-server", str(file), "--sentinel"]

    def knows_a_replica(self) -> bool:
        replicas = [dict(zip(each[::2], each[1::2], strict=True)) for each in self.ask("SENTINEL", "REPLICAS", SERVICE)]
        return any(each[b"flags"] == b"slave" and each[b"master-link-status"] == b"ok" for each in replicas)
