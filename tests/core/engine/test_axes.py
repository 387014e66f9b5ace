import pytest

from inputd.core.events import Unplug
from inputd_protocol.lines import AxisChange, Edge
from tests.support.driven import Driven, press, release
from tests.support.play import play

MOVE = 'sticks = { deadzone = 0, outer = 1, bounce = "off" }\naxes.move = ["left_stick", "dpad"]\n'
KEYS = '{ left = "key_a", right = "key_d", up = "key_w", down = "key_s" }'


def changes(config, script):
    lines = play(config, script.replace(";", "\n"))
    return [(line.tick, line.value) for line in lines if isinstance(line, AxisChange)]


def test_strongest_binding_wins():
    script = "1t set left_x 0.5; 2t press dpad_up; 3t set left_x 0.6; 4t release dpad_up"
    assert changes(MOVE, script) == [(1, (0.5, 0.0)), (2, (0.0, -1.0)), (4, (0.6, 0.0))]


def test_diagonal_of_the_dpad_is_no_longer_than_the_stick_can_be():
    assert changes(MOVE, "1t press dpad_up dpad_left") == [(1, (-0.7071, -0.7071))]


def test_move_that_is_undone_within_a_tick_gives_no_line():
    assert changes(MOVE, "102ms tap dpad_up 3ms") == []


def test_value_that_rounds_to_nothing_is_not_negative_zero():
    assert str(changes(MOVE, "1t set left_x -0.00001 left_y 0.5")) == "[(1, (0.0, 0.5))]"


@pytest.mark.parametrize(
    ("bind", "script", "value"),
    [
        ('"left_y"', "set left_y -1", -1.0),
        ('"right_trigger"', "set right_trigger 0.25", 0.25),
        ('"axis_2"', "set axis_2 -0.25", -0.25),
        ('{ bind = { negative = "lt", positive = "rt" } }', "set lt 0.75 rt 0.25", -0.5),
    ],
)
def test_one_dimension_gives_a_number(bind, script, value):
    assert changes(f"axes.it = {bind}", f"1t {script}") == [(1, value)]


@pytest.mark.parametrize(("rule", "both"), [("neutral", 0.0), ("last", 1.0)])
def test_opposite_keys_are_resolved_by_the_rule(rule, both):
    config = f'axes.move = {{ bind = {KEYS}, opposites = "{rule}" }}'
    script = "1t press key_a; 2t press key_d; 3t release key_d"
    assert changes(config, script) == [(1, (-1.0, 0.0)), (2, (both, 0.0)), (3, (-1.0, 0.0))]


def test_axes_read_zero_up_to_and_including_the_tick_on_which_a_capture_ends():
    script = "1t press dpad_up; 3t capture on; 9t capture off"
    assert changes(MOVE, script) == [(1, (0.0, -1.0)), (3, (0.0, 0.0)), (10, (0.0, -1.0))]


def test_axis_reads_zero_outside_its_context():
    config = 'contexts = ["foot", "car"]\naxes.steer = { bind = "left_x", context = "car" }'
    script = "1t set left_x 1; 3t context car; 9t context foot"
    assert changes(config, script) == [(3, 1.0), (9, 0.0)]


def test_axes_go_on_in_a_pause():
    assert changes(MOVE, "1t pause 9t; 3t press dpad_up") == [(3, (0.0, -1.0))]


@pytest.mark.parametrize("cause", ["release north", "trigger shot"])
def test_trigger_carries_the_axes_of_its_own_tick(cause):
    config = MOVE + 'actions.shot = { bind = "north", trigger = "release" }'
    lines = play(config, f"1t press north\n5t {cause}\n5t press dpad_left\n6t release dpad_left")
    (trigger,) = (line for line in lines if isinstance(line, Edge) and line.kind == "trigger")
    assert trigger.axes == {"move": (-1.0, 0.0)}


def test_line_has_the_time_of_the_input_that_moved_the_axis():
    (line,) = Driven(MOVE).at(1, press("dpad_up", time_ns=5), release("north", time_ns=9))
    assert line.input_ns == 5


def test_other_pad_takes_over_when_one_is_unplugged():
    pad = Driven(MOVE)
    pad.at(1, press("dpad_up"), press("dpad_down", pad="two"))
    assert [line.value for line in pad.at(2, Unplug(0, "one"))] == [(0.0, 1.0)]
    assert [line.value for line in pad.at(3, Unplug(0, "two"))] == [(0.0, 0.0)]


@pytest.mark.parametrize(
    ("opposites", "pressed", "value"),
    [
        ('"last"', "dpad_left key_d", (1, 0)),
        ('"last"', "key_d dpad_left", (-1, 0)),
        ('"last"', "dpad_left dpad_up key_d", (0.7071, -0.7071)),
        ('"first"', "key_d dpad_left", (1, 0)),
        ('"first"', "key_s key_w", (0, 1)),
        ('"neutral"', "dpad_left key_d", (0, 0)),
        ('"up"', "dpad_up key_s key_a key_d", (0, -1)),
        ('"up"', "key_s key_w", (0, -1)),
        ('{ x = "last" }', "key_a key_w dpad_down dpad_right", (1, 0)),
        ('"last"', "left_stick_left key_d", (-1, 0)),  # a stick is no button
    ],
)
def test_opposites_are_settled_across_bindings_and_devices(opposites, pressed, value):
    pad = Driven(
        f'axes.move = {{ bind = ["left_stick", "dpad", {KEYS}], opposites = {opposites} }}'
    )
    presses = [press(each, pad="keys" if "key" in each else "one") for each in pressed.split()]
    assert [line.value for line in pad.at(2, *presses)] == ([value] if any(value) else [])
