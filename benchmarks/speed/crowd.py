"""Real clients in one thread, which note when the kernel got each tick's lines."""

import select
import socket
import struct
import time
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from inputd_protocol.address import parse_address
from inputd_protocol.client import ClientEnd
from inputd_protocol.lines import Edge, Goodbye
from inputd_protocol.wire.datagrams import Kind, Role, read_down, read_envelope
from tests.support.daemon import PATIENCE_S

_SO_TIMESTAMPNS = 35


class Sighting(NamedTuple):
    """One tick's edges at one client. All times but the first are by the monotonic clock."""

    game_ns: int
    deadline_ns: int
    arrived_ns: int


class StampedSocket(socket.socket):
    def __init__(self):
        super().__init__(socket.AF_INET, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)

    def drain(self):
        """Each datagram that waits, with the time at which the kernel took it in."""
        while True:
            try:
                datagram, [(_, _, stamp)], _, _ = self.recvmsg(2048, 64)
            except (BlockingIOError, ConnectionRefusedError):
                return
            seconds, nanoseconds = struct.unpack("ll", stamp)
            yield datagram, seconds * 10**9 + nanoseconds - _wall_clock_lead_ns()


def _wall_clock_lead_ns():
    # Being held up between the two readings can only make the difference smaller.
    return max(time.time_ns() - time.monotonic_ns() for _ in range(2))


@contextmanager
def crowd(address, count, key=None, role=Role.WATCH):
    """Gives a `Crowd` once all have joined."""
    with ExitStack() as stack:
        members = {}
        for _ in range(count):
            udp = stack.enter_context(StampedSocket())
            udp.connect(parse_address(address))
            members[udp] = ClientEnd(time.monotonic_ns(), role, None, key)
        joined = Crowd(members)
        joined.run(until=lambda: joined.all_joined)
        yield joined
        for udp, end in members.items():
            _send(udp, end.leave())


class Crowd:
    def __init__(self, members):
        self.origin_ns = None  # the deadline of tick 0
        self.sightings = []
        self.heard_goodbye = False
        self._members = members

    @property
    def all_joined(self):
        return all(end.connections for end in self._members.values())

    def run(self, until):
        given_up_s = time.monotonic() + PATIENCE_S
        while not until():
            assert time.monotonic() < given_up_s, "it never happened"
            ready, _, _ = select.select(self._members, [], [], 0.01)
            self.answer(ready or self._members)

    def run_to(self, game_s):
        self.run(until=lambda: self.origin_ns is not None)
        self.run(until=lambda: time.monotonic_ns() >= self.origin_ns + game_s * 1e9)

    def lose_one(self):
        """Ignore the next datagram that has data. Gives how long after it another came."""
        ((udp, end),), arrivals_ns = self._members.items(), []
        while len(arrivals_ns) < 2:
            assert select.select([udp], [], [], PATIENCE_S)[0], "it never came"
            for datagram, arrived_ns in udp.drain():
                arrivals_ns += [arrived_ns] * bool(read_down(datagram).data)
                if len(arrivals_ns) != 1:
                    end.receive(time.monotonic_ns(), datagram)
        _send(udp, end.flush(time.monotonic_ns()))
        return arrivals_ns[1] - arrivals_ns[0]

    def answer(self, sockets=None):
        for udp in sockets or self._members:
            end = self._members[udp]
            for datagram, arrived_ns in udp.drain():
                end.receive(time.monotonic_ns(), datagram)
                self._note(datagram, arrived_ns, end.pop_lines(time.monotonic_ns()))
            _send(udp, end.flush(time.monotonic_ns()))

    def _note(self, datagram, arrived_ns, lines):
        if read_envelope(datagram).kind != Kind.DOWN:
            return
        down = read_down(datagram)
        if not down.running:
            return
        # A down tells one moment by both clocks, so no estimate enters the deadlines.
        # The first stands, or a stall that drops time would hide its own length.
        self.origin_ns = self.origin_ns or down.stamp - down.time_ns
        self.heard_goodbye |= any(isinstance(line, Goodbye) for line in lines)
        for game_ns in {line.time_ns for line in lines if isinstance(line, Edge)}:
            self.sightings.append(Sighting(game_ns, self.origin_ns + game_ns, arrived_ns))


def _send(udp, datagrams):
    for datagram in datagrams:
        try:
            udp.send(datagram)
        except ConnectionRefusedError:
            return  # the daemon has stopped
