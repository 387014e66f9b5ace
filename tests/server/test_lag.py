"""Lag and a player's own bad link, on the whole daemon in made-up time."""

import random

import pytest

from inputd.core.config import parse_config
from inputd.core.events import GameLost, Order
from inputd.core.runner import replay
from inputd.io.sources.script.parse import parse_script
from inputd.server.impairment import parse_impairment
from inputd_protocol.lines import Edge, Goodbye
from inputd_protocol.ticks import tick_taking
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import Call
from tests.support.journals import mashing
from tests.support.network import Weather
from tests.support.simulated_client import SimulatedClient

CONFIG = """
flags.grounded = true
axes.move = "left_stick"
actions.jump = { bind = "south", requires = "grounded", buffer = "0t" }
actions.heavy = { bind = "north", trigger = "release" }
actions.attack = { bind = "west", duration = "9t" }
"""


def events_of(script):
    return parse_script(script, "test.script", parse_config(CONFIG, "test.toml"))


@pytest.fixture
def lagging(start):
    def started(spec, script=""):
        impairment = parse_impairment(spec, 60)
        return start(CONFIG, playback=events_of(script), stepped=True, impairment=impairment)

    return started


def step(*games, ticks=1):
    for game in games:
        game._ask_to_step(ticks)
    return [game.step(0) for game in games]


def call(game, method, **params):
    game.game.request(Call(method, params, 1))
    game.network.run_until(lambda: game._end.replies)
    return game._end.replies.pop()


def orders(network, kind=Order):
    events = (each for each in network.daemon.journal if isinstance(each, kind))
    return [(tick_taking(each.time_ns, 60), each.player) for each in events]


@pytest.mark.parametrize("seed", range(3))
def test_each_line_comes_so_many_ticks_late_whatever_the_link_and_the_stride(lagging, seed):
    script, rng = mashing(seed, players=2, seconds=1), random.Random(seed)
    network = lagging("p2:lag=6t", script)
    weather = Weather(loss=0.2, jitter_ns=3_000_000)
    games = {
        lag: SimulatedClient(network, player=p, weather=weather) for p, lag in ((1, 0), (2, 6))
    }
    lines = list(replay(network.daemon.config, events_of(script)))
    tick = 0
    while tick < 55:
        tick += (ticks := rng.choice([1, 1, 2, 9]))
        step(*games.values(), ticks=ticks)
        for lag, game in games.items():
            due = [each for each in lines if each.player == game.player and each.tick <= tick - lag]
            assert game.lines == [each for each in due if getattr(each, "reason", 0) != "shutdown"]
            assert game.tick == max(tick - lag, 0)
    assert games[6].given(Edge)


def test_a_charge_is_counted_on_the_late_clock(lagging):
    game = SimulatedClient(lagging("lag=6t", "2t press north"))
    assert game.step(7) == []
    assert game.step() == ["heavy begin"]
    game.step(3)
    assert game.charge("heavy") == 3


def test_a_command_and_a_departure_take_as_long_on_their_way_up(lagging):
    network = lagging("p2:lag=6t", "6t p2 tap south 1t\n8t p2 tap south 1t")
    one, two = SimulatedClient(network, player=1), SimulatedClient(network, player=2)
    for game in (one, two):
        game.flag("grounded", False)
    assert step(one, two, ticks=16)[1] == [
        *("jump begin", "jump trigger", "jump end", "jump missed requires")
    ]
    assert orders(network) == [(1, 1), (7, 2)]
    two.leave()
    one.after()
    one.step(10)
    assert orders(network, GameLost) == [(23, 2)]


def test_a_watcher_does_not_lag(lagging):
    network = lagging("lag=6t", "1t tap west")
    game, watcher = SimulatedClient(network), SimulatedClient(network, role=Role.WATCH)
    assert step(game, watcher) == [[], ["attack begin", "attack trigger"]]


def test_a_game_that_brings_its_config_lags_from_the_first_tick(lagging):
    game = SimulatedClient(lagging("lag=3t", "1t tap east"), config='actions.fire = "east"')
    assert [game.step() for _ in range(4)] == [[], [], [], ["fire begin", "fire trigger"]]


def test_when_the_lag_changes_nothing_is_lost_or_overtaken(lagging):
    network = lagging("none", "2t tap west")
    game = SimulatedClient(network)
    game.step()
    assert call(game, "lag", player=1, lag="100ms").result == {"ticks": 6}
    game.flag("grounded", False)
    assert (game.step(2), game.tick) == ([], 1)
    call(game, "lag", player=1, lag="0")
    game.flag("grounded", True)
    assert (game.step(), game.tick) == (["attack begin", "attack trigger"], 4)
    game.step(9)
    given = [each for each in network.daemon.journal if isinstance(each, Order)]
    assert [(tick_taking(e.time_ns, 60), e.command.on) for e in given] == [(8, False), (8, True)]


def test_what_is_on_its_way_comes_before_the_goodbye(lagging):
    network = lagging("lag=6t", "1t press south")
    game = SimulatedClient(network)
    game.step(2)
    network.daemon.server.stop()
    network.daemon.wake_soon()
    assert game.after() == ["jump begin", "jump trigger", "jump interrupt shutdown"]
    assert game.lines[-1] == Goodbye()
    assert not any(edge.synthetic for edge in game.given(Edge))


def test_the_call_names_a_mistake_and_needs_the_option(lagging, start):
    game = SimulatedClient(lagging("none"))
    assert "no player 65" in call(game, "lag", player=65, lag="1t").error
    assert "needs a unit" in call(game, "lag", player=1, lag="6").error
    game = SimulatedClient(start(CONFIG, stepped=True))
    assert "--impair none" in call(game, "lag", player=1, lag="1t").error
