"""A client library, a bad link, the daemon's end and a real engine, a tick at a time."""

import copy
from random import Random

from inputd.core.commands import checked
from inputd.core.config import parse_config
from inputd.core.events import GameLost
from inputd_protocol.address import Address
from inputd_protocol.commands import Capture
from inputd_protocol.daemon import Commanded, DaemonEnd, PlayerLost
from inputd_protocol.lines import TableChange
from inputd_protocol.ticks import MILLISECOND_NS
from tests.support.driven import Driven, press, release

TICK_MS = 40
CONFIG = """
tick_hz = 25
contexts = ["foot", "menu"]
flags = {armed = false, wet = false}
actions.jump = {bind = "south"}
actions.dash = {bind = "east"}
actions.shoot = {bind = "west", requires = ["armed"]}
actions.swim = {bind = "north", requires = ["wet"]}
actions.confirm = {bind = "start", context = "menu"}
actions.channel = {bind = "left_shoulder", duration = "open"}
"""
_BARE_CONFIG = 'tick_hz = 25\nactions.channel = {bind = "left_shoulder", duration = "open"}'
TABLE = parse_config(CONFIG, "session.toml").table
SPARE = ("dpad_up", "dpad_down", "dpad_left", "dpad_right")
HEARD = ("key_a", "key_b", "key_c")
_CONTROLS = ("south", "east", "west", "north", "start", *SPARE, *HEARD)
_GAME = Address(("192.0.2.1", 1))


def behaviour(engine, tick):
    """What each control would trigger, as things are and then without a capture."""
    engine, found = copy.deepcopy(engine), {}
    for note, commands in (("", []), (" if not captured", [Capture(False)])):
        engine.at(tick := tick + 1, commands=commands)
        for control in _CONTROLS:
            lines = engine.at(tick := tick + 2, press(control))
            lines += engine.at(tick := tick + 2, release(control))
            actions = [line.action for line in lines if getattr(line, "kind", "") == "trigger"]
            if actions and control not in found:
                found[control] = " ".join(sorted(actions)) + note
    return found


class Session:
    def __init__(self, game, seed=1):
        self.game = game
        self.random = Random(seed)
        self.loss_up = self.loss_down = 0
        self.max_delay_ticks = 0
        self.lines = []  # that the game has polled
        self.commands = []  # that this daemon has received, with the tick that had run
        self._now_ns = 0
        self._ups, self._downs = [], []
        self.restart()
        self.run(6, polls=False)
        game.start()

    @property
    def behaviour(self):
        return behaviour(self._engine, self.tick)

    @property
    def gaps(self):
        return [line["reason"] for line in self.lines if line.get("event") == "gap"]

    def restart(self):
        self.end = DaemonEnd(TABLE, random_bytes=self.random.randbytes)
        self.end.set_clock(self._now_ns, 0)
        self._engine = Driven(CONFIG)
        self._next_config = None
        self.tick = 0
        self.commands, self._orders, self._inputs = [], [], []

    def give(self, *instructions):
        for each in instructions:
            self.game.give(each)

    def tap(self, control):
        self._inputs += [press(control), release(control)]

    def hide_names(self, hidden):
        """A reload, on the next tick, to a config without the names that games set, or back."""
        self._next_config = _BARE_CONFIG if hidden else CONFIG

    def cut(self, ticks):
        self.loss_up = self.loss_down = 1
        self.run(ticks)
        self.loss_up = self.loss_down = 0

    def reconnect(self):
        """To the same daemon, which has forgotten the game. It takes some 6 s."""
        self.cut(140)
        self.run(12)
        assert self.gaps[-1] == "reconnect"

    def run(self, ticks, polls=True):
        for _ in range(ticks):
            sent = self.game.run(self._arrivals(self._downs), TICK_MS)
            self._now_ns += TICK_MS * MILLISECOND_NS
            self._carry(sent, self._ups, self.loss_up)
            self._run_tick()
            self._serve()
            if polls:
                self.lines += self.game.lines()

    def _run_tick(self):
        self.tick += 1
        lines = []
        if self._next_config:
            config = parse_config(self._next_config, "reloaded.toml")
            lines += self._engine.player.reconfigure(self.tick, config)
            lines.append(TableChange(self.tick, 0, config.table))
        lines += self._engine.player.step(self.tick, self._orders, self._inputs)
        self._orders, self._inputs, self._next_config = [], [], None
        self._send(self.end.publish(self._now_ns, self.tick, lines))

    def _serve(self):
        for datagram in self._arrivals(self._ups):
            self.end.receive(self._now_ns, datagram, _GAME)
        self._take_events()
        self._send(self.end.flush(self._now_ns))
        self._take_events()

    def _take_events(self):
        for event in self.end.pop_events():
            if isinstance(event, PlayerLost):
                self._orders.append(GameLost(0, 1))
            elif isinstance(event, Commanded):
                self.commands.append((self.tick, event.command))
                try:
                    self._orders.append(checked(event.command))
                except ValueError as error:
                    self.end.refuse(event, str(error))

    def _send(self, batch):
        self._carry([datagram for datagram, _ in batch], self._downs, self.loss_down)

    def _carry(self, datagrams, way, loss):
        for datagram in datagrams:
            if self.random.random() >= loss:
                delay_ticks = self.random.randint(0, self.max_delay_ticks)
                way.append((self._now_ns + delay_ticks * TICK_MS * MILLISECOND_NS, datagram))

    def _arrivals(self, way):
        due = [datagram for due_ns, datagram in way if due_ns <= self._now_ns]
        way[:] = [each for each in way if each[0] > self._now_ns]
        return due
