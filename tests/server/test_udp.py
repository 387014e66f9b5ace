import contextlib
import random
import socket
import sys

import pytest

from inputd.errors import RunError
from inputd.server.sendmmsg import MAX_AT_ONCE
from inputd.server.udp import MAX_DRAINED, SENDMMSG_FROM, UdpSocket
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


only_on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has sendmmsg, and answers on all of 127.0.0.0/8"
)
each_kind_of_address = pytest.mark.parametrize(
    ("listen", "to"),
    [
        ("localhost", "127.0.0.1"),
        ("::1", "::1"),
        ("0.0.0.0", "127.0.0.2"),
        ("::", "127.0.0.2"),
        ("::", "::1"),
    ],
)


@only_on_linux
@each_kind_of_address
def test_reply_leaves_from_the_address_that_the_request_came_to(listen, to):
    with talking(listen, to) as (udp, client):
        client.send(b"ping")
        [(datagram, address)] = until(udp.drain)
        udp.send_batch([(datagram.upper(), address)])
        assert client.recv(9) == b"PING"
        assert udp.is_loopback == (listen in ("localhost", "::1"))


@only_on_linux
@each_kind_of_address
@pytest.mark.parametrize("count", [SENDMMSG_FROM, MAX_AT_ONCE, 2 * MAX_AT_ONCE + 1])
def test_sendmmsg_and_the_portable_path_deliver_the_same_bytes(listen, to, count):
    rng = random.Random(count)
    with talking(listen, to) as (udp, first), contextlib.ExitStack() as stack:
        clients = {}
        for _ in range(20):
            client = stack.enter_context(socket.socket(first.family, socket.SOCK_DGRAM))
            client.settimeout(PATIENCE_S)
            client.connect(first.getpeername())
            client.send(b"ping")
            clients[until(udp.drain)[0][1]] = client
        addresses = rng.choices(list(clients), k=count)
        batch = [(rng.randbytes(rng.randint(1, 1200)), address) for address in addresses]

        def received():
            return [(clients[address].recv(2000), address) for address in addresses]

        udp.send_batch(batch)
        assert received() == batch
        for one in batch:
            udp.send_batch([one])
        assert received() == batch


def test_drain_is_bounded_and_shows_a_datagram_to_be_too_long():
    with talking("127.0.0.1", "127.0.0.1") as (udp, client):
        assert udp.drain() == []
        for _ in range(MAX_DRAINED + 1):
            client.send(bytes(1300))
        drained = []
        while len(drained) <= MAX_DRAINED:
            batch = until(udp.drain)
            assert len(batch) <= MAX_DRAINED
            drained += batch
        assert min(len(datagram) for datagram, _ in drained) > 1200


@pytest.mark.parametrize("pairs", [1, SENDMMSG_FROM])
def test_datagram_that_cannot_be_sent_does_not_stop_the_batch(pairs):
    with talking("127.0.0.1", "127.0.0.1") as (udp, client):
        address = Address(client.getsockname())
        udp.send_batch([(bytes(70_000), address), (b"next", address)] * pairs)
        udp.send_batch([(b"last", address)])
        assert [client.recv(9) for _ in range(pairs + 1)] == [b"next"] * pairs + [b"last"]


def test_port_in_use_is_named():
    with contextlib.closing(UdpSocket("127.0.0.1", 0)) as first:
        host, port = parse_address(first.name)
        with pytest.raises(RunError, match=f"port {port} is in use"):
            UdpSocket(host, port)


def test_name_that_cannot_be_a_host_is_a_message():
    with pytest.raises(RunError, match=r"cannot listen on a\.\.b:0: That is no host name"):
        UdpSocket("a..b", 0)


def test_a_system_that_cannot_choose_the_replys_address_says_so(monkeypatch, caplog):
    monkeypatch.setattr("inputd.server.udp._IP_PKTINFO", None)
    if sys.platform == "win32":
        monkeypatch.setattr("inputd.server.winsock.PKTINFO", 9999)
    with talking("0.0.0.0", "127.0.0.1") as (udp, client):
        client.send(b"ping")
        udp.send_batch(until(udp.drain))
        assert client.recv(9) == b"ping"
    assert "give --listen the address that it uses" in caplog.text
