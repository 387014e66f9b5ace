"""Events in the words of a script: the reverse of `commands.py` and `plugs.py`."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.config.devices import rule_for
from inputd.core.controls import is_signed
from inputd.core.events import Identity, Plug, Report
from inputd.errors import printable
from inputd.io.sources.script.plugs import SCRIPTED
from inputd_protocol import commands
from inputd_protocol.table import Table

_PLAIN_NAME = re.compile(r"(?!(at|made|axis)$)[a-z_@][\w.+@]*", re.ASCII | re.IGNORECASE)


def of_report(report: Report) -> str:
    strengths = set(report.values.values())
    if not report.stale and strengths in ({0}, {1}) and not any(map(is_signed, report.values)):
        return " ".join(["press" if 1 in strengths else "release", *report.values])
    return f"set {_pairs(report.values)}{' stale' * report.stale}"


def of_plug(plug: Plug, config: Config) -> str:
    identity = _least_identity(plug.identity, config)
    words = ["plug"] if identity.family == SCRIPTED.family else ["plug", identity.family]
    for field in "name", "serial", "port":
        if (text := getattr(identity, field)) != getattr(SCRIPTED, field):
            words += field, _quoted(text)
    words += (f"kind {kind}" for kind in ("keyboard", "mouse") if getattr(identity, kind))
    words += (f"flat {axis} {_number(size)}" for axis, size in plug.flat_zones.items() if size)
    words += ["seated"] * (config.seating == "press")
    # A signed control is at rest until it is first reported, and rest need not be at 0.
    if values := {name: at for name, at in plug.values.items() if at or _may_rest_off(name)}:
        words += "with", _pairs(values)
    return " ".join(words)


def of_command(command: commands.Command, table: Table) -> str:
    """Without its tick, and without the activation that it names."""
    verb = str(command.__struct_config__.tag)
    return " ".join([verb, *_of_play(command), *_of_a_menu(command, table), *_of_window(command)])


def _of_play(command: commands.Command) -> Iterator[str]:
    match command:
        case commands.Flag(name, on):
            yield from (_name(name), _switch(on))
        case commands.Trigger(name) | commands.Finish(name) | commands.Interrupt(name):
            yield _name(name)
        case commands.Context(name):
            yield _name(name)
        case commands.Capture(on):
            yield _switch(on)
        case commands.Pause(ticks):
            yield f"{ticks}t"
        case commands.TimeScale(scale):
            yield _number(scale)
        case commands.Rumble(low, high, duration_ms):
            yield from (_number(low), _number(high), f"{duration_ms}ms")


def _of_a_menu(command: commands.Command, table: Table) -> Iterator[str]:
    match command:
        case commands.Rebind(name, bind, is_axis):
            yield _target(name, is_axis, table)
            yield from () if bind is None else map(_name, bind or ["none"])
        case commands.Listen(str(name), is_axis, keep, swap, cancel):
            yield _target(name, is_axis, table)
            yield from ["keep"] * keep + ["swap"] * swap + ["cancel"] * bool(cancel)
            yield from map(_name, cancel)
        case commands.Tune(axis):
            yield _name(axis)
            for key in "scale", "invert_x", "invert_y", "deadzone":
                if (value := getattr(command, key)) is not None:
                    yield from (key, _switch(value) if "invert" in key else _number(value))
        case commands.LoadBindings(text, keep):
            lines = text.expandtabs().splitlines()
            yield '"' + "\\n".join(_quoted(line)[1:-1] for line in lines) + '"' + " keep" * keep
        case commands.Seat(one, other):
            yield f"{one} {other}"


def _of_window(command: commands.Command) -> Iterator[str]:
    match command:
        case commands.Keys(values):
            yield _pairs(values)
        case commands.Move(control, dx, dy):
            yield from (control, _number(dx), _number(dy))
        case commands.KeyLabels(labels):
            yield from (f"{key} {_quoted(label)}" for key, label in labels.items())


def _least_identity(identity: Identity, config: Config) -> Identity:
    """A serial or a port is left out, unless the config's rule for the pad goes by it."""
    named = replace(identity, serial="", port="", sysfs_path="")
    numbered = replace(named, serial=identity.serial)
    placed = (replace(numbered, port=port) for port in (identity.port, identity.sysfs_path))
    rule = rule_for(identity, config.pads)
    fitting = (each for each in (named, numbered, *placed) if rule_for(each, config.pads) is rule)
    return next(fitting, named)


def _may_rest_off(control: str) -> bool:
    return is_signed(control) or control.endswith("_trigger")


def _target(name: str, is_axis: bool, table: Table) -> str:
    is_shadowed = name.lower() in (action.name.lower() for action in table.actions)
    return f"axis {_name(name)}" if is_axis and is_shadowed else _name(name)


def _pairs(values: Mapping[str, float]) -> str:
    return " ".join(f"{control} {_number(value)}" for control, value in values.items())


def _number(value: float) -> str:
    """It reads back to the last bit."""
    return repr(float(value) + 0.0).removesuffix(".0")


def _switch(on: bool) -> str:
    return "on" if on else "off"


def _name(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable(text)) + '"'
