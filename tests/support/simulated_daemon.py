"""The whole daemon, with a pad, on the made-up network and clock of `network.py`."""

from inputd.core.config import parse_config
from inputd.core.events import Identity, Plug, Report
from inputd.core.runner import Runner
from inputd.server.daemon import Server
from inputd.server.settings import Settings
from inputd.server.udp import MAX_DRAINED
from tests.support.network import Network


class Pads:
    """A source whose reports are stamped as a kernel would."""

    def __init__(self, daemon):
        self.config = None
        self.rumbles = []
        self._daemon = daemon
        self._events = []
        self._plugged = set()

    def report(self, player=1, **values):
        now_ns, pad = self._daemon.network.now_ns, f"pad {player}"
        if player not in self._plugged:
            self._plugged.add(player)
            self._events.append(Plug(now_ns, pad, Identity(pad), player))
        self._events.append(Report(now_ns, pad, values))
        self._daemon.wake_soon()

    def read(self):
        events, self._events = self._events, []
        return events

    def next_read_ns(self):
        return None

    def want(self, controls): ...

    def configure(self, config):
        self.config = config

    def rumble(self, *rumble):
        self.rumbles.append(rumble)


class SimulatedDaemon:
    """`datagram_ns` and `event_ns` are what sending one, and a tick's work for one, cost it."""

    def __init__(
        self, network, config, playback=(), datagram_ns=0, event_ns=0, can_go_deaf=True, **options
    ):
        self.network = network
        self.config = parse_config(config, "test.toml")
        self.journal = []
        self.pads = Pads(self)
        self.turns = self.datagrams = 0
        self.parses = True  # whether the worker's thread gets to run
        self.oversleep_ns = 0  # how long after a deadline it wakes
        self._datagram_ns, self._event_ns = datagram_ns, event_ns
        self._inbox = []
        self._busy_until_ns = 0
        self._alarm_ns = None
        runner = Runner(self.config, playback, record=self._record)
        settings = Settings(config=self.config, listen=("", 0), allow_feed=True, **options)
        self.server = Server(settings, runner, self, self.pads, self._now_ns, can_go_deaf)
        self.wake_soon()

    def stall(self, ms):
        self._busy_until_ns = self._now_ns() + round(ms * 1e6)

    def reload(self, config):
        self.server.reconfigure(parse_config(config, "test.toml"))
        self.wake_soon()

    def wake_soon(self, at_ns=0):
        at_ns = max(at_ns, self._now_ns())
        if self._alarm_ns is None or at_ns < self._alarm_ns:
            self._alarm_ns = at_ns
            self.network.at(at_ns, self._ring, at_ns)

    def arrive(self, datagram, address):
        self._inbox.append((datagram, address))
        if not self.server.is_deaf:
            self.wake_soon()

    # What the server asks of its network.

    def receive(self, now_ns):
        batch, self._inbox = self._inbox[:MAX_DRAINED], self._inbox[MAX_DRAINED:]
        return batch

    def send(self, batch, now_ns):
        for datagram, address in batch:
            self.datagrams += 1
            self._busy_until_ns = self._now_ns() + self._datagram_ns
            if game := self.network.games.get(address):
                carrying = (self, game.weather, game.arrive, datagram)
                self.network.at(self._now_ns(), self.network.carry, *carrying)

    def deadline_ns(self):
        return 0 if self._inbox and not self.server.is_deaf else None

    def _now_ns(self):
        return max(self.network.now_ns, self._busy_until_ns)

    def _record(self, event):
        self.journal.append(event)
        self._busy_until_ns = self._now_ns() + self._event_ns

    def _ring(self, at_ns):
        if at_ns != self._alarm_ns or self.network.daemon is not self:  # another took its place
            return
        self._alarm_ns = None
        if self._busy_until_ns > at_ns:
            self.wake_soon()
            return
        self.turns += 1
        if (self._inbox and not self.server.is_deaf) or self.server.worker.finished:
            self.server.turn()
        else:
            self.server.ring()
        if self.parses and self.server.worker.run_next():
            self.wake_soon(self._now_ns() + 2000)
        self._busy_until_ns = self._now_ns() + 1000
        if (deadline_ns := self.server.deadline_ns(self.server.tick_deadline_ns)) is not None:
            self.wake_soon(deadline_ns + self.oversleep_ns)


def simulated(config, seed=1, **options):
    network = Network(seed)
    network.daemon = SimulatedDaemon(network, config, **options)
    return network
