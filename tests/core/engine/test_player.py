"""Several pads, stalls, ids, a lost game, and when a player needs a tick."""

import pytest

from inputd.core.config.builtin import BUILTIN_TEXT
from inputd.core.engine.deferred import MAX_DEFERRED
from inputd.core.events import GameLost, Reading, Unplug
from inputd_protocol import commands as c
from inputd_protocol.lines import Edge, EdgeKind, Paused, Rebound
from tests.support.driven import Driven, press, release, words
from tests.support.play import play

JUMP = 'actions.jump = ["south", "east"]'
ROLL = 'actions.roll = { bind = "east", duration = "open" }'


def test_edges_carry_the_times_of_their_tick_and_their_press():
    lines = Driven(BUILTIN_TEXT).at(6, press("west", time_ns=91_000_000))
    stamp = 6, 100_000_000, 1, "attack"
    assert lines == [
        Edge(*stamp, EdgeKind.BEGIN, 1, 91_000_000, control="west"),
        Edge(*stamp, EdgeKind.TRIGGER, 1, 91_000_000, 0, 1.0, {"move": (0.0, 0.0)}, control="west"),
    ]


def test_one_report_that_swaps_bindings_is_one_stroke():
    pad = Driven(JUMP)
    pad.at(1, press("south"))
    swap = Reading(0, "one", {"south": 0.0, "east": 1.0}, ("east",), ("south",))
    assert pad.edges(5, swap) == []
    assert pad.edges(9, release("east")) == ["9 jump end"]


def test_strength_is_the_peak_over_all_bindings_of_the_stroke():
    pad = Driven('actions.shot = { bind = ["lt", "rt"], trigger = "release" }')
    pad.at(1, Reading(0, "one", {"left_trigger": 0.9}, ("left_trigger",)))
    pad.at(2, Reading(0, "one", {"right_trigger": 0.6}, ("right_trigger",)))
    pad.at(3, release("left_trigger"))
    assert pad.at(4, release("right_trigger"))[0].strength == 0.9


def test_stroke_that_another_pad_holds_survives_an_unplug():
    pad = Driven(JUMP)
    pad.at(1, press("south"), press("south", pad="two"))
    assert pad.edges(5, Unplug(0, "one")) == []
    assert pad.edges(9, release("south", pad="two")) == ["9 jump end"]


def test_unplug_voids_a_buffered_stroke_of_that_pad_only():
    pad = Driven(f'{ROLL}\nactions.hit = {{ bind = "west", blocked_by = "roll" }}')
    pad.at(1, press("east"), press("west", pad="two"), release("west", pad="two"))
    assert pad.edges(2, Unplug(0, "one")) == []
    assert pad.edges(3, Unplug(0, "two")) == ["3 hit missed unplugged"]


def test_chord_may_span_two_pads_and_goes_with_either():
    pad = Driven('actions.throw = "west+south"')
    both = press("west"), press("south", pad="two")
    assert pad.edges(1, *both) == ["1 throw begin", "1 throw trigger"]
    assert pad.edges(5, Unplug(0, "two")) == ["5 throw interrupt unplugged"]


def test_stale_press_is_missed_and_a_stale_release_counts():
    pad = Driven(JUMP)
    pad.at(1, press("south"))
    stalled = release("south", stale=True), press("south", stale=True)
    assert pad.edges(5, *stalled) == ["5 jump missed stale", "5 jump end"]
    assert pad.edges(9, release("south")) == []


def test_stale_press_replaces_no_buffered_one():
    pad = Driven('actions.hit = { bind = "west", duration = "5t" }')
    pad.at(1, press("west"), release("west"))
    pad.at(2, press("west"), release("west"))
    assert pad.edges(3, press("west", stale=True)) == ["3 hit missed stale"]
    assert pad.edges(6) == ["6 hit end", "6 hit begin", "6 hit trigger"]


def test_stale_press_is_no_step_of_a_sequence():
    pad = Driven('actions.dash.sequence = ["east", "east"]')
    pad.at(1, press("east", stale=True), release("east", stale=True))
    assert pad.edges(2, press("east")) == []


