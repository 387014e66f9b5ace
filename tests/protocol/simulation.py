"""Plays through every kind of bad weather and mishap, and audits what each game got.

    python -m tests.protocol.simulation [EDGES [SEED]]

runs until the games have received so many edges between them; a million by default.
"""

import itertools
import sys
from collections import Counter, defaultdict

from inputd_protocol.commands import Pause
from inputd_protocol.daemon import Commanded
from inputd_protocol.lines import AxisChange, Edge, Gap
from inputd_protocol.ticks import MILLISECOND_NS as MS
from inputd_protocol.view import View
from inputd_protocol.wire.datagrams import Role
from tests.support.lines import TABLE, Shapes, axis, edge
from tests.support.network import CALM, OUTAGE, Network, Weather

PLAYERS = (1, 2)
TICK_MS = 1000 / 60
MISHAPS = ("outage", "move", "freeze", "game restart", "daemon restart", "daemon stall")


class Play:
    """Makes up well-formed lines. An edge's `input_ns` is its place among its player's edges."""

    def __init__(self, random):
        self.random = random
        self.made = {player: [] for player in PLAYERS}
        self.restart()

    def restart(self):
        self.tick = 0
        self.view = View(TABLE)
        self._ids = itertools.count(1)

    def next_tick(self):
        self.tick += 1
        lines = []
        for player in PLAYERS:
            for action in TABLE.actions:
                if self.random.random() < 0.4:
                    lines.append(self._next_edge(player, action.name))
            if self.random.random() < 0.3:
                lines += self.view.apply(
                    axis(self.tick, (self.random.random(), 0.0), player=player)
                )
        return lines

    def _next_edge(self, player, action):
        activation = self.view.player(player).open.get(action)
        if activation is None:
            kinds, id = ["begin", "begin", "missed"], next(self._ids)
        else:
            kinds = ["end", "interrupt"] if activation.trigger else ["trigger", "trigger", "cancel"]
            id = activation.begin.id
        made = self.made[player]
        made.append(
            edge(self.tick, self.random.choice(kinds), action, id, player, input_ns=len(made))
        )
        self.view.apply(made[-1])
        return made[-1]


class Audit:
    """Follows one life of one game."""

    def __init__(self, play, players, tally):
        self.play = play
        self.players = players
        self.tally = tally
        self.view = View(TABLE)
        self._shapes = Shapes()
        self._next = dict.fromkeys(players, 0)
        self._may_skip = set(players)  # joining is a gap too
        self._axis_ticks = {}

    def note(self, lines):
        for line in lines:
            passed_on = self.view.apply(line)
            assert line in passed_on, f"the stream is not well formed at {line}"
            for each in passed_on:
                self._shapes.check(each)
            if isinstance(line, Gap):
                self._take_gap(line)
            elif isinstance(line, AxisChange):
                assert line.tick >= self._axis_ticks.get(line.player, 0), f"{line} went back"
                self._axis_ticks[line.player] = line.tick
            elif isinstance(line, Edge) and not line.synthetic:
                self._note_edge(line)

    def check_caught_up(self):
        for player in self.players:
            assert self._next[player] == len(self.play.made[player])
            ours, theirs = self.view.player(player), self.play.view.player(player)
            assert ours.axes == theirs.axes
            assert _phases(ours) == _phases(theirs)

    def _take_gap(self, gap):
        self.tally[f"gaps: {gap.reason}"] += 1
        if gap.reason != "silence":
            self._may_skip = set(self.players)
        if gap.reason in ("restart", "unpolled"):
            self._axis_ticks.clear()

    def _note_edge(self, edge):
        player, place = edge.player, edge.input_ns
        assert edge == self.play.made[player][place]
        assert place >= self._next[player], f"{edge} came twice or out of order"
        assert place == self._next[player] or player in self._may_skip, f"a hole before {edge}"
        self._may_skip.discard(player)
        self._next[player] = place + 1
        self.tally["edges received"] += 1


