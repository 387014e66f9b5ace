import pytest

from inputd.core.config import parse_config
from inputd.core.events import Barrier, Identity, Plug, Reconfigure, Report, Unplug
from inputd.core.runner import Runner, replay
from inputd.errors import InputError
from inputd.io.sources.script.parse import parse_script
from inputd_protocol.lines import AxisChange, Edge, TableChange
from inputd_protocol.ticks import tick_time_ns
from tests.support.play import play

MS = 1_000_000
JUMP = 'actions.jump = "south"\n'


def run(config, *events):
    return list(replay(parse_config(config, "test.toml"), events))


def edges(lines):
    return [(e.tick, e.player, e.kind, e.reason) for e in lines if isinstance(e, Edge)]


def test_a_replay_closes_what_is_open_on_the_tick_after_its_last():
    assert edges(play(JUMP, "3t press south"))[-1] == (4, 1, "interrupt", "shutdown")


def test_a_replay_ends_although_auto_fire_is_held():
    lines = play('actions.fire = { bind = "south", trigger = "repeat" }', "1t press south")
    assert edges(lines)[-1][0] < 100


def test_players_come_in_order_of_seat_within_a_tick():
    lines = play(JUMP, "1t p3 tap south 1t\n1t p1 tap south 1t")
    assert [player for tick, player, *_ in edges(lines) if tick == 1] == [1, 1, 3, 3]


def test_two_pads_in_one_seat_make_one_stroke():
    lines = run(
        JUMP,
        Plug(0, "a", Identity("A"), 1),
        Plug(0, "b", Identity("B"), 1),
        Report(101 * MS, "b", {"south": 1.0}),
        Report(102 * MS, "a", {"south": 1.0}),
        Report(103 * MS, "b", {"south": 0.0}),
        Report(200 * MS, "a", {"south": 0.0}),
    )
    assert edges(lines) == [(7, 1, "begin", None), (7, 1, "trigger", None), (12, 1, "end", None)]


def test_a_tap_and_an_unplug_inside_one_tick_are_still_reported():
    lines = run(
        JUMP,
        Plug(0, "a", Identity("A"), 1),
        Report(101 * MS, "a", {"south": 1.0}),
        Unplug(102 * MS, "a"),
    )
    assert edges(lines) == [(7, 1, "missed", "unplugged")]


def test_a_pad_gets_the_stick_settings_of_its_rule():
    config = 'axes.x = "left_x"\n[pads.odd]\nname = "Odd*"\nsticks.invert_x = true'
    lines = run(
        config,
        Plug(0, "a", Identity("Odd pad"), 1, {"left_x": 1.0}),
        Plug(0, "b", Identity("Plain pad"), 2, {"left_x": 1.0}),
    )
    values = [(line.player, line.value) for line in lines if isinstance(line, AxisChange)]
    assert values[:2] == [(1, -1.0), (2, 1.0)]


def test_a_reload_closes_by_the_old_table_before_it_sends_the_new():
    lines = run(
        JUMP,
        Plug(0, "a", Identity("A"), 1),
        Report(10 * MS, "a", {"south": 1.0}),
        Reconfigure(100 * MS, 'actions.hop = "south"'),
    )
    closing, change = lines[-2:]
    assert (closing.action, closing.reason) == ("jump", "reloaded")
    assert isinstance(change, TableChange)
    assert [action.name for action in change.table.actions] == ["hop"]


def test_a_reload_may_not_change_the_tick_rate():
    with pytest.raises(InputError, match="tick_hz"):
        run(JUMP, Reconfigure(100 * MS, "tick_hz = 30\n" + JUMP))


def test_one_late_barrier_gives_the_lines_of_one_on_every_tick():
    config = parse_config('axes.move = "left_stick"\n' + JUMP, "test.toml")
    events = parse_script("10ms tap south\n20ms set left_x 1\n90ms set left_x -0.5", "s", config)
    once, always = Runner(config), Runner(config)
    for event in events:
        once.play(event)
        always.play(event)
    lines = [line for n in range(61) for line in always.play(Barrier(tick_time_ns(n, 60)))]
    assert len(lines) > 4
    assert once.play(Barrier(1000 * MS)) == lines
