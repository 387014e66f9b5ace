"""Games that bring their own config to the whole daemon, in made-up time."""

import codecs
import gzip

import pytest

from inputd.core.config import parse_config
from inputd.core.events import Reconfigure
from inputd.core.runner import replay
from inputd_protocol.client import ClientEnd
from inputd_protocol.commands import Flag
from inputd_protocol.lines import Edge, Gap, TableChange
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import GameConfig
from tests.support.network import CALM, OUTAGE, Weather
from tests.support.simulated_client import SimulatedClient, words
from tests.support.simulated_daemon import SimulatedDaemon

OWN = 'sticks.deadzone = 0.3\naxes.move = "left_stick"\nactions.wave = "south"\n'
GAME = """
flags.armed = false
axes.move = "right_trigger"
actions.jump = "south"
actions.shoot = {bind = "west", requires = ["armed"]}
"""
OTHER = 'actions.kick = "south"\n'
JUMPS = ["jump begin", "jump trigger", "jump end"]


@pytest.fixture
def network(start):
    return start(OWN)


def names(table):
    return [action.name for action in table.actions]


def in_force(network):
    return network.daemon.server._ticker.runner.config


def tap(network, control, player=1):
    for value in (1.0, 0.0):
        network.daemon.pads.report(player, **{control: value})
        network.run(ms=40)


def bring(network, data, **options):
    game = network.start(**options)
    game.end = ClientEnd(
        network.now_ns, Role.OWN, game.end.player, config=GameConfig("game.toml", data)
    )
    game.flush()
    network.run_until(lambda: game.end.rejection or game.end.connections)
    return game.end


def test_a_game_is_welcomed_with_its_own_actions_and_prompts(network):
    pad = SimulatedClient(network, config=GAME)
    assert (names(pad.table), pad.bindings("shoot")) == (["jump", "shoot"], ("west",))
    tap(network, "south")
    assert pad.after() == JUMPS
    assert pad.given(TableChange) == []


def test_the_daemons_own_returns_when_the_last_game_that_brought_it_has_left(network):
    watcher = SimulatedClient(network, role=Role.WATCH, player=None)
    games = [SimulatedClient(network, player=each, config=GAME) for each in (1, 2)]
    for game, left in zip(games, (["jump", "shoot"], ["wave"]), strict=True):
        game.leave()
        watcher.after()
        assert names(watcher.table) == left
    assert len(watcher.given(TableChange)) == 2
    assert watcher.prompt("wave", player=5) == "South"


def test_what_is_about_the_machine_stays_the_daemons_whatever_the_game_sends(network):
    machine = 'sticks.deadzone = 0.01\nserve.record = "x"\npads = [{name = "*", keyboard = true}]\n'
    SimulatedClient(network, config=machine + GAME).after()
    for config in in_force(network), network.daemon.pads.config:
        assert names(config.table) == ["jump", "shoot"]
        assert (config.sticks, config.pads, config.serve) == (network.daemon.config.sticks, (), {})


def test_a_reload_of_the_daemons_file_is_merged_anew_and_returns_afterwards(network):
    pad = SimulatedClient(network, config=GAME)
    reloaded = OWN.replace("0.3", "0.4").replace("wave", "bow")
    network.daemon.reload(reloaded)
    pad.after()
    assert in_force(network).sticks == parse_config(reloaded, "").sticks
    assert names(in_force(network).table) == names(pad.table) == ["jump", "shoot"]
    pad.leave()
    network.run(ms=50)
    assert names(in_force(network).table) == ["bow"]


def test_a_reload_while_a_config_is_being_parsed_is_not_lost(network):
    network.daemon.parses = False
    game = network.start(config=GAME)
    network.run(ms=20)
    network.daemon.reload(reloaded := OWN.replace("0.3", "0.4"))
    network.daemon.parses = True
    network.run_until(lambda: game.end.connections)
    network.run(ms=50)
    assert in_force(network).sticks == parse_config(reloaded, "").sticks
    assert names(in_force(network).table) == ["jump", "shoot"]


def test_the_journal_holds_the_merged_config_and_replays(network):
    pad = SimulatedClient(network, config=GAME)
    pad.flag("armed")
    tap(network, "west")
    edges = pad.after()
    journal = network.daemon.journal
    as_read = [Reconfigure(e.time_ns, e.text) if isinstance(e, Reconfigure) else e for e in journal]
    assert words(replay(network.daemon.config, as_read)) == edges != []
    merged = parse_config([e.text for e in journal if isinstance(e, Reconfigure)][-1], "")
    assert (merged.sticks, merged.table) == (network.daemon.config.sticks, pad.table)


@pytest.mark.parametrize(
    ("data", "told"),
    [
        (b'actions.jump = "sooth"', ["game.toml: actions.jump", "south"]),
        (b"[actions\n", ["game.toml:1"]),
        (b"tick_hz = 120\n" + GAME.encode(), ["game.toml", "tick_hz", "120", "60"]),
        (b"a = " + b"[" * 5000, ["game.toml", "nest"]),
        (b"# \n" * 100_000, ["game.toml", "at most 256 KiB"]),
        (gzip.compress(b" " * 50_000_000, 1), ["game.toml", "limit"]),
        (bytes(range(256)), ["game.toml"]),
    ],
    ids=["a control", "no TOML", "tick_hz", "nested", "long", "a gzip bomb", "binary"],
)
def test_a_bad_config_is_refused_with_its_place_and_cause_and_the_running_one_stays(
    network, data, told
):
    end = bring(network, data)
    assert [word for word in told if word not in end.rejection] == []
    network.run(ms=5)
    assert not end.connections
    assert in_force(network) is network.daemon.config
    assert names(network.join(player=1).end.welcome.table) == ["wave"]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + GAME.replace("\n", "\r\n").encode(),
        GAME.encode("utf-16"),
        ("# caf\xe9" + GAME).encode("cp1252"),
        gzip.compress(GAME.encode()),
    ],
    ids=["a mark and CRLF", "UTF-16", "Windows-1252", "gzip"],
)
def test_a_config_is_the_same_however_it_was_saved(network, data):
    first = SimulatedClient(network, config=GAME)
    assert bring(network, data, player=2).welcome.table == first.table


