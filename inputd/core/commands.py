"""A game's commands, checked on their way in."""

from msgspec import json
from msgspec.structs import replace

from inputd.core.config.bindings import parse_axis_sources, parse_bindings, parse_member
from inputd.core.config.model import REFERENCE, AxisSources, Chord, Config
from inputd.core.config.saved import Saved, read_saved
from inputd.core.events import Reconfigure
from inputd.errors import quote
from inputd_protocol.commands import Command, Listen, LoadBindings, Rebind

MAX_COMMAND_BYTES = 2048


class ParsedRebind(Rebind, frozen=True):
    """A rebind that has been found sound, and need not be read again."""

    chords: tuple[Chord, ...] | None = None
    sources: AxisSources | None = None  # in place of those, for an axis or a side


class ParsedLoad(LoadBindings, frozen=True):
    saved: Saved | None = None


class ParsedReconfigure(Reconfigure, frozen=True):
    """Spares the tick a parse, which can take longer than many ticks."""

    config: Config


def checked(command: Command) -> Command:
    """Raises ValueError if it is too large to keep, or would bind what no config could.

    Saved bindings are read here, which for a text of their full size takes as long as a config.
    """
    command.check()
    if isinstance(command, LoadBindings):
        return ParsedLoad(command.text, command.keep, saved_in(command), at_tick=command.at_tick)
    if isinstance(command, ParsedRebind):
        return command
    if len(json.encode(command)) > MAX_COMMAND_BYTES:
        raise ValueError(f"a command may be at most {MAX_COMMAND_BYTES:,} bytes")
    if isinstance(command, Listen):
        return replace(command, cancel=tuple(map(parse_cancel, command.cancel)))
    return parsed(command) if isinstance(command, Rebind) else command


def parsed(rebind: Rebind) -> ParsedRebind:
    """Raises ValueError with the cause."""
    if isinstance(rebind, ParsedRebind):
        return rebind
    name, words, at_tick = rebind.action, rebind.bind, rebind.at_tick
    if words is None:
        return ParsedRebind(name, None, rebind.axis, at_tick=at_tick)
    if rebind.axis:
        return ParsedRebind(name, words, True, None, parse_axis_sources(words), at_tick=at_tick)
    return ParsedRebind(name, words, False, parse_bindings(words), at_tick=at_tick)


def saved_in(load: LoadBindings) -> Saved:
    return (isinstance(load, ParsedLoad) and load.saved) or read_saved(load.text)


def parse_cancel(word: str) -> str:
    control = parse_member(word)
    if control.startswith(REFERENCE):
        raise ValueError(f"cancel takes controls, and {quote(word)} names an action")
    return control
