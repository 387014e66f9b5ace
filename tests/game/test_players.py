"""Joining with a press, changing seats, and rumble."""

import math

import pytest

from inputd.core.config import parse_config
from inputd.core.events import GameLost, Identity, Movement, Order, Plug, Report
from inputd.core.runner import Runner
from inputd.errors import InputError
from inputd_client import Edge, PadChange, RumbleChange
from inputd_protocol.commands import Rumble, Seat
from tests.support.driven import Driven, words
from tests.support.play import play
from tests.support.stepped import Sim

JUMP = 'actions.jump = "south"'
LOBBY = f'seating = "press"\n{JUMP}'


def ran(runner, *events):
    for event in events:
        runner.add(event)
    lines = []
    while (tick := runner.next_tick()) is not None:
        lines += runner.run(tick)
    return lines


def seats(lines):
    return [(line.player, line.name, line.plugged) for line in lines if isinstance(line, PadChange)]


def test_pads_sit_in_the_order_of_their_first_press_which_does_nothing_else():
    runner = Runner(parse_config(LOBBY, "test.toml"))
    plugs = [Plug(1, name, Identity(name), values={"north": 1.0}) for name in "ab"]
    assert ran(runner, *plugs, Report(2, "a", {"left_x": 1.0, "north": 1.0})) == []
    lines = ran(runner, Report(3, "b", {"south": 1.0}), Report(4, "a", {"right_trigger": 0.8}))
    assert (seats(lines), words(lines)) == ([(1, "b", True), (2, "a", True)], [])
    lines = ran(runner, Report(5, "b", {"south": 0.0}), Report(6, "b", {"south": 1.0}))
    assert [edge.kind for edge in lines] == ["begin", "trigger"]


def test_a_config_with_a_lobby_unseats_the_pads_that_were_merely_plugged_in():
    runner = Runner(parse_config(JUMP, "test.toml"))
    ran(runner, Plug(1, "a", Identity("a")))
    runner.reconfigure(2, parse_config(LOBBY, "game.toml"))
    assert seats(ran(runner)) == [(1, "a", False)]
    runner.reconfigure(3, parse_config(JUMP, "test.toml"))
    assert seats(ran(runner)) == [(1, "a", True)]


def test_a_pad_that_joined_one_games_lobby_has_not_joined_the_next():
    runner = Runner(parse_config(LOBBY, "game.toml"))
    ran(runner, Plug(1, "a", Identity("a")), Report(2, "a", {"south": 1.0}))
    runner.reconfigure(3, parse_config(JUMP, "test.toml"))
    assert seats(ran(runner)) == []
    runner.reconfigure(4, parse_config(LOBBY, "game.toml"))
    assert seats(ran(runner)) == [(1, "a", False)]


def test_scripted_and_virtual_pads_join_with_a_press_too():
    lines = play(LOBBY, "1t p2 tap south 1t\n5t p2 tap south 1t")
    assert words(lines) == ["5 jump begin", "5 jump trigger", "6 jump end"]
    sim = Sim(LOBBY)
    sim.pad(2).tap("south")
    assert [(type(line), line.player) for line in sim.told(PadChange, Edge, ticks=9)] == [
        (PadChange, 2)
    ]


def test_a_pad_changes_seats_as_it_stands(sim):
    sim.pad(1).plug("xbox")
    sim.pad(1).press("south", "left_stick_right")
    sim.pad(2).plug("nintendo")
    sim.step()
    sim.seat(1, 2)
    assert sim.words() == ["jump interrupt unplugged"]
    assert [sim.axis("move", player=each) for each in (1, 2)] == [(0, 0), (1, 0)]
    sim.pad(1).release("south")
    sim.pad(1).press("south")
    assert (sim.triggers(), sim.family(player=2)) == ([(2, "jump")], "xbox")


def test_a_seat_that_a_game_has_emptied_goes_to_the_next_pad():
    runner = Runner(parse_config(JUMP, "test.toml"))
    ran(runner, Plug(1, "a", Identity("a")), Order(2, 1, Seat(1, 3)))
    assert seats(ran(runner, Plug(3, "b", Identity("b")))) == [(1, "b", True)]
    assert runner.pads_of(3) == ["a"]


