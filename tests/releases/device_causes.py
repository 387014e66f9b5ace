"""The causes of corrections to how a recorded device is read.

Lines are told apart by the names that `stored.generic_config` gives to actions and axes.
"""

from inputd.core.pads.codes import BTN_C
from inputd.core.pads.kinds import DeviceKind, kind_of
from inputd.core.pads.quirks import quirk_for
from inputd.io.files import TextFile
from inputd.io.sources.recording.formats import looks_like_recording, parse_recording

_WIDEST_FLAT_ZONE = 0.125  # the kernel's generic driver gives an eighth
_ANDROID_BUTTONS = 15
_LEFT_STICK = ("placed_left",)
_TRIGGERS = ("placed_left_trigger", "placed_right_trigger")
_ANALOG = (*_LEFT_STICK, "placed_right", *_TRIGGERS)
_BUTTONS = tuple(
    f"placed_{name}"
    for name in ("south", "east", "west", "north", "left_shoulder", "back", "start")
)


def _device(difference):
    with TextFile(difference.folder / "input") as file:
        if looks_like_recording(file.peek()):
            return parse_recording(file.peek(), file.lines(None), file.origin)[0]
    return None


def _name(line):
    return line.get("action") or line.get("axis") or ""


def _differ_in(names, difference):
    def story(lines):
        own = (line for line in lines if _name(line) in names)
        keys = ("tick", "edge", "value", "strength", "input_ns")
        return [(_name(line), *map(line.get, keys)) for line in own]

    return story(difference.old) != story(difference.new)


def _all_but(names, lines):
    """Ids go too, as all of a player's actions draw them from one count."""
    kept = [
        {key: value for key, value in line.items() if key != "id"}
        for line in lines
        if _name(line) not in names
    ]
    for line in kept:
        if "axes" in line:
            line["axes"] = {name: v for name, v in line["axes"].items() if name not in names}
    return kept


def _is_nearly_0(axis, value):
    return axis.startswith("raw_") and abs(value) <= _WIDEST_FLAT_ZONE


def a_raw_axis_was_in_its_flat_zone(difference):
    device = _device(difference)
    if not device or not any(span.flat for span in device.axes.values()):
        return False
    moves = (line for line in difference.old if "axis" in line and line["tick"] == difference.tick)
    return any(line["value"] and _is_nearly_0(line["axis"], line["value"]) for line in moves)


def all_but_flat_zones(lines):
    kept = [dict(e) for e in lines if not ("axis" in e and _is_nearly_0(e["axis"], e["value"]))]
    for line in kept:
        if "axes" in line:
            line["axes"] = {n: 0 if _is_nearly_0(n, v) else v for n, v in line["axes"].items()}
    return kept


def a_joystick_moved_the_left_stick(difference):
    device = _device(difference)
    is_joystick = device and kind_of(device) is DeviceKind.JOYSTICK
    return is_joystick and _differ_in(_LEFT_STICK, difference)


def all_but_the_left_stick(lines):
    return _all_but(_LEFT_STICK, lines)


def a_counted_button_was_pressed(difference):
    device = _device(difference)
    is_counted = device and BTN_C in device.keys and not quirk_for(device)
    return is_counted and len(device.keys) < _ANDROID_BUTTONS and _differ_in(_BUTTONS, difference)


def all_but_placed_buttons(lines):
    return _all_but(_BUTTONS, lines)


def a_counted_pads_stick_or_trigger_moved(difference):
    device = _device(difference)
    return device and BTN_C in device.keys and _differ_in(_ANALOG, difference)


def all_but_sticks_and_triggers(lines):
    return _all_but(_ANALOG, lines)
