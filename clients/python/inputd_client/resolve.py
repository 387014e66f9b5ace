"""Looks up a host the same way for the daemon and its clients."""

import socket
from typing import Any


def resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    """IPv4 wins where a name has both, so that `localhost` finds the daemon's default address."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except UnicodeError:
        raise socket.gaierror(socket.EAI_NONAME, "That is no host name") from None
    family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address
