"""`make soak`: ten busy minutes of one daemon, which must end no heavier than it was early on."""

import argparse
import itertools
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from inputd.core.events import Identity, Plug, Report
from inputd.tools.feeder.feeder import Feeder
from inputd_client import Client
from inputd_client.tool import Tool
from inputd_protocol.keys import generate_key
from inputd_protocol.ticks import SECOND_NS
from inputd_protocol.wire.limits import COOKIE_LIFE_NS
from tests.support.daemon import PATIENCE_S
from tests.support.memory import WEIGHABLE, Memory, resident_kib, weigh
from tests.support.metronome import CONFIG, Game, commands_in, metronome
from tests.support.strangers import join_and_vanish, junk, socket_to

# Fewer blocks than there are reloads, and far fewer than there are visits.
MAX_GROWTH = Memory(blocks=300, resident_kib=1024)

_MORE_CONFIG = """
[axes]
move = "left_stick"

[actions.attack]
bind = "west"
duration = "{duration}ms"

[actions.passing_{serial}]
bind = "north"
"""


class Visitors:
    """All that happens beside the game. Every name is new, so whatever is kept by name grows."""

    def __init__(self, daemon, folder, key):
        self.counts = Counter()
        self._daemon = daemon
        self._folder = folder
        self._key = key
        self._options = {"key": key, "timeout": PATIENCE_S}
        self._random = random.Random(1)
        self._serials = itertools.count()
        self._junk = junk(key)

    def come_for(self, seconds):
        end_s = time.monotonic() + seconds
        visits = [*[self.game_with_a_pad, self.watcher, self.status] * 3, self.junk, self.reload]
        for visit in itertools.cycle([*visits, self.vanishing_clients]):
            if time.monotonic() >= end_s:
                return
            visit()
            self.counts[visit.__name__] += 1
            time.sleep(0.02)

    def game_with_a_pad(self):
        player, name = self._random.randrange(10, 20), f"pad {next(self._serials)}"
        with (
            Client(self._daemon.address, player, **self._options) as game,
            Tool(self._daemon.address, **self._options) as tool,
        ):
            values = {"west": 1.0, "north": 1.0, "left_x": self._random.random()}
            plug = Plug(tool.time_ns, name, Identity(name), player)
            Feeder(tool).notify([plug, Report(tool.time_ns, name, values)])
            game.flag("grounded", False)
            game.pause(3)
            game.clear(at_tick=game.tick + 100_000)
            game.rebind("attack", ["west", f"button_{self._random.randrange(32)}"])
            game.wait(PATIENCE_S)

    def watcher(self):
        Client(self._daemon.address, watch=True, **self._options).close()

    def status(self):
        with Tool(self._daemon.address, **self._options) as tool:
            tool.call("status", timeout=PATIENCE_S)

    def junk(self):
        with socket_to(self._daemon) as udp:
            for datagram in itertools.islice(self._junk, 50):
                udp.send(datagram)

    def reload(self):
        duration = self._random.randrange(50, 500)
        draft = self._folder / "draft.toml"
        draft.write_text(config(duration, next(self._serials)))
        draft.replace(self._folder / "inputd.toml")
        self._daemon.process.send_signal(signal.SIGHUP)

    def vanishing_clients(self):
        join_and_vanish(self._daemon, self._key, count=2)


def config(duration=100, serial=0):
    return CONFIG + _MORE_CONFIG.format(duration=duration, serial=serial)


def soak(folder, seconds):
    """Returns how much the daemon grew after the first fifth of the time, in which caches fill."""
    key, journal = generate_key(), folder / "journal"
    options = {"config": config(), "env": {"INPUTD_KEY": key}, "program": WEIGHABLE}
    with (
        metronome(folder, "--allow-feed", "--record", journal, **options) as daemon,
        Game(daemon.address, key) as game,
    ):
        visitors, weights = Visitors(daemon, folder, key), []
        for tenth in range(1, 11):
            game.play_while(lambda: visitors.come_for(seconds / 10))
            print(f"{tenth * seconds // 10:4} s: {resident_kib(daemon):,} KiB", flush=True)
            if tenth in (2, 10):  # no more often, since a real daemon's garbage has to wait too
                weights.append(weigh_when_quiet(daemon, game, key))
        game.settle()
        assert daemon.stop() == 0, daemon.log
    print(f"visits: {dict(visitors.counts)}")
    print(f"game: {game.edges:,} edges, {game.edges_lost} lost, {len(game.gaps)} gaps")
    print(f"journal: {journal.stat().st_size:,} bytes; {len(game.commands):,} commands given")
    assert game.edges_lost == 0
    assert commands_in(journal) == list(game.commands)
    print(f"early: {weights[0]}\nlate: {weights[1]}")
    return weights[1] - weights[0]


def weigh_when_quiet(daemon, game, key):
    """Once the visitors and their cookies have been forgotten."""
    quiet_s = time.monotonic() + COOKIE_LIFE_NS / SECOND_NS
    game.until(lambda: time.monotonic() > quiet_s)
    Tool(daemon.address, key=key, timeout=PATIENCE_S).close()  # a join clears old cookies away
    return weigh(daemon)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    with tempfile.TemporaryDirectory() as folder:
        growth = soak(Path(folder), parser.parse_args().seconds)
    print(f"growth: {growth}")
    return int(any(grown > most for grown, most in zip(growth, MAX_GROWTH, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
