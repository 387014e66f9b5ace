"""Plays the steps of a script as its lines come, from a person or from another program."""

import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue

from msgspec import Struct
from msgspec.structs import replace

from inputd.core.events import Event, Plug
from inputd.errors import InputError
from inputd.io.sources.script.parse import ScriptedPads
from inputd.io.sources.script.steps import LetGo, ScriptStep, StepReader
from inputd.tools.feeder.feeder import Feeder

log = logging.getLogger(__name__)

_STARTS_WITH_WORD = re.compile(r"\s*[a-z]", re.IGNORECASE)
_GATHER_S = 0.002  # lines that come this close together are put in order of time, as in a file
_IDLE_S = 0.1
_MAX_LINES_AT_ONCE = 100_000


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
        self._tap_ends_ns: dict[tuple[int, str], int] = {}  # by player and control, in game time

    def events(self, lines: Iterable[TypedLine], origin_ns: int, now_ns: int) -> Iterator[Event]:
        """Their times count from the origin, as those of the lines do."""
        steps = [step for line in lines for step in self._in_turn(line, origin_ns)]
        for step in sorted(steps, key=lambda step: step.time_ns):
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
        tapped = [(end.player, control) for control in end.deed.values]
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


def play_lines(
    feeder: Feeder,
    lines: Iterable[str],
    delay_ns: int,
    reseat: Callable[[Iterable[Event]], Iterable[Event]],
    forgiving: bool,
) -> None:
    """A line whose time has passed plays at once, and puts off the later ones as much."""
    reader, script = StepReader("standard input", feeder.tool.table), LiveScript()
    origin_ns = feeder.origin_ns(delay_ns)
    for batch in _batches(lines):
        if typed := list(read_lines(reader, batch, forgiving)):
            soonest_ns = feeder.origin_ns(delay_ns)
            origin_ns = max(origin_ns, soonest_ns - min(line.steps[0].time_ns for line in typed))
            feeder.add(reseat(script.events(typed, origin_ns, soonest_ns)), origin_ns)
        feeder.pump()


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """The lines that have come, or none after a while. A thread reads, as Windows needs."""
    queue: Queue[str | InputError | None] = Queue(_MAX_LINES_AT_ONCE)
    threading.Thread(target=_read_into, args=(lines, queue), daemon=True).start()
    is_open = True
    while is_open:
        batch: list[str] = []
        with suppress(Empty):
            while is_open and len(batch) < _MAX_LINES_AT_ONCE:
                item = queue.get(timeout=_GATHER_S if batch else _IDLE_S)
                if isinstance(item, InputError):
                    raise item
                is_open = item is not None
                batch += [] if item is None else [item]
        yield batch


def _read_into(lines: Iterable[str], queue: Queue[str | InputError | None]) -> None:
    try:
        for line in lines:
            queue.put(line)
    except InputError as error:
        queue.put(error)
    else:
        queue.put(None)
