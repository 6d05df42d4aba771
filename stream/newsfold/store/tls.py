"""Checks the certificate of a cluster's node, which may announce an address that its certificate does not have."""

import ssl
from typing import Any

from redis.connection import SSLConnection

from newsfold.store.url import Address

_NAME_MISMATCHES = (62, 64)  # OpenSSL's codes for a host name and for an IP address


def announced(asked: Address, host: str, port: int) -> Address:
    """Gives the options for a node that the `asked` one has announced."""
    options = asked | {"host": host, "port": port}
    if issubclass(asked.get("connection_class", object), SSLConnection):
        options |= {"connection_class": _NodeConnection, "url_host": asked.get("url_host", asked["host"])}
    return options


class _NodeConnection(SSLConnection):
    """The certificate must be valid for the node's address, or else for the host in the user's URL.

    Azure's nodes announce IP addresses, and all have the certificate of the service's name.
    """

    def __init__(self, url_host: str, **options: Any) -> None:
        super().__init__(**options)
        self._names = [self.host, url_host]

    def _connect(self) -> Any:
        try:
            return super()._connect()  # type: ignore[no-untyped-call]
        except ssl.SSLCertVerificationError as error:
            if error.verify_code not in _NAME_MISMATCHES:
                raise
        self._names.reverse()
        return super()._connect()  # type: ignore[no-untyped-call]

    def _wrap_socket_with_ssl(self, sock: Any) -> Any:
        address, self.host = self.host, self._names[0]  # redis-py checks the certificate against `host`
        try:
            return super()._wrap_socket_with_ssl(sock)  # type: ignore[no-untyped-call]
        finally:
            self.host = address
