"""The store that workers share: a Redis hash for each table, written with WATCH and MULTI."""

import random
import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any
from urllib.parse import urlsplit

import hiredis
from redis import ConnectionPool, exceptions

from newsfold.errors import NewsfoldError, Unreachable
from newsfold.store.protocol import Change, Found, StoreFull, Wanted

RedisCommand = tuple[Any, ...]

LEASE_SECONDS = 3
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class RedisUnreachable(Unreachable):
    pass


class RedisFull(RedisUnreachable, StoreFull):
    pass


class RedisStore:
    """Holds one connection, because a WATCH belongs to its connection. Nothing is retried behind the caller's back."""

    def __init__(self, url: str, name: str, spare: int = 1_000) -> None:
        try:
            parts = urlsplit(url)
            if parts.fragment or "@" in parts.path + parts.query:
                raise ValueError("part of the password was taken for the address")
            pool = ConnectionPool.from_url(url, protocol=2, socket_connect_timeout=3, socket_timeout=15)
            self._connection: Any = pool.make_connection()
        except (ValueError, TypeError):  # their texts quote the URL, password and all
            raise NewsfoldError(
                "the Redis URL must look like redis://:PASSWORD@HOST:PORT/0, with the password percent-encoded"
            ) from None
        self.address = f"{parts.hostname}:{parts.port or 6379}" if parts.hostname else parts.path
        self.spare = spare
        self.disturbed = False
        self._prefix = f"{name}:"
        self._version_key, self._lease_key = f"{name}:#version", f"{name}:#lease"
        self._version: bytes | None = None
        self._watching = False
        self._token: bytes | None = None

    def begin(self, wanted: Wanted) -> Found:
        # The holder does not watch its own lease: one that ran out unchallenged must not fail the commit.
        watch = ("WATCH", self._version_key) if self._token else ("WATCH", self._version_key, self._lease_key)
        (self._version, holder), found = self._read(wanted, ("UNWATCH",), watch)
        self._watching = True
        self.disturbed = holder not in (None, self._token)
        return found

    def read(self, wanted: Wanted) -> Found:
        (version, holder), found = self._read(wanted)
        self.disturbed |= version != self._version or holder not in (None, self._token)
        return found

    def commit(self, change: Change) -> bool:
        watching, self._watching = self._watching, False
        if self.disturbed or not watching:
            return False
        drops = [("UNLINK", self._prefix + name) for name in change.drop]
        puts = [
            ("HSET", self._prefix + name, *chain.from_iterable(fields.items()))
            for name, fields in change.put.items()
            if fields
        ]
        deletes = [
            ("HDEL", self._prefix + name, *(field for field, value in fields.items() if not value))
            for name, fields in change.put.items()
            if not all(fields.values())
        ]
        results = self._call(("MULTI",), *drops, *puts, *deletes, ("INCR", self._version_key), ("EXEC",))[-1]
        for result in results or ():
            if isinstance(result, Exception):
                raise NewsfoldError(f"something else writes to the keys {self._prefix}* in Redis: {result}")
        return results is not None

    @contextmanager
    def lease(self) -> Iterator[None]:
        token = secrets.token_hex(8).encode()
        while not self._call(("SET", self._lease_key, token, "NX", "EX", LEASE_SECONDS))[0]:
            time.sleep(random.uniform(0.001, 0.005))
        self._token = token
        try:
            yield
        finally:
            self._token = None
            with suppress(Unreachable):  # it expires by itself
                self._call(("EVAL", _RELEASE, 1, self._lease_key, token))

    def drop(self, tables: Iterable[str]) -> None:
        for name in tables:
            self._call(("DEL", self._prefix + name))

    def scan(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        cursor = None
        while cursor != b"0":
            [(cursor, flat)] = self._call(("HSCAN", self._prefix + table, cursor or 0, "COUNT", 1000))
            yield from zip(flat[::2], flat[1::2], strict=True)

    def tables(self) -> list[str]:
        names: set[str] = set()
        cursor = b"0"
        while True:
            [(cursor, keys)] = self._call(("SCAN", cursor, "MATCH", f"{self._prefix}[^#]*", "COUNT", 1000))
            names.update(key.decode().removeprefix(self._prefix) for key in keys)
            if cursor == b"0":
                return list(names)

    def ping(self) -> None:
        self._call(("PING",))

    def memory(self) -> tuple[int, int]:
        """The bytes that the server uses, and its limit, which is 0 where it has none."""
        info = self._memory_info()
        return int(info["used_memory"]), int(info.get("maxmemory", 0))

    def refuse_eviction(self) -> None:
        """A Redis that evicts would forget articles, and let their repeats through."""
        policy = self._memory_info().get("maxmemory_policy", "noeviction")
        if policy != "noeviction":
            raise NewsfoldError(
                f"Redis at {self.address} has maxmemory-policy {policy}, which drops keys without a word. "
                "Run CONFIG SET maxmemory-policy noeviction there, and put the same in its redis.conf"
            )

    def close(self) -> None:
        self._watching = False
        self._connection.disconnect()

    def _memory_info(self) -> dict[str, str]:
        lines = self._call(("INFO", "memory"))[0].decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def _read(self, wanted: Wanted, *first: RedisCommand) -> tuple[list[bytes | None], Found]:
        asked = {name: fields for name, fields in wanted.items() if fields}
        reads = [("HMGET", self._prefix + name, *fields) for name, fields in asked.items()]
        guards, *replies = self._call(*first, ("MGET", self._version_key, self._lease_key), *reads)[len(first) :]
        found: Found = {name: {} for name in wanted}
        for (name, fields), values in zip(asked.items(), replies, strict=True):
            found[name] = {field: value for field, value in zip(fields, values, strict=True) if value is not None}
        return guards, found

    def _call(self, *commands: RedisCommand) -> Sequence[Any]:
        """One round trip. After any failure the connection is closed, which also ends a half-sent MULTI."""
        try:
            self._connection.send_packed_command([b"".join(map(hiredis.pack_command, commands))])
            return [self._connection.read_response() for _ in commands]
        except (exceptions.AuthenticationError, exceptions.NoPermissionError):
            self.close()
            raise NewsfoldError(f"Redis at {self.address} refused the user or the password in its URL") from None
        except exceptions.OutOfMemoryError:
            self.close()
            raise RedisFull(f"Redis at {self.address} is out of memory: raise its maxmemory") from None
        except (exceptions.RedisError, OSError) as error:
            self.close()
            raise RedisUnreachable(f"cannot use Redis at {self.address}: {error}") from None
        except BaseException:
            self.close()
            raise
