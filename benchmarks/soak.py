"""`make soak`: keeps one daemon busy until its memory is level, and fails if it never is."""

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
from tests.support.memory import WEIGHABLE, resident_kib, weigh
from tests.support.metronome import CONFIG, Game, commands_in, metronome
from tests.support.strangers import join_and_vanish, junk, socket_to

WARM_UP_S = 30
# Python 3.11 keeps up to 2,000 freed tuples of 20 items and never uses them again. A reload frees
# one, so at the visitors' pace the daemon would creep for twenty minutes.
WARM_UP_RELOADS = 2100
LEVEL_MINUTES = 8
MAX_LEVEL_RISE_KIB = 32  # a few bytes a visit, which is less than any object
MAX_GROWTH_BLOCKS = 300  # fewer than there are reloads, and far fewer than there are visits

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
        often = [self.game_with_a_pad, self.watcher, self.status]
        seldom = [self.game_that_syncs, self.junk, self.reload, self.vanishing_clients]
        for visit in itertools.cycle(often * 3 + seldom):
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

    def game_that_syncs(self):
        player = self._random.randrange(20, 30)
        with Client(self._daemon.address, player, sync=True, **self._options) as game:
            for _ in range(20):
                game.poll()
                self.counts["synced frames"] += game.synced
                time.sleep(1 / game.table.tick_hz)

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

    def reload_in_a_row(self, count):
        with Client(self._daemon.address, 64, watch=True, **self._options) as watcher:
            for _ in range(count):
                table = watcher.table
                self.reload()
                while watcher.table == table:
                    assert watcher.wait(PATIENCE_S)
                    watcher.poll()

    def vanishing_clients(self):
        join_and_vanish(self._daemon, self._key, count=2)


def config(duration=100, serial=0):
    return CONFIG + _MORE_CONFIG.format(duration=duration, serial=serial)


def rise_kib(sizes_kib):
    """Of the latest minutes, above all before them. A dip, and the way back, is no rise."""
    return max(sizes_kib[-LEVEL_MINUTES:]) - max(sizes_kib[:-LEVEL_MINUTES])


def is_level(sizes_kib):
    """`sizes_kib` has the resident size at the start and after each minute."""
    return len(sizes_kib) > LEVEL_MINUTES and rise_kib(sizes_kib) <= MAX_LEVEL_RISE_KIB


def soak(folder, max_minutes):
    """Whether the daemon's memory came to be level."""
    key, journal = generate_key(), folder / "journal"
    options = {"config": config(), "env": {"INPUTD_KEY": key}, "program": WEIGHABLE}
    with (
        metronome(folder, "--allow-feed", "--record", journal, **options) as daemon,
        Game(daemon.address, key) as game,
    ):
        visitors = Visitors(daemon, folder, key)
        game.play_while(lambda: visitors.come_for(WARM_UP_S))
        early = weigh_when_quiet(daemon, game, key)  # only now, since it empties Python's caches
        game.play_while(lambda: visitors.reload_in_a_row(WARM_UP_RELOADS))
        sizes_kib = [resident_kib(daemon)]
        print(f"warmed up: {sizes_kib[0]:,} KiB", flush=True)
        while len(sizes_kib) <= max_minutes and not is_level(sizes_kib):
            game.play_while(lambda: visitors.come_for(60))
            sizes_kib.append(resident_kib(daemon))
            print(f"minute {len(sizes_kib) - 1}: {sizes_kib[-1]:,} KiB", flush=True)
        late = weigh_when_quiet(daemon, game, key)
        game.settle()
        assert daemon.stop() == 0, daemon.log
    print(f"visits: {dict(visitors.counts)}")
    print(f"game: {game.edges:,} edges, {game.edges_lost} lost, {len(game.gaps)} gaps")
    print(f"journal: {journal.stat().st_size:,} bytes; {len(game.commands):,} commands given")
    print(f"blocks: {early.blocks:,} early on, {late.blocks:,} at the end")
    print(f"resident: rose by {rise_kib(sizes_kib):,} KiB in the last {LEVEL_MINUTES} minutes")
    assert game.edges_lost == 0
    assert commands_in(journal) == list(game.commands)
    return is_level(sizes_kib) and late.blocks - early.blocks <= MAX_GROWTH_BLOCKS


def weigh_when_quiet(daemon, game, key):
    """Once the visitors and their cookies have been forgotten."""
    quiet_s = time.monotonic() + COOKIE_LIFE_NS / SECOND_NS
    game.until(lambda: time.monotonic() > quiet_s)
    Tool(daemon.address, key=key, timeout=PATIENCE_S).close()  # a join clears old cookies away
    return weigh(daemon)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-minutes", type=int, default=60, help="after which it gives up")
    max_minutes = parser.parse_args().max_minutes
    if max_minutes < LEVEL_MINUTES:
        parser.error(f"it takes at least {LEVEL_MINUTES} minutes to tell")
    with tempfile.TemporaryDirectory() as folder:
        level = soak(Path(folder), max_minutes)
    print("memory is level" if level else "memory is NOT level")
    return int(not level)


if __name__ == "__main__":
    sys.exit(main())
