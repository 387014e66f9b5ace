"""Scripts: pads and a game's commands, written as text. docs/scripts.md has the language."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from operator import attrgetter

from msgspec.structs import replace

from inputd.core.config import Config
from inputd.core.events import (
    Barrier,
    Event,
    GameLost,
    Order,
    PadEvent,
    Plug,
    Report,
    Shutdown,
    Unplug,
)
from inputd.core.pads.seating import Seating
from inputd.errors import InputError
from inputd.io.files import check_line_lengths
from inputd.io.sources.script.plugs import Attach
from inputd.io.sources.script.steps import (
    LetGo,
    LoseGame,
    Pull,
    Push,
    ScriptStep,
    ShutDown,
    StepReader,
)
from inputd_protocol.keyboard import with_modifiers

MAX_LINES = 1_000_000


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
    if config.seating == "press":
        return list(_joined_by_press(steps, pads, Seating(config)))
    return [event for step in steps for event in pads.play(step)]


def _joined_by_press(
    steps: Iterable[ScriptStep], pads: "ScriptedPads", seating: Seating
) -> Iterator[Event]:
    seated: set[str] = set()  # whose plugs said so
    for step in steps:
        for event in pads.play(step):
            if isinstance(event, Plug):
                leaving = Unplug(event.time_ns, event.pad)
                yield from [leaving] if event.pad in seated else []
                seated.discard(event.pad)
                if isinstance(step.deed, Attach) and step.deed.is_seated:
                    yield from seating.route(leaving)
                    seated.add(event.pad)
            if isinstance(event, PadEvent) and event.pad not in seated:
                yield from seating.route(event)
            else:
                yield event


class ScriptedPads:
    """Turns steps, given in order of time, into what each player's pads and game would send."""

    def __init__(self) -> None:
        self._plugged: dict[str, dict[str, float]] = {}  # where each pad's controls stand

    def play(self, step: ScriptStep) -> list[Event]:
        if step.made_ns is not None:
            made = replace(step, time_ns=step.made_ns, made_ns=None)
            return [Barrier(step.time_ns - 1), *self.play(made)]
        deed, pad = step.deed, _pad_name(step.player, step.pad)
        if isinstance(deed, Push):
            return self._report(step, pad, deed.values, deed.is_stale)
        if isinstance(deed, LetGo):
            return self._let_go(step, pad, deed)
        if isinstance(deed, Attach):
            return self._plug(step, pad, deed)
        if isinstance(deed, Pull):
            return [] if self._plugged.pop(pad, None) is None else [Unplug(step.time_ns, pad)]
        if isinstance(deed, LoseGame):
            return [GameLost(step.time_ns, step.player)]
        if isinstance(deed, ShutDown):
            return [Shutdown(step.time_ns)]
        return [Order(step.time_ns, step.player, deed)]

    def _let_go(self, step: ScriptStep, pad: str, deed: LetGo) -> list[Event]:
        held = self._plugged.get(pad, {})
        values = deed.values
        if deed.ends_tap and held.keys().isdisjoint(values):
            return []  # the pad was unplugged in mid-tap
        if deed.halves:  # to let go of left does not centre a stick that has since moved right
            moved = {axis for axis, side in deed.halves.items() if held.get(axis, 0) * side < 0}
            values = dict.fromkeys((name for name in values if name not in moved), 0.0)
        return self._report(step, pad, values, is_stale=False) if values else []

    def _report(
        self, step: ScriptStep, pad: str, values: Mapping[str, float], is_stale: bool
    ) -> list[Event]:
        events = [] if pad in self._plugged else self._plug(step, pad, Attach())
        held = self._plugged[pad]
        held.update(values)
        return [*events, Report(step.time_ns, pad, with_modifiers(values, held), is_stale)]

    def _plug(self, step: ScriptStep, pad: str, attach: Attach) -> list[Event]:
        self._plugged[pad] = dict(attach.values)
        identity = replace(attach.identity, port=attach.identity.port or pad)
        values = with_modifiers(attach.values, attach.values)
        return [Plug(step.time_ns, pad, identity, step.player, values, attach.flat_zones)]


@cache
def _pad_name(player: int, number: int) -> str:
    return f"script:{player}.{number}".removesuffix(".1")