def test_stale_press_does_not_answer_a_listen():
    pad = Driven(JUMP)
    assert pad.at(1, press("north", stale=True), commands=[c.Listen("jump")]) == []
    assert [line.bind for line in pad.at(2, press("west"))] == [("west",)]


@pytest.mark.parametrize(
    ("push", "heard"),
    [
        ("left_x 1", "left_stick_right"),
        ("left_x -1", "left_stick_left"),
        ("right_y 1", "right_stick_down"),
    ],
)
def test_listen_names_a_stick_by_its_direction(push, heard):
    lines = play(JUMP, f"1t listen jump\n2t set {push}")
    assert [line.bind for line in lines if isinstance(line, Rebound)] == [(heard,)]


@pytest.mark.parametrize(
    ("pressed", "others"),
    [
        ("north west", ["west"]),
        ("key_left_ctrl key_ctrl west", ["west"]),
        ("key_ctrl key_left_ctrl", []),
        ("key_left_ctrl key_ctrl key_right_ctrl", ["key_right_ctrl"]),
        ("left_x left_stick_right left_stick_up", ["left_stick_up"]),
    ],
)
def test_press_that_is_heard_takes_only_itself_under_all_its_names(pressed, others):
    controls = [each for each in pressed.split() if each != "left_x"]
    pad = Driven(JUMP + "".join(f'\nactions.{each} = "{each}"' for each in controls))
    edges = pad.edges(1, press(*pressed.split()), commands=[c.Listen("jump")])
    assert edges == [f"1 {each} {kind}" for each in others for kind in ("begin", "trigger")]


@pytest.mark.parametrize(
    "bind", [("@throw",), ("@punch",), tuple(f"button_{number}" for number in range(16))]
)
def test_rebind_that_makes_a_cycle_or_too_many_chords_is_refused_and_the_game_is_told(bind):
    pad = Driven("""
        actions.punch = "west"
        actions.kick = ["south", "east", "lb", "rb", "lt"]
        actions.throw = "@punch+@kick"
    """)
    warning, told = pad.at(1, commands=[c.Rebind("punch", bind)])
    assert warning.text.startswith('"punch" was not rebound: ')
    assert told.bind == ("west",)
    assert pad.edges(2, press("west", "south")) == ["2 throw begin", "2 throw trigger"]


def test_losing_the_game_undoes_rebinds_that_could_not_be_undone_one_by_one():
    pad = Driven('actions.a = "@b"\nactions.b = "west"')
    pad.at(1, commands=[c.Rebind("a", ("south",)), c.Rebind("b", ("@a",))])
    assert pad.player.keymap.chosen_controls == {"south"}
    assert [line.bind for line in pad.at(2, commands=[GameLost(0, 1)])] == [("@b",), ("west",)]


def test_listen_hears_no_control_that_a_config_could_not_bind():
    pad = Driven(JUMP)
    assert pad.at(1, press("dpad"), press("pedal"), commands=[c.Listen("jump")]) == []
    assert [line.bind for line in pad.at(2, press("west"))] == [("west",)]


def test_late_command_does_not_hit_the_next_activation():
    pad = Driven(ROLL)
    pad.at(1, press("east"), release("east"))
    pad.at(5, press("east"), commands=[c.Finish("roll", 1)])
    assert pad.edges(6, commands=[c.Finish("roll", 1), c.Interrupt("roll", 1)]) == []
    assert pad.edges(7, commands=[c.Finish("roll", 2)]) == ["7 roll end game"]


@pytest.mark.parametrize(
    "command",
    [
        *(c.Flag("nope", True), c.Finish("nope"), c.Trigger("roll"), c.Context("nope")),
        *(c.Rebind("nope", ("south",)), c.Listen("nope")),
        *(c.Pause(-1), c.Pause(0), c.Pause(2**63), c.Capture(False)),
        c.Finish("roll", at_tick=2**63),
    ],
    ids=repr,
)
def test_command_that_applies_to_nothing_does_nothing(command):
    pad = Driven(f'{ROLL}\nactions.jump = "south"')
    pad.at(1, press("east"))
    lines = pad.at(2, press("south"), commands=[command])
    assert (len(lines), words(lines)) == (2, ["2 jump begin", "2 jump trigger"])
    assert pad.player.next_tick is None


