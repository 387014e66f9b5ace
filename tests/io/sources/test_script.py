import random

import pytest

from inputd.core.commands import parsed
from inputd.core.config import parse_config
from inputd.core.events import Order, Plug, Report, Unplug
from inputd.errors import InputError
from inputd.io.sources.script.parse import MAX_LINES, ScriptedPads, parse_script
from inputd.io.sources.script.steps import StepReader
from inputd_protocol import commands

CONFIG = parse_config(
    """
    contexts = ["on_foot", "menu"]
    flags.grounded = true
    actions = { jump = "south", Roll = "east", at = "west", 'big  "#1" + 5 s' = "north" }
    """,
    "test.toml",
)
MS = 1_000_000


def parse(text):
    return parse_script(text, "test.script", CONFIG)


def reports(text):
    return [(each.time_ns / MS, each.values) for each in parse(text) if isinstance(each, Report)]


@pytest.mark.parametrize(
    ("time", "time_ns"),
    [
        ("0", 0),
        ("150ms", 150 * MS),
        ("150 ms", 150 * MS),
        ("150\tMS", 150 * MS),
        ("16.5ms", 16_500_000),
        ("0.05s", 50 * MS),
        (".5s", 500 * MS),
        ("2.s", 2000 * MS),
        ("1t", 16_666_666),
        ("1.5t", 25 * MS),
        ("12f", 200 * MS),
        ("+ 5ms", 5 * MS),
        ("0.0000019ms", 1),
        ("86400s", 86_400_000 * MS),
    ],
)
def test_a_time_is_read_exactly(time, time_ns):
    assert parse(f"{time} clear") == [Order(time_ns, 1, commands.Clear())]


def test_relative_times_add_up_without_rounding():
    assert parse("+1t clear\n" * 6000)[-1].time_ns == 100_000 * MS


def test_a_relative_time_counts_from_the_line_before_and_not_from_the_end_of_its_tap():
    times = [time for time, _ in reports("1s tap south\n# a comment\n\n+10ms p2 press east")]
    assert times == [1000, 1010, 1050]


def test_a_tap_lasts_50_ms_unless_told():
    assert reports("0 tap south\n1s tap east 5 ms") == [
        (0, {"south": 1}),
        (50, {"south": 0}),
        (1000, {"east": 1}),
        (1005, {"east": 0}),
    ]


def test_a_tap_of_no_length_is_a_press_and_then_a_release():
    assert reports("0 tap south 0") == [(0, {"south": 1}), (0, {"south": 0})]


def test_case_tabs_and_aliases_change_nothing():
    clean = parse("100ms p2 tap south 5ms\n1s flag grounded off\n2s finish Roll at 3s")
    assert parse("\t100MS\tP2  TAP\tA 5MS #\n1S FLAG GROUNDED OFF \n2S FINISH ROLL AT 3 S") == clean


def test_steps_of_equal_time_keep_the_order_of_their_lines():
    text = "1s release south\n0 press south\n1s press south\n1s press east"
    assert [values for _, values in reports(text)][1:] == [{"south": 0}, {"south": 1}, {"east": 1}]


def test_lines_may_come_in_any_order_even_where_one_tap_ends_as_the_next_begins():
    lines = [f"{tick}t tap south 1t" for tick in range(30)]
    assert parse("\n".join(random.Random(1).sample(lines, 30))) == parse("\n".join(lines))


@pytest.mark.parametrize(
    ("step", "values"),
    [
        ("press left_stick_up", {"left_y": -1}),
        ("press right_stick_right", {"right_x": 1}),
        ("press axis_2_negative", {"axis_2": -1}),
        ("press lb south", {"left_shoulder": 1, "south": 1}),
        ("press lb + south", {"left_shoulder": 1, "south": 1}),
        ("press key_left_ctrl", {"key_left_ctrl": 1, "key_ctrl": 1}),
        ("set left_x -1 left_y 2.5e-1", {"left_x": -1, "left_y": 0.25}),
        ("set left_x +.5", {"left_x": 0.5}),
        ("set left_stick_left 0.7", {"left_x": -0.7}),
        ("set rt 0.5", {"right_trigger": 0.5}),
    ],
)
def test_a_step_is_one_report_as_a_pad_would_send_it(step, values):
    assert reports(f"0 {step}") == [(0, values)]


def test_letting_go_of_left_leaves_a_stick_that_has_moved_right():
    assert reports("0 tap left_stick_left\n30ms tap left_stick_right") == [
        (0, {"left_x": -1}),
        (30, {"left_x": 1}),
        (80, {"left_x": 0}),
    ]


def test_a_modifier_stays_down_while_either_of_its_keys_is():
    text = "0 press key_left_alt key_right_alt\n1s release key_left_alt\n2s release key_right_alt"
    assert [values["key_alt"] for _, values in reports(text)] == [1, 1, 0]


