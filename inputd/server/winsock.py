"""Windows: datagrams with the address of ours that they use, which `socket` does not offer there.

`Address.local` is a whole control message here, since a socket on `::` gets two kinds.
"""

import ctypes
import socket
import struct
import sys
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint32, c_void_p
from uuid import UUID

from inputd.server.sockaddr import MAX_SOCKADDR_BYTES, pack_sockaddr, unpack_sockaddr
from inputd_protocol.address import Address

assert sys.platform == "win32"

PKTINFO = 19  # IP_PKTINFO and IPV6_PKTINFO alike
SIO_GET_EXTENSION_FUNCTION_POINTER = 0xC8000006
CMSGHDR = struct.Struct("Nii")

_WSAID_WSARECVMSG = UUID("f689d7c8-6f1f-436b-8a53-e54fe351c322").bytes_le
_CONTROL_BYTES = 128
_INTERFACE_BYTES = 4  # the last field of either kind of packet info


class WsaBuf(ctypes.Structure):
    _fields_ = (("len", c_uint32), ("buf", c_char_p))


class WsaMsg(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("namelen", c_int32),
        ("lpBuffers", ctypes.POINTER(WsaBuf)),
        ("dwBufferCount", c_uint32),
        ("Control", WsaBuf),
        ("dwFlags", c_uint32),
    )


class Winsock:
    """Raises `OSError` if the system cannot tell which address a datagram came to."""

    def __init__(self, udp: socket.socket) -> None:
        self._udp = udp
        self._handle = c_size_t(udp.fileno())
        self._ws2 = ctypes.WinDLL("ws2_32", use_last_error=True)
        self._count = c_uint32()
        udp.setsockopt(socket.IPPROTO_IP, PKTINFO, 1)
        if udp.family == socket.AF_INET6:
            udp.setsockopt(socket.IPPROTO_IPV6, PKTINFO, 1)
        prototype = ctypes.WINFUNCTYPE(c_int32, c_size_t, *[c_void_p] * 4, use_last_error=True)
        self._recvmsg = prototype(self._find_extension(_WSAID_WSARECVMSG))

    def receive(self, size: int) -> tuple[bytes, Address]:
        name, content, control = map(
            ctypes.create_string_buffer, (MAX_SOCKADDR_BYTES, size, _CONTROL_BYTES)
        )
        message = _message(name, content, control)
        _check(self._recvmsg(self._handle, byref(message), byref(self._count), None, None))
        local = _source_for(control.raw[: message.Control.len])
        datagram = ctypes.string_at(content, self._count.value)
        return datagram, Address(unpack_sockaddr(name.raw), local)

    def send(self, datagram: bytes, address: Address) -> None:
        name = pack_sockaddr(self._udp.family, *address.remote)
        message = _message(name, datagram, address.local)
        if self._ws2.WSASendMsg(self._handle, byref(message), 0, byref(self._count), None, None):
            self._udp.sendto(datagram, address.remote)  # that address is gone, or cannot send

    def _find_extension(self, guid: bytes) -> int:
        found = c_size_t()
        request = c_uint32(SIO_GET_EXTENSION_FUNCTION_POINTER), guid, len(guid)
        answer = byref(found), ctypes.sizeof(found), byref(self._count)
        _check(self._ws2.WSAIoctl(self._handle, *request, *answer, None, None))
        return found.value


def _message(*parts: "bytes | ctypes.Array[ctypes.c_char]") -> WsaMsg:
    """It points into its name, content and control, which the caller must keep."""
    # Not `ctypes.cast`, which would leave each buffer to the garbage collector.
    starts = [each if isinstance(each, bytes) else ctypes.addressof(each) for each in parts]
    name, content, control = map(WsaBuf, map(len, parts), starts)
    return WsaMsg(starts[0], name.len, ctypes.pointer(content), 1, control)


def _source_for(control: bytes) -> bytes:
    """Keep the address that a datagram came to, and leave the interface to routing."""
    if len(control) < CMSGHDR.size:
        return b""
    length: int = CMSGHDR.unpack_from(control)[0]
    padding = -length % ctypes.sizeof(c_size_t)
    return control[: length - _INTERFACE_BYTES] + bytes(_INTERFACE_BYTES + padding)


def _check(result: int) -> None:
    if result:
        raise ctypes.WinError(ctypes.get_last_error())
