"""The daemon's socket, which never makes a tick wait."""

import contextlib
import errno
import ipaddress
import logging
import socket
import sys
from collections.abc import Callable
from functools import cached_property

from inputd.core.log_events import log_event
from inputd.errors import RunError, printable
from inputd.server.sendmmsg import BatchSender
from inputd_client.sockets import resolve
from inputd_protocol.address import Address, Batch, format_address
from inputd_protocol.wire.limits import MAX_DATAGRAM_BYTES

log = logging.getLogger(__name__)

MAX_DRAINED = 64
SENDMMSG_FROM = 48  # datagrams; for fewer, setting up the one call costs more than it saves

_BUFFER_BYTES = 2 * 1024 * 1024  # the system may grant less
# Enough to tell a datagram that is too long. Windows fails a read that would cut one short.
_READ_BYTES = 65_536 if sys.platform == "win32" else MAX_DATAGRAM_BYTES + 1
_ANCILLARY_BYTES = 64
_IP_PKTINFO = {"linux": 8, "darwin": 26}.get(sys.platform)  # `socket` has it from Python 3.12
_ADVICE = {
    errno.EADDRINUSE: "port {port} is in use. Stop what holds it, or choose another with --listen",
    errno.EADDRNOTAVAIL: "this machine has no such address",
    errno.EACCES: "port {port} needs privileges. Choose one from 1024 up",
}


def cannot_listen(host: str, port: int, error: OSError) -> RunError:
    advice = _ADVICE.get(error.errno or 0)
    cause = advice.format(port=port) if advice else error.strerror
    return RunError(printable(f"cannot listen on {format_address(host, port)}: {cause}"))


class UdpSocket:
    def __init__(self, host: str, port: int) -> None:
        try:
            self._socket = _bind(host, port)
        except OSError as error:
            raise cannot_listen(host, port, error) from None
        bound_host, bound_port = self._socket.getsockname()[:2]
        bound = ipaddress.ip_address(bound_host)
        self.name = format_address(bound_host, bound_port)
        self.is_loopback = bound.is_loopback
        self._packet_info: tuple[int, int] | None = None
        self._receive: Callable[[int], tuple[bytes, Address]] = self._receive_from
        self._send: Callable[[bytes, Address], None] = self._send_to
        if bound.is_unspecified:
            self._answer_from_the_address_asked()

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def drain(self) -> Batch:
        """What has arrived, but no more than `MAX_DRAINED`, so that a flood delays no tick."""
        batch = []
        for _ in range(MAX_DRAINED):
            try:
                batch.append(self._receive(_READ_BYTES))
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
        for datagram, address in batch:
            try:
                self._send(datagram, address)
            except OSError:
                continue

    def _send_to(self, datagram: bytes, address: Address) -> None:
        if self._packet_info:
            ancillary = [(*self._packet_info, address.local)]
            self._socket.sendmsg([datagram], ancillary, 0, address.remote)
        else:
            self._socket.sendto(datagram, address.remote)

    def _receive_from(self, size: int) -> tuple[bytes, Address]:
        if not self._packet_info:
            datagram, remote = self._socket.recvfrom(size)
            return datagram, Address(remote)
        datagram, ancillary, _, remote = self._socket.recvmsg(size, _ANCILLARY_BYTES)
        return datagram, Address(remote, self._source_for(ancillary[0][2]) if ancillary else b"")

    def _answer_from_the_address_asked(self) -> None:
        """A client hears only the address that it wrote to, which routing alone may not pick."""
        if sys.platform == "win32":
            from inputd.server.winsock import Winsock

            with contextlib.suppress(OSError):
                winsock = Winsock(self._socket)
                self._receive, self._send = winsock.receive, winsock.send
                return
        else:
            self._packet_info = self._ask_for_packet_info()
        if not self._packet_info:
            log.warning(
                "on this system, an answer may leave from another address than a client wrote to. "
                "If one cannot connect, give --listen the address that it uses",
                extra=log_event("reply_address_unsure"),
            )

    def _ask_for_packet_info(self) -> tuple[int, int] | None:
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
