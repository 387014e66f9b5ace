"""The daemon's socket, which never makes a tick wait."""

import contextlib
import errno
import ipaddress
import socket
import sys
from functools import cached_property

from inputd.errors import RunError, printable
from inputd.server.sendmmsg import BatchSender
from inputd_client.sockets import resolve
from inputd_protocol.address import Address, Batch, format_address
from inputd_protocol.wire.limits import MAX_DATAGRAM_BYTES

MAX_DRAINED = 64
SENDMMSG_FROM = 48  # datagrams; for fewer, setting up the one call costs more than it saves

_BUFFER_BYTES = 2 * 1024 * 1024  # the system may grant less
_ANCILLARY_BYTES = 64
_IP_PKTINFO = {"linux": 8, "darwin": 26}.get(sys.platform)  # `socket` has it from Python 3.12
_ADVICE = {
    errno.EADDRINUSE: "port {port} is in use. Stop what holds it, or choose another with --listen",
    errno.EADDRNOTAVAIL: "this machine has no such address",
    errno.EACCES: "port {port} needs privileges. Choose one from 1024 up",
}


class UdpSocket:
    def __init__(self, host: str, port: int) -> None:
        try:
            self._socket = _bind(host, port)
        except OSError as error:
            advice = _ADVICE.get(error.errno or 0)
            cause = advice.format(port=port) if advice else error.strerror
            place = format_address(host, port)
            raise RunError(printable(f"cannot listen on {place}: {cause}")) from None
        bound_host, bound_port = self._socket.getsockname()[:2]
        bound = ipaddress.ip_address(bound_host)
        self.name = format_address(bound_host, bound_port)
        self.is_loopback = bound.is_loopback
        self._packet_info = self._ask_for_packet_info() if bound.is_unspecified else None

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def drain(self) -> Batch:
        """What has arrived, but no more than `MAX_DRAINED`, so that a flood delays no tick."""
        batch = []
        for _ in range(MAX_DRAINED):
            try:
                batch.append(self._receive())
            except BlockingIOError:
                break
            except OSError:
                continue  # Windows reports here that an earlier datagram found nobody
        return batch

    def send_batch(self, batch: Batch) -> None:
        """What the system will not take at once is lost, as it might be on the way."""
        if len(batch) >= SENDMMSG_FROM and sys.platform == "linux":
            self._batch_sender.send(batch)
        else:
            self._send_each(batch)

    @cached_property
    def _batch_sender(self) -> BatchSender:
        return BatchSender(self._socket, self._packet_info)

    def _send_each(self, batch: Batch) -> None:
        for datagram, (remote, local) in batch:
            try:
                if self._packet_info:
                    self._socket.sendmsg([datagram], [(*self._packet_info, local)], 0, remote)
                else:
                    self._socket.sendto(datagram, remote)
            except OSError:
                continue

    def _receive(self) -> tuple[bytes, Address]:
        size = MAX_DATAGRAM_BYTES + 1  # one more, to tell a datagram that is too long
        if not self._packet_info:
            datagram, remote = self._socket.recvfrom(size)
            return datagram, Address(remote)
        datagram, ancillary, _, remote = self._socket.recvmsg(size, _ANCILLARY_BYTES)
        return datagram, Address(remote, self._source_for(ancillary[0][2]) if ancillary else b"")

    def _ask_for_packet_info(self) -> tuple[int, int] | None:
        """A client hears only the address that it wrote to, which routing alone may not pick."""
        if _IP_PKTINFO is None:
            return None
        if self._socket.family == socket.AF_INET:
            self._socket.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)
            return socket.IPPROTO_IP, _IP_PKTINFO
        if not hasattr(socket, "IPV6_RECVPKTINFO"):
            return None
        self._socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
        return socket.IPPROTO_IPV6, socket.IPV6_PKTINFO

    def _source_for(self, packet_info: bytes) -> bytes:
        """Keep the address that a datagram came to, and leave the interface to routing."""
        any_interface = bytes(4)
        if self._socket.family == socket.AF_INET:
            return any_interface + packet_info[8:12] + bytes(4)  # struct in_pktinfo
        return packet_info[:16] + any_interface  # struct in6_pktinfo


def _bind(host: str, port: int) -> socket.socket:
    family, address = resolve(host, port)
    with contextlib.ExitStack() as on_failure:
        udp = on_failure.enter_context(socket.socket(family, socket.SOCK_DGRAM))
        udp.setblocking(False)
        for buffer in (socket.SO_RCVBUF, socket.SO_SNDBUF):
            with contextlib.suppress(OSError):
                udp.setsockopt(socket.SOL_SOCKET, buffer, _BUFFER_BYTES)
        if family == socket.AF_INET6:
            udp.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        udp.bind(address)
        on_failure.pop_all()
    return udp
