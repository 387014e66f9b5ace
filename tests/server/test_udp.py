import contextlib
import socket
import sys

import pytest

from inputd.errors import RunError
from inputd.server.udp import DRAIN_LIMIT, UdpSocket
from inputd_protocol.address import Address, parse_address
from tests.support.bare_daemon import PATIENCE_S, until


@contextlib.contextmanager
def talking(listen, to):
    family = socket.AF_INET6 if ":" in to else socket.AF_INET
    with (
        contextlib.closing(UdpSocket(listen, 0)) as udp,
        socket.socket(family, socket.SOCK_DGRAM) as client,
    ):
        client.settimeout(PATIENCE_S)
        client.connect((to, parse_address(udp.name)[1]))
        yield udp, client


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on all of 127.0.0.0/8")
@pytest.mark.parametrize(
    ("listen", "to"),
    [
        ("localhost", "127.0.0.1"),
        ("::1", "::1"),
        ("0.0.0.0", "127.0.0.2"),
        ("::", "127.0.0.2"),
        ("::", "::1"),
    ],
)
def test_reply_leaves_from_the_address_that_the_request_came_to(listen, to):
    with talking(listen, to) as (udp, client):
        client.send(b"ping")
        [(datagram, address)] = until(udp.drain)
        udp.send_batch([(datagram.upper(), address)])
        assert client.recv(9) == b"PING"
        assert udp.is_loopback == (listen in ("localhost", "::1"))


def test_drain_is_bounded_and_shows_a_datagram_to_be_too_long():
    with talking("127.0.0.1", "127.0.0.1") as (udp, client):
        assert udp.drain() == []
        for _ in range(DRAIN_LIMIT + 1):
            client.send(bytes(1300))
        drained = []
        while len(drained) <= DRAIN_LIMIT:
            batch = until(udp.drain)
            assert len(batch) <= DRAIN_LIMIT
            drained += batch
        assert {len(datagram) for datagram, _ in drained} == {1201}


def test_datagram_that_cannot_be_sent_does_not_stop_the_batch():
    with talking("127.0.0.1", "127.0.0.1") as (udp, client):
        address = Address(client.getsockname())
        udp.send_batch([(bytes(70_000), address), (b"next", address)])
        assert client.recv(9) == b"next"


def test_port_in_use_is_named():
    with contextlib.closing(UdpSocket("127.0.0.1", 0)) as first:
        host, port = parse_address(first.name)
        with pytest.raises(RunError, match=f"port {port} is in use"):
            UdpSocket(host, port)


def test_name_that_cannot_be_a_host_is_a_message():
    with pytest.raises(RunError, match=r"cannot listen on a\.\.b:0: That is no host name"):
        UdpSocket("a..b", 0)
