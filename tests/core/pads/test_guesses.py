"""Devices whose drivers say little: what is guessed, and how a guess is checked."""

import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.core.pads.codes import EV_ABS, EV_KEY
from inputd.core.pads.device import AxisRange
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.layout import GUESSED
from inputd.core.pads.usage import why_unused
from tests.support.devices import BLUETOOTH, BYTE, KEYBOARD, TRIGGER, USB, WIDE, Bench, device

UNSET, AT_TOP = AxisRange(0, 255, 0), AxisRange(0, 255, 255)
OLD_DUALSHOCK = device(range(304, 318), dict.fromkeys(range(6), UNSET), (USB, 0x54C, 0x5C4, 1))


def report(bench, values):
    for code, value in values.items():
        bench.translator.feed(EV_ABS, code, value)
    return bench.translator.flush()


@pytest.mark.parametrize("count", range(3, 21))
def test_however_many_buttons_a_driver_counts_each_gives_a_control_of_its_own(count):
    keys = [*range(304, 320), *range(704, 708)][:count]
    bench = Bench(device(keys, {0: BYTE, 1: BYTE}))
    pressed = [name for code in keys for name in bench.key(code)]
    assert (bench.origin, len(pressed), len(set(pressed))) == (GUESSED, count, count)


def test_a_pad_with_eight_counted_buttons_begins_in_the_south_and_ends_with_start():
    bench = Bench(device(range(304, 312)))
    assert (bench.key(304), bench.key(311)) == ({"south": 1}, {"start": 1})


def test_the_right_stick_is_the_pair_that_rests_at_its_centre():
    bench = Bench(device(range(304, 316), dict.fromkeys(range(6), BYTE) | {2: TRIGGER, 5: TRIGGER}))
    assert bench.found == {}
    assert report(bench, {3: 255, 2: 255}) == {"right_x": 1, "left_trigger": 1}


XBOX_AXES = dict.fromkeys(range(6), BYTE) | {2: TRIGGER, 5: TRIGGER}


@pytest.mark.parametrize(("count", "guide"), [(10, []), (11, ["guide"])])
def test_a_copy_of_an_xbox_pad_has_back_and_start_after_its_shoulders(count, guide):
    bench = Bench(device(range(304, 304 + count), XBOX_AXES))
    assert [name for code in range(304, 304 + count) for name in bench.key(code)] == [
        *("south", "east", "west", "north", "left_shoulder", "right_shoulder", "back", "start"),
        *(*guide, "left_stick_click", "right_stick_click"),
    ]


def test_a_button_taken_for_a_triggers_is_a_raw_control_if_it_goes_down_alone():
    bench = Bench(device(range(304, 316), XBOX_AXES))
    assert [bench.key(310), bench.axis(2, 51), bench.key(310, 0)] == [
        {"button_6": 1},
        {"left_trigger": 0.2},
        {"button_6": 0},
    ]
    assert [bench.key(310), bench.axis(2, 0), bench.key(310, 0)] == [{}, {"left_trigger": 0}, {}]


def test_a_triggers_button_that_is_bound_counts_with_the_trigger_pulled():
    bench = Bench(device(range(304, 316), XBOX_AXES), bound=["button_6"])
    bench.axis(2, 255)
    assert bench.key(310) == {"button_6": 1}


def test_a_stick_taken_for_a_trigger_leaves_it_to_its_button():
    bench = Bench(OLD_DUALSHOCK)
    assert report(bench, {0: 128, 1: 128, 3: 128, 4: 128}) == {}
    assert (bench.axis(3, 0), bench.axis(3, 128), bench.key(310)) == ({}, {}, {"left_trigger": 1})


def test_a_trigger_that_rests_as_it_should_goes_by_its_axis_from_its_first_pull():
    bench = Bench(OLD_DUALSHOCK)
    assert report(bench, {0: 128, 1: 128, 2: 128, 5: 128}) == {}
    bench.translator.feed(EV_KEY, 310, 1)
    assert bench.axis(3, 153) == {"left_trigger": 0.6}


