"""What a piece of work costs Redis, by Redis's own count."""

from typing import Any, NamedTuple

from dev.redis_server import Redis


class RedisCost(NamedTuple):
    """For one article."""

    commands: float
    cpu_seconds: float
    bytes: float


class RedisMeter:
    """Starts from when it is made. Nothing else may use the server meanwhile."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._start = self._totals()

    def cost(self, articles: int) -> RedisCost:
        return RedisCost(*((now - start) / articles for now, start in zip(self._totals(), self._start, strict=True)))

    def _totals(self) -> RedisCost:
        with self._redis.client() as client:
            info: Any = client.info()
            clients: Any = client.client_list()  # INFO's sum of their buffers can be a second old
        return RedisCost(
            commands=info["total_commands_processed"],
            cpu_seconds=info["used_cpu_user"] + info["used_cpu_sys"],
            bytes=info["used_memory"] - sum(int(each["tot-mem"]) for each in clients) - info["mem_aof_buffer"],
        )


def bytes_of_keys(redis: Redis, pattern: str) -> int:
    with redis.client() as client:
        sizes: list[Any] = [client.memory_usage(key, samples=0) for key in client.scan_iter(pattern)]
    return int(sum(sizes))


def empty(redis: Redis) -> None:
    with redis.client() as client:
        client.flushall()