def test_a_devices_impossible_motion_is_dropped():
    runner = Runner(parse_config('axes.look = "gyro"', "test.toml"))
    moves = [Movement(2, "a", "gyro", each, 1.0) for each in (math.nan, -math.inf, 1e9, 2.0)]
    assert ran(runner, Plug(1, "a", Identity("a")), *moves)[-1].total == (2, 1)


def test_a_players_own_bindings_are_followed_by_references_and_restored_by_none():
    sim = Sim(f'{JUMP}\nactions.high = "lb+@jump"\nplayers.2.jump = "north"')
    sim.rebind("jump", "east", player=2)
    sim.rebind("jump", None, player=2)
    for player in (1, 2):
        sim.pad(player).press("lb", "north")
    assert sim.triggers() == [(2, "high")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('players.0.jump = "east"', "players.0: name a player by a number"),
        ('players.2.jmp = "east"', 'players.2.jmp: no action or axis "jmp". Did you mean "jump"'),
        ('players.2.jump = "@jump"', "players.2.jump: this makes a cycle"),
        ('axes.m = "dpad"\nplayers.2.m = "mouse"', "players.2.m: mouse is motion"),
        ('axes.m = ["mouse", "left_x"]', "axes.m: these mix"),
        ('axes.m = { bind = "mouse", scale = inf }', "axes.m.scale: expected a number"),
        ('axes.m = { bind = "left_x", stick_speed = 1 }', "needs 2-D"),
        ('axes.m = "mouse"\nsequence_axis = "m"', "a motion axis points nowhere"),
        ('actions.a = { bind = "a", rumble = { low = nan, duration = "1s" } }', "rumble.low: exp"),
        ('actions.a = { bind = "a", rumble = { low = 1, duration = "31s" } }', "at most 30s"),
        (
            'actions.a = { bind = "a", rumble = { low = 1 } }',
            "rumble.duration: this key is missing",
        ),
        (
            'actions.a = { bind = "a", cooldown_group = "g" }\n'
            'actions.b = { bind = "b", cooldown_group = "g", unscaled = true }',
            "actions.b.cooldown_group: .* make both unscaled",
        ),
    ],
)
def test_a_mistake_in_the_config_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_config(f"{JUMP}\n{text}", "test.toml")


def rumbles(lines):
    return [(e.tick, e.low, e.high, e.duration_ms) for e in lines if isinstance(e, RumbleChange)]


def test_a_rumble_starts_with_a_command_or_a_trigger_and_stops_with_the_run(manual):
    script = "1t rumble 0.5 1 120ms\n2t rumble 0 0 1s\n3t input mouse_left 1"
    assert rumbles(play(manual, script)) == [
        (1, 0.5, 1, 120),
        (2, 0, 0, 0),
        (3, 0, 1, 80),
        (4, 0, 0, 0),
    ]


@pytest.mark.parametrize(("tick", "stops"), [(6, [(6, 0, 0, 0)]), (8, [])])
def test_a_lost_game_stops_a_rumble_that_is_running(tick, stops):
    pad = Driven(JUMP)
    pad.at(1, commands=[Rumble(1, 1, 100)])
    assert rumbles(pad.at(tick, commands=[GameLost(0, 1)])) == stops


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("move mouse nan 0", '"nan" is not a number'),
        ("move mouse 1e999 0", "dx is a number from -1,000,000 to 1,000,000, not inf"),
        ("move wheel 1 0", 'no motion "wheel"'),
        ("press mouse", "Write it as: move mouse"),
        ("time_scale 4.1", "from 0 to 4"),
        ("rumble 1 2 1s", "high is a number from 0 to 1"),
        ("rumble 1 1 31s", "from 0 to 30,000"),
        ("input south 1", 'no key or mouse button "south"'),
        ("input key_a 1 at 2s", "input cannot wait for a later tick"),
        ("listen jump cancel", "write it as: listen"),
        ("tune move speed 2", 'no setting "speed"'),
        ("plug sega", 'no family "sega". Use one of: xbox'),
        ("seat 1 65", "no seat 65"),
    ],
)
def test_a_mistake_in_a_script_is_named(manual, line, message):
    with pytest.raises(InputError, match=f"test.script:1: .*{message}"):
        play(manual, f"1t {line}")
