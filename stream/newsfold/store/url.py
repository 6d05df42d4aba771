"""Reads the URL of one Redis, of a cluster's nodes, or of Sentinels."""

from typing import Any, NamedTuple
from urllib.parse import unquote

from redis.connection import ConnectionPool, parse_url

from newsfold.errors import NewsfoldError

Address = dict[str, Any]
"""What redis-py needs to connect to one server."""

_DEFAULTS = {"socket_read_size": 1 << 18, "protocol": 2, "socket_connect_timeout": 3, "socket_timeout": 15}
_SENTINEL = "+sentinel"


class RedisUrl(NamedTuple):
    servers: list[Address]
    """The servers that it names, each with the login, the database and the TLS options for the data."""
    service: str | None
    """The name under which Sentinels know the primary, if the servers are Sentinels."""
    sentinel_login: Address

    @property
    def address(self) -> str:
        """It holds no secret."""
        return ",".join(map(address_of, self.servers)) + (f"/{self.service}" if self.service else "")


def address_of(options: Address) -> str:
    return str(options.get("path") or f"{options['host']}:{options['port']}")


def read_url(url: str) -> RedisUrl:
    try:
        return _read(url.strip())
    except (ValueError, TypeError):  # their texts quote the URL, password and all
        form = "redis://:PASSWORD@HOST:PORT/0"
        if _SENTINEL in url.partition("://")[0]:
            form = "redis+sentinel://:PASSWORD@HOST:PORT,HOST:PORT/SERVICE/0"
        raise NewsfoldError(f"the Redis URL must look like {form}, with the password percent-encoded") from None


def _read(url: str) -> RedisUrl:
    scheme, _, rest = url.partition("://")
    rest, _, query = rest.partition("?")
    authority, slash, path = rest.partition("/")
    login, at, hosts = authority.rpartition("@")
    if "#" in url or "@" in path + query:
        raise ValueError("part of the password was taken for the address")
    service = None
    if scheme.lower().endswith(_SENTINEL):
        scheme = scheme[: -len(_SENTINEL)]
        service, _, path = path.partition("/")
        if not service or not (path.strip("/") or "0").isdigit():
            raise ValueError("no service, or no database number after it")
    if (service or "," in hosts) and not all(hosts.split(",")):
        raise ValueError("a host is missing")
    defaults = _DEFAULTS | ({"host": "localhost", "port": 26379 if service else 6379} if scheme != "unix" else {})
    servers, sentinel_login = [], {}
    for host in hosts.split(","):
        options = defaults | parse_url(f"{scheme}://{login}{at}{host}{slash}{path}?{query}")  # type: ignore[no-untyped-call]
        if service:
            sentinel_login = {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
        connection_for(options)  # refuses an unknown option
        servers.append(options)
    return RedisUrl(servers, service and unquote(service), sentinel_login)


def connection_for(options: Address) -> Any:
    """It connects when it is first used."""
    return ConnectionPool(**options).make_connection()
