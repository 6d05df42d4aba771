"""Opens a listening socket, with a clear message where that fails."""

import socket

from newsfold.errors import NewsfoldError


def listen(host: str, port: int) -> socket.socket:
    """The host `::` is every address of the machine, whether it has IPv4, IPv6 or both."""
    if host == "::" and not socket.has_dualstack_ipv6():
        host = "0.0.0.0"
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        why = str(error.strerror).partition(" (while attempting")[0]  # the rest repeats the address
        raise NewsfoldError(f"cannot listen on {host} port {port}: {why}") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
