"""Scripts: pads and a game's commands, written as text. docs/scripts.md has the language."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from operator import attrgetter

from inputd.core.config import Config
from inputd.core.events import Event, Identity, Order, PadEvent, Plug, Report, Unplug
from inputd.core.pads.seating import Seating
from inputd.errors import InputError
from inputd.io.files import check_line_lengths
from inputd.io.sources.script.steps import Attach, LetGo, Pull, Push, ScriptStep, StepReader
from inputd_protocol.keyboard import with_modifiers
from inputd_protocol.table import MAX_PLAYERS

MAX_LINES = 1_000_000

_PADS = {player: f"script:{player}" for player in range(1, MAX_PLAYERS + 1)}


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
    events = [event for step in steps for event in pads.play(step)]
    return list(_joined_by_press(events, config)) if config.seating == "press" else events


def _joined_by_press(events: Iterable[Event], config: Config) -> Iterator[Event]:
    seating = Seating(config)
    for event in events:
        yield from seating.route(event) if isinstance(event, PadEvent) else [event]


class ScriptedPads:
    """Turns steps, given in order of time, into what each player's pad and game would send."""

    def __init__(self) -> None:
        self._plugged: dict[int, dict[str, float]] = {}  # where each pad's controls stand

    def play(self, step: ScriptStep) -> list[Event]:
        deed = step.deed
        if isinstance(deed, Push):
            return self._report(step, deed.values)
        if isinstance(deed, LetGo):
            return self._let_go(step, deed)
        if isinstance(deed, Attach):
            return self._plug(step, deed.family)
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
        events = [] if step.player in self._plugged else self._plug(step, "generic")
        held = self._plugged[step.player]
        held.update(values)
        return [*events, Report(step.time_ns, _PADS[step.player], with_modifiers(values, held))]

    def _plug(self, step: ScriptStep, family: str) -> list[Event]:
        pad = _PADS[step.player]
        self._plugged[step.player] = {}
        identity = Identity("Scripted pad", port=pad, family=family)
        return [Plug(step.time_ns, pad, identity, step.player)]
