"""Both ends of the protocol and a network between them, in made-up time and with no sockets."""

import heapq
import itertools
import random
from dataclasses import dataclass

from inputd_protocol.address import Address
from inputd_protocol.client import ClientEnd
from inputd_protocol.daemon import Commanded, DaemonEnd
from inputd_protocol.ticks import MILLISECOND_NS as MS
from inputd_protocol.ticks import SECOND_NS
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import GameConfig
from tests.support.lines import TABLE


@dataclass(frozen=True)
class Weather:
    """What a link does to each datagram, each way."""

    loss: float = 0.0
    duplication: float = 0.0
    delay_ns: int = MS // 10
    jitter_ns: int = 0


CALM = Weather()
OUTAGE = Weather(loss=1.0)


class Node:
    """An end, with the timer and the address that its process would give it."""

    def __init__(self, network):
        self.network = network
        self.alarm_ns = None
        self.wake_ups = 0
        self.sent = []  # kept only if the network records
        self._frozen_with = None

    def flush(self):
        for _ in range(1000):  # a daemon with much to send takes several flushes
            self.transmit(self.end.flush(self.network.now_ns))
            if (deadline_ns := self.end.next_deadline_ns()) != 0:
                break
        assert deadline_ns is None or deadline_ns > self.network.now_ns
        if deadline_ns is not None and deadline_ns != self.alarm_ns:
            self.network.at(deadline_ns, self._ring, deadline_ns)
        self.alarm_ns = deadline_ns

    def arrive(self, *datagram):
        if self.is_frozen:
            self._frozen_with.append(datagram)
        else:
            self._wake([datagram])

    @property
    def is_frozen(self):
        return self._frozen_with is not None

    def freeze(self):
        self._frozen_with = self._frozen_with or []

    def thaw(self):
        waiting, self._frozen_with = self._frozen_with or [], None
        self._wake(waiting[:100])  # about what a socket holds

    def _ring(self, deadline_ns):
        if deadline_ns == self.alarm_ns and not self.is_frozen:
            self._wake([])

    def _wake(self, datagrams):
        self.wake_ups += 1
        for datagram in datagrams:
            self.end.receive(self.network.now_ns, *datagram)
        self.flush()


class Daemon(Node):
    def __init__(self, network, **options):
        super().__init__(network)
        self._options = {"table": TABLE, **options}
        self.restart()

    def restart(self, **changes):
        self.end = DaemonEnd(**self._options | changes, random_bytes=self.network.random.randbytes)

    def publish(self, lines, tick=None):
        tick = lines[-1].tick if tick is None else tick
        self.transmit(self.end.publish(self.network.now_ns, tick, lines))
        self.flush()

    def pop_commands(self):
        return [event.command for event in self.end.pop_events() if isinstance(event, Commanded)]

    def transmit(self, batch):
        for datagram, address in batch:
            if game := self.network.games.get(address):
                self.network.carry(self, game.weather, game.arrive, datagram)


class Game(Node):
    def __init__(self, network, role, player, key, weather, sync, config):
        super().__init__(network)
        self.weather = weather
        self.address = None
        self._options = role, player, key, network.random.randbytes, sync, config
        self.restart()

    def restart(self):
        self.move()
        self.end = ClientEnd(self.network.now_ns, *self._options)
        self.flush()

    def move(self):
        self.network.games.pop(self.address, None)
        self.address = Address(("192.0.2.1", next(self.network.serials)))
        self.network.games[self.address] = self

    def kill(self):
        self.freeze()
        del self.network.games[self.address]

    def poll(self):
        lines = self.end.pop_lines(self.network.now_ns)
        for line in lines:
            self.end.note_delivered(line)
        return lines

    def command(self, command):
        self.end.command(command)
        self.flush()

    def request(self, request):
        self.end.request(request)
        self.flush()

    def transmit(self, batch):
        for datagram in batch:
            self.network.carry(
                self, self.weather, self.network.daemon.arrive, datagram, self.address
            )


class Network:
    def __init__(self, seed=1, record=False, **daemon_options):
        self.random = random.Random(seed)
        self.now_ns = 100 * SECOND_NS
        self.serials = itertools.count()
        self.games = {}
        self.daemon = Daemon(self, **daemon_options)
        self._key = daemon_options.get("key")
        self._record = record
        self._agenda = []

    def start(self, role=Role.OWN, player=1, weather=CALM, sync=False, config=None):
        brought = None if config is None else GameConfig("game.toml", config.encode())
        return Game(self, role, player, self._key, weather, sync, brought)

    def join(self, role=Role.OWN, player=1, weather=CALM, sync=False, config=None):
        game = self.start(role, player, weather, sync, config)
        self.run_until(lambda: game.end.connections)
        self.run(ms=1)
        return game

    def at(self, time_ns, function, *arguments):
        heapq.heappush(self._agenda, (time_ns, next(self.serials), function, arguments))

    def carry(self, sender, weather, deliver, datagram, *address):
        assert len(datagram) <= 1200
        if self._record:
            sender.sent.append((self.now_ns, datagram))
        for _ in range(1 + (self.random.random() < weather.duplication)):
            if self.random.random() >= weather.loss:
                delay_ns = weather.delay_ns + int(self.random.random() * weather.jitter_ns)
                self.at(self.now_ns + delay_ns, deliver, datagram, *address)

    def run(self, ms):
        end_ns = self.now_ns + round(ms * MS)
        while self._agenda and self._agenda[0][0] <= end_ns:
            self.now_ns, _, function, arguments = heapq.heappop(self._agenda)
            function(*arguments)
        self.now_ns = end_ns

    def run_until(self, condition, limit_ms=60_000):
        """Returns how many milliseconds it took."""
        for ms in range(limit_ms + 1):
            if condition():
                return ms
            self.run(ms=1)
        raise AssertionError("waited in vain")
