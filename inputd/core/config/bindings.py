"""What actions and axes are bound to: controls, chords and sets of directions."""

from collections.abc import Collection, Iterable

from inputd.core.config.document import Value
from inputd.core.config.model import REFERENCE, AxisBinding, Chord
from inputd.core.controls import (
    MODIFIERS,
    PAIRS,
    STICK_DIRECTIONS,
    ControlKind,
    is_signed,
    kind_of,
    parse_control,
)
from inputd.errors import no_such, quote

MAX_BINDINGS = 16
MAX_CHORD_CONTROLS = 4

KEYS_1D = ("negative", "positive")
KEYS_2D = ("left", "right", "up", "down")

_HALVES = {half: control for control, half in STICK_DIRECTIONS.items()}


def parse_bindings(words: Iterable[str]) -> tuple[Chord, ...]:
    """Read an action's bindings, each written as in a config. Raises ValueError with the cause."""
    chords = tuple(dict.fromkeys(map(parse_chord, words)))
    if len(chords) > MAX_BINDINGS:
        raise ValueError(f"an action may have at most {MAX_BINDINGS} bindings")
    return chords


def parse_chord(word: str) -> Chord:
    if "|" in word:
        raise ValueError('"|" is for steps. List the bindings, as in ["west", "north"]')
    members = word.split("+")
    if len(members) > MAX_CHORD_CONTROLS:
        raise ValueError(f"a chord may have at most {MAX_CHORD_CONTROLS} controls")
    chord = frozenset(map(parse_member, members))
    if len(chord) < len(members):
        raise ValueError(f"{quote(word)} names a control twice")
    return chord


def parse_member(word: str) -> str:
    """A control, or `@action`. Whether there is such an action is for the caller to check."""
    name = word.strip()
    is_reference = name.startswith(REFERENCE) and name != REFERENCE and name.isprintable()
    return name if is_reference else _parse_pressable(word)


def references(chords: Iterable[Chord]) -> list[str]:
    """The actions that these chords name with `@`."""
    return sorted({member[1:] for chord in chords for member in chord if member[0] == REFERENCE})


def check_references(chords: Iterable[Chord], actions: Collection[str]) -> None:
    for name in references(chords):
        if name not in actions:
            raise ValueError(no_such("action", name, actions))


def check_not_cut(text: str, actions: Collection[str]) -> None:
    """Says why, if the text is about to be misread for want of a way to quote a name."""
    if REFERENCE in text and ("+" in text or "|" in text):
        for name in actions:
            head = name.replace("|", "+").partition("+")[0]
            if head != name and head not in actions and REFERENCE + name in text:
                raise ValueError('@ cannot name an action with "+" or "|" in its name')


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
    if kind_of(control) is ControlKind.PAIR:
        raise ValueError(f"{control} is an axis. Name one direction, such as {control}_up")
    if kind_of(control) is ControlKind.MOTION:
        raise ValueError(f"{control} is motion, which is never pressed. Bind it to an axis")
    return _HALVES.get((control, 1), control)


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
