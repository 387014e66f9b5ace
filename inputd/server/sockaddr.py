"""A peer's address as Linux and Windows lay it out, for the calls that `socket` lacks."""

import socket
import struct
from typing import Any

MAX_SOCKADDR_BYTES = 28

_IPV4 = struct.Struct("H2s4s8x")
_IPV6 = struct.Struct("H2s4s16sI")


def pack_sockaddr(family: int, host: str, port: int, flow: int = 0, scope: int = 0) -> bytes:
    packed_host = socket.inet_pton(family, host)
    if family == socket.AF_INET:
        return _IPV4.pack(family, port.to_bytes(2), packed_host)
    return _IPV6.pack(family, port.to_bytes(2), flow.to_bytes(4), packed_host, scope)


def unpack_sockaddr(packed: bytes) -> tuple[Any, ...]:
    """As `recvfrom` would give it."""
    family, port, host = _IPV4.unpack_from(packed)
    if family == socket.AF_INET:
        return socket.inet_ntop(family, host), int.from_bytes(port)
    _, _, flow, host, scope = _IPV6.unpack_from(packed)
    return socket.inet_ntop(family, host), int.from_bytes(port), int.from_bytes(flow), scope
