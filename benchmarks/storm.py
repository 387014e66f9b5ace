"""`make storm`: what a flood of junk, and crowds that vanish, cost a good game and the daemon."""

import multiprocessing
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles
from types import SimpleNamespace

from inputd_client.tool import Tool
from inputd_protocol.keys import generate_key
from tests.support.memory import WEIGHABLE, weigh
from tests.support.metronome import Game, metronome
from tests.support.strangers import join_and_vanish, junk, socket_to

JUNK_A_SECOND = 20_000
JUNK_SECONDS = 30
BURST = 20
CROWD = 200
CROWDS = 8  # enough to fill what the daemon keeps of past addresses


def send_junk(daemon, key):
    """From 200 ports, at a steady rate. It is made beforehand, to leave the daemon its core."""
    datagrams = cycle(list(islice(junk(key), 100_000)))
    sockets = cycle([socket_to(daemon) for _ in range(200)])
    start_s = time.monotonic()
    for sent in range(0, JUNK_A_SECOND * JUNK_SECONDS, BURST):
        time.sleep(max(0, start_s + sent / JUNK_A_SECOND - time.monotonic()))
        udp = next(sockets)
        for datagram in islice(datagrams, BURST):
            udp.send(datagram)
    print(f"  sent {(sent + BURST) / (time.monotonic() - start_s):,.0f} datagrams a second")


def rest(daemon, key):
    time.sleep(10)


def send_crowd(daemon, key):
    join_and_vanish(daemon, key, CROWD)
    time.sleep(6)  # until they are forgotten


def processor_s(daemon):
    return int(Path(f"/proc/{daemon.process.pid}/schedstat").read_text().split()[0]) / 1e9


def measure(name, disturb, daemon, key, game):
    """Prints a row. The disturbance has a process of its own, or it would hold up the game."""
    target = SimpleNamespace(address=daemon.address)
    other = multiprocessing.get_context("spawn").Process(target=disturb, args=(target, key))
    other.start()
    start_s, used_s = time.monotonic(), processor_s(daemon)
    ages_ms, gaps_before, lost_before = [], len(game.gaps), game.edges_lost
    while other.is_alive():
        game.client.wait(0.1)
        ages_ms += [game.client.age_ns(edge) / 1e6 for edge in game.client.poll()]
    assert other.exitcode == 0
    load = (processor_s(daemon) - used_s) / (time.monotonic() - start_s)
    percentiles, memory = quantiles(ages_ms, n=100), weigh(daemon)
    print(
        f"{name}: {len(ages_ms):,} edges, {game.edges_lost - lost_before} lost, "
        f"{len(game.gaps) - gaps_before} gaps; "
        f"age {percentiles[49]:.1f} ms median, {percentiles[98]:.1f} ms p99; "
        f"daemon {load:.0%} of a core, {memory.blocks:,} blocks, {memory.resident_kib:,} KiB",
        flush=True,
    )


def main():
    key = generate_key()
    with (
        tempfile.TemporaryDirectory() as folder,
        metronome(Path(folder), env={"INPUTD_KEY": key}, program=WEIGHABLE) as daemon,
        Game(daemon.address, key) as game,
    ):
        measure("at rest", rest, daemon, key, game)
        measure("junk", send_junk, daemon, key, game)
        with Tool(daemon.address, key=key) as tool:
            print(f"  the daemon dropped {tool.call('status')['dropped']}")
        for number in range(1, CROWDS + 1):
            measure(f"crowd {number}", send_crowd, daemon, key, game)
        measure("at rest", rest, daemon, key, game)
    return int(bool(game.edges_lost or game.gaps))


if __name__ == "__main__":
    sys.exit(main())
