"""A game's commands, checked on their way in."""

from msgspec import json

from inputd.core.config.bindings import parse_bindings
from inputd.core.config.model import Chord
from inputd_protocol.commands import Command, LoadBindings, Rebind

MAX_COMMAND_BYTES = 2048


class ParsedRebind(Rebind, frozen=True):
    """A rebind that has been found sound, and need not be read again."""

    chords: tuple[Chord, ...] | None = None


def checked(command: Command) -> Command:
    """Raises ValueError if it is too large to keep, or would bind what no config could."""
    command.check()
    if not isinstance(command, LoadBindings) and len(json.encode(command)) > MAX_COMMAND_BYTES:
        raise ValueError(f"a command may be at most {MAX_COMMAND_BYTES:,} bytes")
    return parsed(command) if isinstance(command, Rebind) else command


def parsed(rebind: Rebind) -> ParsedRebind:
    """Raises ValueError with the cause."""
    if isinstance(rebind, ParsedRebind):
        return rebind
    chords = None if rebind.bind is None else parse_bindings(rebind.bind)
    return ParsedRebind(rebind.action, rebind.bind, rebind.axis, chords, at_tick=rebind.at_tick)
