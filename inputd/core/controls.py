"""The names of controls. They go by position, so that a config means the same on every pad."""

import re
from collections.abc import Mapping
from enum import Enum

from inputd.errors import no_such, quote
from inputd_protocol.keyboard import ANY_BUTTON as ANY_BUTTON
from inputd_protocol.keyboard import KEY_ALIASES, PASSABLE
from inputd_protocol.keyboard import KEYS as KEYS
from inputd_protocol.keyboard import MODIFIERS as MODIFIERS
from inputd_protocol.keyboard import MOTIONS as MOTIONS
from inputd_protocol.keyboard import MOUSE_BUTTONS as MOUSE_BUTTONS
from inputd_protocol.keyboard import WHEEL as WHEEL

BUTTONS = (
    *("south", "east", "west", "north", "left_shoulder", "right_shoulder"),
    *("left_stick_click", "right_stick_click", "back", "start", "guide"),
    *("dpad_up", "dpad_down", "dpad_left", "dpad_right"),
)
TRIGGERS = ("left_trigger", "right_trigger")
STICK_AXES = ("left_x", "left_y", "right_x", "right_y")
PAIRS = ("left_stick", "right_stick", "dpad")

DOWN_AT = 0.5  # the strength that presses a control, unless it has a threshold of its own

# Half an axis, as a control of its own: the axis and the sign of that half.
STICK_DIRECTIONS = {
    f"{side}_stick_{direction}": (f"{side}_{axis}", sign)
    for side in ("left", "right")
    for direction, axis, sign in (
        ("up", "y", -1),
        ("down", "y", 1),
        ("left", "x", -1),
        ("right", "x", 1),
    )
}

ALIASES = {
    alias: control
    for control, aliases in {
        "south": ("a", "cross"),
        "east": ("b", "circle"),
        "west": ("x", "square"),
        "north": ("y", "triangle"),
        "left_shoulder": ("lb", "l1"),
        "right_shoulder": ("rb", "r1"),
        "left_trigger": ("lt", "l2"),
        "right_trigger": ("rt", "r2"),
        "left_stick_click": ("ls", "l3"),
        "right_stick_click": ("rs", "r3"),
        "back": ("view", "select", "share", "create"),
        "start": ("menu", "options"),
        "guide": ("xbox", "ps", "home"),
    }.items()
    for alias in aliases
} | KEY_ALIASES


class ControlKind(Enum):
    BUTTON = "button"  # up or down
    LEVEL = "level"  # from 0 to 1: a trigger, or half of an axis
    SIGNED = "signed"  # from -1 to 1
    PAIR = "pair"  # two levels that are signed
    MOTION = "motion"  # an amount in two dimensions, which is at no level


_NAMED = {
    control: kind
    for kind, controls in {
        ControlKind.BUTTON: (*BUTTONS, *sorted(PASSABLE)),
        ControlKind.LEVEL: (*TRIGGERS, *STICK_DIRECTIONS),
        ControlKind.SIGNED: STICK_AXES,
        ControlKind.PAIR: PAIRS,
        ControlKind.MOTION: MOTIONS,
    }.items()
    for control in controls
}

# A device's inputs by number, for those that have no position: wheels, flight sticks, encoders.
RAW_AXES = frozenset(f"axis_{number}" for number in range(100))
_RAW = re.compile(r"button_(0|[1-9][0-9]{0,2})|axis_(0|[1-9][0-9]?)(_negative)?")


def parse_control(word: str) -> str:
    """Give the one name of a control. Raises ValueError with the cause."""
    name = word.strip().lower()
    name = ALIASES.get(name, name)
    if name not in _NAMED and not _RAW.fullmatch(name):
        raise ValueError(_unknown(word, name))
    return name


def _unknown(word: str, name: str) -> str:
    if name in ("up", "down", "left", "right"):
        return f"no control {quote(word)}. Write dpad_{name}, left_stick_{name} or key_{name}"
    return no_such("control", word, sorted(_NAMED))


def kind_of(control: str) -> ControlKind:
    """Of a control by its one name."""
    if kind := _NAMED.get(control):
        return kind
    if control.startswith("button_"):
        return ControlKind.BUTTON
    is_whole_axis = control.startswith("axis_") and control[-1].isdigit()
    return ControlKind.SIGNED if is_whole_axis else ControlKind.LEVEL


def is_signed(control: str) -> bool:
    """Whether its strength runs from -1 to 1, and not from 0 to 1."""
    return kind_of(control) is ControlKind.SIGNED


def is_on_desk(control: str) -> bool:
    """Whether it is of the keyboard or the mouse, which a player uses as one device."""
    return control == "mouse" or (control in PASSABLE and control != ANY_BUTTON)


def is_pressable_button(control: str) -> bool:
    """Whether it is a button, key or trigger, which a hand does not press by chance."""
    return control in TRIGGERS or (kind_of(control) is ControlKind.BUTTON and control not in WHEEL)


def as_levels(passed: Mapping[str, float]) -> dict[str, float]:
    """Of what a game passes on. However little the wheel has turned, it is all the way down."""
    return {key: 1.0 if each and key in WHEEL else each for key, each in passed.items()}
