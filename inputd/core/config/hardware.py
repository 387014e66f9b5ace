"""Reads `[sticks]` and `[pads]`."""

from msgspec.structs import replace

from inputd.core.config.devices import PadRule, Stick, Sticks
from inputd.core.config.document import Readers, Value, read_given
from inputd_protocol.table import MAX_PLAYERS

MAX_PAD_RULES = 128


def _read_center(value: Value) -> tuple[float, float]:
    if not isinstance(value.raw, list) or len(value.raw) != 2:
        value.expected("two numbers, such as [0.1, -0.05]")
    x, y = (item.number(-0.9, 0.9) for item in value.items(2))
    return x, y


STICK_KEYS: Readers = {
    "deadzone": lambda value: value.number(0, 1),
    "outer": lambda value: value.number(0, 1),
    "bounce": lambda value: value.choice(("auto", "jump", "off")),
    "invert_x": Value.boolean,
    "invert_y": Value.boolean,
    "curve": lambda value: value.number(0.1, 10),
    "center": _read_center,
}
PAD_KEYS: Readers = {
    "name": Value.text,
    "serial": Value.text,
    "port": Value.text,
    "keyboard": Value.boolean,
    "seat": lambda value: value.integer(1, MAX_PLAYERS),
    "ignore": Value.boolean,
    "grab": Value.boolean,
}


def read_sticks(value: Value, inherited: Sticks) -> Sticks:
    fields = value.fields((*STICK_KEYS, "left", "right"))
    both = read_given(fields, STICK_KEYS)

    def read_stick(side: Value, base: Stick) -> Stick:
        stick = replace(base, **both | read_given(side.fields(STICK_KEYS), STICK_KEYS))
        if stick.deadzone >= stick.outer:
            place = side if side.given else value
            place.fail(f"deadzone ({stick.deadzone:g}) must be less than outer ({stick.outer:g})")
        return stick

    return Sticks(
        read_stick(fields["left"], inherited.left), read_stick(fields["right"], inherited.right)
    )


def read_pads(value: Value, sticks: Sticks) -> tuple[PadRule, ...]:
    entries = value.entries(MAX_PAD_RULES)
    return tuple(_read_pad(label, entry, sticks) for label, entry in entries.items())


def _read_pad(label: str, value: Value, sticks: Sticks) -> PadRule:
    fields = value.fields((*PAD_KEYS, "sticks"))
    own_sticks = read_sticks(fields["sticks"], sticks) if fields["sticks"].given else None
    rule = replace(PadRule(label, sticks=own_sticks), **read_given(fields, PAD_KEYS))
    if rule.ignore and (rule.seat or rule.grab):
        fields["ignore"].fail("an ignored device is never opened, so it has no seat and no grab")
    return rule
