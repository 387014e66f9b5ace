import pytest
from hypothesis import given
from hypothesis import strategies as st

from inputd.core.config.devices import Stick, Sticks
from inputd.core.events import Identity, Plug, Reading, Report
from inputd.core.filters import PadFilter
from tests.support.sticks import MS, run_filter


def plugged(sticks=None, **found):
    return PadFilter(Plug(0, "pad", Identity("Pad"), 1, found), sticks or Sticks(), {})


def reports(*values):
    return [Report((number + 1) * MS, "pad", each) for number, each in enumerate(values)]


def changes(readings):
    return [
        word
        for reading in readings
        for word in (*(f"-{x}" for x in reading.released), *(f"+{x}" for x in reading.pressed))
    ]


def test_tap_inside_one_tick_gives_a_press_and_a_release():
    assert plugged().step(16 * MS, reports({"south": 1.0}, {"south": 0.0})) == [
        Reading(1 * MS, "pad", {"south": 1.0}, pressed=("south",)),
        Reading(2 * MS, "pad", {"south": 0.0}, released=("south",)),
    ]


def test_repeated_value_presses_nothing_twice():
    assert len(plugged().step(16 * MS, reports({"south": 1.0}, {"south": 1.0}))) == 1


def test_analog_control_goes_down_at_a_half_and_up_below_three_eighths():
    pulls = (0.499, 0.5, 0.375, 0.6, 0.374, 0.499)
    readings = plugged().step(16 * MS, reports(*({"left_trigger": pull} for pull in pulls)))
    assert [changes([each]) for each in readings] == [
        *([], ["+left_trigger"], [], [], ["-left_trigger"], [])
    ]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("axis", "value", "direction"),
    [("x", 1.0, "right"), ("x", -1.0, "left"), ("y", 1.0, "down"), ("y", -1.0, "up")],
)
def test_stick_presses_its_direction_and_on_the_positive_half_its_axis(
    side, axis, value, direction
):
    axis, direction = f"{side}_{axis}", f"{side}_stick_{direction}"
    (reading,) = plugged().step(16 * MS, reports({axis: value}))
    assert reading.values == {axis: value, direction: 1.0}
    assert set(reading.pressed) == ({axis, direction} if value > 0 else {direction})


def test_raw_axis_has_a_negative_half_and_neither_deadzone_nor_bounce():
    moves = reports({"axis_2": 0.05}, {"axis_2": 1.0}, {"axis_2": -0.6})
    readings = plugged().step(16 * MS, moves)
    assert readings[0].values == {"axis_2": 0.05}
    assert readings[2].values == {"axis_2": -0.6, "axis_2_negative": 0.6}
    assert changes(readings) == ["+axis_2", "-axis_2", "+axis_2_negative"]


def test_jitter_inside_the_deadzone_gives_no_reading():
    jitter = reports({"left_x": 0.1}, {"left_y": -0.1}, {"left_x": -0.05, "right_y": 0.15})
    assert plugged().step(16 * MS, jitter) == []


def test_pad_reads_as_it_was_found_but_presses_nothing():
    pad = plugged(left_x=-1.0, right_trigger=0.8)
    assert pad.next_ns == 0
    values = {"left_x": -1.0, "left_stick_left": 1.0, "right_trigger": 0.8}
    assert pad.step(0, []) == [Reading(0, "pad", values)]
    assert pad.next_ns is None


def test_control_found_down_needs_a_fresh_press():
    pulls = reports(*({"right_trigger": pull} for pull in (0.4, 1.0, 0.0, 1.0, 0.0)))
    readings = plugged(right_trigger=0.8).step(16 * MS, pulls)
    assert changes(readings) == ["+right_trigger", "-right_trigger"]
    assert readings[-2].pressed == ("right_trigger",)


def test_stale_report_stays_stale_even_when_it_is_shown_late():
    pad = plugged(left_x=1.0)
    pad.step(0, [])
    readings = pad.step(50 * MS, [Report(MS, "pad", {"south": 1.0, "left_x": -0.7}, stale=True)])
    assert changes(readings) == ["+south", "+left_stick_left"]
    assert [reading.stale for reading in readings] == [True, True]


