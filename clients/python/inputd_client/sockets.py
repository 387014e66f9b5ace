"""Finding a host, which the daemon does the same way, and waiting for it."""

import contextlib
import select
import socket
import sys
from typing import Any

_FD_SETSIZE = 1024


def resolve(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    """IPv4 wins where a name has both, so that `localhost` finds the daemon's default address."""
    # As text, even a plain IPv4 address would make Python load its tables for IDNA.
    name = host.encode() if host.replace(".", "").isdecimal() else host
    try:
        found = socket.getaddrinfo(name, port, type=socket.SOCK_DGRAM)
    except UnicodeError:
        raise socket.gaierror(socket.EAI_NONAME, "That is no host name") from None
    family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address


def connect(family: socket.AddressFamily, address: tuple[Any, ...]) -> socket.socket:
    """A socket that never blocks."""
    with contextlib.ExitStack() as on_failure:
        udp = on_failure.enter_context(socket.socket(family, socket.SOCK_DGRAM))
        udp.setblocking(False)
        udp.connect(address)
        on_failure.pop_all()
    return udp


def wait_readable(sockets: list[socket.socket], timeout_ns: float) -> list[socket.socket]:
    """Never for longer than that. Another thread may close one meanwhile, which ends the wait."""
    timeout_ns = max(timeout_ns, 0)
    try:
        if sys.platform == "win32" or max(each.fileno() for each in sockets) < _FD_SETSIZE:
            return select.select(sockets, [], [], timeout_ns / 1e9)[0]
        poll = select.poll()  # which counts only milliseconds
        for each in sockets:
            poll.register(each, select.POLLIN)
        ready = dict(poll.poll(timeout_ns // 1_000_000))
        return [each for each in sockets if each.fileno() in ready]
    except (OSError, ValueError):
        return []


def has_moved(udp: socket.socket) -> bool:
    """Whether a new socket to the same peer would leave from another address. Sends nothing."""
    try:
        with socket.socket(udp.family, socket.SOCK_DGRAM) as probe:
            probe.connect(udp.getpeername())
            return bool(probe.getsockname()[0] != udp.getsockname()[0])
    except OSError:
        return False  # there is no route yet
