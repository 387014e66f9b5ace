"""Scripts: pads and a game's commands, written as text. docs/scripts.md has the language."""

from collections.abc import Mapping
from itertools import chain
from operator import attrgetter

from inputd.core.config import Config
from inputd.core.controls import MODIFIERS
from inputd.core.events import Event, Identity, Order, Plug, Report, Unplug
from inputd.errors import InputError
from inputd.io.files import check_line_lengths
from inputd.io.sources.script.steps import LetGo, Move, Pull, ScriptStep, StepReader
from inputd_protocol.table import MAX_PLAYERS

MAX_LINES = 1_000_000

_PADS = {player: f"script:{player}" for player in range(1, MAX_PLAYERS + 1)}
_EITHER_SIDE = {
    f"key_{side}_{name}": (f"key_{name}", f"key_{other}_{name}")
    for name in MODIFIERS
    for side, other in (("left", "right"), ("right", "left"))
}


def parse_script(text: str, origin: str, config: Config) -> list[Event]:
    """A whole script's events, in order of time, and of their lines where times are equal."""
    if text.count("\n") > MAX_LINES:
        raise InputError(origin, f"has more than the limit of {MAX_LINES:,} lines")
    lines = text.split("\n")
    check_line_lengths(lines, origin)
    # Lines are put in order before their steps are, so that a tap ends before the next begins.
    by_line = list(filter(None, map(StepReader(origin, config.table).read, lines)))
    by_line.sort(key=lambda steps: steps[0].time_ns)
    steps = sorted(chain.from_iterable(by_line), key=attrgetter("time_ns"))
    pads = ScriptedPads()
    return [event for step in steps for event in pads.play(step)]


class ScriptedPads:
    """Turns steps, given in order of time, into what each player's pad and game would send."""

    def __init__(self) -> None:
        self._plugged: dict[int, dict[str, float]] = {}  # where each pad's controls stand

    def play(self, step: ScriptStep) -> list[Event]:
        deed = step.deed
        if isinstance(deed, Move):
            return self._report(step, deed.values)
        if isinstance(deed, LetGo):
            return self._let_go(step, deed)
        if isinstance(deed, Pull):
            was_plugged = self._plugged.pop(step.player, None) is not None
            return [Unplug(step.time_ns, _PADS[step.player])] if was_plugged else []
        return [Order(step.time_ns, step.player, deed)]

    def _let_go(self, step: ScriptStep, deed: LetGo) -> list[Event]:
        held = self._plugged.get(step.player, {})
        values = deed.values
        if deed.ends_tap and held.keys().isdisjoint(values):
            return []  # the pad was unplugged in mid-tap
        if deed.halves:  # to let go of left does not centre a stick that has since moved right
            moved = {axis for axis, side in deed.halves.items() if held.get(axis, 0) * side < 0}
            values = dict.fromkeys((name for name in values if name not in moved), 0.0)
        return self._report(step, values) if values else []

    def _report(self, step: ScriptStep, values: Mapping[str, float]) -> list[Event]:
        pad = _PADS[step.player]
        events: list[Event] = []
        held = self._plugged.get(step.player)
        if held is None:
            held = self._plugged[step.player] = {}
            events.append(Plug(step.time_ns, pad, Identity("Scripted pad", port=pad), step.player))
        held.update(values)
        if not _EITHER_SIDE.keys().isdisjoint(values):
            values = _with_modifiers(values, held)
        events.append(Report(step.time_ns, pad, values))
        return events


def _with_modifiers(values: Mapping[str, float], held: Mapping[str, float]) -> dict[str, float]:
    """Add `key_ctrl` to a report of `key_left_ctrl`, as a keyboard's source does."""
    both = dict(values)
    for name, strength in values.items():
        if name in _EITHER_SIDE:
            either, other = _EITHER_SIDE[name]
            both[either] = max(strength, held.get(other, 0.0))
    return both
