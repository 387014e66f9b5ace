"""What a mouse is taken for, and what a recording of one gives."""

import pytest
from msgspec.structs import replace

from inputd.core.config import parse_config
from inputd.core.events import Report
from inputd.core.pads.usage import identity_of, kind_under, why_unused
from inputd.errors import InputError
from inputd.io.sources.recording.evemu import parse_evemu
from inputd.io.sources.recording.pad import play_recording
from tests.support.devices import KEYBOARD, MOUSE, RECEIVER, XBOX, describe

MICE, KEYBOARDS = "[pads.m]\nmouse = true\n", "[pads.k]\nkeyboard = true\n"
BOTH = "[pads.desk]\nmouse = true\nkeyboard = true\n"
X, Y, WHEEL, FINE_WHEEL = ((2, code) for code in (0, 1, 8, 11))
LEFT, KEY_A = (1, 0x110), (1, 30)


def config(rules, bound=("mouse", "key_a")):
    parsed = parse_config(rules, "test.toml")
    return replace(parsed, controls=frozenset(bound))


def play(device, *reports, rules=MICE, **more):
    lines = describe(device).splitlines()
    for number, report in enumerate(reports):
        events = [*report.items(), ((0, 0), 0)]
        lines += [f"E: 0.{number:03}000 {t:04x} {c:04x} {value}" for (t, c), value in events]
    _, *events = play_recording(parse_evemu(lines, "m"), "m", config(rules, **more))
    return [each.values if isinstance(each, Report) else (each.dx, each.dy) for each in events]


def tap(control):
    return [{control: 1}, {control: 0}]


@pytest.mark.parametrize(
    ("device", "rules", "taken_for"),
    [
        (MOUSE, "", None),
        (MOUSE, "[pads.all]\nseat = 1", None),
        (MOUSE, KEYBOARDS, None),
        (MOUSE, f"[pads.no]\nmouse = true\nignore = true\n{MICE}", None),
        (MOUSE, f'{MICE}name = "Other*"', None),
        (MOUSE, MICE, ("mouse", False, True)),
        (MOUSE, BOTH, ("mouse", False, True)),
        (MOUSE, '[pads.spinner]\nname = "Test mouse"', ("joystick", False, False)),
        (KEYBOARD, MICE, None),
        (RECEIVER, "", None),
        (RECEIVER, MICE, ("mouse", False, True)),
        (RECEIVER, f"{KEYBOARDS}ignore = true\n{BOTH}", ("mouse", False, True)),
        (RECEIVER, KEYBOARDS, ("keyboard", True, False)),
        (RECEIVER, BOTH, ("keyboard", True, True)),
        (RECEIVER, MICE + KEYBOARDS, ("keyboard", True, True)),
        (XBOX, f"{MICE}ignore = true", ("gamepad", False, False)),
    ],
)
def test_a_device_is_a_mouse_or_a_keyboard_just_as_far_as_rules_name_it(device, rules, taken_for):
    pads = config(rules).pads
    identity = identity_of(device, pads)
    used_as = kind_under(device, pads), identity.keyboard, identity.mouse
    assert (None if why_unused(device, pads) else used_as) == taken_for


def test_a_recorded_mouse_moves_before_it_clicks():
    assert play(MOUSE, {X: 12, Y: -3, LEFT: 1}) == [(12, -3), {"mouse_left": 1}]


def test_motion_that_nothing_binds_is_left_out():
    assert play(MOUSE, {X: 12, LEFT: 1}, bound=()) == [{"mouse_left": 1}]


def test_a_recorded_mouse_that_no_rule_names_is_refused_with_the_rule_to_write():
    with pytest.raises(InputError, match="mouse = true"):
        play(MOUSE, rules="")


def test_a_receiver_named_as_a_mouse_leaks_no_key_even_a_bound_one():
    assert play(RECEIVER, {KEY_A: 1, LEFT: 1}) == [{"mouse_left": 1}]
    assert play(RECEIVER, {KEY_A: 1, LEFT: 1}, rules=BOTH) == [{"key_a": 1, "mouse_left": 1}]
    assert play(RECEIVER, {KEY_A: 1, LEFT: 1, X: 4}, rules=KEYBOARDS) == [{"key_a": 1}]


def test_a_high_resolution_wheel_taps_once_for_each_notch():
    reports = {FINE_WHEEL: 60}, {FINE_WHEEL: 60, WHEEL: 1}, {FINE_WHEEL: -240, WHEEL: -2}
    assert play(MOUSE, *reports) == tap("wheel_up") + 2 * tap("wheel_down")


def test_a_wheel_with_only_fine_steps_taps_when_they_make_a_notch_in_one_direction():
    fine = replace(MOUSE, relative_axes=frozenset({0, 1, 11}))
    steps = (90, 90, -100, -10, -10)
    assert play(fine, *({FINE_WHEEL: n} for n in steps)) == tap("wheel_up") + tap("wheel_down")


def test_huge_amounts_are_cut_to_the_limits():
    moved, *taps = play(MOUSE, {X: 2**31 - 1, Y: -(2**31), WHEEL: 2**31 - 1})
    assert (moved, taps) == ((1e6, -1e6), 32 * tap("wheel_up"))
