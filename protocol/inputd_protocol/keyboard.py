"""The names of what a game passes on from its window: keys, the mouse and motion."""

from collections.abc import Mapping

from inputd_protocol.wording import no_such

# Runs of keys with consecutive USB usage numbers, which are SDL's scancodes, by that of the first.
_USAGE_RUNS = {
    4: "a b c d e f g h i j k l m n o p q r s t u v w x y z 1 2 3 4 5 6 7 8 9 0",
    40: "enter escape backspace tab space minus equals left_bracket right_bracket backslash",
    51: "semicolon apostrophe grave comma period slash caps_lock",
    58: "f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12",
    73: "insert home page_up delete end page_down right left down up",
    84: "numpad_divide numpad_multiply numpad_minus numpad_plus numpad_enter",
    89: "numpad_1 numpad_2 numpad_3 numpad_4 numpad_5 numpad_6 numpad_7 numpad_8 numpad_9",
    98: "numpad_0 numpad_period",
    224: "left_ctrl left_shift left_alt left_meta right_ctrl right_shift right_alt right_meta",
}
SCANCODE_KEYS: Mapping[int, str] = {
    number: f"key_{key}"
    for first, run in _USAGE_RUNS.items()
    for number, key in enumerate(run.split(), first)
}

# `key_ctrl` is down while `key_left_ctrl` or `key_right_ctrl` is.
MODIFIERS = ("ctrl", "shift", "alt", "meta")
EITHER_SIDE = {
    f"key_{side}_{name}": (f"key_{name}", f"key_{other}_{name}")
    for name in MODIFIERS
    for side, other in (("left", "right"), ("right", "left"))
}
KEYS = (*SCANCODE_KEYS.values(), *(f"key_{name}" for name in MODIFIERS))
KEY_ALIASES = {"key_esc": "key_escape", "key_return": "key_enter"}

# What a US keyboard has printed on the keys whose names do not say it.
SIGNS = {
    f"key_{name}": sign
    for name, sign in zip(
        (
            *("minus", "equals", "left_bracket", "right_bracket", "backslash", "semicolon"),
            *("apostrophe", "grave", "comma", "period", "slash"),
        ),
        "-=[]\\;'`,./",
        strict=True,
    )
}

MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle", "mouse_back", "mouse_forward")
WHEEL = ("wheel_up", "wheel_down")  # a tap for each notch
MOTIONS = ("mouse", "gyro")
ANY_BUTTON = "any_button"  # as a game passes it on, it stands for the keys that it does not name

PASSABLE = frozenset((*KEYS, *MOUSE_BUTTONS, *WHEEL, ANY_BUTTON))


def check_passable(control: str) -> None:
    if control not in PASSABLE:
        raise ValueError(no_such("key or mouse button", control, sorted(PASSABLE)))


def with_modifiers(values: Mapping[str, float], held: Mapping[str, float]) -> Mapping[str, float]:
    """Add `key_ctrl` to a report of `key_left_ctrl`. `held` has every key as of that report."""
    if EITHER_SIDE.keys().isdisjoint(values):
        return values
    both = dict(values)
    for name, strength in values.items():
        if name in EITHER_SIDE:
            either, other = EITHER_SIDE[name]
            both[either] = max(strength, held.get(other, 0.0))
    return both


class KeyScreen:
    """Keeps one player's typing private. A key that may not be named is at most `any_button`."""

    def __init__(self) -> None:
        self.named: set[str] = set()  # down, and passed on by name: so its release is too
        self._hidden: set[str] = set()  # down, and to stay nameless until it has been released
        self._told_any = False

    def is_down(self, key: str) -> bool:
        return key in self.named or key in self._hidden

    def clear(self) -> None:
        self.named.clear()
        self._hidden.clear()
        self._told_any = False

    def passed(
        self, values: Mapping[str, float], bound: frozenset[str], is_listening: bool
    ) -> dict[str, float]:
        """What may go on, of keys that have changed."""
        passed, is_any_new = {}, False
        for key, strength in values.items():
            if key in self.named:
                passed[key] = strength
                self.named -= set() if strength else {key}
            elif not strength or key in self._hidden:
                self._hidden -= set() if strength else {key}
            elif key != ANY_BUTTON and (key in bound or is_listening):
                passed[key] = strength
                is_listening = False  # it hears just the first
                self.named |= set() if key in WHEEL else {key}
            elif key not in WHEEL:
                self._hidden.add(key)
                is_any_new = ANY_BUTTON in bound
        is_any_down = is_any_new or (self._told_any and bool(self._hidden))
        if is_any_down != self._told_any:
            passed[ANY_BUTTON], self._told_any = float(is_any_down), is_any_down
        return passed
