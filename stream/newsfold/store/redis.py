"""The store that workers share: one Redis, the primary that Sentinels name, or a cluster."""

import logging
import random
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.store.backend import Backend, Snapshot
from newsfold.store.cluster import ClusterBackend
from newsfold.store.commands import FULL, LEASE
from newsfold.store.node import Node, NotAllowed, OtherSlot, RedisFull, RedisUnreachable
from newsfold.store.protocol import Change, Found, Part, Wanted, gathered
from newsfold.store.sentinel import Sentinels
from newsfold.store.single import SingleBackend
from newsfold.store.url import read_url

__all__ = ["RedisStore", "RedisUnreachable"]

LEASE_SECONDS = 3
_FULL_SECONDS = 10
"""How long a refused batch is remembered. A waiting worker tries again much sooner than this."""

log = logging.getLogger(__name__)


class RedisStore:
    """Making it connects to nothing. Its first use finds out whether the URL's server is in a cluster."""

    def __init__(self, url: str, name: str, spare: int = 1_000) -> None:
        self._url, self._name = read_url(url), name
        self.address = self._url.address
        self.spare = spare
        self.disturbed = False
        self._opened: Backend | None = None
        self._version: bytes | None = None
        """That of the last `begin`, until the right to commit is used or lost."""
        self._token = b""
        self._warned = False

    @property
    def round_trips(self) -> int:
        return self._opened.round_trips if self._opened else 0

    def begin(self, wanted: Wanted) -> Found:
        self._version = None
        reading = self._backend.begin(wanted, self._token)
        self._version = reading.version
        self.disturbed = self._disturbs(reading)
        return gathered(wanted, reading.parts)

    def read(self, wanted: Wanted) -> Found:
        return gathered(wanted, self.stream(wanted))

    def stream(self, wanted: Wanted) -> Iterable[Part]:
        reading = self._backend.read(wanted)
        self.disturbed |= self._disturbs(reading)
        return reading.parts

    def commit(self, change: Change) -> bool:
        version, self._version = self._version, None
        try:
            return version is not None and not self.disturbed and self._backend.commit(change, version, self._token)
        except RedisFull:
            # Redis counts a batch's own bytes too, so it may refuse a batch and still take the small write of
            # `require_writable`. In that case it also takes this key, which tells of the refusal.
            with suppress(Unreachable):
                self._backend.call(("SET", self._backend.prefix + FULL, 1, "EX", _FULL_SECONDS))
            raise

    @contextmanager
    def lease(self) -> Iterator[None]:
        """A full Redis has no room for a lease, and may evict one. The turn is then taken without it."""
        backend, token = self._backend, secrets.token_hex(8).encode()
        key = backend.prefix + LEASE
        try:
            while not backend.call(("SET", key, token, "NX", "EX", LEASE_SECONDS))[0]:
                _pause()
        except RedisFull:
            _pause()
        self._token = token
        try:
            yield
        finally:
            self._token = b""
            with suppress(Unreachable):  # it expires by itself
                if backend.call(("GET", key))[0] == token:
                    backend.call(("DEL", key))

    def drop(self, tables: Iterable[str]) -> None:
        self._version = None
        self._backend.drop(list(tables))
        for node in self._backend.nodes():
            node.wait_until_freed()

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        seen: set[bytes] = set()
        for field, value in self._backend.scan(table):
            if field not in seen:
                seen.add(field)
                yield field, value

    def tables(self) -> list[str]:
        return self._backend.tables()

    def ping(self) -> None:
        for node in self._backend.nodes():
            node.call(("PING",))

    def require_writable(self) -> None:
        """Raises if Redis takes no writes now. A user who may only read cannot find that out."""
        with suppress(NotAllowed):
            self._backend.try_write()
            if self._backend.call(("GET", self._backend.prefix + FULL))[0]:
                advice = "raise its maxmemory, or shorten the window"
                raise RedisFull(f"Redis at {self.address} has no room for the next batch: {advice}")

    def memory(self) -> tuple[int, int] | None:
        """The bytes in use, and the limit, which is 0 where there is none. None where INFO is not allowed.

        A cluster's limit is what it will use in all when its fullest node is full.
        """
        infos = [node.memory_info() for node in self._backend.nodes()]
        if not all("used_memory" in info for info in infos):
            return None
        sizes = [(int(info["used_memory"]), int(info.get("maxmemory", 0))) for info in infos]
        total = sum(used for used, _ in sizes)
        return total, min((total * limit // used for used, limit in sizes if limit), default=0)

    def refuse_eviction(self) -> None:
        """A Redis that evicts would forget articles. The volatile policies take only keys that expire: the lease."""
        for node in self._backend.nodes():
            policy = node.memory_info().get("maxmemory_policy")
            if policy is None and not self._warned:
                self._warned = True
                log.warning("%s does not tell its maxmemory-policy. It must be noeviction or volatile-*", node.name)
            if policy and policy != "noeviction" and not policy.startswith("volatile-"):
                raise NewsfoldError(
                    f"{node.name} has maxmemory-policy {policy}, which drops keys without a word. Run CONFIG SET "
                    "maxmemory-policy noeviction there, and put the same in its redis.conf or its service's settings"
                )

    def close(self) -> None:
        self._version = None
        if self._opened:
            self._opened.close()

    def _disturbs(self, reading: Snapshot) -> bool:
        return reading.version is None or reading.version != self._version or reading.holder not in (None, self._token)

    @property
    def _backend(self) -> Backend:
        self._opened = self._opened or self._open()
        return self._opened

    def _open(self) -> Backend:
        servers, name = self._url.servers, self._name
        if self._url.service:
            return SingleBackend(Node(servers[0]), name, Sentinels(self._url))
        if len(servers) > 1:
            return ClusterBackend(servers, name)
        node = Node(servers[0])
        try:
            node.call(("MGET", f"{name}:{{a}}", f"{name}:{{b}}"))  # two slots; and it needs no further permission
        except OtherSlot:
            node.close()
            return ClusterBackend(servers, name)
        except BaseException:
            node.close()
            raise
        return SingleBackend(node, name)


def _pause() -> None:
    time.sleep(random.uniform(0.001, 0.005))