def test_a_pad_is_plugged_in_before_its_first_input_and_again_after_an_unplug():
    events = parse("0 unplug\n1s p2 press south\n2s p2 unplug\n3s p2 clear\n4s p2 press south")
    assert [type(event) for event in events] == [Plug, Report, Unplug, Order, Plug, Report]
    assert (events[0].player, events[4].time_ns) == (2, 4000 * MS)


def test_the_end_of_a_tap_does_not_plug_its_pad_back_in():
    assert [type(event) for event in parse("0 tap south 1s\n5ms unplug")] == [Plug, Report, Unplug]


@pytest.mark.parametrize(
    ("step", "command"),
    [
        ("flag grounded on", commands.Flag("grounded", True)),
        ("trigger jump", commands.Trigger("jump")),
        ("finish jump", commands.Finish("jump")),
        ("interrupt jump", commands.Interrupt("jump")),
        ("clear", commands.Clear()),
        ("capture off", commands.Capture(False)),
        ("context menu", commands.Context("menu")),
        ("pause 4t", commands.Pause(4)),
        ("pause 51 ms", commands.Pause(4)),
        ("pause 0", commands.Pause(0)),
        ("rebind jump y lb + a", parsed(commands.Rebind("jump", ("north", "left_shoulder+south")))),
        ("rebind jump", parsed(commands.Rebind("jump", None))),
        ("listen jump", commands.Listen("jump")),
        ("listen", commands.Listen(None)),
        ("finish jump at 90t", commands.Finish("jump", at_tick=90)),
        ("finish jump at 1501ms", commands.Finish("jump", at_tick=91)),
        ("finish jump at +18t", commands.Finish("jump", at_tick=78)),
        ("finish jump at + 18 t", commands.Finish("jump", at_tick=78)),
        ("pause 50 ms at 2 s", commands.Pause(3, at_tick=120)),
        (r'finish "big  \"#1\" + 5 s" # "it', commands.Finish('big  "#1" + 5 s')),
        ('finish "jump" at 2 s', commands.Finish("jump", at_tick=120)),
        ("finish at", commands.Finish("at")),
        ("finish at at 2s", commands.Finish("at", at_tick=120)),
    ],
)
def test_every_command_can_be_written(step, command):
    assert parse(f"1s p3 {step}") == [Order(1000 * MS, 3, command)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("100 press south", "needs a unit"),
        ("press south", '"press" is not a time'),
        ("-5ms press south", "not a time"),
        ("1,5s press south", "not a time"),
        ("999999999s press south", "limit of 24 hours"),
        ("+86400s press south", "limit of 24 hours"),
        ("1s", "needs a verb"),
        ("1s p2", "needs a verb"),
        ("1s p0 press south", "p1 to p64"),
        ("1s p65 press south", "p1 to p64"),
        ("1s prss south", 'Did you mean "press"'),
        ("1s press", "name a control"),
        ("1s press suoth", 'Did you mean "south"'),
        ("1s press dpad", "such as dpad_up"),
        ("1s tap south 5", "needs a unit"),
        ("1s tap south -5ms", "not a time"),
        ("1s tap south 999999999s", "limit of 24 hours"),
        ("1s set left_x", "each with a value"),
        ("1s set left_x 1.01", "from -1 to 1"),
        ("1s set left_x nan", "from -1 to 1"),
        ("1s set left_x 1e999", "from -1 to 1"),
        ("1s set left_x 0,5", "from -1 to 1"),
        ("1s set left_trigger -0.1", "from 0 to 1"),
        ("1s unplug p2", "before it"),
        ("1s flag groundd on", 'Did you mean "grounded"'),
        ("1s flag grounded maybe", "on or off"),
        ("1s flag grounded", "flag NAME on|off"),
        ("1s finish jmup", 'Did you mean "jump"'),
        ('1s finish "jump', 'Did you mean "jump"'),
        ("1s context car", 'no context "car"'),
        ("1s rebind jump suoth", 'Did you mean "south"'),
        ("1s clear at 5", "needs a unit"),
        ("1s press \x1b[2J", r'"\x1b[2J"'),
        pytest.param("#" * 70_000, "longer than the limit", id="long"),
    ],
)
def test_a_mistake_is_named_with_its_line(line, cause):
    with pytest.raises(InputError) as raised:
        parse(f"1s clear\n\n{line}\n")
    assert raised.value.place == "test.script:3"
    assert cause in str(raised.value)


def test_a_script_of_too_many_lines_is_refused():
    with pytest.raises(InputError, match="1,000,000 lines"):
        parse("+1t tap south\n" * (MAX_LINES + 1))


def test_lines_can_be_read_one_at_a_time_and_a_bad_one_moves_no_time():
    reader, pads = StepReader("standard input", CONFIG.table), ScriptedPads()
    steps = reader.read("1s press south")
    with pytest.raises(InputError, match="standard input:2"):
        reader.read("+5s press suoth")
    steps += reader.read("+1s release south")
    events = [event for step in steps for event in pads.play(step)]
    assert events == parse("1s press south\n2s release south")
