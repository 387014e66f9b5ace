"""The daemon's own calls to Windows. `make test-windows` runs these."""

import ctypes
import socket
import sys
from contextlib import closing
from unittest.mock import Mock, call, patch

import pytest

from inputd.server.udp import UdpSocket
from inputd_protocol.address import parse_address
from tests.support.bare_daemon import PATIENCE_S, until

__test__ = sys.platform == "win32"

if __test__:
    from inputd.server import windows, winsock


def exchange(listen, to):
    """The local part of a request's address, once the reply has come."""
    family = socket.AF_INET6 if ":" in to else socket.AF_INET
    with closing(UdpSocket(listen, 0)) as udp, socket.socket(family, socket.SOCK_DGRAM) as client:
        client.settimeout(PATIENCE_S)
        client.sendto(b"ping", (to, parse_address(udp.name)[1]))
        [(datagram, address)] = until(udp.drain)
        assert (datagram, address.remote[1]) == (b"ping", client.getsockname()[1])
        assert udp.drain() == []
        with patch.object(socket.socket, "sendto", side_effect=AssertionError("it fell back")):
            udp.send_batch([(b"pong", address)])
        assert client.recv(9) == b"pong"
        return address.local


@pytest.mark.parametrize(
    ("listen", "to", "level"),
    [("0.0.0.0", "127.0.0.2", socket.IPPROTO_IP), ("::", "::1", socket.IPPROTO_IPV6)],
)
def test_a_reply_is_sent_with_the_address_that_the_request_came_to(listen, to, level):
    """Wine ignores that address, so where the reply leaves from cannot be seen."""
    host = socket.inet_pton(socket.AF_INET6 if ":" in to else socket.AF_INET, to)
    size = winsock.CMSGHDR.size + len(host) + 4
    expected = winsock.CMSGHDR.pack(size, level, winsock.PKTINFO) + host + bytes(4)
    assert exchange(listen, to)[:size] == expected


def test_a_socket_for_both_families_answers_ipv4():
    assert socket.inet_aton("127.0.0.2") in exchange("::", "127.0.0.2")


def test_fine_timers_are_asked_for_and_given_back(monkeypatch):
    """Wine's timers are always fine, so only the requests can be seen."""
    winmm, load = Mock(wraps=ctypes.WinDLL("winmm")), ctypes.WinDLL
    monkeypatch.setattr(ctypes, "WinDLL", lambda name: winmm if name == "winmm" else load(name))
    with windows.fine_timers():
        assert winmm.mock_calls == [call.timeBeginPeriod(1)]
    assert winmm.mock_calls[1:] == [call.timeEndPeriod(1)]