def _phases(player):
    return {action: (each.latest.id, each.latest.kind) for action, each in player.open.items()}


class Simulation:
    def __init__(self, seed, key=None):
        self.network = Network(seed, key=key)
        self.random = self.network.random
        self.tally = Counter()
        self.play = Play(self.random)
        self.owners = [self.network.start(Role.OWN, player) for player in PLAYERS]
        self.audits = {
            game: Audit(self.play, players, self.tally)
            for game, players in zip(self.owners, zip(PLAYERS), strict=True)
        }
        self.audits[self.network.start(Role.WATCH, None)] = Audit(self.play, PLAYERS, self.tally)
        self._mishaps = itertools.cycle(MISHAPS)
        self._given = defaultdict(int)  # by connection
        self._applied = defaultdict(int)

    def run(self, edges, rounds=1):
        while self.tally["edges received"] < edges or self.tally["rounds"] < rounds:
            self.tally["rounds"] += 1
            for game in self.audits:
                game.weather = self._some_weather()
            self._play(seconds=self.random.uniform(1, 8))
            self._suffer(next(self._mishaps), self.random.choice(list(self.audits)))
        self._settle()
        return self.tally

    def _some_weather(self):
        choice = self.random.choice
        delay_ms, jitter_ms = choice(
            [(0.1, 0), (0.1, 2), (5, 30), (40, 10), (200, 200), (1000, 50)]
        )
        loss, duplication = choice([0, 0.1, 0.25, 0.5]), choice([0, 0.2])
        return Weather(loss, duplication, int(delay_ms * MS), jitter_ms * MS)

    def _suffer(self, mishap, game):
        self.tally[f"mishaps: {mishap}"] += 1
        seconds = self.random.choice([0.3, 0.7, 2, 4, 7])
        if mishap == "outage":
            game.weather = OUTAGE
            self._play(seconds)
        elif mishap == "move":
            game.move()
        elif mishap == "game restart":
            game.restart()
            self.audits[game] = Audit(self.play, self.audits[game].players, self.tally)
        elif mishap == "daemon restart":
            self.network.daemon.restart()
            self.play.restart()
        else:
            frozen = game if mishap == "freeze" else self.network.daemon
            frozen.freeze()
            self._play(seconds)
            frozen.thaw()

    def _settle(self):
        """On a good link everything must come right, and then nothing more may be lost."""
        for game in self.audits:
            game.weather = CALM
        self._play(seconds=8)
        self._play(seconds=0.5, is_busy=False)
        for audit in self.audits.values():
            audit.check_caught_up()
        for game in self.owners:
            connection = _short(game.end.connection)
            assert self._applied[connection] == self._given[connection] > 0

    def _play(self, seconds, is_busy=True):
        daemon = self.network.daemon
        for _ in range(round(seconds * 60)):
            if is_busy and not daemon.is_frozen:
                daemon.publish(self.play.next_tick(), self.play.tick)
            for game, audit in self.audits.items():
                if not game.is_frozen:
                    audit.note(game.poll())
                    if is_busy and game in self.owners and self.random.random() < 0.3:
                        self._command(game)
            self.network.run(TICK_MS)
            self._audit_commands()

    def _command(self, game):
        """A command that names its connection, and its place among those given on it."""
        if game.end.connection is not None:
            connection = _short(game.end.connection)
            game.command(Pause(self._given[connection], at_tick=connection))
            self._given[connection] += 1

    def _audit_commands(self):
        for event in self.network.daemon.end.pop_events():
            if isinstance(event, Commanded):
                command = event.command
                assert command.ticks == self._applied[command.at_tick], f"{command} is out of turn"
                self._applied[command.at_tick] += 1
                self.tally["commands applied"] += 1


def _short(connection):
    return connection >> 1


def main(edges=1_000_000, seed=1):
    for name, count in sorted(Simulation(seed, key=bytes(range(32))).run(edges).items()):
        print(f"{count:>9}  {name}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
