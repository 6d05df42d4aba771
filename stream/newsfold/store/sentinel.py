"""Asks Sentinels which Redis is the primary.

redis-py's discovery is not used. It needs a wider permission (SENTINEL MASTERS) than the documented one, and it gives
one error for a wrong password, an unknown service and a Sentinel that is down.
"""

import time
from contextlib import suppress

from newsfold.errors import NewsfoldError
from newsfold.store.node import LoginRefused, Node, RedisUnreachable
from newsfold.store.url import Address, RedisUrl

_ASK_SECONDS = 1
_SILENT_SECONDS = 30
_TIMEOUTS = {"socket_connect_timeout": 1, "socket_timeout": 1}


class Sentinels:
    def __init__(self, url: RedisUrl) -> None:
        self._url = url
        self._nodes = [_sentinel(options | url.sentinel_login) for options in url.servers]
        self._due = 0.0

    def follow(self, node: Node) -> Node:
        """The node to use instead of this one, which may be the same.

        After a planned failover the old primary takes writes for some seconds, and they are lost. So the Sentinels
        are asked again every second. Work goes on while they are down.
        """
        if not node.connected:
            return Node(self._primary())
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _SILENT_SECONDS
            with suppress(NewsfoldError):
                if (primary := self._primary()) != node.options:
                    node.close()
                    return Node(primary)
        return node

    def close(self) -> None:
        for node in self._nodes:
            node.close()

    def _primary(self) -> Address:
        errors: list[NewsfoldError] = []
        for _ in range(len(self._nodes)):
            try:
                host, port = self._ask_first()
            except NewsfoldError as error:
                errors.append(error)
                self._nodes.append(self._nodes.pop(0))
            else:
                self._due = time.monotonic() + _ASK_SECONDS
                return self._url.servers[0] | {"host": host.decode(), "port": int(port)}
        raise min(errors, key=lambda error: isinstance(error, RedisUnreachable))  # a refusal says more than silence

    def _ask_first(self) -> list[bytes]:
        node = self._nodes[0]
        try:
            answer: list[bytes] | None = node.call(("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._url.service))[0]
        except LoginRefused as error:
            login = {name: self._url.servers[0].get(name) for name in self._url.sentinel_login}
            if node.options["password"] or not login["password"]:
                raise LoginRefused(f"{error}: give Sentinel's own as ?sentinel_password=PASSWORD") from None
            self._nodes[0] = _sentinel(node.options | login)  # it often shares the login of its Redis
            return self._ask_first()
        if answer is None:
            raise NewsfoldError(f"{node.name} knows no service called {self._url.service}")
        return answer


def _sentinel(options: Address) -> Node:
    return Node(options | _TIMEOUTS | {"db": 0}, "Sentinel")
