import pytest
from msgspec.structs import replace

from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.device import AxisRange
from tests.support.devices import (
    BYTE,
    FLIGHT_STICK,
    FLIGHT_STICK_GUID,
    KEYBOARD,
    XBOX,
    Bench,
    device,
)

KEY_A, KEY_S, LEFT_CTRL, RIGHT_CTRL = 30, 31, 29, 97


def with_axis(code, span):
    return replace(XBOX, axes={**XBOX.axes, code: span})


def test_a_report_gives_what_it_changed_all_at_once():
    translator = Bench(XBOX).translator
    for event in ((EV_KEY, 304, 1), (EV_ABS, 0, 32767), (EV_ABS, 1, 0), (4, 4, 589825)):
        translator.feed(*event)
    assert translator.flush() == {"south": 1.0, "left_x": 1.0}
    assert translator.flush() == {}


def test_the_first_flush_tells_how_the_pad_was_found():
    assert Bench(with_axis(3, AxisRange(-32768, 32767, -8192))).found == {"right_x": -0.25}


def test_a_pad_that_has_not_reported_yet_is_found_at_rest():
    silent = replace(XBOX, axes=dict.fromkeys(range(6), AxisRange(0, 65535, 0)))
    assert Bench(silent).found == {}


def test_auto_repeat_is_no_press():
    bench = Bench(XBOX)
    assert [bench.key(304, value) for value in (2, 1, 2, 0)] == [{}, {"south": 1}, {}, {"south": 0}]


def test_a_hat_that_jumps_across_releases_one_way_and_presses_the_other():
    bench = Bench(XBOX)
    bench.axis(16, -1)
    assert bench.axis(16, 1) == {"dpad_left": 0.0, "dpad_right": 1.0}


@pytest.mark.parametrize(
    ("low", "middle", "high"), [(-32768, 0, 32767), (0, 128, 255), (0, 32768, 65535), (-1, 0, 1)]
)
def test_a_stick_reaches_both_ends_and_is_exactly_0_between(low, middle, high):
    bench = Bench(with_axis(0, AxisRange(low, high)))
    readings = [bench.axis(0, raw)["left_x"] for raw in (low, middle, high, low - 9, high + 9)]
    assert readings == [-1, 0, 1, -1, 1]


def test_flat_is_not_taken_for_a_deadzone():
    assert Bench(with_axis(0, AxisRange(-100, 100, 0, flat=50))).axis(0, 10) == {"left_x": 0.1}


@pytest.mark.parametrize("span", [AxisRange(0, 0, 0), AxisRange(5, 5, 5), AxisRange(9, -9, 1)])
@pytest.mark.parametrize("code", [0, 2, 16])
def test_an_axis_with_an_empty_range_stays_at_0(code, span):
    bench = Bench(with_axis(code, span), bound=[f"axis_{code}"])
    assert bench.found == bench.axis(code, 100) == bench.axis(code, -100) == {}


def test_an_event_that_the_device_never_declared_is_ignored():
    bench = Bench(XBOX)
    assert bench.axis(9, 5) == bench.key(312) == {}


def test_a_joystick_reports_raw_controls_and_its_hat():
    bench = Bench(FLIGHT_STICK)
    assert bench.found == {"axis_3": -1.0}
    assert bench.key(291) == {"button_3": 1.0}
    assert bench.axis(5, 255) == {"axis_2": 1.0}
    assert bench.axis(17, 1) == {"dpad_down": 1.0}


def test_a_mapped_joystick_keeps_its_raw_controls_and_a_hat_that_the_line_leaves_alone():
    bench = Bench(FLIGHT_STICK, [f"{FLIGHT_STICK_GUID},Stick,a:b0"])
    assert bench.key(288) == {"south": 1.0, "button_0": 1.0}
    assert bench.axis(17, 1) == {"dpad_down": 1.0}
    assert Bench(FLIGHT_STICK, [f"{FLIGHT_STICK_GUID},Stick,a:h0.4"]).axis(17, 1) == {"south": 1.0}


def test_a_gamepad_reports_only_the_raw_controls_that_are_bound():
    bench = Bench(XBOX, bound=["button_1", "axis_0_negative"])
    assert bench.key(304) == {"south": 1.0}
    assert bench.key(305) == {"east": 1.0, "button_1": 1.0}
    assert bench.axis(0, -32768) == {"left_x": -1.0, "axis_0": -1.0}


def test_a_keyboard_gives_only_bound_keys():
    bench = Bench(KEYBOARD, bound=["key_a", "button_30"])
    assert (bench.key(KEY_A), bench.key(KEY_S)) == ({"key_a": 1.0}, {})


def test_ctrl_is_down_while_either_ctrl_is():
    bench = Bench(KEYBOARD, bound=["key_ctrl"])
    steps = ((LEFT_CTRL, 1), (RIGHT_CTRL, 1), (LEFT_CTRL, 0), (RIGHT_CTRL, 0))
    assert [bench.key(*step) for step in steps] == [{"key_ctrl": 1.0}, {}, {}, {"key_ctrl": 0.0}]


def test_a_joysticks_typing_keys_pass_only_if_bound():
    stick = device([KEY_A, KEY_S, *range(288, 292)])
    bench = Bench(stick, bound=["button_4"])
    assert (bench.key(KEY_A), bench.key(KEY_S)) == ({"button_4": 1.0}, {})


@pytest.mark.parametrize("wheel", [AxisRange(0, 65535, 0), AxisRange(-32768, 32767, 0)])
def test_a_wheel_that_has_not_reported_yet_has_no_pedal_down(wheel):
    assert Bench(device(range(288, 300), {0: wheel, 1: AxisRange(0, 255, 0)})).found == {}


def test_a_value_of_0_outside_the_range_is_no_position():
    assert Bench(device(range(288, 300), {0: BYTE, 2: AxisRange(402, 622, 0)})).found == {}