def test_a_config_of_many_frames_gets_through_a_bad_link(network):
    weather = Weather(loss=0.25, duplication=0.1, jitter_ns=5_000_000)
    pad = SimulatedClient(network, config="# padding\n" * 20_000 + GAME, weather=weather)
    assert names(pad.table) == ["jump", "shoot"]


@pytest.mark.parametrize("first", [None, OTHER], ids=["none", "another"])
def test_a_config_is_refused_beside_a_game_that_did_not_bring_the_same(network, first):
    playing = SimulatedClient(network, config=first)
    assert "the game of player 1 is connected" in bring(network, GAME.encode(), player=2).rejection
    playing.after()
    assert in_force(network).table == playing.table
    assert playing.lines == []


def test_a_game_that_has_died_does_not_keep_the_next_one_out(network):
    for player in (1, 2):
        SimulatedClient(network, player=player, config=OTHER).game.kill()
    start_ns = network.now_ns
    pad = SimulatedClient(network, player=3, config=GAME)
    assert network.now_ns - start_ns < 1e9
    tap(network, "south", player=3)
    assert pad.after() == JUMPS


def test_of_two_games_that_come_at_once_with_different_configs_one_is_taken(network):
    games = [network.start(player=1, config=GAME), network.start(player=2, config=OTHER)]
    network.run(ms=500)
    assert [(game.end.connections, bool(game.end.rejection)) for game in games] == [
        (1, False),
        (0, True),
    ]


def test_only_an_owner_may_bring_one(network):
    game = network.start(role=Role.WATCH, config=GAME)
    network.run(ms=20)
    assert (game.end.refusal, game.end.connections) == ("config", 0)


def test_a_connection_has_one_config_parsed_however_many_it_sends(network):
    pad = SimulatedClient(network, config=GAME)
    network.daemon.parses = False
    for _ in range(50):
        pad.game.request(GameConfig("again.toml", OTHER.encode()))
    pad.after()
    assert not network.daemon.server.worker.run_next()
    assert len(pad.game.end.warnings) == 50
    assert in_force(network).table == pad.table


def test_the_configs_of_clients_that_have_left_are_not_parsed(network):
    network.daemon.parses = False
    for _ in range(20):
        game = network.start(config=GAME)
        network.run(ms=5)
        game.transmit(game.end.leave())
        game.kill()
        network.run(ms=1)
    assert not network.daemon.server.worker.run_next()


def test_ticks_and_other_clients_go_on_while_a_config_is_parsed(network):
    watcher = SimulatedClient(network, role=Role.WATCH)
    network.daemon.parses = False
    game = network.start(config=GAME)
    network.run(ms=1500)
    tap(network, "south")
    assert watcher.after() == ["wave begin", "wave trigger", "wave end"]
    network.daemon.parses = True
    network.run_until(lambda: game.end.connections)
    assert game.poll()[:1] != [Gap("silence")]


def test_after_a_restart_the_config_takes_over_before_what_is_sent_again(network):
    pad = SimulatedClient(network, config=GAME)
    pad.flag("armed")
    pad.rebind("shoot", "north")
    pad.after()
    network.daemon = SimulatedDaemon(network, OWN)
    pad.after(ms=1000)
    tap(network, "north")
    assert pad.after() == ["shoot begin", "shoot trigger", "shoot end"]
    assert pad.given(TableChange) == []


def test_a_game_that_is_refused_on_coming_back_keeps_trying(network):
    pad = SimulatedClient(network, config=GAME)
    pad.game.weather = OUTAGE
    network.run(ms=600)
    other = SimulatedClient(network, player=2, config=OTHER)
    pad.game.weather = CALM
    pad.after(ms=2000)
    assert not pad.connected
    assert "player 2" in pad.game.end.rejection
    other.leave()
    pad.after(ms=2000)
    tap(network, "south")
    assert (pad.connected, pad.after()) == (True, JUMPS)


def test_under_a_stepped_clock_connecting_waits_for_no_tick_and_shows_no_old_name(start):
    network = start(OWN, stepped=True)
    earlier = SimulatedClient(network)
    network.daemon.pads.report(south=1.0, left_x=1.0)
    network.run(ms=1)
    assert earlier.step(5) == ["wave begin", "wave trigger"]
    earlier.leave()
    pad = SimulatedClient(network, config=GAME)
    assert (pad.prompt("shoot"), pad.after(), pad.tick, pad.axis("move")) == ("West", [], 5, 0.0)
    pad.game.command(Flag("armed", True))
    network.daemon.pads.report(west=1.0)
    network.run(ms=1)
    assert pad.step() == ["shoot begin", "shoot trigger"]
    assert [line for line in pad.given(Edge) if line.action == "wave"] == []
    assert pad.given(TableChange) == []


@pytest.mark.parametrize("stepped", [False, True])
def test_tick_0_waits_for_the_config_of_the_client_that_it_waits_for(start, stepped):
    network = start(OWN, wait_clients=1, stepped=stepped)
    pad = SimulatedClient(network, config=GAME)
    pad.after()
    assert [e.time_ns for e in network.daemon.journal if isinstance(e, Reconfigure)] == [0, 0]
    assert in_force(network).table == pad.table
