"""What actions and axes are bound to: controls, chords, sequences and sets of directions."""

from collections.abc import Iterable

from inputd.core.config.document import Value
from inputd.core.config.model import AxisBinding, Chord, Direction, SequenceSpec
from inputd.core.controls import (
    BUTTONS,
    MODIFIERS,
    PAIRS,
    STICK_DIRECTIONS,
    is_signed,
    parse_control,
)
from inputd.core.times import parse_ticks
from inputd.errors import no_such, quote

MAX_BINDINGS = 16
MAX_CHORD_CONTROLS = 4
MAX_STEPS = 16

KEYS_1D = ("negative", "positive")
KEYS_2D = ("left", "right", "up", "down")

_HALVES = {half: control for control, half in STICK_DIRECTIONS.items()}
_VERTICAL = {"": 0, "up": -1, "down": 1}
_HORIZONTAL = {"": 0, "left": -1, "right": 1, "back": -1, "forward": 1}
DIRECTIONS = {
    f"{vertical}_{horizontal}".strip("_"): Direction(x, y, horizontal in ("back", "forward"))
    for vertical, y in _VERTICAL.items()
    for horizontal, x in _HORIZONTAL.items()
    if x or y
}


def parse_bindings(words: Iterable[str]) -> tuple[Chord, ...]:
    """Read an action's bindings, each written as in a config. Raises ValueError with the cause."""
    chords = tuple(dict.fromkeys(map(parse_chord, words)))
    if len(chords) > MAX_BINDINGS:
        raise ValueError(f"an action may have at most {MAX_BINDINGS} bindings")
    return chords


def parse_chord(word: str) -> Chord:
    members = word.split("+")
    if len(members) > MAX_CHORD_CONTROLS:
        raise ValueError(f"a chord may have at most {MAX_CHORD_CONTROLS} controls")
    chord = frozenset(map(_parse_pressable, members))
    if len(chord) < len(members):
        raise ValueError(f"{quote(word)} names a control twice")
    return chord


def format_chord(chord: Chord) -> str:
    """Write a chord as a config would."""
    return "+".join(sorted(chord))


def is_bindable(control: str) -> bool:
    """Whether this is the name by which bindings know a control: not `left_x`, but its half."""
    try:
        return _parse_pressable(control) == control
    except ValueError:
        return False


def names_of_press(control: str) -> set[str]:
    """Every name under which a reading may hold one physical press of this control."""
    if control in STICK_DIRECTIONS and STICK_DIRECTIONS[control][1] > 0:
        return {control, STICK_DIRECTIONS[control][0]}
    for modifier in MODIFIERS:
        either, *sides = (f"key_{side}{modifier}" for side in ("", "left_", "right_"))
        if control == either or control in sides:
            return {either, *sides} if control == either else {either, control}
    return {control}


def _parse_pressable(word: str) -> str:
    control = parse_control(word)
    if control in PAIRS:
        raise ValueError(f"{control} is an axis. Name one direction, such as {control}_up")
    return _HALVES.get((control, 1), control)


def read_sequence(value: Value, window_ticks: int, tick_hz: int) -> SequenceSpec:
    items = value.items(MAX_STEPS)
    if len(items) < 2:
        value.fail('a sequence is a list of two steps or more, such as ["down", "right", "west"]')
    first, charge_ticks = items[0].parsed(lambda text: _parse_first_step(text, tick_hz))
    steps = (first, *(item.parsed(_parse_step) for item in items[1:]))
    return SequenceSpec(steps, window_ticks, charge_ticks)


def _parse_first_step(text: str, tick_hz: int) -> tuple[Direction | str, int | None]:
    word, _, time = " ".join(text.split()).partition(" ")
    return _parse_step(word), parse_ticks(time, tick_hz) if time else None


def _parse_step(word: str) -> Direction | str:
    name = word.strip().lower()
    if name in DIRECTIONS:
        return DIRECTIONS[name]
    if "+" in name or " " in name:
        raise ValueError("a step is one direction or control, and only the first may have a time")
    try:
        return _parse_pressable(word)
    except ValueError:
        raise ValueError(no_such("direction or button", word, (*DIRECTIONS, *BUTTONS))) from None


def read_axis_binding(value: Value) -> AxisBinding:
    if not value.is_table:
        return axis_binding(value.parsed(parse_control))
    fields = value.fields((*KEYS_2D, *KEYS_1D))
    keys = tuple(key for key, field in fields.items() if field.given)
    if keys not in (KEYS_2D, KEYS_1D):
        value.fail("give left, right, up and down, or else negative and positive")
    controls = [fields[key].parsed(_parse_pressable) for key in keys]
    return tuple(zip(controls[::2], controls[1::2], strict=True))


def axis_binding(control: str) -> AxisBinding:
    if control in PAIRS:
        return (f"{control}_left", f"{control}_right"), (f"{control}_up", f"{control}_down")
    if not is_signed(control):
        return ((None, control),)
    negative = _HALVES.get((control, -1), f"{control}_negative")
    return ((negative, _HALVES.get((control, 1), control)),)
