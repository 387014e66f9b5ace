"""The socket of a bridge that serves: who may reach it, and saying where it is."""

import ipaddress
import logging
import socket

from inputd.errors import InputError
from inputd.server.udp import UdpSocket, cannot_listen
from inputd_client.sockets import resolve
from inputd_protocol.address import format_address

log = logging.getLogger(__name__)


class TcpListener:
    """As `UdpSocket` has them: `name`, `is_loopback`, and one message if it cannot be had."""

    def __init__(self, host: str, port: int) -> None:
        try:
            family, address = resolve(host, port)
            is_dual = family == socket.AF_INET6 and socket.has_dualstack_ipv6()
            self.socket = socket.create_server(address, family=family, dualstack_ipv6=is_dual)
        except OSError as error:
            raise cannot_listen(host, port, error) from None
        bound_host, bound_port = self.socket.getsockname()[:2]
        self.name = format_address(bound_host, bound_port)
        self.is_loopback = ipaddress.ip_address(bound_host).is_loopback

    def close(self) -> None:
        self.socket.close()


def check_exposure(
    listener: TcpListener | UdpSocket, *, insecure: bool, risk: str, remedy: str = "Add"
) -> None:
    """For one with no key. `risk` is what a stranger could do; `remedy` leads up to the flag."""
    if listener.is_loopback:
        return
    if not insecure:
        raise InputError(
            listener.name,
            f"others could reach this address and {risk}. {remedy} --insecure to allow that",
        )
    log.warning("whoever reaches %s can %s", listener.name, risk)


def announce(listener: TcpListener | UdpSocket) -> None:
    """Once the bridge is ready, since scripts wait for this line."""
    print(f"listening on {listener.name}", flush=True)
