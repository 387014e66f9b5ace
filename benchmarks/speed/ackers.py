"""Clients that acknowledge at once and decode nothing: one core can run them all."""

import select
import socket
import time
from contextlib import ExitStack, contextmanager, suppress

from inputd_protocol.address import parse_address
from inputd_protocol.client import ClientEnd
from inputd_protocol.wire import datagrams
from inputd_protocol.wire.datagrams import Kind, Role, Up
from tests.support.daemon import PATIENCE_S


class Acker:
    def __init__(self, udp, role, player, key):
        self.udp = udp
        self.role = role
        self.received = self.duplicates = 0  # datagrams with data
        self.longest_silence_ns = 0
        self.joining = ClientEnd(time.monotonic_ns(), role, player, key)
        self._link = None
        self._have = self._heard_ns = 0

    def answer(self):
        echo = 0
        for datagram in _drain(self.udp):
            if self.joining and datagram[3] != Kind.DOWN:
                self.joining.receive(time.monotonic_ns(), datagram)
            elif datagram[3] == Kind.DOWN:
                echo = max(echo, self._note(datagrams.read_down(datagram)))
        if self.joining:
            for datagram in self.joining.flush(time.monotonic_ns()):
                self.udp.send(datagram)
        elif echo:
            with suppress(ConnectionRefusedError):
                self.udp.send(self._link._write(Kind.UP, Up(0, self._have, echo, b"")))

    def _note(self, down):
        now_ns = time.monotonic_ns()
        if self.joining:
            self._link, self.joining, self._heard_ns = self.joining._attempt.link, None, now_ns
        self.longest_silence_ns = max(self.longest_silence_ns, now_ns - self._heard_ns)
        self._heard_ns = now_ns
        if down.data:
            self.received += 1
            self.duplicates += down.offset + len(down.data) <= self._have
            if down.offset <= self._have:
                self._have = max(self._have, down.offset + len(down.data))
        return down.stamp


class Echo:
    """Answers a baseline, which knows no protocol, with as many bytes."""

    joining = None

    def __init__(self, udp):
        self.udp = udp

    def answer(self):
        with suppress(BlockingIOError):
            while True:
                self.udp.sendto(bytes(72), self.udp.recvfrom(2048)[1])


class Ackers:
    def __init__(self, members):
        self.members = members
        self._by_descriptor = {each.udp.fileno(): each for each in members}
        self._epoll = select.epoll()
        for each in members:
            self._epoll.register(each.udp, select.EPOLLIN)

    def join(self):
        given_up_s = time.monotonic() + PATIENCE_S
        while joining := [each for each in self.members if each.joining]:
            assert time.monotonic() < given_up_s, "they never joined"
            for each in joining[:64]:
                each.answer()
            self.run(0.005)

    def run(self, seconds, until=lambda: False):
        end_s = time.monotonic() + seconds
        while (left_s := end_s - time.monotonic()) > 0 and not until():
            for descriptor, _ in self._epoll.poll(min(left_s, 0.05)):
                self._by_descriptor[descriptor].answer()

    def close(self):
        self._epoll.close()


@contextmanager
def ackers(address, owners=0, watchers=0, key=None):
    """Gives `Ackers` once all have joined. Each watcher follows every player."""
    roles = [(Role.OWN, number + 1) for number in range(owners)] + [(Role.WATCH, None)] * watchers
    with ExitStack() as stack:
        members = [Acker(stack.enter_context(_socket()), *role, key) for role in roles]
        for each in members:
            each.udp.connect(parse_address(address))
        crowd = Ackers(members)
        stack.callback(crowd.close)
        crowd.join()
        yield crowd


@contextmanager
def echoes(count):
    with ExitStack() as stack:
        crowd = Ackers([Echo(stack.enter_context(_socket())) for _ in range(count)])
        stack.callback(crowd.close)
        yield crowd


def _socket():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
    udp.bind(("127.0.0.1", 0))
    return udp


def _drain(udp):
    with suppress(BlockingIOError, ConnectionRefusedError):
        while True:
            yield udp.recv(2048)
