"""The names of controls. They go by position, so that a config means the same on every pad."""

import re
from string import ascii_lowercase, digits

from inputd.errors import no_such, quote

BUTTONS = (
    *("south", "east", "west", "north", "left_shoulder", "right_shoulder"),
    *("left_stick_click", "right_stick_click", "back", "start", "guide"),
    *("dpad_up", "dpad_down", "dpad_left", "dpad_right"),
)
TRIGGERS = ("left_trigger", "right_trigger")
STICK_AXES = ("left_x", "left_y", "right_x", "right_y")
PAIRS = ("left_stick", "right_stick", "dpad")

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

# `key_ctrl` is down while `key_left_ctrl` or `key_right_ctrl` is.
MODIFIERS = ("ctrl", "shift", "alt", "meta")
KEYS = tuple(
    f"key_{name}"
    for name in (
        *ascii_lowercase,
        *digits,
        *(f"f{number}" for number in range(1, 13)),
        *("up", "down", "left", "right", "space", "enter", "escape", "tab", "backspace"),
        *("insert", "delete", "home", "end", "page_up", "page_down", "caps_lock"),
        *("minus", "equals", "left_bracket", "right_bracket", "backslash", "semicolon"),
        *("apostrophe", "grave", "comma", "period", "slash"),
        *(f"numpad_{name}" for name in digits),
        *(f"numpad_{name}" for name in ("plus", "minus", "multiply", "divide", "period", "enter")),
        *(f"{side}{name}" for name in MODIFIERS for side in ("", "left_", "right_")),
    )
)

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
        "key_escape": ("key_esc",),
        "key_enter": ("key_return",),
    }.items()
    for alias in aliases
}

_NAMED = frozenset((*BUTTONS, *TRIGGERS, *STICK_AXES, *PAIRS, *STICK_DIRECTIONS, *KEYS))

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
    if name.startswith("mouse"):
        return f"no control {quote(word)}. inputd reads no mouse"
    if name in ("up", "down", "left", "right"):
        return f"no control {quote(word)}. Write dpad_{name}, left_stick_{name} or key_{name}"
    return no_such("control", word, sorted(_NAMED))


def is_signed(control: str) -> bool:
    """Whether its strength runs from -1 to 1, and not from 0 to 1."""
    return control in STICK_AXES or (control.startswith("axis_") and control[-1].isdigit())