def test_timed_commands_come_before_those_that_arrive_on_their_tick():
    pad = Driven(ROLL)
    pad.at(1, press("east"), commands=[c.Finish("roll", at_tick=9), c.Interrupt("roll", at_tick=9)])
    assert pad.edges(9, commands=[c.Interrupt("roll")]) == ["9 roll end game"]


def test_timed_commands_past_the_limit_are_dropped():
    pad = Driven(ROLL)
    pad.at(1, commands=[c.Pause(1, at_tick=5)] * (MAX_DEFERRED + 9))
    assert len(pad.at(5)) == MAX_DEFERRED


def test_pause_and_rebind_are_told_to_the_game():
    pad = Driven(JUMP)
    lines = pad.at(6, commands=[c.Pause(4), c.Rebind("jump", ("LB + A", "y")), c.Listen("jump")])
    stamp = 6, 100_000_000, 1
    assert lines == [Paused(*stamp, 4), Rebound(*stamp, "jump", ("left_shoulder+south", "north"))]
    assert [line.bind for line in pad.at(7, press("west"))] == [("west",)]


def test_lost_game_abandons_open_actions_and_leaves_the_rest():
    pad = Driven(f'{ROLL}\nactions.run = "south"')
    pad.at(1, press("east", "south"))
    assert pad.edges(5, commands=[GameLost(0, 1)]) == ["5 roll interrupt abandoned"]


def test_lost_game_undoes_all_that_it_had_set():
    pad = Driven("""
        contexts = ["foot", "menu"]
        flags.grounded = true
        actions.jump = { bind = "south", requires = "grounded", context = "foot" }
    """)
    settings = [c.Flag("grounded", False), c.Capture(True), c.Context("menu"), c.Pause(99)]
    settings += [c.Rebind("jump", ("north",)), c.Listen("jump"), c.Capture(True, at_tick=7)]
    pad.at(1, commands=settings)
    paused, rebound = pad.at(5, commands=[GameLost(0, 1)])
    assert (paused.ticks, rebound.bind) == (0, ("south",))
    assert pad.edges(9, press("south")) == ["9 jump begin", "9 jump trigger"]


@pytest.mark.parametrize(
    ("settings", "next_tick"),
    [
        ("", None),
        (', duration = "open"', None),
        (', trigger = "release"', None),
        (', resume = true, requires = "on"', None),
        (', trigger = "hold", requires = "!on"', None),
        (', duration = "18t"', 19),
        (', trigger = "hold"', 25),
        (', trigger = "release", max_charge = "30t"', 31),
        (', trigger = "repeat"', 19),
        (', requires = "!on"', 10),
    ],
)
def test_player_asks_only_for_the_tick_of_its_next_timer(settings, next_tick):
    pad = Driven(f'flags.on = true\nactions.act = {{ bind = "south"{settings} }}')
    pad.at(1, press("south"))
    assert pad.player.next_tick == next_tick


def test_cooling_down_needs_no_tick():
    pad = Driven('actions.dash = { bind = "east", duration = "2t", cooldown = "1s" }')
    pad.at(1, press("east"))
    assert pad.edges(3) == ["3 dash end"]
    assert pad.player.next_tick is None


def test_held_repeat_is_settled_only_once_other_timers_have_run_out():
    pad = Driven("""
        actions.fire = { bind = "west", trigger = "repeat", repeat_delay = 0, duration = "9t" }
        actions.dash = { bind = "east", duration = "30t" }
    """)
    pad.at(1, press("west", "east"))
    pad.at(30)
    assert not pad.player.settled
    pad.at(31)
    assert pad.player.settled
    assert pad.player.next_tick is not None
