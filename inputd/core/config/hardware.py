"""Reads `[sticks]`, `[triggers]`, `[raw]` and `[pads]`."""

from functools import partial

from msgspec.structs import replace

from inputd.core.config.devices import PadRule, Stick, Sticks, Travel, Travels
from inputd.core.config.document import Readers, Value, read_given
from inputd.core.controls import RAW_AXES
from inputd.errors import quote
from inputd_protocol.table import MAX_PLAYERS

MAX_PAD_RULES = 128
_MIN_TRAVEL = 0.1
_NO_TRAVELS: Travels = {}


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
TRIGGER_KEYS: Readers = {
    "deadzone": lambda value: value.number(0, 0.9),
    "threshold": lambda value: value.number(0.01, 1),
}
RAW_AXIS_KEYS: Readers = {
    **TRIGGER_KEYS,
    "from": lambda value: value.number(-1, 1),
    "to": lambda value: value.number(-1, 1),
}
PAD_TABLES = ("sticks", "triggers", "raw")
PAD_KEYS: Readers = {
    "name": Value.text,
    "serial": Value.text,
    "port": Value.text,
    "keyboard": Value.boolean,
    "mouse": Value.boolean,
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
            place.note(f"deadzone ({stick.deadzone:g}) must be less than outer ({stick.outer:g})")
            return base  # or each rule that inherits it would be blamed too
        return stick

    return Sticks(
        read_stick(fields["left"], inherited.left), read_stick(fields["right"], inherited.right)
    )


def read_travels(triggers: Value, raw: Value, inherited: Travels) -> Travels:
    own_triggers = triggers.attempt(partial(_read_triggers, inherited), _NO_TRAVELS)
    own_axes = raw.attempt(partial(_read_raw_axes, inherited), _NO_TRAVELS)
    return {**inherited, **own_triggers, **own_axes}


def _read_triggers(inherited: Travels, value: Value) -> Travels:
    fields = value.fields((*TRIGGER_KEYS, "left", "right"))
    both = read_given(fields, TRIGGER_KEYS)
    return {
        f"{side}_trigger": replace(inherited.get(f"{side}_trigger", Travel()), **given)
        for side in ("left", "right")
        if (given := both | read_given(fields[side].fields(TRIGGER_KEYS), TRIGGER_KEYS))
    }


def _read_raw_axes(inherited: Travels, value: Value) -> Travels:
    travels = {}
    for written, entry in value.entries(len(RAW_AXES)).items():
        if (name := written.lower()) not in RAW_AXES:
            entry.note(f"{quote(written)} is not a raw axis. Write one like [raw.axis_2]")
            continue
        base = inherited.get(name, Travel())
        travels[name] = entry.attempt(partial(_read_raw_axis, base), base)
    return travels


def _read_raw_axis(base: Travel, value: Value) -> Travel:
    given = read_given(value.fields(RAW_AXIS_KEYS), RAW_AXIS_KEYS)
    travel = replace(base, **{key: given[key] for key in TRIGGER_KEYS if key in given})
    if "from" not in given and "to" not in given:
        return travel
    start, end = base.ends or (-1.0, 1.0)
    start, end = given.get("from", start), given.get("to", end)
    if round(abs(end - start), 9) < _MIN_TRAVEL:
        value.note(
            f"from ({start:g}) and to ({end:g}) must be at least {_MIN_TRAVEL:g} apart. "
            "Give what the axis reads at rest, and when it is fully pressed"
        )
        return travel
    return replace(travel, ends=(start, end))


def read_pads(value: Value, sticks: Sticks, travels: Travels) -> tuple[PadRule, ...]:
    return tuple(
        entry.attempt(partial(_read_pad, label, sticks, travels), PadRule(label))
        for label, entry in value.entries(MAX_PAD_RULES).items()
    )


def _read_pad(label: str, sticks: Sticks, travels: Travels, value: Value) -> PadRule:
    fields = value.fields((*PAD_KEYS, *PAD_TABLES))
    rule = replace(PadRule(label), **read_given(fields, PAD_KEYS))
    if fields["sticks"].given:
        own = fields["sticks"].attempt(partial(read_sticks, inherited=sticks), sticks)
        rule = replace(rule, sticks=own)
    if fields["triggers"].given or fields["raw"].given:
        rule = replace(rule, travels=read_travels(fields["triggers"], fields["raw"], travels))
    if rule.ignore and (rule.seat or rule.grab):
        fields["ignore"].note("an ignored device is never opened, so it has no seat and no grab")
    return rule
