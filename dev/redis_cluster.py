"""A Redis Cluster of the system's redis-server."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import redis

from dev.process import free_port, is_listening
from dev.redis_server import Redis
from dev.waiting import wait_until

SLOTS = 16_384
_BUS_OFFSET = 10_000


class RedisCluster:
    """Three primaries with equal ranges of slots and, with `replicas`, a replica of each that takes over by itself."""

    def __init__(
        self,
        directory: Path,
        *,
        replicas: bool = False,
        password: str | None = None,
        config: Mapping[str, str] | None = None,
    ) -> None:
        timeout = {"cluster-node-timeout": "2000", "cluster-replica-validity-factor": "0"} if replicas else {}
        config = {"cluster-enabled": "yes", **timeout, **(config or {})}
        self.nodes = [
            Redis(directory / str(number), _node_port(), password=password, config=config)
            for number in range(6 if replicas else 3)
        ]
        self._running = ExitStack()

    @property
    def url(self) -> str:
        return self.nodes[0].url

    def client(self) -> redis.RedisCluster:
        return redis.RedisCluster.from_url(self.url)

    def primaries(self) -> list[Redis]:
        return [node for node in self._live() if node.info("replication")["role"] == "master"]

    def replica_of(self, primary: Redis) -> Redis:
        """Waits until it has all of the primary's writes."""

        def find() -> Redis | None:
            followers = [node for node in self._live() if node.info("replication").get("master_port") == primary.port]
            return next((node for node in followers if node.has_all_of(primary)), None)

        return wait_until(find, "a replica to catch up")

    def owner(self, slot: int) -> Redis:
        ranges = self._live()[0].ask("CLUSTER", "SLOTS")
        [port] = [primary[1] for first, last, primary, *_ in ranges if first <= slot <= last]
        return next(node for node in self.nodes if node.port == port)

    def used_slots(self) -> list[int]:
        with self.client() as client:
            return sorted({client.keyslot(key) for key in client.scan_iter(count=10_000)})

    def move_slot(self, slot: int, target: Redis) -> None:
        """Key by key, as `redis-cli --cluster reshard` does."""
        source = self.owner(slot)
        if source is target:
            return
        source_id, target_id = (node.ask("CLUSTER", "MYID") for node in (source, target))
        target.ask("CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        source.ask("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        login = ("AUTH", target.password) if target.password else ()
        while keys := source.ask("CLUSTER", "GETKEYSINSLOT", slot, 1):
            source.ask("MIGRATE", "127.0.0.1", target.port, keys[0], 0, 30_000, *login)
        for node in dict.fromkeys([target, source, *self.primaries()]):
            node.ask("CLUSTER", "SETSLOT", slot, "NODE", target_id)

    def wait_until_whole(self) -> None:
        """Until every running node knows the others, and sees all slots served."""
        wanted = {b"cluster_state:ok", b"cluster_known_nodes:%d" % len(self.nodes)}
        wait_until(
            lambda: all(wanted <= set(node.ask("CLUSTER", "INFO").split()) for node in self._live()), "the cluster"
        )

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for node in self.nodes:
                stack.enter_context(node)
            self._form()
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _live(self) -> list[Redis]:
        return [node for node in self.nodes if node.process and node.process.running and node.answers()]

    def _form(self) -> None:
        primaries, replicas = self.nodes[:3], self.nodes[3:]
        for number, node in enumerate(primaries):
            node.ask("CLUSTER", "ADDSLOTS", *range(number * SLOTS // 3, (number + 1) * SLOTS // 3))
        for number, node in enumerate(self.nodes):
            node.ask("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for number, node in enumerate(self.nodes):
            for other in self.nodes[:number]:
                node.ask("CLUSTER", "MEET", "127.0.0.1", other.port)
        self.wait_until_whole()
        for replica, primary in zip(replicas, primaries, strict=False):
            replica.ask("CLUSTER", "REPLICATE", primary.ask("CLUSTER", "MYID"))
        wait_until(self._knows_replicas, "every node to know the replicas")

    def _knows_replicas(self) -> bool:
        return all(node.ask("CLUSTER", "NODES").count(b"slave") == len(self.nodes) - 3 for node in self.nodes)


def _node_port() -> int:
    """A node also listens 10,000 above its port. The port itself is below all others that are used here."""
    while (port := free_port() - _BUS_OFFSET) >= 16_000 or is_listening(port):
        pass
    return port
