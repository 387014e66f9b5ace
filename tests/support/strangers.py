"""Junk, and clients that vanish, for a daemon that the caller has started on loopback."""

import random
import select
import socket
import time
from contextlib import ExitStack

from inputd_protocol.address import parse_address
from inputd_protocol.client import ClientEnd
from inputd_protocol.keys import parse_key
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.limits import MAX_DATAGRAM_BYTES
from tests.support.daemon import PATIENCE_S


def socket_to(daemon):
    host, port = parse_address(daemon.address)
    assert host == "127.0.0.1", "strangers stay on loopback"
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.connect((host, port))
    return udp


def junk(key, seed=1):
    """Random bytes and hellos in turn. Each hello is new, has the key, and earns a challenge."""
    rng = random.Random(seed)
    while True:
        yield rng.randbytes(rng.randrange(MAX_DATAGRAM_BYTES + 100))
        yield from ClientEnd(0, Role.WATCH, None, parse_key(key), rng.randbytes).flush(0)


def join_and_vanish(daemon, key, count):
    """Owners of the players from 2 up, and watchers, that get their snapshot and say no more."""
    with ExitStack() as stack:
        for number in range(count):
            role, player = (Role.OWN, number + 2) if number < 32 else (Role.WATCH, None)
            end = ClientEnd(time.monotonic_ns(), role, player, parse_key(key))
            _join(end, stack.enter_context(socket_to(daemon)))


def _join(end, udp):
    deadline_s = time.monotonic() + PATIENCE_S
    while not end.connections:
        assert time.monotonic() < deadline_s, f"never let in: {end.refusal}"
        for datagram in end.flush(time.monotonic_ns()):
            udp.send(datagram)
        if select.select([udp], [], [], 0.1)[0]:
            end.receive(time.monotonic_ns(), udp.recv(MAX_DATAGRAM_BYTES))