def test_report_stamped_backwards_keeps_its_place():
    tap = [Report(5 * MS, "pad", {"south": 1.0}), Report(4 * MS, "pad", {"south": 0.0})]
    assert [reading.time_ns for reading in plugged().step(16 * MS, tap)] == [5 * MS, 5 * MS]


def test_new_settings_apply_to_a_still_stick_and_press_nothing():
    pad = plugged()
    pad.step(16 * MS, reports({"left_y": -1.0}))
    pad.configure(Sticks(left=Stick(invert_y=True)), {})
    assert pad.next_ns <= 16 * MS
    (reading,) = pad.step(33 * MS, [])
    assert reading.values == {"left_y": 1.0, "left_stick_up": 0.0, "left_stick_down": 1.0}
    assert changes([reading]) == ["-left_stick_up"]
    assert pad.next_ns is None


def test_reload_that_leaves_a_stick_alone_keeps_hiding_its_swing():
    pad = plugged()
    pad.step(16 * MS, reports({"left_x": 1.0}, {"left_x": -0.7}))
    pad.configure(Sticks(right=Stick(curve=2.0)), {})
    assert pad.step(20 * MS, []) == []


signed = st.sampled_from([-1.0, -0.7, -0.3, 0.0, 0.1, 0.6, 1.0]) | st.floats(-1, 1)
controls = st.sampled_from(["left_x", "left_y", "right_x", "axis_0"])
values = st.dictionaries(controls, signed, min_size=1) | st.fixed_dictionaries(
    {"south": st.sampled_from([0.0, 1.0])}
)
gaps_ns = st.sampled_from([-MS, 0, MS, 4 * MS, 8 * MS, 17 * MS, 20 * MS, 300 * MS])
settings = st.builds(
    Stick,
    deadzone=st.sampled_from([0.0, 0.15]),
    bounce=st.sampled_from(["auto", "jump", "off"]),
    invert_x=st.booleans(),
    curve=st.sampled_from([0.1, 1.0, 10.0]),
    center=st.sampled_from([(0.0, 0.0), (0.22, -0.9)]),
)
sticks = st.builds(Sticks, settings, settings)
tick_rates = st.sampled_from([7, 60, 240])


@st.composite
def plays(draw):
    time_ns, play = 0, []
    for gap_ns, each in draw(st.lists(st.tuples(gaps_ns, values), max_size=15)):
        time_ns = max(0, time_ns + gap_ns)
        play.append(Report(time_ns, "pad", each))
    return play


@given(plays(), sticks, values, tick_rates)
def test_extra_steps_change_nothing(play, sticks, found, tick_hz):
    when_needed = run_filter(play, sticks, found=found, tick_hz=tick_hz)
    assert when_needed == run_filter(play, sticks, found=found, tick_hz=tick_hz, every_tick=True)


@given(plays(), values)
def test_auto_does_not_depend_on_the_tick_rate(play, found):
    at_60_hz = run_filter(play, Sticks(), found=found)
    assert at_60_hz == run_filter(play, Sticks(), found=found, tick_hz=1000)


@given(plays(), sticks, values, tick_rates)
def test_readings_are_in_order_and_range_and_presses_alternate_with_releases(
    play, sticks, found, tick_hz
):
    down, latest_ns = set(), 0
    for reading in run_filter(play, sticks, found=found, tick_hz=tick_hz):
        assert reading.time_ns >= latest_ns
        assert all(-1 <= value <= 1 for value in reading.values.values())
        assert down.isdisjoint(reading.pressed)
        assert down.issuperset(reading.released)
        down ^= {*reading.pressed, *reading.released}
        latest_ns = reading.time_ns


@given(plays(), st.sampled_from(["auto", "jump"]), tick_rates)
def test_no_rule_hides_where_a_stick_stays(play, rule, tick_hz):
    def final(bounce):
        stick = Stick(bounce=bounce)
        readings = run_filter(play, Sticks(stick, stick), tick_hz=tick_hz)
        last = {name: value for each in readings for name, value in each.values.items()}
        return {name: value for name, value in last.items() if value}

    assert final(rule) == final("off")
