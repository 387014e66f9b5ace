from concurrent.futures import ThreadPoolExecutor

import pytest

from inputd_client import Client
from tests.support.daemon import serve
from tests.support.scripts import as_printed, mashing, replayed


def test_a_tick_waits_for_every_game_and_for_its_commands(write):
    script = write("pads.script", "5t p1 tap south\n5t p2 tap south")
    with (
        serve("--clock", "stepped", "--play", script) as daemon,
        Client(daemon.address, 1) as one,
        Client(daemon.address, 2) as two,
    ):
        with pytest.raises(TimeoutError):
            one.step(20, timeout=0.2)
        assert two.step(4) == []
        two.flag("grounded", False)
        assert [(edge.tick, edge.reason) for edge in two.step(16)] == [(14, "requires")]
        assert [edge.tick for edge in one.step(0)] == [5, 5, 8]


def test_an_hour_of_game_time_needs_no_waiting(write):
    script = write("pad.script", "3600s tap south")
    with serve("--clock", "stepped", "--play", script) as daemon, Client(daemon.address) as game:
        assert [edge.tick for edge in game.step(216_000, timeout=120)] == [216_000, 216_000]


def test_games_that_step_through_a_bad_link_get_the_edges_of_a_replay(write):
    script = write("mash.script", mashing(6, players=2, length_ms=1000))
    options = ["--clock", "stepped", "--wait-clients", 2, "--impair", "loss=20%,duplicate=10%"]

    def play(player):
        with Client(daemon.address, player, timeout=60) as game:
            return [edge for _ in range(40) for edge in game.step(5, timeout=120)]

    with serve("--play", script, *options) as daemon, ThreadPoolExecutor() as pool:
        got = list(pool.map(play, (1, 2)))
    expected = replayed(script)
    for player, edges in enumerate(got, 1):
        assert as_printed(edges) == [line for line in expected if line["player"] == player]
