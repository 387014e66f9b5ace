"""Linux: many datagrams in one system call, which `socket` does not offer."""

import ctypes
import socket
import struct
from array import array
from functools import lru_cache
from itertools import accumulate

from inputd.server.sockaddr import pack_sockaddr
from inputd_protocol.address import Address, Batch
from inputd_protocol.wire.limits import MAX_CLIENTS

MAX_AT_ONCE = 256

_MMSGHDR = struct.Struct("PIPNPNi0PI0P")  # name, iovecs and control with their sizes; flags; sent
_IOVEC = struct.Struct("PN")
_CMSGHDR = struct.Struct("Nii")
# A route is the client's `sockaddr`, and then the `cmsghdr` that names our own address.
_NAME_BYTES = 32
_ROUTE_BYTES = 80


class BatchSender:
    """The headers are written once, and point into two arrays that each batch fills in bulk."""

    def __init__(self, udp: socket.socket, packet_info: tuple[int, int] | None) -> None:
        self._udp = udp
        self._packet_info = packet_info
        self._route = lru_cache(2 * MAX_CLIENTS)(self._write_route)
        self._routes = array("B", bytes(MAX_AT_ONCE * _ROUTE_BYTES))
        self._iovecs = array("L", bytes(MAX_AT_ONCE * _IOVEC.size))
        self._headers = array("B", b"".join(map(self._write_header, range(MAX_AT_ONCE))))
        self._sendmmsg = ctypes.CDLL(None).sendmmsg
        self._sendmmsg.argtypes = ctypes.c_int, ctypes.c_void_p, ctypes.c_uint, ctypes.c_int

    def send(self, batch: Batch) -> None:
        """What the system will not take is skipped."""
        for start in range(0, len(batch), MAX_AT_ONCE):
            self._send_some(batch[start : start + MAX_AT_ONCE])

    def _send_some(self, batch: Batch) -> None:
        count = len(batch)
        datagrams, addresses = zip(*batch, strict=True)
        content = array("B", b"".join(datagrams))
        sizes = array("L", map(len, datagrams))
        self._iovecs[0 : 2 * count : 2] = array("L", accumulate(sizes[:-1], initial=_at(content)))
        self._iovecs[1 : 2 * count : 2] = sizes
        memoryview(self._routes)[: count * _ROUTE_BYTES] = b"".join(map(self._route, addresses))
        done = 0
        while done < count:
            headers = _at(self._headers) + done * _MMSGHDR.size
            # It stops short of a datagram that fails, and gives -1 if that is the first.
            done += max(self._sendmmsg(self._udp.fileno(), headers, count - done, 0), 1)

    def _write_header(self, index: int) -> bytes:
        name = _at(self._routes) + index * _ROUTE_BYTES
        iovec = _at(self._iovecs) + index * _IOVEC.size
        control_bytes = socket.CMSG_LEN(self._local_bytes) if self._packet_info else 0
        return _MMSGHDR.pack(name, _NAME_BYTES, iovec, 1, name + _NAME_BYTES, control_bytes, 0, 0)

    def _write_route(self, address: Address) -> bytes:
        route = pack_sockaddr(self._udp.family, *address.remote).ljust(_NAME_BYTES, b"\0")
        if self._packet_info:
            route += _CMSGHDR.pack(socket.CMSG_LEN(self._local_bytes), *self._packet_info)
            route += address.local
        return route.ljust(_ROUTE_BYTES, b"\0")

    @property
    def _local_bytes(self) -> int:
        return 12 if self._udp.family == socket.AF_INET else 20  # in_pktinfo, in6_pktinfo


def _at(memory: "array[int]") -> int:
    return memory.buffer_info()[0]
