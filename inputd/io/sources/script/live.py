"""The lines of a script, played one at a time as they are given."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.events import Event, Plug
from inputd.errors import InputError
from inputd.io.sources.script.parse import ScriptedPads
from inputd.io.sources.script.steps import LetGo, ScriptStep, StepReader

log = logging.getLogger(__name__)

_STARTS_WITH_WORD = re.compile(r"\s*[a-z]", re.IGNORECASE)


class TypedLine(Struct, frozen=True):
    steps: list[ScriptStep]
    has_time: bool


class LiveScript:
    """Lines that are played as they are given, on pads that stay plugged in between.

    A line needs no time. It then goes with the one before it, but a tap waits for the end of an
    earlier tap of the same control, so that two taps are two presses.
    """

    def __init__(self) -> None:
        self._pads = ScriptedPads()
        self._known: set[str] = set()
        self._tap_ends_ns: dict[tuple[int, int, str], int] = {}  # by player, pad and control

    def events(self, lines: Iterable[TypedLine], origin_ns: int, now_ns: int) -> Iterator[Event]:
        """Their times count from the origin, as those of the lines do."""
        # As in a file, lines are put in order first, so that a tap ends before the next begins.
        by_line = [self._in_turn(line, origin_ns) for line in lines]
        by_line.sort(key=lambda steps: steps[0].time_ns)
        for step in sorted(chain.from_iterable(by_line), key=lambda step: step.time_ns):
            for event in self._pads.play(step):
                if isinstance(event, Plug) and event.pad not in self._known:
                    self._known.add(event.pad)
                    # A later line may bear an earlier time.
                    event = replace(event, time_ns=min(event.time_ns, now_ns - origin_ns))
                yield event

    def _in_turn(self, line: TypedLine, origin_ns: int) -> list[ScriptStep]:
        start, end = line.steps[0], line.steps[-1]
        if not (isinstance(end.deed, LetGo) and end.deed.ends_tap):
            return line.steps
        tapped = [(end.player, end.pad, control) for control in end.deed.values]
        free_ns = max(self._tap_ends_ns.get(each, 0) for each in tapped) - origin_ns
        wait_ns = 0 if line.has_time else max(free_ns - start.time_ns, 0)
        self._tap_ends_ns.update(dict.fromkeys(tapped, origin_ns + end.time_ns + wait_ns))
        return [replace(step, time_ns=step.time_ns + wait_ns) for step in line.steps]


def read_lines(
    reader: StepReader, lines: Iterable[str], forgiving: bool = False
) -> Iterator[TypedLine]:
    for line in lines:
        has_time = not _STARTS_WITH_WORD.match(line)
        try:
            if steps := reader.read(line if has_time else f"+0 {line}"):
                yield TypedLine(steps, has_time)
        except InputError as error:
            if not forgiving:
                raise
            log.error("%s", error)


class PlaysScripts(Protocol):
    def play(self, script: str) -> None:
        """Queue the lines of a script. Their times count from now."""


class VirtualPad:
    """Each call takes effect on the next tick. Controls and times are written as in a script."""

    def __init__(self, daemon: PlaysScripts, player: int) -> None:
        self._daemon = daemon
        self._player = player

    def press(self, *controls: str) -> None:
        self._play("press", *controls)

    def release(self, *controls: str) -> None:
        self._play("release", *controls)

    def tap(self, *controls: str, length: str = "50ms") -> None:
        self._play("tap", *controls, length)

    def set(self, **strengths: float) -> None:
        self._play("set", *(f"{control} {value}" for control, value in strengths.items()))

    def plug(self, family: str = "generic") -> None:
        self._play("plug", family)

    def unplug(self) -> None:
        self._play("unplug")

    def _play(self, *words: str) -> None:
        self._daemon.play(f"p{self._player} {' '.join(words)}")
