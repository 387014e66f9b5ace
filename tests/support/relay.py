"""A bad link between real sockets on loopback, which owes nothing to the daemon's own --impair."""

import selectors
import socket
import threading
import time
from contextlib import contextmanager, suppress
from heapq import heappop, heappush
from random import Random


class Relay:
    def __init__(self, target, loss, seed):
        host, port = target.rsplit(":", 1)
        self.lost = self.doubled = self.reordered = 0
        self.stopping = False
        self._target = host, int(port)
        self._loss = loss
        self._random = Random(seed)
        self._selector = selectors.DefaultSelector()
        self._front = self._open(None)
        self._backs = {}
        self._in_flight = []
        self._count = self._last_sent = 0
        self.address = "{}:{}".format(*self._front.getsockname())

    def run(self):
        while not self.stopping:
            for key, _ in self._selector.select(0.002):
                with suppress(ConnectionResetError):  # Windows: an earlier datagram found nobody
                    self._take(key.fileobj, key.data)
            while self._in_flight and self._in_flight[0][0] <= time.monotonic():
                _, number, through, data, to = heappop(self._in_flight)
                self.reordered += number < self._last_sent
                self._last_sent = number
                through.sendto(data, to)
        for each in (self._front, *self._backs.values(), self._selector):
            each.close()

    def _open(self, client):
        udp = socket.socket(type=socket.SOCK_DGRAM)
        udp.bind(("127.0.0.1", 0))
        self._selector.register(udp, selectors.EVENT_READ, client)
        return udp

    def _take(self, udp, client):
        data, sender = udp.recvfrom(2048)
        if client is None and sender not in self._backs:
            self._backs[sender] = self._open(sender)
        through, to = (self._front, client) if client else (self._backs[sender], self._target)
        copies = 0 if self._random.random() < self._loss else 1 + (self._random.random() < 0.15)
        self.lost += copies == 0
        self.doubled += copies == 2
        for _ in range(copies):
            self._count += 1
            due_s = time.monotonic() + self._random.uniform(0, 0.02)
            heappush(self._in_flight, (due_s, self._count, through, data, to))


@contextmanager
def lossy_relay(target, loss=0.25, seed=1):
    """Each way it loses that share, doubles 15% of the rest, and delays each by up to 20 ms."""
    relay = Relay(target, loss, seed)
    thread = threading.Thread(target=relay.run)
    thread.start()
    try:
        yield relay
    finally:
        relay.stopping = True
        thread.join()
