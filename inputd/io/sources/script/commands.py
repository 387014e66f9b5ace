"""A game's commands as a script writes them, with their names checked against the table."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from inputd.core.commands import ParsedRebind, parse_cancel, parsed
from inputd.core.config.bindings import format_chord, parse_bindings
from inputd.core.config.model import REFERENCE
from inputd.core.controls import parse_control
from inputd.core.times import parse_seconds, parse_ticks
from inputd.errors import no_such, quote
from inputd_protocol.commands import (
    Capture,
    Clear,
    Command,
    Context,
    Finish,
    Flag,
    FocusLost,
    Interrupt,
    KeyLabels,
    Keys,
    Listen,
    LoadBindings,
    Move,
    Pause,
    Rebind,
    Rumble,
    Seat,
    TimeScale,
    Trigger,
    Tune,
)
from inputd_protocol.legend import SIDES
from inputd_protocol.table import Table

# Each command, and how it is written.
COMMANDS = {
    "flag": "flag NAME on|off",
    "trigger": "trigger ACTION",
    "finish": "finish ACTION",
    "interrupt": "interrupt ACTION",
    "clear": "clear",
    "capture": "capture on|off",
    "context": "context NAME",
    "pause": "pause TIME",
    "rebind": "rebind [axis] NAME [BINDING...|none]",
    "listen": "listen [[axis] NAME [keep] [swap] [cancel CONTROL...]]",
    "tune": "tune AXIS [scale NUMBER] [invert_x on|off] [invert_y on|off] [deadzone NUMBER]",
    "load_bindings": 'load_bindings "TEXT" [keep]',
    "time_scale": "time_scale NUMBER",
    "rumble": "rumble LOW HIGH TIME",
    "input": "input KEY STRENGTH [KEY STRENGTH...]",
    "move": "move mouse|gyro DX DY",
    "focus_lost": "focus_lost",
    "key_labels": "key_labels KEY LABEL [KEY LABEL...]",
    "seat": "seat FROM TO",
}
_ON_ACTIVATION: dict[str, type[Trigger | Finish | Interrupt]] = {
    "trigger": Trigger,
    "finish": Finish,
    "interrupt": Interrupt,
}
_SWITCH = {"on": True, "true": True, "off": False, "false": False}
NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", re.IGNORECASE)


def read_command(verb: str, words: list[str], table: Table) -> Command:
    """Raises ValueError with the cause."""
    command = (
        _of_play(verb, words, table)
        or _of_a_menu(verb, words, table)
        or _of_the_window(verb, words)
    )
    if command is None:
        raise ValueError(f"write it as: {COMMANDS[verb]}")
    command.check()
    return command


def _of_play(verb: str, words: list[str], table: Table) -> Command | None:
    match verb, words:
        case "flag", [name, switch]:
            return Flag(_known("flag", name, table.flags), _is_on(switch))
        case (("trigger" | "finish" | "interrupt"), [name]):
            return _ON_ACTIVATION[verb](_action(name, table))
        case "clear", []:
            return Clear()
        case "capture", [switch]:
            return Capture(_is_on(switch))
        case "context", [name]:
            return Context(_known("context", name, table.contexts))
        case "pause", [time]:
            return Pause(parse_ticks(time, table.tick_hz))
        case "time_scale", [scale]:
            return TimeScale(_number(scale))
        case "rumble", [low, high, time]:
            duration_ms = math.ceil(parse_seconds(time, table.tick_hz) * 1000)
            return Rumble(_number(low), _number(high), duration_ms)
    return None


def _of_a_menu(verb: str, words: list[str], table: Table) -> Command | None:
    match verb, words:
        case "rebind", [_, *_]:
            return _rebind(words, table)
        case "listen", _:
            return _listen(words, table) if words else Listen()
        case "tune", [name, *pairs] if len(pairs) % 2 == 0:
            return _tune(_known("axis", name, (axis.name for axis in table.axes)), pairs)
        case "load_bindings", [text, *keep] if keep in ([], ["keep"]):
            return LoadBindings(unquoted(text, line_breaks=True), keep=bool(keep))
        case "seat", [one, other] if re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{one} {other}"):
            return Seat(int(one), int(other))
    return None


def _of_the_window(verb: str, words: list[str]) -> Command | None:
    match verb, words:
        case "input", [_, *rest] if len(rest) % 2:
            return Keys({parse_control(key): _number(level) for key, level in _pairs(words)})
        case "move", [control, dx, dy]:
            return Move(control.lower(), _number(dx), _number(dy))
        case "focus_lost", []:
            return FocusLost()
        case "key_labels", [_, *rest] if len(rest) % 2:
            return KeyLabels({parse_control(key): unquoted(text) for key, text in _pairs(words)})
    return None


def _rebind(words: list[str], table: Table) -> Rebind:
    name, is_axis, bindings = _target(words, table)
    if [word.lower() for word in bindings] == ["none"]:
        return parsed(Rebind(name, (), is_axis))
    if is_axis:
        return parsed(Rebind(name, tuple(map(unquoted, bindings)) or None, axis=True))
    chords = parse_bindings(_as_bound(word, table) for word in bindings)
    return ParsedRebind(name, tuple(map(format_chord, chords)) or None, False, chords or None)


def _listen(words: list[str], table: Table) -> Listen:
    name, is_axis, rest = _target(words, table)
    options = [word.lower() for word in rest]
    cut = options.index("cancel") if "cancel" in options else len(options)
    switches, cancel = options[:cut], tuple(map(parse_cancel, options[cut + 1 :]))
    if not {"keep", "swap"}.issuperset(switches) or (cut < len(options) and not cancel):
        raise ValueError(f"write it as: {COMMANDS['listen']}")
    return Listen(name, is_axis, "keep" in switches, "swap" in switches, cancel)


def _tune(axis: str, words: list[str]) -> Tune:
    readers: dict[str, Callable[[str], Any]] = {
        "scale": _number,
        "invert_x": _is_on,
        "invert_y": _is_on,
        "deadzone": _number,
    }
    given = {_known("setting", key, readers): word for key, word in _pairs(words)}
    return Tune(axis, **{key: readers[key](word) for key, word in given.items()})


def _target(words: list[str], table: Table) -> tuple[str, bool, list[str]]:
    """The action, axis or side that the words start with, whether it is no action, and the rest."""
    actions = [action.name for action in table.actions]
    axes = [axis.name for axis in table.axes]
    axes += [f"{axis.name}.{side}" for axis in table.axes for side in SIDES[axis.dimensions]]
    first, *rest = words
    if first.lower() == "axis" and rest and "axis" not in map(str.lower, actions + axes):
        return _known("axis", rest[0], dict.fromkeys(axes)), True, rest[1:]
    if unquoted(first).lower() in map(str.lower, actions):
        return _action(first, table), False, rest
    return _known("action", first, dict.fromkeys(actions + axes)), True, rest


def _pairs(words: list[str]) -> Iterable[tuple[str, str]]:
    return zip(words[::2], words[1::2], strict=True)


def _number(word: str) -> float:
    if not NUMBER.fullmatch(word):
        raise ValueError(f"{quote(word)} is not a number")
    return float(word) + 0.0  # the sum turns -0.0 into 0.0


def _action(word: str, table: Table) -> str:
    return _known("action", word, (action.name for action in table.actions))


def _as_bound(word: str, table: Table) -> str:
    """A binding, with each `@action` as the config spells it."""
    members = (member.strip() for member in unquoted(word).split("+"))
    return "+".join(
        REFERENCE + _action(each[1:], table) if each.startswith(REFERENCE) else each
        for each in members
    )


def unquoted(word: str, *, line_breaks: bool = False) -> str:
    is_quoted = word.startswith('"') and word[1:].endswith('"')
    escapes = {"n": "\n"} if line_breaks else {}
    return re.sub(r"\\(.)", lambda at: escapes.get(at[1], at[1]), word[1:-1]) if is_quoted else word


def _known(kind: str, word: str, known: Iterable[str]) -> str:
    """The name as the config spells it. Case counts only where it tells two names apart."""
    word = unquoted(word)
    names = list(known)
    alike = [name for name in names if name.lower() == word.lower()]
    if word not in alike and len(alike) != 1:
        raise ValueError(no_such(kind, word, names))
    return word if word in alike else alike[0]


def _is_on(word: str) -> bool:
    if word.lower() not in _SWITCH:
        raise ValueError(f"write on or off, not {quote(word)}")
    return _SWITCH[word.lower()]