def test_a_trigger_taken_for_a_stick_never_moves_it():
    bench = Bench(OLD_DUALSHOCK)
    report(bench, {0: 128, 1: 128, 3: 128, 4: 128})
    steps = [(2, 9), (2, 0), (5, 9), (5, 128), (5, 255), (5, 128), (5, 0)]
    assert [bench.axis(*step) for step in steps] == [{}] * len(steps)


def test_what_was_only_held_when_the_pad_was_opened_works_once_it_is_let_go():
    axes = {0: AT_TOP, 1: BYTE, 2: AT_TOP, 5: BYTE, 9: TRIGGER, 10: AT_TOP}
    bench = Bench(device(range(304, 319), axes, (BLUETOOTH, 0x45E, 0xB13, 1)))
    assert bench.found == {}
    report(bench, {0: 120, 2: 135, 10: 0})
    assert report(bench, {0: 0, 2: 0, 10: 255}) == {"left_x": -1, "right_x": -1, "left_trigger": 1}


def test_a_wheel_steers_and_its_pedal_is_no_stick_even_after_a_rebind():
    bench = Bench(device(range(288, 300), {0: UNSET, 1: UNSET}))
    assert report(bench, {0: 128, 1: 255}) == {"axis_1": 1}
    report(bench, {1: 200})
    report(bench, {1: 128})
    bench.translator.bind(frozenset())
    assert report(bench, {0: 0, 1: 0}) == {"left_x": -1, "axis_0": -1, "axis_1": -1}


def test_a_digital_stick_that_was_held_works_once_it_is_let_go():
    bench = Bench(device(range(288, 300), {0: AT_TOP, 1: BYTE}))
    assert "left_x" not in bench.found
    bench.axis(0, 127)
    assert bench.axis(0, 0)["left_x"] == -1


def test_a_sensor_where_a_quirk_expects_a_stick_is_left_out():
    axes = {0: BYTE, 1: BYTE, 2: BYTE, 5: AxisRange(402, 622, 512)}
    assert Bench(device(range(288, 300), axes, (USB, 0x46D, 0xC216, 1))).axis(5, 600) == {}


@pytest.mark.parametrize("sticks", [{}, dict.fromkeys((0, 1, 3, 4), WIDE)], ids=["mat", "stick"])
def test_xpad_with_buttons_for_its_dpad_and_triggers_keeps_x_in_the_west(sticks):
    keys = [304, 305, 307, 308, *range(310, 319), *range(544, 548)]
    bench = Bench(device(keys, sticks, (USB, 0x738, 0x4738, 0x110)))
    assert [bench.key(code) for code in (307, 308, 544)] == [
        {"west": 1},
        {"north": 1},
        {"dpad_up": 1},
    ]


def test_a_keyboards_macro_keys_do_not_make_it_a_pad():
    assert kind_of(device([30, 31, *range(704, 724)])) is DeviceKind.KEYBOARD


PEDALS = device([], dict.fromkeys(range(3), UNSET), name="Acme pedals", serial="a1")
SENSOR = replace(PEDALS, name="Acme pad motion", properties=frozenset({6}))
VOLUME = device([114, 115], name="Acme keys", serial="a1")


@pytest.mark.parametrize(
    ("candidate", "rule", "is_used"),
    [
        (PEDALS, 'name = "*pedals"', True),
        (PEDALS, 'serial = "a1"', True),
        (PEDALS, 'name = "*"', False),
        (PEDALS, "seat = 1", False),
        (PEDALS, 'name = "Acme pedals"\nignore = true', False),
        (SENSOR, 'name = "Acme pad*"', False),
        (SENSOR, 'serial = "a1"', False),
        (SENSOR, 'name = "Acme pad motion"', True),
        (VOLUME, 'serial = "a1"', False),
        (KEYBOARD, 'name = "Test keyboard"\nseat = 1', False),
    ],
)
def test_a_rule_outranks_our_guess_only_for_the_device_that_it_names(candidate, rule, is_used):
    rules = parse_config(f"[pads.it]\n{rule}", "").pads
    assert (why_unused(candidate, rules) is None) is is_used
