"""A game's commands as a script writes them, with their names checked against the table."""

import re
from collections.abc import Iterable

from inputd.core.commands import ParsedRebind
from inputd.core.config.bindings import format_chord, parse_bindings
from inputd.core.config.model import REFERENCE
from inputd.core.times import parse_ticks
from inputd.errors import no_such, quote
from inputd_protocol.commands import (
    Capture,
    Clear,
    Command,
    Context,
    Finish,
    Flag,
    Interrupt,
    Listen,
    Pause,
    Trigger,
)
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
    "rebind": "rebind ACTION [BINDING...]",
    "listen": "listen [ACTION]",
}
_ON_ACTIVATION: dict[str, type[Trigger | Finish | Interrupt]] = {
    "trigger": Trigger,
    "finish": Finish,
    "interrupt": Interrupt,
}
_SWITCH = {"on": True, "true": True, "off": False, "false": False}


def read_command(verb: str, words: list[str], table: Table) -> Command:
    """Raises ValueError with the cause."""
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
        case "rebind", [name, *bindings]:
            chords = parse_bindings(_as_bound(word, table) for word in bindings)
            written = tuple(map(format_chord, chords))
            return ParsedRebind(_action(name, table), written or None, chords or None)
        case "listen", ([] | [_]):
            return Listen(_action(words[0], table) if words else None)
    raise ValueError(f"write it as: {COMMANDS[verb]}")


def _action(word: str, table: Table) -> str:
    return _known("action", word, (action.name for action in table.actions))


def _as_bound(word: str, table: Table) -> str:
    """A binding, with each `@action` as the config spells it."""
    members = (member.strip() for member in _unquoted(word).split("+"))
    return "+".join(
        REFERENCE + _action(each[1:], table) if each.startswith(REFERENCE) else each
        for each in members
    )


def _unquoted(word: str) -> str:
    is_quoted = word.startswith('"') and word[1:].endswith('"')
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if is_quoted else word


def _known(kind: str, word: str, known: Iterable[str]) -> str:
    """The name as the config spells it. Case counts only where it tells two names apart."""
    word = _unquoted(word)
    names = list(known)
    alike = [name for name in names if name.lower() == word.lower()]
    if word not in alike and len(alike) != 1:
        raise ValueError(no_such(kind, word, names))
    return word if word in alike else alike[0]


def _is_on(word: str) -> bool:
    if word.lower() not in _SWITCH:
        raise ValueError(f"write on or off, not {quote(word)}")
    return _SWITCH[word.lower()]
